#include "cause.h"
#include "patches.h"

#include "drarbac/explain/owner_advice.h"
#include "drarbac/patch/lasting.h"
#include "drarbac/patch/patch.h"
#include "drarbac/rbac/objects.h"

#include <string.h>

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
 * Reading every binding is slow in a big cluster, so a pass does it only for a reason. Each answer
 * names one role that grants it. If none of those roles was edited by hand, the pass cannot depend
 * on a hand edit.
 */
static bool needs_rbac(const struct explain_context *context, const struct finding *finding)
{
    const struct lookup *last = NULL;
    struct owner owner;

    if (!finding->review || finding->install->principal->is_caller)
        return false;
    if (!context->abilities.proves_absence || finding->may_bind_missing_role ||
        missing_of(context, finding).count > 0)
        return true;
    VEC_EACH (const struct access, access, &finding->accesses) {
        const struct question *question = access->question;
        const struct lookup *role =
            access->requirement && question->granted_by
                ? lookups_find(context->objects, question->granted_by_kind,
                               question_role_namespace(question), question->granted_by)
                : NULL;
        if (role && role != last && is_edited_by_hand(context->arena, role->object, &owner))
            return true;
        last = role;
    }
    return false;
}

static bool has_seen_patch(const struct lookups *objects)
{
    for (size_t i = 0; i < objects->count; i++)
        if (patch_is_ours(objects->items[i]->object))
            return true;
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

/* Every cluster has these, so files need not. */
static bool is_built_in_name(const char *role)
{
    return text_starts_with(role, "system:") || text_equal(role, "view") ||
           text_equal(role, "edit") || text_equal(role, "admin") ||
           text_equal(role, "cluster-admin") ||
           text_equal(role, "extension-apiserver-authentication-reader");
}

/* A bound role that is missing may have met a need that the catalog does not know. */
static void warn_of_missing_role(const struct explain_context *context,
                                 const struct account_rbac *own, const struct binding *binding,
                                 struct explanation *explanation)
{
    bool is_absent = context->abilities.proves_absence;

    if (rbac_role_of(own->rbac, binding) || !binding_names_account(binding, own->account) ||
        (!is_absent && is_built_in_name(binding->role_name)) ||
        diagnostics_find(&explanation->diagnostics, DIAGNOSTIC_MISSING_ROLE))
        return;
    diagnostic_add(context->arena, &explanation->diagnostics, DIAGNOSTIC_BINDING_TO_NOTHING,
                   "%s names %s %s, which %s. Whatever it was meant for will be refused%s.",
                   binding_text(context->arena, binding), kind_info(binding->role_kind)->name,
                   binding->role_name, is_absent ? "does not exist" : "is not in the files",
                   is_absent ? "" : " unless the cluster has that role")
        ->location = binding->location;
}

/* A Terraform plan is one line of JSON, so name the workload's resource instead of a line. */
static void name_resource(struct arena *arena, const struct finding *finding,
                          struct diagnostics *said)
{
    const struct diagnostic *of_role = diagnostics_find(said, DIAGNOSTIC_OWNER_TERRAFORM);
    struct owner owner;

    if (finding->verdict != VERDICT_OK &&
        owner_of(arena, finding->install->workload.object, &owner) &&
        owner_diagnostic(owner.kind) == DIAGNOSTIC_OWNER_TERRAFORM &&
        !(of_role && strstr(of_role->message, owner.text)))
        diagnostic_add(arena, said, DIAGNOSTIC_OWNER_TERRAFORM, "Its workload is made by %s.",
                       owner.text);
}

static struct explanation explain(const struct explain_context *context,
                                  const struct finding *finding, const struct rbac *rbac,
                                  const struct suspects *suspects, const struct role_parts *parts)
{
    struct arena *arena = context->arena;
    const struct install *install = finding->install;
    struct account account = install->principal->account;
    struct permissions missing = missing_of(context, finding);
    const struct role *main_role = cause_main_role(arena, rbac, account);
    struct explanation explanation = {.origin = finding->origin};
    struct owner owner;
    const struct account_rbac own = {rbac,
                                     context->objects,
                                     account,
                                     rbac_bindings_of(arena, rbac, account),
                                     owner_of(arena, install->workload.object, &owner),
                                     parts};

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
    name_resource(arena, finding, &explanation.diagnostics);
    for (size_t i = 0; i < own.bindings.count; i++) {
        warn_of_hand_edit(arena, finding, &own, own.bindings.items[i], &explanation);
        warn_of_missing_role(context, &own, own.bindings.items[i], &explanation);
    }
    patches_note_reliance(arena, finding, &own, &explanation.diagnostics);
    explanation.resting_on_patch =
        patches_explain(context, finding, &own, &explanation.diagnostics);
    return explanation;
}

void explain_result(struct arena *arena, const struct check_options *options,
                    const struct source *source, struct check_result *result)
{
    const struct explain_context context = {
        arena, options, source->abilities, result->kubernetes, &result->findings, &result->objects};
    bool needed = has_seen_patch(&result->objects);

    VEC_EACH (const struct finding, finding, &result->findings)
        needed = needed || needs_rbac(&context, finding);
    if (!needed) {
        VEC_EACH (struct finding, finding, &result->findings)
            patches_note_reliance(arena, finding, NULL, &finding->diagnostics);
        return;
    }

    struct suspects *suspects = suspects_new(&context);
    const struct rbac *rbac = source->read_rbac(source->self, suspects_want, suspects);
    struct role_parts parts = {0};
    struct object_listings listings = {0};
    suspects_collect(suspects, rbac, &result->objects);
    VEC_EACH (const struct finding, finding, &result->findings)
        if (finding->install->principal->has_account)
            lasting_add_requests(arena, rbac, finding->install->principal->account, &parts,
                                 &result->objects, &listings);
    source->fetch(source->self, &result->objects, &listings);
    VEC_EACH (struct finding, finding, &result->findings) {
        if (!finding->review)
            continue;
        struct explanation explanation = explain(&context, finding, rbac, suspects, &parts);
        finding->origin = explanation.origin;
        finding->resting_on_patch = explanation.resting_on_patch;
        diagnostics_merge(arena, &finding->diagnostics, &explanation.diagnostics);
    }
}
