/*
 * Recognises custom builds of a component, whose image the catalog lacks: a scheduler by the kind
 * of its config file, and a kubelet plugin by the host folder that it mounts. These functions
 * accept JSON of any shape.
 */
#ifndef DRARBAC_WORKLOAD_OWN_BUILD_H
#define DRARBAC_WORKLOAD_OWN_BUILD_H

#include "drarbac/api/lookup.h"
#include "drarbac/catalog/catalog.h"
#include "drarbac/workload/workload.h"

struct own_build {
    bool is_certain;
    const char *sign; /* a clause, such as "it mounts PATH"; NULL if it is not the component */
};

/* Whether the container is worth a closer look, for which the next two are. */
bool own_build_is_possible(const struct component *component, const cJSON *workload,
                           const cJSON *container);
void own_build_add_lookups(struct arena *arena, const struct component *component,
                           const struct workload *workload, struct lookups *lookups);
struct own_build own_build_judge(struct arena *arena, const struct component *component,
                                 const struct workload *workload, const struct lookups *fetched);

/* Whether own_build_judge() would give a sign for some container, with no config file to read. */
bool own_build_shows_by_mounts(const struct component *component, const cJSON *workload);
/* Whether own_build_is_possible() holds for any component and container. */
bool workload_may_be_own_build(const struct catalog *catalog, const cJSON *workload);

#endif
