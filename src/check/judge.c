/*
 * From answers to a verdict. It is `unknown` if any diagnostic is of that kind; else `blocked` if
 * any is a blocker; else `gaps` if a required permission is missing; else `ok`.
 */
#include "stages.h"

#include "drarbac/catalog/apis.h"
#include "drarbac/check/suggest.h"
#include "drarbac/needs/identity.h"

#include <ctype.h>

struct judgement {
    const struct context *context;
    struct arena *arena;
    const struct assessment *assessment;
    const struct install *install;
    struct finding finding;
};

#define SAY(judgement, ...) \
    diagnostic_add((judgement)->arena, &(judgement)->finding.diagnostics, __VA_ARGS__)

static void judge_account(struct judgement *judgement)
{
    struct account account = judgement->install->principal->account;
    const struct lookups *objects = judgement->context->objects;
    const struct lookup *lookup =
        lookups_find(objects, KIND_SERVICE_ACCOUNT, account.namespace, account.name);
    const char *name = account_text(judgement->arena, account);

    if (install_lacks_account(judgement->install, objects))
        SAY(judgement, DIAGNOSTIC_NO_ACCOUNT,
            "ServiceAccount %s does not exist, so no pod can run as it. Correct the name, or "
            "create it.",
            name);
    else if (lookup && (lookup->outcome == LOOKUP_FAILED ||
                        (lookup->outcome == LOOKUP_UNSEEN && !text_equal(account.name, "default"))))
        SAY(judgement,
            lookup->outcome == LOOKUP_FAILED ? DIAGNOSTIC_NO_ANSWER : DIAGNOSTIC_ACCOUNT_UNSEEN,
            "Whether ServiceAccount %s exists was not checked: %s.", name, lookup->problem);
}

/*
 * A release that was only supposed cannot prove a program blocked. An autoscaler's account with no
 * workload is the exception: scripts rely on that exit code.
 */
static void add_blocker(struct judgement *judgement, enum diagnostic_id id, const char *message)
{
    const struct install *install = judgement->install;

    if ((install->workload.object || install->component->type != COMPONENT_AUTOSCALER) &&
        !judgement->assessment->program.version.known && !install->component->unversioned)
        SAY(judgement, DIAGNOSTIC_VERSION_UNKNOWN,
            "Its version %s: give it with --target-version. If it is %s: %s",
            install->workload.object ? "cannot be read" : "is not known",
            version_text(judgement->arena, judgement->finding.judged_release), message);
    else
        SAY(judgement, id, "%s", message);
}

static struct diagnostic *add_effect(struct judgement *judgement, enum diagnostic_id id,
                                     const char *effect)
{
    if (!judgement->finding.is_what_if || !isupper((unsigned char)effect[0]) ||
        isupper((unsigned char)effect[1]))
        return SAY(judgement, id, "%s", effect);
    return SAY(judgement, id, "If you make that change, %c%s", tolower((unsigned char)*effect),
               effect + 1);
}

static const char *way_around_api(const struct judgement *judgement, const struct need *need)
{
    const char *other = "Run a release that suits the cluster, or have the cluster serve that API";

    VEC_EACH (const char *const, name, &need->when) {
        const struct switch_state *state =
            switch_states_find(&judgement->assessment->switches, *name);
        if (state->state == STATE_ON &&
            !switch_is_locked(state->which, judgement->finding.judged_release))
            return arena_printf(judgement->arena, "%s, or do without %s", other,
                                switch_text(judgement->arena, state->which));
    }
    return other;
}

static void judge_api(struct judgement *judgement, const struct requirement *requirement)
{
    const struct context *context = judgement->context;
    const struct need *need = requirement->need;
    struct resource resource = requirement->permission.resource;
    const char *why = NULL;

    /* With no version in the catalog it is a built-in kind, or a CRD of the install's own. */
    if (!need || requirement->level != NEED_REQUIRED || *resource.subresource ||
        !resource_is_plain(resource) ||
        !(need->api_version || need->must_be_served || resource_is_dra(resource)))
        return;
    enum serving serving =
        discovery_foresee(judgement->arena, context->discovery, context->options->catalog,
                          context->options->kubernetes, resource, need->api_version, &why);
    if (serving == SERVING_YES)
        return;
    if (serving == SERVING_UNKNOWN || requirement->condition) {
        SAY(judgement, DIAGNOSTIC_API_UNKNOWN, "It may be unable to read an API: %s.", why);
        return;
    }
    add_blocker(judgement, DIAGNOSTIC_API_NOT_SERVED,
                arena_printf(judgement->arena, "No grant can help: %s. %s.", why,
                             way_around_api(judgement, need)));
    add_effect(judgement, DIAGNOSTIC_MISSING, requirement->effect);
}

