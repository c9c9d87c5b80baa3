/* What is known of the components and of Kubernetes' APIs. Threads may share a loaded one. */
#ifndef DRARBAC_CATALOG_CATALOG_H
#define DRARBAC_CATALOG_CATALOG_H

#include "drarbac/base/error.h"
#include "drarbac/catalog/component.h"
#include "drarbac/rbac/built_in.h"

enum { CATALOG_MAX_BYTES = 1 << 20 };

/* The Kubernetes releases that have an API version, or some resources of one. */
struct api {
    const char *name;
    const char *api_version; /* GROUP/VERSION; the name, unless the file says otherwise */
    struct version from;
    struct version until;
    bool by_default;
    struct resources resources;
};

struct catalog {
    const char *api_version;
    const char *kind;
    struct version newest_kubernetes;
    VEC(struct api) apis;
    struct built_in built_in;
    struct resources harmless; /* a refusal on these only warns, whichever program logged it */
    struct component unnamed;  /* for an account with neither a workload nor a component */
    VEC(struct component) components;
};

/* Fills a zeroed catalog with the embedded one. Everything lives in `arena`. */
MUST_CHECK bool catalog_load_embedded(struct arena *arena, struct catalog *catalog,
                                      struct error *error);
/* Merges a user's file `name`, given as text. After a failure the catalog must not be used. */
MUST_CHECK bool catalog_merge(struct arena *arena, struct catalog *catalog, const char *name,
                              const char *text, size_t length, struct error *error);

/* Returns NULL, with an error that lists the names, if there is none. */
MUST_CHECK const struct component *catalog_component(const struct catalog *catalog,
                                                     const char *name, struct error *error);
struct strings catalog_component_names(struct arena *arena, const struct catalog *catalog);
/* Every API group that the catalog names outright, but the core group. */
struct strings catalog_groups(struct arena *arena, const struct catalog *catalog);
/*
 * Lower-case words, of which every workload that workload_is_of_interest() accepts holds at least
 * one, in any case. The list is empty if some image pattern has no such word.
 */
struct strings catalog_search_words(struct arena *arena, const struct catalog *catalog);

#endif
