/* The roles and bindings that this tool keeps for an account: how to tell them, and read them. */
#ifndef DRARBAC_PATCH_PATCH_H
#define DRARBAC_PATCH_PATCH_H

#include "drarbac/api/lookup.h"
#include "drarbac/rbac/role.h"

#define PATCH_LABEL "app.kubernetes.io/managed-by"

/* The name of all its objects. No two accounts share one, and it never changes between releases. */
const char *patch_name(struct arena *arena, struct account account);
/* Whether the object, which may be NULL, bears our label. */
bool patch_is_ours(const cJSON *object);
/* The kinds of the two objects in `namespace`, or with NULL of the cluster-wide ones. */
enum kind patch_role_kind(const char *namespace);
enum kind patch_binding_kind(const char *namespace);
/* Adds lookups for those two objects. */
void patch_add_lookups(struct arena *arena, struct lookups *lookups, struct account account,
                       const char *namespace);
/* Whether a binding gives only the role of its own name and scope, and to none but the account. */
bool patch_binding_is_intact(struct arena *arena, const struct lookup *binding,
                             struct account account);

#endif
