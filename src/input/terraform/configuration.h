/* What only a plan's `configuration` tells of a resource. A state has none. */
#ifndef DRARBAC_INPUT_TERRAFORM_CONFIGURATION_H
#define DRARBAC_INPUT_TERRAFORM_CONFIGURATION_H

#include "slice.h"

#include "drarbac/input/parse.h"

/* A zeroed one is what is assumed of a resource that is not declared. */
struct declaration {
    const char *cluster; /* NULL for the one that is meant by default; it lives with the contents */
    bool has_many_clusters; /* its provider has for_each, and the plan does not say which it gets */
    bool omits_account;     /* it is a workload in which no service_account_name is written */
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