static const struct access *sibling(const struct accesses *accesses, const struct access *access,
                                    const char *verb)
{
    struct permission wanted = permission_with_verb(access->question->permission, verb);
    VEC_EACH (const struct access, other, accesses)
        if (other->requirement && permission_equal(other->question->permission, wanted))
            return other;
    return NULL;
}

/* Files each refused permission under what happens without it. A cache lists before it watches. */
static void add_to_effect(struct judgement *judgement, const struct access *access)
{
    struct permission permission = access->question->permission;
    const struct access *list = text_equal(permission.verb, "watch")
                                    ? sibling(&judgement->finding.accesses, access, "list")
                                    : NULL;
    bool is_stale = list && list->question->decision == DECISION_ALLOWED;
    const struct access *first = list && !is_stale ? list : access;
    enum diagnostic_id id = is_stale ? DIAGNOSTIC_MISSING_WATCH : DIAGNOSTIC_MISSING;
    const char *text = is_stale
                           ? "It keeps working, but on data up to a minute old, and logs errors."
                           : first->requirement->effect;
    /* What a log shows is happening now, whatever change is being weighed. */
    struct diagnostic *effect =
        first->observed ? SAY(judgement, id, "%s", text) : add_effect(judgement, id, text);

    *VEC_PUSH(judgement->arena, &effect->permissions) = permission;
}

/* The required permissions that have no answer, or are refused as `like` is and on its condition.
 */
static struct permissions alike(const struct judgement *judgement, const struct access *like)
{
    enum decision decision = like->question->decision;
    struct permissions found = {0};

    VEC_EACH (const struct access, access, &judgement->finding.accesses)
        if (access->level == NEED_REQUIRED && access->question->decision == decision &&
            (decision == DECISION_UNKNOWN ||
             condition_equal(access->requirement->condition, like->requirement->condition)))
            *VEC_PUSH(judgement->arena, &found) = access->question->permission;
    return found;
}

static const char *way_to_settle(const struct judgement *judgement,
                                 const struct condition *condition, struct resource resource)
{
    if (condition->about_objects)
        return judgement->context->abilities.proves_absence
                   ? "Check again where they exist and you may list them."
                   : "Add them with -f, or check the cluster.";
    if (condition->which && switch_is_dra(condition->which))
        return "Granting them covers both cases.";
    return resource_is_dra(resource)
               ? "Give the program's flags after --, or grant the permissions."
               : "Give the program's flags after --, or grant the permissions, or use --dra-only.";
}

static void judge_condition(struct judgement *judgement, const struct access *access)
{
    const struct context *context = judgement->context;
    const struct condition *condition = access->requirement->condition;

    /* It never gets as far as its node groups. */
    if (condition->about_objects &&
        diagnostics_find(&judgement->finding.diagnostics, DIAGNOSTIC_API_NOT_SERVED))
        return;

    struct permissions permissions = alike(judgement, access);
    struct diagnostic *diagnostic =
        SAY(judgement,
            condition->about_objects ? DIAGNOSTIC_UNSEEN_OBJECTS : DIAGNOSTIC_UNREADABLE_SWITCH,
            "%s %s. %s %s", condition->premise,
            permissions_in_prose(judgement->arena, &permissions), condition->doubt,
            way_to_settle(judgement, condition, access->question->permission.resource));

    diagnostic->permissions = permissions;
    if (condition->which && switch_is_dra(condition->which)) {
        struct suggestion suggestion =
            suggestion_to_grant(judgement->arena, &judgement->finding, &permissions);
        suggestion.enable_dra = true;
        suggest_grant(judgement->arena, context->options, context->abilities, &judgement->finding,
                      suggestion, diagnostic);
    }
}

static void judge_unanswered(struct judgement *judgement, const struct access *access)
{
    struct permissions permissions = alike(judgement, access);
    SAY(judgement, DIAGNOSTIC_NO_ANSWER, "There is no answer for %s: %s.%s",
        permissions_in_prose(judgement->arena, &permissions),
        text_or(access->question->reason, "no reason was given"),
        judgement->context->abilities.proves_absence ? ""
                                                     : " Add it with -f, or check the cluster.")
        ->permissions = permissions;
}

static void judge_denied(struct judgement *judgement, const struct access *access)
{
    struct permissions permissions = alike(judgement, access);
    SAY(judgement, DIAGNOSTIC_DENIED,
        "An authorizer denies %s outright (%s). No RBAC grant overrides that: change that "
        "authorizer's policy.",
        permissions_in_prose(judgement->arena, &permissions),
        text_or(access->question->reason, "it gave no reason"))
        ->permissions = permissions;
}

