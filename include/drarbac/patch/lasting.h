/* Which of an account's grants will still be there after its owner's next update. */
#ifndef DRARBAC_PATCH_LASTING_H
#define DRARBAC_PATCH_LASTING_H

#include "drarbac/api/lookup.h"
#include "drarbac/catalog/component.h"
#include "drarbac/rbac/role.h"

/* The ClusterRoles from which the aggregated roles of patched accounts get their rules. */
struct role_parts {
    struct arena *arena;
    VEC(const struct role *) wholes;
    VEC(struct role) parts;
    struct object_listing listing;
};

/* One account's RBAC, and the workloads that run as it. */
struct account_rbac {
    const struct rbac *rbac;
    const struct lookups *objects; /* with the account, and what lasting_add_requests() added */
    struct account account;
    struct bindings bindings;
    bool is_managed; /* a workload that runs as it bears an owner's marks */
    const struct role_parts *parts;
};

/* Whether the binding names the account itself, and not just one of its groups. */
bool binding_names_account(const struct binding *binding, struct account account);
/*
 * If a patch is bound to the account, adds what tells whether its other grants last: the patch's
 * roles, the account's bindings, and a listing that fills `parts`, which starts zeroed.
 */
void lasting_add_requests(struct arena *arena, const struct rbac *rbac, struct account account,
                          struct role_parts *parts, struct lookups *lookups,
                          struct object_listings *listings);
/* Why one of those bindings, or its role, could not be read, as a clause; or NULL. */
const char *lasting_problem(const struct account_rbac *own);

/*
 * Whether one of the install's own roles grants the permission. Those are bound to the account by
 * name, and are neither our patch nor cluster-admin. Neither role nor binding is a hook, is being
 * deleted, is edited by hand, or is added by hand to an install that something manages. Of an
 * aggregated role, the same must hold for a part that has the rule.
 */
bool grant_is_lasting(struct arena *arena, const struct account_rbac *own,
                      struct permission permission);
/*
 * Whether such roles grant all of `held`, a patch's permissions. The `get` that a patch adds beside
 * a DRA list does not count, unless `get_is_needed`.
 */
bool patch_is_superseded(struct arena *arena, const struct account_rbac *own,
                         const struct permissions *held, bool get_is_needed);
/* False only for an autoscaler, none of whose needs is a `get` on a DRA resource. */
bool component_may_get_dra(const struct component *component);

#endif
