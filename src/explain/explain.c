#include "cause.h"

#include "drarbac/check/suggest.h"
#include "drarbac/explain/owner_advice.h"
#include "drarbac/patch/lasting.h"
#include "drarbac/patch/patch.h"
#include "drarbac/rbac/objects.h"

struct explanation {
    struct chart_origin origin;
    struct permissions resting_on_patch;
    struct diagnostics diagnostics;
};

/* What RBAC can explain. In files, that includes an answer that hangs on a role not there. */
static struct permissions missing_of(const struct explain_context *context,
                                     const struct finding *finding)
{
    struct permissions missing = {0};
    VEC_EACH (const struct access, access, &finding->accesses)
        if (access_is_gap(access) ||
            (!context->abilities.proves_absence && access->level == NEED_REQUIRED &&
             !access_is_conditional(access) && access->question->decision == DECISION_UNKNOWN))
            *VEC_PUSH(context->arena, &missing) = access->question->permission;
    return missing;
}

static bool is_edited_by_hand(struct arena *arena, const cJSON *role, struct owner *owner)
{
    return owner_hand_edit(arena, role) && owner_of(arena, role, owner);
}

/*
 * Reading every binding is slow in a big cluster, so a pass does it only for a reason. An answer
 * names one of the roles that grant it. If none of those is our patch or edited by hand, then
 * nothing rests on either.
 */
static bool needs_rbac(const struct explain_context *context, const struct finding *finding)
{
    struct arena *arena = context->arena;
    const struct principal *principal = finding->install->principal;
    const struct lookup *patch = lookups_find(context->objects, KIND_CLUSTER_ROLE, NULL,
                                              patch_name(arena, principal->account));
    const struct lookup *last = NULL;
    struct owner owner;

    if (!finding->review || principal->is_caller)
        return false;
    if (missing_of(context, finding).count > 0 || patch_is_ours(patch->object))
        return true;
    VEC_EACH (const struct access, access, &finding->accesses) {
        const struct question *question = access->question;
        const struct lookup *role =
            access->requirement && question->granted_by
                ? lookups_find(context->objects, question->granted_by_kind,
                               question_role_namespace(question), question->granted_by)
                : NULL;
        const struct lookup *ours =
            lookups_find(context->objects, KIND_ROLE, question->permission.namespace, patch->name);
        if ((ours && patch_is_ours(ours->object)) ||
            (role && role != last && is_edited_by_hand(arena, role->object, &owner)))
            return true;
        last = role;
    }
    return false;
}

/* Whether a role other than `except` gives the account this permission. */
static bool is_granted_without(const struct account_rbac *own, struct permission permission,
                               const struct role *except)
{
    for (size_t i = 0; i < own->bindings.count; i++) {
        const struct role *role = rbac_role_of(own->rbac, own->bindings.items[i]);
        if (role != except && binding_reaches(own->bindings.items[i], permission.namespace) &&
            role_allows(role, permission))
            return true;
    }
    return false;
}

static void warn_of_hand_edit(struct arena *arena, const struct finding *finding,
                              const struct account_rbac *own, const struct binding *binding,
                              struct explanation *explanation)
{
    const struct role *role = rbac_role_of(own->rbac, binding);
    struct permissions resting = {0};
    struct permissions resting_dra = {0};
    struct owner owner;

    if (!role || !is_edited_by_hand(arena, role->object, &owner))
        return;
    VEC_EACH (const struct access, access, &finding->accesses) {
        struct permission permission = access->question->permission;
        if (access->level != NEED_REQUIRED || !binding_reaches(binding, permission.namespace) ||
            !role_allows(role, permission) || is_granted_without(own, permission, role))
            continue;
        *VEC_PUSH(arena, &resting) = permission;
        if (resource_is_dra(permission.resource))
            *VEC_PUSH(arena, &resting_dra) = permission;
    }
    if (resting.count > 0)
        diagnostic_add(arena, &explanation->diagnostics, DIAGNOSTIC_HAND_EDIT,
                       "Its grants rest on %s, which is managed by %s but was edited by hand (%s). "
                       "The next update will undo that edit, or fail on it. %s",
                       role_text(arena, role), owner.text, owner_hand_edit(arena, role->object),
                       owner_advice(arena, owner, &explanation->origin, &finding->accesses,
                                    resting_dra.count > 0 ? &resting_dra : &resting))
            ->location = role->location;
}

/* Sets `held` to what the account's patch grants. Returns false if it has none that can be read. */
static bool read_patch(struct arena *arena, const struct account_rbac *own,
                       struct permissions *held)
{
    const char *name = patch_name(arena, own->account);

