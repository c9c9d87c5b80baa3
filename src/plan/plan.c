/* Which accounts get a patch, what each patch grants, and what is withheld. */
#include "objects.h"

#include "drarbac/api/owner.h"
#include "drarbac/check/suggest.h"
#include "drarbac/plan/policy.h"
#include "drarbac/rbac/objects.h"

#include <string.h>

struct planner {
    struct arena *arena;
    const struct check_options *options;
    struct source_abilities abilities;
    const struct check_result *result;
    struct patch **by_principal;
    VEC(struct patch *) patches;
    struct suggestion everything; /* the flags with which all that can be granted is */
    bool withholds;
};

/* One finding's refused permissions, sorted by what becomes of them. */
struct sorting {
    struct permissions granted;
    struct permissions withheld; /* gaps that more flags would mend */
    bool withholds_writes;
    bool leaves_gaps;
};

void plan_add_grant(struct arena *arena, struct permissions *grants,
                    const struct component *component, struct permission permission)
{
    permissions_add_once(arena, grants, permission);
    if (component->type == COMPONENT_AUTOSCALER && resource_is_dra(permission.resource) &&
        permission_is_cluster_wide_read(permission))
        permissions_add_once(arena, grants, permission_with_verb(permission, "get"));
}

static enum consent consent_given(const struct planner *planner, const struct principal *principal)
{
    if (!principal->named)
        return CONSENT_NONE;
    return planner->options->allow_writes ? CONSENT_WRITES : CONSENT_NAME;
}

/* Shows the rules that mend `permissions`, which share a reason never to be granted. */
static void tell_never(struct arena *arena, const char *why, const struct permissions *permissions,
                       struct diagnostics *said)
{
    struct strings scopes = permissions_scopes(arena, permissions);

    VEC_EACH (const char *const, namespace, &scopes) {
        struct permissions in_scope = permissions_in_scope(arena, permissions, *namespace);
        cJSON *rules = json_add_array(json_new_object(arena), "rules");
        struct strings lines = {0};
        rules_add(arena, rules, &in_scope);
        for (const cJSON *rule = rules->child; rule; rule = rule->next)
            strings_add(arena, &lines, json_compact(arena, rule));
        diagnostic_add(arena, said, DIAGNOSTIC_NEVER_GRANTED,
                       "No patch grants %s, as that is %s. If you trust it, add this to a %s%s: %s",
                       permissions_in_prose(arena, &in_scope), why,
                       *namespace ? "Role in " : "ClusterRole", text_or(*namespace, ""),
                       strings_join(arena, &lines, " "))
            ->permissions = in_scope;
    }
}

static bool is_wanted(const struct planner *planner, const struct access *access)
{
    return access_is_due(access) || (planner->options->allow_writes && access_is_optional(access));
}

static bool lacks_namespace(const struct finding *finding, const struct access *access)
{
    const char *namespace = access->question->permission.namespace;
    return namespace && strings_have(&finding->absent_namespaces, namespace);
}

static struct sorting sort_refusals(const struct planner *planner, const struct finding *finding,
                                    struct diagnostics *said)
{
    struct arena *arena = planner->arena;
    enum consent given = consent_given(planner, finding->install->principal);
    struct sorting sorting = {0};
    struct permissions placeless = {0};
    struct strings reasons = {0};
    const char *why;

    VEC_EACH (const struct access, access, &finding->accesses) {
        if (!is_wanted(planner, access))
            continue;
        enum consent needed = policy_consent(finding, access, &why);
        if (needed != CONSENT_NEVER && lacks_namespace(finding, access)) {
            *VEC_PUSH(arena, &placeless) = access->question->permission;
            sorting.leaves_gaps |= access_is_due(access);
            continue;
        }
        if (needed <= given) {
            *VEC_PUSH(arena, &sorting.granted) = access->question->permission;
            continue;
        }
        sorting.leaves_gaps |= access_is_due(access);
        if (needed == CONSENT_NEVER) {
            strings_add_once(arena, &reasons, why);
        } else {
            *VEC_PUSH(arena, &sorting.withheld) = access->question->permission;
            sorting.withholds_writes |= needed == CONSENT_WRITES;
        }
    }
    if (placeless.count > 0)
        diagnostic_add(arena, said, DIAGNOSTIC_NO_PLACE_FOR_ROLE,
                       "The patch leaves out %s, as there is no such namespace. Create it, or "
                       "correct the setting that names it.",
                       permissions_in_prose(arena, &placeless))
            ->permissions = placeless;
    VEC_EACH (const char *const, reason, &reasons) {
        struct permissions never = {0};
        VEC_EACH (const struct access, access, &finding->accesses)
            if (is_wanted(planner, access) &&
                policy_consent(finding, access, &why) == CONSENT_NEVER && text_equal(why, *reason))
                *VEC_PUSH(arena, &never) = access->question->permission;
        tell_never(arena, *reason, &never, said);
    }
    return sorting;
}

