/* What the catalog knows of the APIs that each Kubernetes release serves. */
#ifndef DRARBAC_CATALOG_APIS_H
#define DRARBAC_CATALOG_APIS_H

#include "drarbac/api/discovery.h"
#include "drarbac/catalog/catalog.h"

/* What the newest Kubernetes in the catalog serves by default. */
struct discovery discovery_assume(struct arena *arena, const struct catalog *catalog);
/*
 * As discovery_serves(), once the cluster runs the release `kubernetes`, which may be none.
 * Unless the answer is yes, `why` is set to a clause that explains it.
 */
enum serving discovery_foresee(struct arena *arena, const struct discovery *discovery,
                               const struct catalog *catalog, struct version kubernetes,
                               struct resource resource, const char *version, const char **why);
/* Whether that may be served then. With no `version`, any version of the resource will do. */
bool discovery_may_serve(struct arena *arena, const struct discovery *discovery,
                         const struct catalog *catalog, struct version kubernetes,
                         struct resource resource, const char *version);

#endif
