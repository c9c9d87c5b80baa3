/*
 * Guesses whether a name, a script or a chart's values install a checked component. Each function
 * returns the first such component, or NULL, and accepts NULL for its text or tree. The cost is
 * linear in the size of the input.
 */
#ifndef DRARBAC_INPUT_MENTION_H
#define DRARBAC_INPUT_MENTION_H

#include "drarbac/base/json.h"
#include "drarbac/catalog/catalog.h"
#include "drarbac/rbac/account.h"

/* What a check is about. */
struct focus {
    const struct catalog *catalog;
    VEC(const struct component *) components;
    struct accounts accounts; /* those that the user named, whichever component runs as them */
};

/* What counts as an install. Combine them with |. */
enum sign {
    SIGN_CHART = 1,     /* its chart, under a key such as `chart` */
    SIGN_IMAGE = 2,     /* its image */
    SIGN_PROGRAM = 4,   /* in a script or a template: its executable, a helm command, a switch */
    SIGN_ADDON = 8,     /* NAME.enabled, in a chart's values or among a cluster's add-ons */
    SIGN_NAMED = 16,    /* its name, under the key `name` */
    SIGN_ANY_NAME = 32, /* its name, anywhere */
    SIGNS_OF_VALUES = SIGN_CHART | SIGN_IMAGE,
    SIGNS_OF_TEXT = SIGN_CHART | SIGN_IMAGE | SIGN_PROGRAM,
};

/* The checked component that a workload runs, or seems to run. */
const struct component *mention_in_workload(const struct focus *focus, const cJSON *workload);
/* The component whose config file it holds. Nothing else gives away a custom scheduler build. */
const struct component *mention_in_config_map(const struct focus *focus, const cJSON *config_map);
/*
 * For the name of a chart, a release or a folder; of a path, the last part counts. A word such as
 * `crd` or `nodepool` after the component's name makes it the name of something else.
 */
const struct component *mention_in_name(const struct focus *focus, const char *name);
/* For a folder that is not in the checkout. Any part of its path may name the component. */
const struct component *mention_in_path(const struct focus *focus, const char *path);
/* For a URL of manifests. It counts whatever follows the name, unless that says CRDs. */
const struct component *mention_in_url(const struct focus *focus, const char *url);
const struct component *mention_in_image(const struct focus *focus, const char *image);
const struct component *mention_in_text(const struct focus *focus, const char *text,
                                        unsigned signs);
const struct component *mention_in_tree(const struct focus *focus, const cJSON *tree,
                                        unsigned signs);
/* Whether a chart of this name is plainly other software, whatever its release is called. */
bool mention_is_of_other_software(const struct focus *focus, const char *chart);

static inline const struct component *mention_or(const struct component *first,
                                                 const struct component *second)
{
    return first ? first : second;
}

#endif
