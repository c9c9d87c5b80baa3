/* The roles and bindings that the API server makes for itself, by Kubernetes release. */
#ifndef DRARBAC_RBAC_BUILT_IN_H
#define DRARBAC_RBAC_BUILT_IN_H

#include "drarbac/rbac/role.h"

/* The known release nearest to `kubernetes`; for none, the newest. */
struct version built_in_release(struct version kubernetes);
/* The first release in which the built-in ClusterRole allows it by default; or none. */
struct version built_in_first_allows(struct arena *arena, const char *role_name,
                                     struct permission permission);
/* Adds those of the release of `rbac`, except where it has an object of the same identity. */
void built_in_add(struct arena *arena, struct rbac *rbac);

#endif
