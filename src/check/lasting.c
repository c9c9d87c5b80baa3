#include "lasting.h"

#include "drarbac/check/owner.h"
#include "drarbac/check/patch.h"

static bool names_an_account(const struct binding *binding, struct account account)
{
    struct binding narrowed = *binding;

    narrowed.subjects.count = 1;
    VEC_EACH (struct subject, subject, &binding->subjects) {
        narrowed.subjects.items = subject;
        if (!text_equal(subject->kind, "Group") && binding_includes(&narrowed, account))
            return true;
    }
    return false;
}

static bool is_installs_own(struct arena *arena, const struct account_rbac *own,
                            const struct binding *binding, const struct role *role)
{
    struct owner owner;
    bool is_built_in = text_starts_with(role->name, "system:");

    return !patch_is_ours(role->object) && !text_equal(role->name, "cluster-admin") &&
           names_an_account(binding, own->account) && !owner_hand_edit(arena, role->object) &&
           (!own->is_managed || is_built_in || owner_of(arena, role->object, &owner));
}

bool grant_is_lasting(struct arena *arena, const struct account_rbac *own,
                      struct permission permission)
{
    for (size_t i = 0; i < own->bindings.count; i++) {
        const struct binding *binding = own->bindings.items[i];
        const struct role *role = rbac_role_of(own->rbac, binding);
        if (role && binding_reaches(binding, permission.namespace) &&
            role_allows(role, permission) && is_installs_own(arena, own, binding, role))
            return true;
    }
    return false;
}

bool patch_is_superseded(struct arena *arena, const struct account_rbac *own,
                         const struct permissions *held, bool get_is_needed)
{
    VEC_EACH (const struct permission, permission, held) {
        bool is_customary = !get_is_needed && text_equal(permission->verb, "get") &&
                            resource_is_dra(permission->resource) &&
                            permissions_have(held, permission_with_verb(*permission, "list"));
        if (!is_customary && !grant_is_lasting(arena, own, *permission))
            return false;
    }
    return true;
}

bool component_may_get_dra(const struct component *component)
{
    VEC_EACH (const struct need, need, &component->needs)
        VEC_EACH (const struct resource, resource, &need->resources)
            if (resource_is_dra(*resource) && strings_have(&need->verbs, "get"))
                return true;
    return !component->name || component->type != COMPONENT_AUTOSCALER;
}
