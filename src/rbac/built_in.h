/* The roles and bindings that the API server makes for itself, by Kubernetes release. */
#ifndef DRARBAC_RBAC_BUILT_IN_H
#define DRARBAC_RBAC_BUILT_IN_H

#include "drarbac/rbac/role.h"

/* The known release nearest to `kubernetes`; for none, the newest. */
struct version built_in_release(struct version kubernetes);
/* Adds those of the release of `rbac`, except where it has an object of the same identity. */
void built_in_add(struct arena *arena, struct rbac *rbac);

#endif
