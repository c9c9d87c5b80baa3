#include "drarbac/patch/lasting.h"

#include "drarbac/api/owner.h"
#include "drarbac/patch/patch.h"

bool binding_names_account(const struct binding *binding, struct account account)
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

void lasting_add_lookups(struct arena *arena, const struct rbac *rbac, struct account account,
                         struct lookups *lookups)
{
    struct bindings bindings = rbac_bindings_of(arena, rbac, account);
    bool is_patched = false;

    for (size_t i = 0; i < bindings.count; i++)
        is_patched = is_patched || patch_name_is_for(arena, bindings.items[i]->role_name, account);
    for (size_t i = 0; is_patched && i < bindings.count; i++) {
        const struct binding *binding = bindings.items[i];
        if (binding_names_account(binding, account))
            lookups_add(arena, lookups, binding->kind, binding->namespace, binding->name);
        if (patch_name_is_for(arena, binding->role_name, account))
            lookups_add(arena, lookups, patch_role_kind(binding->namespace), binding->namespace,
                        binding->role_name);
    }
}

static const struct lookup *lookup_of(const struct account_rbac *own, const struct binding *binding)
{
    return lookups_find(own->objects, binding->kind, binding->namespace, binding->name);
}

const char *lasting_problem(const struct account_rbac *own)
{
    for (size_t i = 0; i < own->bindings.count; i++) {
        const struct lookup *lookup = lookup_of(own, own->bindings.items[i]);
        const struct role *role = rbac_role_of(own->rbac, own->bindings.items[i]);
        if (lookup && lookup->outcome != LOOKUP_FOUND && lookup->outcome != LOOKUP_ABSENT)
            return lookup->problem;
        if (role && !role->object && role->incomplete)
            return role->incomplete;
    }
    return NULL;
}

static bool has_owner(struct arena *arena, const cJSON *object)
{
    struct owner owner;
    return owner_of(arena, object, &owner);
}

/* Helm and Argo CD delete a hook once it has run, or before they run it again. */
static bool is_passing(const cJSON *object)
{
    return json_string(object, "metadata.deletionTimestamp") ||
           object_annotation(object, "helm.sh/hook") ||
           object_annotation(object, "argocd.argoproj.io/hook");
}

static bool is_installs_own(struct arena *arena, const struct account_rbac *own,
                            const struct binding *binding, const struct role *role)
{
    const struct lookup *bound = lookup_of(own, binding);
    const struct lookup *account =
        lookups_find(own->objects, KIND_SERVICE_ACCOUNT, own->account.namespace, own->account.name);

    if (!bound || !bound->object || !binding_names_account(binding, own->account) ||
        is_passing(role->object) || is_passing(bound->object) || patch_is_ours(role->object) ||
        text_equal(role->name, "cluster-admin") || owner_hand_edit(arena, role->object) ||
        owner_hand_edit(arena, bound->object))
        return false;
    if (!own->is_managed && !(account && has_owner(arena, account->object)))
        return true;
    return has_owner(arena, bound->object) &&
           (text_starts_with(role->name, "system:") || has_owner(arena, role->object));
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