    for (size_t i = 0; i < own->bindings.count; i++) {
        const struct binding *binding = own->bindings.items[i];
        const struct role *role = rbac_role_of(own->rbac, binding);
        if (role && text_equal(role->name, name) && patch_is_ours(role->object) &&
            !role_permissions(arena, role, binding->namespace, held))
            return false;
    }
    return held->count > 0;
}

static void explain_patch(const struct explain_context *context, const struct finding *finding,
                          const struct account_rbac *own, struct explanation *explanation)
{
    struct arena *arena = context->arena;
    struct permissions held = {0};

    if (!read_patch(arena, own, &held))
        return;
    VEC_EACH (const struct permission, permission, &held)
        if (!grant_is_lasting(arena, own, *permission))
            permissions_add_once(arena, &explanation->resting_on_patch, *permission);
    if (finding->verdict == VERDICT_OK && !own->rbac->problem &&
        patch_is_superseded(arena, own, &held, component_may_get_dra(finding->install->component)))
        diagnostic_add(arena, &explanation->diagnostics, DIAGNOSTIC_PATCH_UNNEEDED,
                       "The install's own roles now grant all that patch %s does, so it is no "
                       "longer needed.",
                       patch_name(arena, own->account))
            ->command = context->abilities.accepts_changes
                            ? suggest_prune(arena, context->options, &own->account)
                            : NULL;
    if (diagnostics_find(&explanation->diagnostics, DIAGNOSTIC_PATCH_UNNEEDED))
        explanation->resting_on_patch.count = 0;
}

static struct explanation explain(const struct explain_context *context,
                                  const struct finding *finding, const struct rbac *rbac,
                                  const struct suspects *suspects)
{
    struct arena *arena = context->arena;
    const struct install *install = finding->install;
    struct account account = install->principal->account;
    struct permissions missing = missing_of(context, finding);
    const struct role *main_role = cause_main_role(arena, rbac, account);
    struct explanation explanation = {.origin = finding->origin};
    struct owner owner;
    const struct account_rbac own = {rbac, context->objects, account,
                                     rbac_bindings_of(arena, rbac, account),
                                     owner_of(arena, install->workload.object, &owner)};

    if (!explanation.origin.chart && main_role)
        explanation.origin = chart_origin_of(arena, install, main_role->object);
    explanation.origin.lacks_cluster_role = !main_role && !rbac->problem;

    /* For a mistyped account, advice to mend a binding would break the real one. */
    if (missing.count > 0 && !install_lacks_account(install, context->objects)) {
        explanation.diagnostics = cause_explain(context, install, rbac, suspects, &missing);
        if ((main_role && owner_of(arena, main_role->object, &owner)) || own.is_managed)
            diagnostic_add(
                arena, &explanation.diagnostics, owner_diagnostic(owner.kind), "Managed by %s. %s",
                owner.text,
                owner_advice(arena, owner, &explanation.origin, &finding->accesses, &missing));
    }
    for (size_t i = 0; i < own.bindings.count; i++)
        warn_of_hand_edit(arena, finding, &own, own.bindings.items[i], &explanation);
    explain_patch(context, finding, &own, &explanation);
    return explanation;
}

void explain_result(struct arena *arena, const struct check_options *options,
                    const struct source *source, struct check_result *result)
{
    const struct explain_context context = {
        arena, options, source->abilities, result->kubernetes, &result->findings, &result->objects};
    bool needed = false;

    VEC_EACH (const struct finding, finding, &result->findings)
        needed = needed || needs_rbac(&context, finding);
    if (!needed)
        return;

    struct suspects *suspects = suspects_new(&context);
    const struct rbac *rbac = source->read_rbac(source->self, suspects_want, suspects);
    suspects_collect(suspects, rbac, &result->objects);
    VEC_EACH (const struct finding, finding, &result->findings)
        if (finding->install->principal->has_account)
            lasting_add_lookups(arena, rbac, finding->install->principal->account,
                                &result->objects);
    source->fetch(source->self, &result->objects, &(struct object_listings){0});
    VEC_EACH (struct finding, finding, &result->findings) {
        if (!finding->review)
            continue;
        struct explanation explanation = explain(&context, finding, rbac, suspects);
        finding->origin = explanation.origin;
        finding->resting_on_patch = explanation.resting_on_patch;
        diagnostics_merge(arena, &finding->diagnostics, &explanation.diagnostics);
    }
}
