/* From permissions to RBAC objects, and back. */
#ifndef DRARBAC_RBAC_OBJECTS_H
#define DRARBAC_RBAC_OBJECTS_H

#include "drarbac/rbac/role.h"

/*
 * Adds the fewest rules that grant exactly `permissions` to the array `rules`, sorted. Namespaces
 * are not looked at: they are a matter of where the role is bound.
 */
void rules_add(struct arena *arena, cJSON *rules, const struct permissions *permissions);
/* A ClusterRole or, with a namespace, a Role. `arena` owns it. */
cJSON *role_object(struct arena *arena, const char *namespace, const char *name,
                   const struct permissions *permissions);
/* The binding of the same name and scope that gives that role to the account. */
cJSON *binding_object(struct arena *arena, const char *namespace, const char *name,
                      struct account account);

/* The distinct namespaces of the permissions, sorted, with NULL first if any is cluster-wide. */
struct strings permissions_scopes(struct arena *arena, const struct permissions *permissions);
/* Those whose namespace is `namespace`, which may be NULL. */
struct permissions permissions_in_scope(struct arena *arena, const struct permissions *permissions,
                                        const char *namespace);
/*
 * Adds all that the role's rules spell out to `permissions`, in `namespace`. Returns false if it
 * aggregates, has a rule for no resource, or spells out more than 10,000.
 */
MUST_CHECK bool role_permissions(struct arena *arena, const struct role *role,
                                 const char *namespace, struct permissions *permissions);

#endif