static void judge_answers(struct judgement *judgement)
{
    const struct access *unanswered = NULL;
    const struct access *denied = NULL;

    VEC_EACH (const struct access, access, &judgement->finding.accesses) {
        enum decision decision = access->question->decision;
        if (access->level != NEED_REQUIRED || decision == DECISION_ALLOWED)
            continue;
        if (decision == DECISION_UNKNOWN) {
            unanswered = unanswered ? unanswered : access;
        } else if (access_is_conditional(access)) {
            judge_condition(judgement, access);
        } else {
            add_to_effect(judgement, access);
            denied = !denied && decision == DECISION_DENIED ? access : denied;
        }
    }
    if (unanswered)
        judge_unanswered(judgement, unanswered);
    if (denied)
        judge_denied(judgement, denied);
}

static void judge_grants(struct judgement *judgement)
{
    const struct assessment *assessment = judgement->assessment;

    judge_account(judgement);
    VEC_EACH (const struct requirement, requirement, &assessment->requirements)
        judge_api(judgement, requirement);
    if (assessment->review->refusal && assessment->requirements.count > 0)
        SAY(judgement, DIAGNOSTIC_CANNOT_ASK, "%s", assessment->review->refusal);
    else
        judge_answers(judgement);
}

static bool is_what_if(const struct context *context, const struct assessment *assessment)
{
    const struct install *install = assessment->install;
    struct version present = install->release.version;
    const struct switch_state *dra =
        switch_states_dra(&assessment->switches, program_release(&assessment->program));
    bool turns_dra_on = context->options->enable_dra && dra &&
                        switch_read(context->arena, install->component, dra->which,
                                    &assessment->launch, program_release(&assessment->program))
                                .state != dra->state;

    return install->workload.object &&
           ((install->target.known && present.known &&
             version_compare(install->target, present) != 0) ||
            turns_dra_on ||
            (context->options->kubernetes.known && context->discovery->kubernetes.known &&
             version_compare(context->options->kubernetes, context->discovery->kubernetes) != 0));
}

struct finding judge(const struct context *context, const struct assessment *assessment,
                     struct accesses accesses)
{
    struct arena *arena = context->arena;
    const struct install *install = assessment->install;
    const struct review *review = assessment->review;
    const struct version release = program_release(&assessment->program);
    const struct permission list_nodes = permission_of((struct resource){"", "nodes", ""}, "list");
    struct judgement judgement = {
        context, arena, assessment, install,
        (struct finding){
            .install = install,
            .judged_release = release,
            .is_what_if = is_what_if(context, assessment),
            .dra = switch_states_dra(&assessment->switches, release),
            .review = review,
            .lists_nodes = review && review_decision(review, list_nodes) == DECISION_ALLOWED,
            .should_list_nodes =
                install->component->type != COMPONENT_OTHER &&
                !identity_set_by(arena, &assessment->program, &assessment->switches, NULL),
            .accesses = accesses,
            .partial = coverage_limit(context, assessment)}};
    struct finding *finding = &judgement.finding;
    bool has_gaps = accesses_gaps(arena, &accesses).count > 0;

    if (review)
        judge_grants(&judgement);
    VEC_EACH (const struct switch_state, state, &assessment->switches)
        if (state->fatal)
            add_blocker(
                &judgement, DIAGNOSTIC_FATAL_FLAG,
                arena_printf(arena,
                             "Release %s exits at start-up on %s. Remove or correct that flag.",
                             text_or(version_text(arena, release), "this"), state->fatal));
    struct diagnostics others = other_identity_describe(context, assessment, finding);
    bool acts_unchecked = others.count > 0 && !context->options->ignore_other_identity;
    diagnostics_merge(arena, &finding->diagnostics, &others);

    enum verdict apart_from_gaps =
        diagnostics_have(&finding->diagnostics, DIAGNOSTIC_KIND_UNKNOWN)   ? VERDICT_UNKNOWN
        : diagnostics_have(&finding->diagnostics, DIAGNOSTIC_KIND_BLOCKER) ? VERDICT_BLOCKED
                                                                           : VERDICT_OK;
    finding->verdict = verdict_worst(apart_from_gaps, has_gaps ? VERDICT_GAPS : VERDICT_OK);
    finding->verdict_once_granted = acts_unchecked ? VERDICT_UNKNOWN : apart_from_gaps;
    return *finding;
}
