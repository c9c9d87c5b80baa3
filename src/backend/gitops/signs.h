/*
 * Whether text that is no manifest speaks of a component that is being checked. Each function
 * returns the first such component, or NULL, and takes NULL for its text or tree.
 */
#ifndef DRARBAC_BACKEND_GITOPS_SIGNS_H
#define DRARBAC_BACKEND_GITOPS_SIGNS_H

#include "input.h"

/* What counts in text or in a tree. Combine them with |. */
enum sign {
    SIGN_CHART = 1,  /* a key such as `chart`, whose value names it */
    SIGN_IMAGE = 2,  /* a key such as `image`, whose value is an image of it */
    SIGN_SWITCH = 4, /* enable_NAME = true, as Terraform modules have it */
    SIGN_NAME = 8,   /* any word that names it */
    SIGN_ADDON = 16, /* NAME.enabled in a chart's values, or among a cluster's add-ons */
    SIGN_INSTALL = SIGN_CHART | SIGN_IMAGE,
};

/* For the name of a chart, a release or a folder; of a path, the last part counts. */
const struct component *sign_in_name(const struct input *input, const char *name);
/* For a URL or a path that is not here, of which any part may count. */
const struct component *sign_in_path(const struct input *input, const char *path);
const struct component *sign_in_image(const struct input *input, const char *image);
const struct component *sign_in_text(const struct input *input, const char *text, int signs);
const struct component *sign_in_tree(const struct input *input, const cJSON *tree, int signs);
const struct component *sign_in_file(struct input *input, const char *path, int signs);

/* The place for the answer to a question, which is to be filled in if it is not yet `known`. */
struct answer {
    bool known;
    const struct component *component;
};
struct answer *sign_answer(struct input *input, const char *format, ...) PRINTF_LIKE(2, 3);

/* Whether a chart of this name is plainly other software, whatever its release is called. */
bool chart_is_other_software(const struct input *input, const char *chart);

static inline const struct component *sign_or(const struct component *first,
                                              const struct component *second)
{
    return first ? first : second;
}

#endif