static bool may_be_look_alike(const struct finding *finding, const struct sorting *sorting,
                              bool has_logs)
{
    const struct permission list_nodes = permission_of((struct resource){"", "nodes", ""}, "list");

    if (!finding->should_list_nodes || finding->lists_nodes)
        return false;
    if (!finding->install->principal->named && sorting->withheld.count > 0)
        return true;
    /* A controller that only its log describes, or a part of a scheduler, may not use nodes. */
    return (finding->install->component->name || !has_logs) &&
           !finding->install->component->dra_only &&
           decision_is_refusal(review_decision(finding->review, list_nodes));
}

/* Says what is left out. Only an account that is vouched for joins the closing command. */
static void tell_withheld(struct planner *planner, const struct finding *finding,
                          const struct sorting *sorting, struct diagnostics *said)
{
    struct arena *arena = planner->arena;
    const struct principal *principal = finding->install->principal;
    bool withholds = sorting->withheld.count > 0;
    bool needs_name = !principal->named && withholds;
    bool needs_writes = sorting->withholds_writes && !planner->options->allow_writes;
    struct suggestion suggestion = {.allow_writes = sorting->withholds_writes};

    *VEC_PUSH(arena, &suggestion.accounts) = principal->account;
    if (may_be_look_alike(finding, sorting, check_reads_logs(planner->options))) {
        struct diagnostic *doubt = diagnostic_add(
            arena, said, DIAGNOSTIC_CANNOT_LIST_NODES,
            "This account cannot list nodes, as every working autoscaler or scheduler can, "
            "so it may only be named like one.%s",
            needs_name ? " It gets a patch only by name." : "");
        if (needs_name) {
            suggest_grant(arena, planner->options, planner->abilities, finding, suggestion, doubt);
            return;
        }
    }
    if (finding_is_vouched_for(finding)) {
        if ((withholds || sorting->granted.count > 0) &&
            !accounts_have(&planner->everything.accounts, principal->account))
            *VEC_PUSH(arena, &planner->everything.accounts) = principal->account;
        planner->withholds |= withholds;
        planner->everything.allow_writes |= sorting->withholds_writes;
    }
    if (!withholds)
        return;

    struct diagnostic *withheld = diagnostic_add(
        arena, said, DIAGNOSTIC_WITHHELD,
        "The patch leaves out %s. That is granted only with %s%s%s.",
        permissions_in_prose(arena, &sorting->withheld), needs_name ? "--service-account" : "",
        needs_name && needs_writes ? " and " : "", needs_writes ? "--allow-writes" : "");
    withheld->permissions = sorting->withheld;
    suggest_grant(arena, planner->options, planner->abilities, finding, suggestion, withheld);
}

static void add_to_patch(struct planner *planner, const struct finding *finding,
                         const struct permissions *granted)
{
    struct arena *arena = planner->arena;
    const struct principal *principal = finding->install->principal;
    struct patch **patch = &planner->by_principal[principal->index];

    if (!*patch) {
        *patch = *VEC_PUSH(arena, &planner->patches) = arena_alloc(arena, sizeof **patch);
        **patch = (struct patch){.principal = principal,
                                 .review = finding->review,
                                 .may_write = consent_given(planner, principal) == CONSENT_WRITES};
    }
    VEC_EACH (const struct permission, permission, granted) {
        permissions_add_once(arena, &(*patch)->mends, *permission);
        plan_add_grant(arena, &(*patch)->grants, finding->install->component, *permission);
        /* Grant list and watch together, even if another role gives one of them today. */
        VEC_EACH (const struct access, access, &finding->accesses) {
            struct permission other = access->question->permission;
            if (access->level == NEED_REQUIRED && permission_is_cluster_wide_read(*permission) &&
                permission_is_cluster_wide_read(other) &&
                permission_same_target(*permission, other))
                permissions_add_once(arena, &(*patch)->grants, other);
        }
    }
}

