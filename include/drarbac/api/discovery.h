/* Which resources a cluster serves, and which release it runs. */
#ifndef DRARBAC_API_DISCOVERY_H
#define DRARBAC_API_DISCOVERY_H

#include "drarbac/api/resource.h"
#include "drarbac/base/version.h"

struct served_resource {
    struct resource resource;
    const char *version;
    struct strings verbs;
};

struct discovery {
    /* Of every group but the core one. Within a group, the preferred version comes first. */
    VEC(struct served_resource) resources;
    /* Why that list may lack resources, or NULL if it is whole. */
    const char *problem;
    /* The groups that `problem` is about. If there are none, it is about all. */
    struct strings doubtful_groups;
    /* The API server's release; none if there is no cluster, or it would not say. */
    struct version kubernetes;

    /* There is no cluster, and `resources` is what one would serve by default. */
    bool assumed;
    /* Then: each resource that a rule in the files names, once. Wildcards stand as written. */
    struct resources named;
};

enum serving { SERVING_YES, SERVING_NO, SERVING_UNKNOWN };

/* Whether the cluster serves it at `version`, or at any if that is NULL. With no cluster, yes. */
enum serving discovery_serves(const struct discovery *discovery, struct resource resource,
                              const char *version);
/* Whether there is a positive sign of it: it is served, or a rule in the files names its group. */
bool discovery_shows(const struct discovery *discovery, struct resource resource);
/* The resources, served or named in the files, that match the two globs of `pattern`; sorted. */
struct resources discovery_match(struct arena *arena, const struct discovery *discovery,
                                 struct resource pattern);

#endif
