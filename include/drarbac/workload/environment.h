/*
 * A container's environment, as the kubelet would build it.
 *
 * Part of a value may be out of sight: in a Secret, say. Such a part stands in the text as a
 * hidden mark, which carries its origin through every expansion.
 */
#ifndef DRARBAC_WORKLOAD_ENVIRONMENT_H
#define DRARBAC_WORKLOAD_ENVIRONMENT_H

#include "drarbac/api/lookup.h"

#define HIDDEN_OPEN '\x01'
#define HIDDEN_CLOSE '\x02'

/* One variable or, with no name, every variable that begins with `prefix`. */
struct definition {
    const char *name;
    const char *prefix;
    const char *value; /* NULL if it unsets the variable, or `data` is given */
    const cJSON *data; /* a ConfigMap's */
};

/* Later definitions win. A zeroed environment is empty. */
struct environment {
    VEC(struct definition) definitions;
};

/* A mark for a value that comes from `origin`, such as "Secret keys". */
const char *hidden_mark(struct arena *arena, const char *origin);
/* The origin of the first mark in `text`, or NULL if all of it is known. Takes NULL. */
const char *hidden_origin(struct arena *arena, const char *text);

/* Adds the ConfigMaps that the container's environment draws on. */
void environment_add_lookups(struct arena *arena, const cJSON *container, const char *namespace,
                             struct lookups *lookups);
/* `fetched` answers those lookups. If it is NULL, every ConfigMap is hidden. */
struct environment environment_build(struct arena *arena, const cJSON *workload,
                                     const cJSON *container, const char *namespace,
                                     const struct lookups *fetched);

/* A NULL value unsets the variable. */
void environment_set(struct arena *arena, struct environment *environment, const char *name,
                     const char *value);
/* From here on any variable may have been set by `origin`. */
void environment_hide_all(struct arena *arena, struct environment *environment, const char *origin);
/* The same, but only for variables that nothing else sets. */
void environment_hide_unset(struct arena *arena, struct environment *environment,
                            const char *origin);
/* NULL if it is not set. */
const char *environment_get(const struct environment *environment, const char *name);
/* The same, but passing over sources that only might set it. */
const char *environment_get_certain(const struct environment *environment, const char *name);
/* Expands $(NAME) and $$ as Kubernetes does. */
const char *environment_expand(struct arena *arena, const struct environment *environment,
                               const char *text);

#endif
