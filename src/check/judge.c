/* What blocks an install, what its gaps do to it, and what could not be found out about it. */
#include "stages.h"

#include "drarbac/check/suggest.h"
#include "drarbac/needs/identity.h"
#include "drarbac/workload/token.h"

#include <ctype.h>

struct judgement {
    const struct context *context;
    struct arena *arena;
    const struct assessment *assessment;
    const struct install *install;
    struct finding finding;
    struct present present; /* set only if the finding is a what-if */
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

/* What may give the program a kubeconfig without that being seen, or NULL. */
static const char *unseen_identity(struct arena *arena, const struct program *program)
{
    const struct launch *launch = program->launch;
    const char *origin = program->component->identity_config ? launch->config.unseen : NULL;

    VEC_EACH (const struct flag, flag, &launch->flags)
        if (!flag->name)
            origin = text_or(origin, value_unseen(flag->value));
    VEC_EACH (const char *const, name, &program->component->identity_variables)
        origin = text_or(origin, value_unseen(environment_get(arena, &launch->environment, *name)));
    return origin;
}

static void judge_token(struct judgement *judgement)
{
    struct account account = judgement->install->principal->account;
    const struct lookup *lookup = lookups_find(judgement->context->objects, KIND_SERVICE_ACCOUNT,
                                               account.namespace, account.name);
    const char *withholder =
        token_withheld_by(&judgement->install->workload, lookup ? lookup->object : NULL);
    const char *unseen = unseen_identity(judgement->arena, &judgement->assessment->program);

    if (withholder && unseen)
        SAY(judgement, DIAGNOSTIC_UNREADABLE_SWITCH,
            "It gets no token, as %s sets automountServiceAccountToken to false, so it cannot "
            "work unless a kubeconfig comes from %s. Set that field to true in its pod's spec, or "
            "give the program's flags after --.",
            withholder, unseen);
    else if (withholder)
        SAY(judgement, DIAGNOSTIC_NO_TOKEN,
            "It gets no token, as %s sets automountServiceAccountToken to false, so it cannot "
            "reach the API server. Set that field to true in its pod's spec.",
            withholder);
}

/* Returns whether the blocker is certain: it is not if the program may be another release. */
static bool add_blocker(struct judgement *judgement, enum diagnostic_id id, const char *message)
{
    bool is_certain = !judgement->assessment->may_be_unblocked_release;

    if (is_certain)
        SAY(judgement, id, "%s", message);
    else
        SAY(judgement, DIAGNOSTIC_VERSION_UNKNOWN, "If it is %s: %s",
            version_text(judgement->arena, judgement->finding.judged_release), message);
    return is_certain;
}

/* Whether the program needs it as it runs now, whatever change is being weighed. */
static bool is_needed_today(const struct judgement *judgement, const struct requirement *then)
{
    const struct requirement *now =
        requirements_find(&judgement->present.requirements, then->permission);

    /* One entry of the catalog has one level today and then, though an object may raise it. */
    return !judgement->finding.is_what_if ||
           (now && !now->condition && (now->level == NEED_REQUIRED || now->need == then->need));
}

static struct diagnostic *add_effect(struct judgement *judgement, enum diagnostic_id id,
                                     const char *effect, bool is_today)
{
    bool is_as_written =
        is_today || !isupper((unsigned char)effect[0]) || isupper((unsigned char)effect[1]);
    struct diagnostic *said = is_as_written ? SAY(judgement, id, "%s", effect)
                                            : SAY(judgement, id, "If you make that change, %c%s",
                                                  tolower((unsigned char)*effect), effect + 1);

    said->is_supposed = !is_today;
    judgement->finding.fails_today |= is_today;
    return said;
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

static bool is_unserved_today(const struct judgement *judgement, const struct requirement *then)
{
    const struct requirement *now =
        requirements_find(&judgement->present.requirements, then->permission);

    return !judgement->finding.is_what_if ||
           (is_needed_today(judgement, then) &&
            discovery_serves(judgement->context->discovery, now->permission.resource,
                             now->need->api_version) == SERVING_NO);
}

static void judge_api(struct judgement *judgement, const struct requirement *requirement)
{
    const struct condition *condition = requirement->condition;
    const bool hangs_on_release = condition_is_about(condition, ABOUT_RELEASE);
    const char *why = NULL;
    enum serving serving =
        requirement_serving(judgement->context, judgement->install, requirement, &why);

    if (serving == SERVING_YES || (hangs_on_release && !condition->is_supposed))
        return;
    if (serving == SERVING_UNKNOWN || (condition && !hangs_on_release)) {
        SAY(judgement, DIAGNOSTIC_API_UNKNOWN, "It may be unable to read an API: %s.", why)
            ->partial = condition ? condition->partial : NULL;
        return;
    }
    const char *way = install_must_find_crd(judgement->install, requirement->permission)
                          ? "Install the CRDs of its release"
                          : way_around_api(judgement, requirement->need);
    if (add_blocker(judgement, DIAGNOSTIC_API_NOT_SERVED,
                    arena_printf(judgement->arena, "No grant can help: %s. %s.", why, way)))
        add_effect(judgement, DIAGNOSTIC_MISSING, requirement->effect,
                   is_unserved_today(judgement, requirement));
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
    struct diagnostic *effect = add_effect(
        judgement, id, text, first->observed || is_needed_today(judgement, first->requirement));

    *VEC_PUSH(judgement->arena, &effect->permissions) = permission;
}

/* The required permissions with the same answer as `like` and, if refused, the same condition. */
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
    if (condition->remedy)
        return condition->remedy;
    if (condition->about == ABOUT_OBJECTS)
        return judgement->context->abilities.proves_absence
                   ? "Check where such objects exist, as someone who may read them."
                   : "Add them with -f or, if they are in the cluster, add --with-cluster.";
    if (condition->which && switch_is_dra(condition->which))
        return "Granting them covers both cases.";
    return resource_is_dra(resource)
               ? "Give the program's flags after --, or grant the permissions."
               : "Give the program's flags after --, or grant the permissions, or use --dra-only.";
}

static void judge_condition(struct judgement *judgement, const struct access *access)
{
    static const enum diagnostic_id ids[] = {[ABOUT_SETTING] = DIAGNOSTIC_UNREADABLE_SWITCH,
                                             [ABOUT_OBJECTS] = DIAGNOSTIC_UNSEEN_OBJECTS,
                                             [ABOUT_RELEASE] = DIAGNOSTIC_RELEASE_GAP,
                                             [ABOUT_WORKLOAD] = DIAGNOSTIC_WORKLOAD_UNSEEN};
    const struct context *context = judgement->context;
    const struct condition *condition = access->requirement->condition;

    /* It never gets as far as its node groups. */
    if (condition->about == ABOUT_OBJECTS &&
        diagnostics_find(&judgement->finding.diagnostics, DIAGNOSTIC_API_NOT_SERVED))
        return;

    struct permissions permissions = alike(judgement, access);
    const char *way = way_to_settle(judgement, condition, access->question->permission.resource);
    struct diagnostic *diagnostic =
        SAY(judgement, ids[condition->about], "%s %s. %s %s", condition->premise,
            permissions_in_prose(judgement->arena, &permissions), condition->doubt, way);

    diagnostic->permissions = permissions;
    diagnostic->partial = condition->partial;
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
    struct diagnostic *diagnostic =
        SAY(judgement, DIAGNOSTIC_NO_ANSWER, "There is no answer for %s: %s.%s",
            permissions_in_prose(judgement->arena, &permissions),
            text_or(access->question->reason, "no reason was given"),
            judgement->context->abilities.proves_absence
                ? ""
                : " Add it with -f or, if it is in the cluster, add --with-cluster.");

    diagnostic->permissions = permissions;
    if (!judgement->context->abilities.proves_absence)
        diagnostic->command = suggest_check(judgement->arena, judgement->context->options,
                                            (struct suggestion){.with_cluster = true});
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
    judge_token(judgement);
    VEC_EACH (const struct requirement, requirement, &assessment->requirements)
        judge_api(judgement, requirement);
    if (assessment->review->refusal && assessment->requirements.count > 0)
        SAY(judgement, DIAGNOSTIC_CANNOT_ASK, "%s", assessment->review->refusal);
    else
        judge_answers(judgement);
}

struct finding judge(const struct context *context, const struct assessment *assessment,
                     struct accesses accesses)
{
    struct arena *arena = context->arena;
    const struct install *install = assessment->install;
    const struct review *review = assessment->review;
    const struct version release = program_release(&assessment->program);
    const struct permission list_nodes = permission_of((struct resource){"", "nodes", ""}, "list");
    const struct supposition supposed = what_if_supposition(context, assessment);
    struct judgement judgement = {
        .context = context,
        .arena = arena,
        .assessment = assessment,
        .install = install,
        .finding = {.install = install,
                    .judged_release = release,
                    .is_what_if =
                        supposed.release.known || supposed.kubernetes.known || supposed.enables_dra,
                    .supposed = supposed,
                    .dra = switch_states_dra(&assessment->switches, release),
                    .review = review,
                    .lists_nodes =
                        review && review_decision(review, list_nodes) == DECISION_ALLOWED,
                    .may_bind_missing_role = review && questions_met_missing_role(review),
                    .should_list_nodes =
                        install->component->type != COMPONENT_OTHER &&
                        !identity_set_by(arena, &assessment->program, &assessment->switches, NULL),
                    .accesses = accesses,
                    .partial = coverage_limit(context, assessment)}};
    struct finding *finding = &judgement.finding;

