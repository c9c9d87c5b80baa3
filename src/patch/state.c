#include "state.h"

#include "drarbac/api/owner.h"
#include "drarbac/patch/lasting.h"
#include "drarbac/patch/patch.h"
#include "drarbac/rbac/objects.h"

bool patch_is_removable(const struct installed_patch *patch)
{
    return patch->state == PATCH_ORPHANED || patch->state == PATCH_SUPERSEDED;
}

const char *patch_state_name(enum patch_state state)
{
    static const char *const names[] = {"unknown", "needed", "edited", "orphaned", "superseded"};
    return names[state];
}

/* Sets `held` to what its roles grant. Returns false if an object is not as this tool writes it. */
static bool read_objects(struct arena *arena, const struct installed_patch *patch,
                         struct permissions *held)
{
    for (size_t i = 0; patch->account.name && i < patch->objects.count; i++) {
        const struct lookup *lookup = patch->objects.items[i];
        struct role role = role_parse(arena, lookup->kind, lookup->object);
        if (lookup->kind == patch_binding_kind(lookup->namespace)
                ? !patch_binding_is_intact(arena, lookup, patch->account)
                : !role_permissions(arena, &role, lookup->namespace, held))
            return false;
    }
    return patch->account.name != NULL;
}

/* Why removing it would meddle in someone else's work, as a sentence; or NULL. */
static const char *other_claim(struct arena *arena, const struct installed_patch *patch,
                               const struct rbac *rbac)
{
    struct owner owner;

    for (size_t i = 0; i < patch->objects.count; i++) {
        const cJSON *object = patch->objects.items[i]->object;
        if (owner_of(arena, object, &owner))
            return arena_printf(arena, "It is now managed by %s: remove it there.", owner.text);
        if (json_array(object, "metadata.finalizers"))
            return "Someone has given it a finalizer, so it is theirs to remove.";
    }
    for (size_t i = 0; i < rbac->bindings.count; i++) {
        const struct binding *binding = rbac->bindings.items[i];
        if (text_equal(binding->role_name, patch->name) &&
            !lookups_find(&patch->objects, binding->kind, binding->namespace, binding->name))
            return arena_printf(arena, "%s, which is no part of it, uses its role.",
                                binding_text(arena, binding));
    }
    return NULL;
}

/* Whether a binding of the patch gives a role that has lost our label. */
static bool binds_foreign_role(const struct installed_patch *patch, const struct rbac *rbac)
{
    for (size_t i = 0; i < patch->objects.count; i++) {
        const char *namespace = patch->objects.items[i]->namespace;
        const struct role *role =
            rbac_role_named(rbac, patch_role_kind(namespace), namespace, patch->name);
        if (role && role->object && !patch_is_ours(role->object))
            return true;
    }
    return false;
}

static struct installed_patch decide(struct installed_patch patch, enum patch_state state,
                                     const char *reason)
{
    patch.state = state;
    patch.reason = reason;
    return patch;
}

struct installed_patch patch_judge(struct arena *arena, struct installed_patch patch,
                                   struct account_use use, const struct rbac *rbac,
                                   const struct lookups *objects)
{
    const char *claim = other_claim(arena, &patch, rbac);
    const char *problem = text_or(use.problem, rbac->problem);

    if (!read_objects(arena, &patch, &patch.grants) || binds_foreign_role(&patch, rbac))
        return decide(patch, PATCH_EDITED, "Someone has changed it, so it is theirs to remove.");
    if (claim)
        return decide(patch, PATCH_EDITED, claim);
    if (problem)
        return decide(patch, PATCH_UNKNOWN, arena_printf(arena, "It is kept, as %s.", problem));
    if (!use.exists && !use.workload)
        return decide(patch, PATCH_ORPHANED, "Its account and workload are gone.");

    const struct account_rbac own = {rbac, objects, patch.account,
                                     rbac_bindings_of(arena, rbac, patch.account), use.is_managed};
    if (patch_is_superseded(arena, &own, &patch.grants, !use.is_known || use.may_get_dra))
        return decide(patch, PATCH_SUPERSEDED, "The install's own roles grant all that it does.");
    problem = lasting_problem(&own);
    if (problem)
        return decide(patch, PATCH_UNKNOWN, arena_printf(arena, "It is kept, as %s.", problem));
    return decide(
        patch, PATCH_NEEDED,
        use.exists
            ? "The install's own roles do not grant all that it does, or only by a hand edit."
            : arena_printf(arena, "Its account is gone, but %s still names it.", use.workload));
}
