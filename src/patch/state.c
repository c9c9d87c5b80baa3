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

/* A binding of this kind that is no part of the patch, and uses one of its roles; or NULL. */
static const struct binding *borrower(const struct installed_patch *patch, const struct rbac *rbac,
                                      enum kind kind)
{
    for (size_t i = 0; i < rbac->bindings.count; i++) {
        const struct binding *binding = rbac->bindings.items[i];
        const char *role_namespace = binding->role_kind == KIND_ROLE ? binding->namespace : NULL;
        if (binding->kind == kind &&
            lookups_find(&patch->objects, binding->role_kind, role_namespace, binding->role_name) &&
            !lookups_find(&patch->objects, binding->kind, binding->namespace, binding->name))
            return binding;
    }
    return NULL;
}

static const char *borrower_text(struct arena *arena, const struct binding *binding)
{
    return arena_printf(arena, "%s, which is no part of it, uses its role.",
                        binding_text(arena, binding));
}

/* Why removing it would meddle in someone else's work, as a sentence; or NULL. */
static const char *other_claim(struct arena *arena, const struct installed_patch *patch,
                               const struct rbac *rbac)
{
    const struct binding *binding = borrower(patch, rbac, KIND_CLUSTER_ROLE_BINDING);
    struct owner owner;

    for (size_t i = 0; i < patch->objects.count; i++) {
        const cJSON *object = patch->objects.items[i]->object;
        if (owner_of(arena, object, &owner))
            return arena_printf(arena, "It is now managed by %s: remove it there.", owner.text);
        if (json_array(object, "metadata.finalizers"))
            return "Someone has given it a finalizer, so it is theirs to remove.";
    }
    return binding ? borrower_text(arena, binding) : NULL;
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

/* Why the role that one of its bindings gives could not be read, as a clause; or NULL. */
static const char *unread_role(const struct installed_patch *patch, const struct rbac *rbac)
{
    for (size_t i = 0; i < patch->objects.count; i++) {
        const char *namespace = patch->objects.items[i]->namespace;
        const struct role *role =
            rbac_role_named(rbac, patch_role_kind(namespace), namespace, patch->name);
        if (role && !role->object)
            return role->incomplete;
    }
    return NULL;
}

static bool uses_get(const struct installed_patch *patch)
{
    for (size_t i = 0; i < patch->objects.count; i++)
        if (object_annotation(patch->objects.items[i]->object, PATCH_USES_GET))
            return true;
    return false;
}

static struct installed_patch decide(struct installed_patch patch, enum patch_state state,
                                     const char *reason)
{
    patch.state = state;
    patch.reason = reason;
    return patch;
}

static struct installed_patch judge(struct arena *arena, struct installed_patch patch,
                                    struct account_use use, const struct rbac *rbac,
                                    const struct lookups *objects)
{
    const char *claim = other_claim(arena, &patch, rbac);
    const char *problem =
        text_or(use.problem, text_or(rbac->bindings_problem, unread_role(&patch, rbac)));

    if (!read_objects(arena, &patch, &patch.grants) || binds_foreign_role(&patch, rbac))
        return decide(patch, PATCH_EDITED, "Someone has changed it, so it is theirs to remove.");
    if (claim)
        return decide(patch, PATCH_EDITED, claim);
    if (problem)
        return decide(patch, PATCH_UNKNOWN, arena_printf(arena, "It is kept, as %s.", problem));
    if (!use.exists && !use.workload)
        return decide(patch, PATCH_ORPHANED, "Its account and workload are gone.");

    const struct account_rbac own = {rbac,           objects,
                                     patch.account,  rbac_bindings_of(arena, rbac, patch.account),
                                     use.is_managed, use.parts};
    if (patch_is_superseded(arena, &own, &patch.grants,
                            !use.is_known || use.may_get_dra || uses_get(&patch)))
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

static void add_object(struct arena *arena, struct installed_patch *part,
                       const struct lookup *object)
{
    *lookups_add(arena, &part->objects, object->kind, object->namespace, object->name) = *object;
}

/*
 * Adds a judged patch. A tenant's RoleBinding may use its ClusterRole. That role then stays, but
 * the patch's own bindings still go.
 */
static void add_judged(struct arena *arena, struct installed_patch patch, const struct rbac *rbac,
                       struct installed_patches *judged)
{
    const struct binding *binding = borrower(&patch, rbac, KIND_ROLE_BINDING);
    struct installed_patch bindings = patch;
    struct installed_patch roles = patch;

    if (!binding || !patch_is_removable(&patch)) {
        *VEC_PUSH(arena, judged) = patch;
        return;
    }
    bindings.objects = roles.objects = (struct lookups){0};
    bindings.part = "bindings";
    roles.part = "roles";
    for (size_t i = 0; i < patch.objects.count; i++) {
        const struct lookup *object = patch.objects.items[i];
        add_object(arena, object->kind == patch_role_kind(object->namespace) ? &roles : &bindings,
                   object);
    }
    if (bindings.objects.count > 0)
        *VEC_PUSH(arena, judged) = bindings;
    *VEC_PUSH(arena, judged) = decide(roles, PATCH_EDITED, borrower_text(arena, binding));
}

/*
 * The patch's objects in `namespace`. With NULL: the cluster-wide ones, and those in kube-system
 * and in the account's own namespace.
 */
static struct installed_patch part_of(struct arena *arena, const struct installed_patch *patch,
                                      const char *namespace)
{
    struct installed_patch part = {.name = patch->name,
                                   .account = patch->account,
                                   .part =
                                       namespace ? arena_printf(arena, "in %s", namespace) : NULL};

    for (size_t i = 0; i < patch->objects.count; i++) {
        const char *place = patch->objects.items[i]->namespace;
        bool is_home =
            text_equal(place, patch->account.namespace) || text_equal(place, "kube-system");
        if (text_equal(is_home ? NULL : place, namespace))
            add_object(arena, &part, patch->objects.items[i]);
    }
    return part;
}

void patch_judge(struct arena *arena, struct installed_patch patch, struct account_use use,
                 const struct rbac *rbac, const struct lookups *objects,
                 struct installed_patches *judged)
{
    struct installed_patch whole = judge(arena, patch, use, rbac, objects);
    struct installed_patch home = judge(arena, part_of(arena, &patch, NULL), use, rbac, objects);
    struct strings elsewhere = {0};

    if (home.objects.count == 0 || !patch_is_removable(&home)) {
        add_judged(arena, whole, rbac, judged);
        return;
    }
    /* Anyone can give a Role in their own namespace our name and label, or block its removal. */
    add_judged(arena, home, rbac, judged);
    for (size_t i = 0; i < patch.objects.count; i++) {
        const struct lookup *object = patch.objects.items[i];
        if (!lookups_find(&home.objects, object->kind, object->namespace, object->name))
            strings_add_once(arena, &elsewhere, object->namespace);
    }
    VEC_EACH (const char *const, namespace, &elsewhere)
        add_judged(arena, judge(arena, part_of(arena, &patch, *namespace), use, rbac, objects),
                   rbac, judged);
}
