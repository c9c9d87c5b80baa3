/* What the generators of an ApplicationSet may give its template, as far as the files show. */
#ifndef DRARBAC_BACKEND_GITOPS_GENERATORS_H
#define DRARBAC_BACKEND_GITOPS_GENERATORS_H

#include "input.h"

/* For one Application. A matrix or a merge is not worked out: each of its parts stands alone. */
struct parameters {
    const cJSON *values; /* a list's element, or a git generator's file; may be NULL */
    const char *path;    /* a git generator's folder, from the repository's root; may be NULL */
};

struct parameter_sets {
    struct parameters *items;
    size_t count;
    size_t capacity;
};

struct parameter_sets generators_read(struct input *input, const struct document *set);
/* What `template` may become, as patterns with `*` for each placeholder that is not known. */
struct strings generators_fill(struct arena *arena, const struct parameter_sets *sets,
                               const char *template);

#endif
