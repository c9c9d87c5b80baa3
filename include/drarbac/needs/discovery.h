/* Which resources a cluster serves, in the groups that the catalog speaks of. */
#ifndef DRARBAC_NEEDS_DISCOVERY_H
#define DRARBAC_NEEDS_DISCOVERY_H

#include "drarbac/base/version.h"
#include "drarbac/catalog/catalog.h"

struct served_resource {
    struct resource resource;
    const char *version;
    struct strings verbs;
};

struct discovery {
    VEC(struct served_resource) resources;
    /* Why the list could not be had whole, or NULL. */
    const char *problem;
    /* There is no cluster: `resources` is a default one's, and `named_groups` are in the files. */
    bool assumed;
    struct strings named_groups;
};

enum serving { SERVING_YES, SERVING_NO, SERVING_UNKNOWN };

/* What the newest Kubernetes in the catalog serves by default. */
struct discovery discovery_assume(struct arena *arena, const struct catalog *catalog);

/* Whether the cluster serves it at `version`, or at any if that is NULL. With no cluster, yes. */
enum serving discovery_serves(const struct discovery *discovery, struct resource resource,
                              const char *version);
/* Whether there is a positive sign of it: it is served, or the files name its group. */
bool discovery_shows(const struct discovery *discovery, struct resource resource);
/*
 * As discovery_serves(), once the cluster runs the release `kubernetes`, which may be none.
 * Unless the answer is yes, `why` is set to a clause that explains it.
 */
enum serving discovery_foresee(struct arena *arena, const struct discovery *discovery,
                               const struct catalog *catalog, struct version kubernetes,
                               struct resource resource, const char *version, const char **why);

#endif
