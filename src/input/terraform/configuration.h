/* What only a plan's `configuration` tells of a resource. A state has none. */
#ifndef DRARBAC_INPUT_TERRAFORM_CONFIGURATION_H
#define DRARBAC_INPUT_TERRAFORM_CONFIGURATION_H

#include "slice.h"

#include "drarbac/input/parse.h"

struct declaration {
    /* Those that it may go to, at least one. NULL is the default one; the rest outlive the plan. */
    struct strings clusters;
    bool is_placed;     /* the plan shows that it goes to the first */
    bool omits_account; /* it is a workload in which no service_account_name is written */
};

struct configuration;

/* Whether a provider, by its name or its source, is one whose resources are read. Takes NULL. */
bool provider_is_of_clusters(const char *provider);
/* It also adds the values of the sensitive variables to the run's. It keeps nothing of `text`. */
const struct configuration *configuration_read(const struct parsing *parsing, struct arena *arena,
                                               const struct json_text *text, struct slice whole,
                                               struct slice variables);
/* For the address of an instance, such as module.a["x"].helm_release.this[0]. */
struct declaration configuration_find(const struct configuration *configuration,
                                      const char *address);

#endif
