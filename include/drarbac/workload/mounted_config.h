/* The YAML file that a program's flag names, where a mounted ConfigMap holds it. */
#ifndef DRARBAC_WORKLOAD_MOUNTED_CONFIG_H
#define DRARBAC_WORKLOAD_MOUNTED_CONFIG_H

#include "drarbac/api/lookup.h"
#include "drarbac/workload/value.h"
#include "drarbac/workload/workload.h"

/* A zeroed one means that the program has no such file. */
struct mounted_config {
    const cJSON *document;
    const char *unseen; /* if there is a file that could not be read: a phrase for it, with why */
};

/* Adds the ConfigMaps that may hold the file at `path`, which is none for no file. */
void mounted_config_add_lookups(struct arena *arena, const struct workload *workload,
                                struct value path, struct lookups *lookups);
/* Reads that file from the lookups, once they are fetched. The result lives in `arena`. */
struct mounted_config mounted_config_read(struct arena *arena, const struct workload *workload,
                                          struct value path, const struct lookups *fetched);
/*
 * The scalars at `path`, as text. Its steps are keys between slashes, and the step "*" is every
 * item of a list or value of a map. A NULL path has none.
 */
struct strings config_values(struct arena *arena, const struct mounted_config *config,
                             const char *path);

#endif