/* Why the cluster's account is not the one in the files, as sentences; or NULL if it is. */
static const char *doubt_about_account(const struct planner *planner, const struct install *install)
{
    const struct check_options *options = planner->options;
    const struct account account = install->principal->account;
    const char *chart = object_annotation(install->workload.object, UNNAMED_RELEASE_ANNOTATION);

    if (!account_is_valid(account))
        return "the account's name or namespace is a placeholder. Fill it in first.";
    if (!chart || options->patch_is_values)
        return NULL;
    if (strstr(account.name, UNNAMED_RELEASE))
        return "the account is named after the release, whose name is not known. Give fix "
               "-o helm-values, or pipe helm template with the release's name to -f -.";
    return !options->invocation.namespace && text_equal(account.namespace, "default")
               ? "the release's namespace is not known. Give it with -n."
               : NULL;
}

/* Returns whether it leaves a gap. */
static bool plan_finding(struct planner *planner, const struct finding *finding,
                         struct diagnostics *said)
{
    const struct install *install = finding->install;
    bool has_gaps = false;

    VEC_EACH (const struct access, access, &finding->accesses)
        has_gaps |= access_is_due(access);

    if (!finding->review || !install->principal->has_account ||
        install_lacks_account(install, &planner->result->objects))
        return has_gaps;
    const char *doubt = doubt_about_account(planner, install);
    if (doubt) {
        if (has_gaps)
            diagnostic_add(planner->arena, said, DIAGNOSTIC_NAME_TAKEN, "There is no patch: %s",
                           doubt);
        return has_gaps;
    }

    struct sorting sorting = sort_refusals(planner, finding, said);
    tell_withheld(planner, finding, &sorting, said);
    if (sorting.granted.count > 0)
        add_to_patch(planner, finding, &sorting.granted);
    return sorting.leaves_gaps;
}

/* Returns whether the patch can be made. If not, says so in each finding of its account. */
static bool plan_changes(const struct planner *planner, struct patch *patch,
                         struct diagnostics *of_findings)
{
    const struct findings *findings = &planner->result->findings;
    const char *problem =
        patch_plan_changes(planner->arena, planner->result, planner->abilities, patch);

    for (size_t i = 0; problem && i < findings->count; i++)
        if (findings->items[i].install->principal == patch->principal)
            diagnostic_add(planner->arena, &of_findings[i], DIAGNOSTIC_NAME_TAKEN,
                           "There is no patch: %s.", problem);
    return !problem;
}

struct plan plan_fix(struct arena *arena, const struct check_options *options,
                     struct source_abilities abilities, const struct check_result *result)
{
    const struct findings *findings = &result->findings;
    struct diagnostics *of_findings = arena_alloc(arena, findings->count * sizeof *of_findings);
    struct planner planner = {
        .arena = arena, .options = options, .abilities = abilities, .result = result};
    struct plan plan = {.of_findings = of_findings};
    size_t principals = 0;

    VEC_EACH (const struct finding, finding, findings)
        if (finding->install->principal->index >= principals)
            principals = finding->install->principal->index + 1;
    planner.by_principal = arena_alloc(arena, principals * sizeof(struct patch *));

    if (result->error || diagnostics_have(&result->diagnostics, DIAGNOSTIC_KIND_UNKNOWN))
        plan.verdict_after = VERDICT_UNKNOWN;
    for (size_t i = 0; i < findings->count; i++) {
        bool leaves_gaps = plan_finding(&planner, &findings->items[i], &of_findings[i]);
        const struct finding *finding = &findings->items[i];
        plan.verdict_after =
            verdict_worst(plan.verdict_after, leaves_gaps && finding->verdict != VERDICT_BLOCKED
                                                  ? VERDICT_GAPS
                                                  : finding->verdict_once_granted);
    }
    for (size_t i = 0; i < planner.patches.count; i++) {
        if (plan_changes(&planner, planner.patches.items[i], of_findings))
            *VEC_PUSH(arena, &plan.patches) = *planner.patches.items[i];
        else
            plan.verdict_after = VERDICT_UNKNOWN;
    }

    plan.withholds = planner.withholds;
    if (plan.withholds || plan.patches.count > 0)
        plan.command = suggest_fix(arena, options, abilities,
                                   plan.withholds || options->self ? planner.everything
                                                                   : (struct suggestion){0});
    return plan;
}
