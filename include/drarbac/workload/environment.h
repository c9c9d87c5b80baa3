/* A container's environment, as the kubelet would build it. */
#ifndef DRARBAC_WORKLOAD_ENVIRONMENT_H
#define DRARBAC_WORKLOAD_ENVIRONMENT_H

#include "drarbac/api/lookup.h"
#include "drarbac/workload/value.h"
#include "drarbac/workload/workload.h"

/* One variable or, with no name, every variable that begins with `prefix`. */
struct definition {
    const char *name;
    const char *prefix;
    struct value value; /* none if it unsets the variable, or `data` is given */
    const cJSON *data;  /* a ConfigMap's */
};

/* Later definitions win. A zeroed environment is empty. */
struct environment {
    VEC(struct definition) definitions;
    const struct environment *under; /* what its definitions are added to, or NULL */
    const char *unset_from; /* what may set the variables that nothing else does, or NULL */
    /* It was read from a file, so a tool may yet fill in placeholders. In a cluster they are text.
     */
    bool has_placeholders;
};

/* Adds the ConfigMaps that the container's environment draws on. */
void environment_add_lookups(struct arena *arena, const cJSON *container, const char *namespace,
                             struct lookups *lookups);
/* `fetched` answers those lookups. If it is NULL, every ConfigMap is unreadable. */
struct environment environment_build(struct arena *arena, const struct workload *workload,
                                     const struct lookups *fetched);
/* A copy that can be changed without changing `under`, and the other way round. */
struct environment environment_over(struct arena *arena, struct environment under);

/* No value unsets the variable. */
void environment_set(struct arena *arena, struct environment *environment, const char *name,
                     struct value value);
/* From here on any variable may have been set by `origin`. */
void environment_set_all_unreadable(struct arena *arena, struct environment *environment,
                                    const char *origin);
/* Gives none if it is not set. */
struct value environment_get(struct arena *arena, const struct environment *environment,
                             const char *name);
/* The same, but passing over sources that only might set it. */
struct value environment_get_certain(struct arena *arena, const struct environment *environment,
                                     const char *name);
/* Expands $(NAME) and $$ as Kubernetes does. */
struct value environment_expand(struct arena *arena, const struct environment *environment,
                                const char *text);
/* Gives `value` with a hole for each placeholder, if the environment is one that has them. */
struct value environment_mark(struct arena *arena, const struct environment *environment,
                              struct value value);

#endif