    if (finding->is_what_if)
        judgement.present = what_if_present(context, assessment);
    if (review)
        judge_grants(&judgement);
    VEC_EACH (const struct switch_state, state, &assessment->switches)
        if (state->fatal)
            add_blocker(
                &judgement, DIAGNOSTIC_FATAL_FLAG,
                arena_printf(arena,
                             "Release %s exits at start-up on %s. Remove or correct that flag.",
                             text_or(version_text(arena, release), "this"), state->fatal));
    finding->fails_today |=
        (judgement.present.has_fatal_flag &&
         diagnostics_find(&finding->diagnostics, DIAGNOSTIC_FATAL_FLAG)) ||
        diagnostics_find(&finding->diagnostics, DIAGNOSTIC_NO_ACCOUNT) ||
        diagnostics_find(&finding->diagnostics, DIAGNOSTIC_NO_TOKEN) ||
        (!finding->is_what_if && diagnostics_have(&finding->diagnostics, DIAGNOSTIC_KIND_BLOCKER));
    struct diagnostics others = other_identity_describe(context, assessment, finding);
    diagnostics_merge(arena, &finding->diagnostics, &others);
    if (review) {
        struct diagnostics doubts = certainty_doubts(context, assessment, &accesses);
        diagnostics_merge(arena, &finding->diagnostics, &doubts);
    }
    return *finding;
}
