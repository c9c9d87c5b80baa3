#include "patches.h"

#include "drarbac/check/suggest.h"
#include "drarbac/patch/patch.h"
#include "drarbac/rbac/objects.h"

static bool is_granted_unpatched(struct arena *arena, const struct account_rbac *own,
                                 struct permission permission)
{
    for (size_t i = 0; i < own->bindings.count; i++) {
        const struct binding *binding = own->bindings.items[i];
        if (binding_reaches(binding, permission.namespace) &&
            role_allows(rbac_role_of(own->rbac, binding), permission) &&
            !patch_name_is_for(arena, binding->role_name, own->account))
            return true;
    }
    return false;
}

void patches_note_reliance(struct arena *arena, const struct finding *finding,
                           const struct account_rbac *own, struct diagnostics *said)
{
    const struct principal *principal = finding->install->principal;
    struct permissions resting = {0};
    struct strings names = {0};

    if (finding->verdict != VERDICT_OK || !principal->has_account)
        return;
    VEC_EACH (const struct access, access, &finding->accesses) {
        const struct question *question = access->question;
        if (access->level != NEED_REQUIRED ||
            !patch_name_is_for(arena, question->granted_by, principal->account) ||
            (own && is_granted_unpatched(arena, own, question->permission)))
            continue;
        *VEC_PUSH(arena, &resting) = question->permission;
        strings_add_once(arena, &names, question->granted_by);
    }
    strings_sort(&names);
    if (resting.count > 0)
        diagnostic_add(arena, said, DIAGNOSTIC_RESTS_ON_PATCH,
                       "This pass rests on patch %s, for %s. Keep it until the install's own roles "
                       "grant that.",
                       strings_in_prose(arena, &names), permissions_in_prose(arena, &resting))
            ->permissions = resting;
}

/* Sets `held` to what one patch grants. Returns false if that cannot be read. */
static bool read_patch(struct arena *arena, const struct account_rbac *own, const char *name,
                       struct permissions *held, bool *uses_get)
{
    for (size_t i = 0; i < own->bindings.count; i++) {
        const struct binding *binding = own->bindings.items[i];
        const struct role *role = rbac_role_of(own->rbac, binding);
        if (!role || !text_equal(role->name, name) || !patch_is_ours(role->object))
            continue;
        if (!role_permissions(arena, role, binding->namespace, held))
            return false;
        *uses_get |= object_annotation(role->object, PATCH_USES_GET) != NULL;
    }
    return held->count > 0;
}

struct permissions patches_explain(const struct explain_context *context,
                                   const struct finding *finding, const struct account_rbac *own,
                                   struct diagnostics *said)
{
    struct arena *arena = context->arena;
    struct permissions resting = {0};
    struct strings names = {0};

    for (size_t i = 0; i < own->bindings.count; i++)
        if (patch_name_is_for(arena, own->bindings.items[i]->role_name, own->account))
            strings_add_once(arena, &names, own->bindings.items[i]->role_name);
    VEC_EACH (const char *const, name, &names) {
        struct permissions held = {0};
        bool uses_get = component_may_get_dra(finding->install->component);

        if (!read_patch(arena, own, *name, &held, &uses_get))
            continue;
        if (finding->verdict == VERDICT_OK && !own->rbac->problem &&
            patch_is_superseded(arena, own, &held, uses_get)) {
            diagnostic_add(arena, said, DIAGNOSTIC_PATCH_UNNEEDED,
                           "The install's own roles now grant all that patch %s does, so it is no "
                           "longer needed.",
                           *name)
                ->command = context->abilities.accepts_changes
                                ? suggest_prune(arena, context->options, &own->account)
                                : NULL;
            continue;
        }
        VEC_EACH (const struct permission, permission, &held)
            if (!grant_is_lasting(arena, own, *permission))
                permissions_add_once(arena, &resting, *permission);
    }
    return resting;
}
