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

static void visit_cluster_role(void *context, const cJSON *object)
{
    struct role_parts *found = context;
    struct error ignored;

    VEC_EACH (const struct role *const, whole, &found->wholes) {
        if (!role_selects(*whole, json_at(object, "metadata.labels")) ||
            object_fault(KIND_CLUSTER_ROLE, object, &ignored))
            continue;
        *VEC_PUSH(found->arena, &found->parts) =
            role_parse(found->arena, KIND_CLUSTER_ROLE, json_copy(found->arena, object));
        return;
    }
}

static void look_for_parts(struct arena *arena, const struct role *whole, struct role_parts *parts,
                           struct object_listings *listings)
{
    if (parts->wholes.count == 0) {
        parts->arena = arena;
        parts->listing = (struct object_listing){.resource = {RBAC_GROUP, "clusterroles", ""},
                                                 .visit = visit_cluster_role,
                                                 .context = parts};
        *VEC_PUSH(arena, listings) = &parts->listing;
    }
    *VEC_PUSH(arena, &parts->wholes) = whole;
}

void lasting_add_requests(struct arena *arena, const struct rbac *rbac, struct account account,
                          struct role_parts *parts, struct lookups *lookups,
                          struct object_listings *listings)
{
    struct bindings bindings = rbac_bindings_of(arena, rbac, account);
    bool is_patched = false;

    for (size_t i = 0; i < bindings.count; i++)
        is_patched = is_patched || patch_name_is_for(arena, bindings.items[i]->role_name, account);
    for (size_t i = 0; is_patched && i < bindings.count; i++) {
        const struct binding *binding = bindings.items[i];
        const struct role *role = rbac_role_of(rbac, binding);
        if (role && role->selectors)
            look_for_parts(arena, role, parts, listings);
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
        if (role && role->selectors && listing_failed(&own->parts->listing))
            return own->parts->listing.problem;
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

/* Whether the install's next update will leave this role or binding as it is. */
static bool lasts(struct arena *arena, const struct account_rbac *own, const cJSON *object,
                  bool is_built_in)
{
    const struct lookup *account =
        lookups_find(own->objects, KIND_SERVICE_ACCOUNT, own->account.namespace, own->account.name);
    bool is_managed = own->is_managed || (account && has_owner(arena, account->object));

    return !is_passing(object) && !owner_hand_edit(arena, object) &&
           (!is_managed || is_built_in || has_owner(arena, object));
}

static bool role_lasts(struct arena *arena, const struct account_rbac *own, const struct role *role)
{
    return !patch_is_ours(role->object) && !text_equal(role->name, "cluster-admin") &&
           lasts(arena, own, role->object, text_starts_with(role->name, "system:"));
}

/* An aggregated role keeps a rule for a moment after the part that gave it is gone. */
static bool has_lasting_part(struct arena *arena, const struct account_rbac *own,
                             const struct role *whole, struct permission permission)
{
    VEC_EACH (const struct role, part, &own->parts->parts)
        if (!part->selectors && role_selects(whole, part->labels) &&
            role_allows(part, permission) && role_lasts(arena, own, part))
            return true;
    return false;
}

bool grant_is_lasting(struct arena *arena, const struct account_rbac *own,
                      struct permission permission)
{
    for (size_t i = 0; i < own->bindings.count; i++) {
        const struct binding *binding = own->bindings.items[i];
        const struct role *role = rbac_role_of(own->rbac, binding);
        const struct lookup *bound = lookup_of(own, binding);
        if (role && binding_reaches(binding, permission.namespace) &&
            role_allows(role, permission) && bound && bound->object &&
            binding_names_account(binding, own->account) &&
            lasts(arena, own, bound->object, false) && role_lasts(arena, own, role) &&
            (!role->selectors || has_lasting_part(arena, own, role, permission)))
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
