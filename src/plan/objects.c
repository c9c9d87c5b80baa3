#include "objects.h"

#include "drarbac/base/product.h"
#include "drarbac/patch/patch.h"
#include "drarbac/plan/policy.h"
#include "drarbac/rbac/objects.h"

/* What the check saw of one object. For the caller's own account it looked at none. */
static const struct lookup *seen(struct arena *arena, const struct check_result *result,
                                 enum kind kind, const char *namespace, const char *name)
{
    const struct lookup *found = lookups_find(&result->objects, kind, namespace, name);
    struct lookup *unseen = found ? NULL : arena_alloc(arena, sizeof *unseen);

    if (found)
        return found;
    *unseen = (struct lookup){.kind = kind,
                              .namespace = namespace,
                              .name = name,
                              .outcome = LOOKUP_UNSEEN,
                              .problem = "it was not read"};
    return unseen;
}

/* Whether `holds` for a component that runs as the patch's account. */
static bool for_a_component(const struct check_result *result, const struct patch *patch,
                            bool (*holds)(const struct component *, struct permission),
                            struct permission permission)
{
    VEC_EACH (const struct finding, finding, &result->findings)
        if (finding->install->principal == patch->principal &&
            holds(finding->install->component, permission))
            return true;
    return false;
}

static bool read_role(struct arena *arena, const struct check_result *result,
                      const struct patch *patch, const struct lookup *lookup,
                      struct permissions *held)
{
    struct role role = role_parse(arena, lookup->kind, lookup->object);

    if (!role_permissions(arena, &role, lookup->namespace, held))
        return false;
    VEC_EACH (const struct permission, permission, held)
        if (!for_a_component(result, patch, policy_may_have_granted, *permission))
            return false;
    return true;
}

/* Why the object must not be replaced, or NULL. For a role, sets `held` to what it grants. */
static const char *obstacle(struct arena *arena, const struct check_result *result,
                            const struct patch *patch, const struct change *change,
                            struct permissions *held)
{
    const struct lookup *lookup = change->before;

    if (lookup->outcome == LOOKUP_FAILED)
        return arena_printf(arena, "what an earlier one granted is not known: %s", lookup->problem);
    if (!lookup->object)
        return NULL;
    if (!patch_is_ours(lookup->object))
        return arena_printf(arena,
                            "%s exists without the label " PATCH_LABEL "=" PRODUCT_NAME
                            ", and is never taken over. Rename or delete it first",
                            change_text(arena, change));
    if (change_is_of_role(change)
            ? read_role(arena, result, patch, lookup, held)
            : patch_binding_is_intact(arena, lookup, patch->principal->account))
        return NULL;
    return arena_printf(
        arena,
        "%s was edited to hold what a patch never does, and is never taken over. "
        "Rename or delete it first%s",
        change_text(arena, change),
        change_is_of_role(change)
            ? "; or, if it was made with --catalog or --all-components, add that flag"
            : "");
}

static bool is_unbound(const struct lookup *binding)
{
    return binding->outcome == LOOKUP_ABSENT ||
           (binding->object && cJSON_GetArraySize(json_array(binding->object, "subjects")) == 0);
}

/* Binding a role again grants all that it holds. Returns why that must not be, or NULL. */
static const char *revive(struct arena *arena, const struct check_result *result,
                          const struct change *role, const struct permissions *held,
                          struct patch *patch)
{
    VEC_EACH (const struct permission, permission, held) {
        if (!verb_is_read(permission->verb) && !patch->may_write)
            return arena_printf(arena,
                                "%s holds writes and has lost its binding. Delete it, or bind it "
                                "again with --service-account and --allow-writes",
                                change_text(arena, role));
        if (!patch->principal->named && !resource_is_dra(permission->resource) &&
            !permissions_have(&patch->grants, *permission) &&
            !(permission_is_cluster_wide_read(*permission) &&
              for_a_component(result, patch, policy_catalog_names, *permission)))
            return arena_printf(arena,
                                "%s holds more than the catalog's reads, and has lost its binding. "
                                "Delete it, or bind it again with --service-account",
                                change_text(arena, role));
        permissions_add_once(arena, &patch->grants, *permission);
    }
    return NULL;
}

static cJSON *labelled(cJSON *object)
{
    json_add_string(json_add_object(json_member(object, "metadata"), "labels"), PATCH_LABEL,
                    PRODUCT_NAME);
    return object;
}

