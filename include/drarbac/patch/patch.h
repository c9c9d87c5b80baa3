/* The roles and bindings that this tool keeps for an account: how to tell them, and read them. */
#ifndef DRARBAC_PATCH_PATCH_H
#define DRARBAC_PATCH_PATCH_H

#include "drarbac/api/lookup.h"
#include "drarbac/rbac/role.h"

#define PATCH_LABEL "app.kubernetes.io/managed-by"

/* On a role whose `get` on a DRA resource is needed, and not merely added beside list and watch. */
#define PATCH_USES_GET "kubectl-drarbac/uses-get"

/* The name of all its objects. No two accounts share one, and it never changes between releases. */
const char *patch_name(struct arena *arena, struct account account);
/*
 * The name of a patch that is made without seeing the cluster: patch_name() and a digest of
 * `grants`. `kubectl apply` replaces all of a role's rules, so the digest keeps this patch from
 * overwriting one that grants something else.
 */
const char *patch_name_for_grants(struct arena *arena, struct account account,
                                  const struct permissions *grants);
/* Whether `name`, which may be NULL, is either of those for the account. */
bool patch_name_is_for(struct arena *arena, const char *name, struct account account);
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