/* Whether a `get` on a DRA resource is refused now, or was when the role was last written. */
static bool uses_get(const struct patch *patch, const struct lookup *role)
{
    VEC_EACH (const struct permission, permission, &patch->mends)
        if (text_equal(permission->namespace, role->namespace) &&
            text_equal(permission->verb, "get") && resource_is_dra(permission->resource))
            return true;
    return object_annotation(role->object, PATCH_USES_GET) != NULL;
}

static const char *plan_scope(struct arena *arena, const struct check_result *result,
                              const char *namespace, struct patch *patch)
{
    struct change both[] = {
        {.before = seen(arena, result, patch_role_kind(namespace), namespace, patch->name)},
        {.before = seen(arena, result, patch_binding_kind(namespace), namespace, patch->name)}};
    struct permissions added = permissions_in_scope(arena, &patch->grants, namespace);
    struct permissions grants = {0};
    const char *problem = NULL;

    for (size_t i = 0; !problem && i < COUNT_OF(both); i++)
        problem = obstacle(arena, result, patch, &both[i], &grants);
    if (!problem && is_unbound(both[1].before))
        problem = revive(arena, result, &both[0], &grants, patch);
    if (problem)
        return problem;
    VEC_EACH (const struct permission, permission, &added)
        permissions_add_once(arena, &grants, *permission);

    cJSON *role = labelled(role_object(arena, namespace, patch->name, &grants));
    if (uses_get(patch, both[0].before))
        json_add_string(json_add_object(json_member(role, "metadata"), "annotations"),
                        PATCH_USES_GET, "true");
    both[0].object = role;
    both[1].object =
        labelled(binding_object(arena, namespace, patch->name, patch->principal->account));
    for (size_t i = 0; i < COUNT_OF(both); i++) {
        both[i].action = both[i].before->object ? CHANGE_UPDATE : CHANGE_CREATE;
        both[i].grants = grants;
        *VEC_PUSH(arena, &patch->changes) = both[i];
    }
    return NULL;
}

/* Whether each object that a patch of this name would write was read, or is known to be absent. */
static bool is_in_sight(struct arena *arena, const struct check_result *result, const char *name,
                        const struct strings *scopes)
{
    VEC_EACH (const char *const, scope, scopes)
        if (seen(arena, result, patch_role_kind(*scope), *scope, name)->outcome == LOOKUP_UNSEEN ||
            seen(arena, result, patch_binding_kind(*scope), *scope, name)->outcome == LOOKUP_UNSEEN)
            return false;
    return true;
}

/*
 * The name of an earlier patch that can be extended without losing a rule, or NULL. The files must
 * hold its ClusterRole, or else every object that this run would write.
 */
static const char *name_in_files(struct arena *arena, const struct check_result *result,
                                 struct account account, const struct strings *scopes)
{
    for (size_t i = 0; i < result->objects.count; i++) {
        const struct lookup *found = result->objects.items[i];
        if (found->object && patch_name_is_for(arena, found->name, account) &&
            (found->kind == KIND_CLUSTER_ROLE || is_in_sight(arena, result, found->name, scopes)))
            return found->name;
    }
    return NULL;
}

static const char *choose_name(struct arena *arena, const struct check_result *result,
                               struct source_abilities abilities, const struct patch *patch,
                               const struct strings *scopes)
{
    struct account account = patch->principal->account;
    const char *name = patch_name(arena, account);

    if (is_in_sight(arena, result, name, scopes))
        return name;
    name = abilities.accepts_changes ? NULL : name_in_files(arena, result, account, scopes);
    return name ? name : patch_name_for_grants(arena, account, &patch->grants);
}

const char *patch_plan_changes(struct arena *arena, const struct check_result *result,
                               struct source_abilities abilities, struct patch *patch)
{
    struct strings scopes = permissions_scopes(arena, &patch->mends);

    patch->name = choose_name(arena, result, abilities, patch, &scopes);
    VEC_EACH (const char *const, namespace, &scopes) {
        const char *problem = plan_scope(arena, result, *namespace, patch);
        if (problem)
            return problem;
    }
    return NULL;
}

struct changes plan_prune(struct arena *arena, const struct installed_patch *patch)
{
    struct changes changes = {0};

    if (!patch_is_removable(patch))
        return changes;
    /* Roles go first: if a patch has just been extended, the run then stops with it still bound. */
    for (size_t i = patch->objects.count; i-- > 0;)
        *VEC_PUSH(arena, &changes) =
            (struct change){.action = CHANGE_DELETE, .before = patch->objects.items[i]};
    return changes;
}
