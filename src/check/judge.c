/* From answers to a verdict. Each verdict but `gaps` is the kind of its worst remark. */
#include "stages.h"
#include "suggest.h"

static void judge_account(struct check *check, struct finding *finding)
{
    struct arena *arena = check->arena;
    const struct lookup *lookup = finding->holder->service_account;
    struct account account = finding->holder->review.account;

    if (finding_lacks_account(finding))
        remark_add(arena, &finding->remarks, REMARK_BLOCKER, "no-account", NULL,
                   "ServiceAccount %s does not exist, so no pod can run as it. Correct the name, "
                   "or create it.",
                   account_text(arena, account));
    else if (lookup && (lookup->outcome == LOOKUP_FAILED ||
                        (lookup->outcome == LOOKUP_UNSEEN && !text_equal(account.name, "default"))))
        remark_add(arena, &finding->remarks,
                   lookup->outcome == LOOKUP_FAILED ? REMARK_UNKNOWN : REMARK_NOTE,
                   lookup->outcome == LOOKUP_FAILED ? "no-answer" : "account-unseen", NULL,
                   "Whether ServiceAccount %s exists was not checked: %s.",
                   account_text(arena, account), lookup->problem);
}

/* A release that was only supposed cannot prove an autoscaler blocked. */
static void add_blocker(struct check *check, struct finding *finding, const char *code,
                        const char *message)
{
    if (finding->workload.object && !finding->release.version.known && !finding->target.known)
        remark_add(check->arena, &finding->remarks, REMARK_UNKNOWN, "version-unknown", NULL,
                   "Its version cannot be read: give it with --target-version. If it is %s: %s",
                   version_text(check->arena, finding->scenario.release), message);
    else
        remark_add(check->arena, &finding->remarks, REMARK_BLOCKER, code, NULL, "%s", message);
}

static const char *way_around_api(struct arena *arena, const struct finding *finding,
                                  const struct need *need)
{
    const char *other = "Run a release of the autoscaler that suits the cluster, or have the "
                        "cluster serve that API";
    VEC_EACH (const char *const, name, &need->when) {
        const struct setting *setting = scenario_setting(&finding->scenario, *name);
        const struct toggle *toggle = setting->toggle;
        if (setting->state == STATE_ON && !toggle_is_locked(toggle, finding->scenario.release))
            return arena_printf(arena, "%s, or do without %s", other, toggle_text(arena, toggle));
    }
    return other;
}

static void judge_api(struct check *check, struct finding *finding, const struct demand *demand)
{
    struct arena *arena = check->arena;
    const struct need *need = demand->need;
    struct resource resource = demand->permission.resource;
    const char *why = NULL;

    /* With no version in the catalog it is a built-in kind, or a CRD of the install's own. */
    if (!need->api_version && !resource_is_dra(resource))
        return;
    enum serving serving =
        discovery_foresee(arena, check->discovery, check->options->catalog,
                          check->options->kubernetes, resource, need->api_version, &why);
    if (serving == SERVING_YES)
        return;
    if (serving == SERVING_UNKNOWN || demand->condition) {
        remark_add(arena, &finding->remarks, REMARK_UNKNOWN, "api-unknown", NULL,
                   "It may be unable to read an API: %s.", why);
        return;
    }
    add_blocker(check, finding, "api-not-served",
                arena_printf(arena, "No grant can help: %s. %s.", why,
                             way_around_api(arena, finding, need)));
    remark_add(arena, &finding->remarks, REMARK_EFFECT, "effect", NULL, "%s", need->effect);
}

/* The required permissions with the same decision as `like`, and the same reason or condition. */
static const char *alike_in_prose(struct arena *arena, const struct finding *finding,
                                  const struct cell *like)
{
    struct permissions alike = {0};
    VEC_EACH (const struct cell, cell, &finding->cells)
        if (cell->demand && cell->question->decision == like->question->decision &&
            (cell->question->decision == DECISION_UNKNOWN ||
             cell->demand->condition == like->demand->condition))
            *VEC_PUSH(arena, &alike) = cell->question->permission;
    return permissions_in_prose(arena, &alike);
}

static void add_effect(struct check *check, struct finding *finding, const struct cell *cell)
{
    struct permission permission = cell->question->permission;
    struct permission list = permission_of(permission.resource, "list");

    if (!text_equal(permission.verb, "watch") || !scenario_demand(&finding->scenario, list))
        remark_add(check->arena, &finding->remarks, REMARK_EFFECT, "effect", NULL, "%s",
                   cell->demand->need->effect);
    else if (review_question(check->arena, &finding->holder->review, list)->decision ==
             DECISION_ALLOWED)
        remark_add(check->arena, &finding->remarks, REMARK_EFFECT, "stale", NULL,
                   "Where it may list but not watch, it runs on data up to a minute old and logs "
                   "errors.");
}

static void judge_condition(struct check *check, struct finding *finding, const struct cell *cell)
{
    struct arena *arena = check->arena;
    const struct setting *condition = cell->demand->condition;
    bool is_dra = text_equal(condition->toggle->name, DRA_SWITCH);

    remark_add(arena, &finding->remarks, REMARK_UNKNOWN, "unreadable-switch",
               is_dra ? suggest_fix_with(check, finding, "--enable-dra") : NULL,
               "With %s it would lack %s. Whether that is on is not known: %s. %s",
               toggle_text(arena, condition->toggle), alike_in_prose(arena, finding, cell),
               condition->reason,
               is_dra ? "Granting the reads covers both cases."
                      : "Set it in the pod's spec, grant the reads, or use --dra-only.");
}

static void judge_answers(struct check *check, struct finding *finding)
{
    struct arena *arena = check->arena;
    bool told_unknown = false;
    bool told_denied = false;

    VEC_EACH (const struct cell, cell, &finding->cells) {
        const struct question *question = cell->question;
        if (!cell->demand)
            continue;
        if (question->decision == DECISION_UNKNOWN && !told_unknown) {
            told_unknown = true;
            remark_add(arena, &finding->remarks, REMARK_UNKNOWN, "no-answer", NULL,
                       "There is no answer for %s: %s.%s", alike_in_prose(arena, finding, cell),
                       text_or(question->reason, "no reason was given"),
                       check->source->abilities.proves_absence
                           ? ""
                           : " Add it with -f, or check the cluster.");
        } else if (decision_is_refusal(question->decision) && cell->demand->condition) {
            judge_condition(check, finding, cell);
        } else if (decision_is_refusal(question->decision)) {
            add_effect(check, finding, cell);
        }
        if (question->decision == DECISION_DENIED && !cell->demand->condition && !told_denied) {
            told_denied = true;
            remark_add(arena, &finding->remarks, REMARK_BLOCKER, "denied", NULL,
                       "An authorizer denies %s outright (%s). No RBAC grant overrides that: "
                       "change that authorizer's policy.",
                       alike_in_prose(arena, finding, cell),
                       text_or(question->reason, "it gave no reason"));
        }
    }
}

static void note_version(struct check *check, struct finding *finding)
{
    struct arena *arena = check->arena;
    const struct component *component = finding->component;
    struct version version = finding->target.known ? finding->target : finding->release.version;
    const char *judged = version_text(arena, finding->scenario.release);
    struct remarks *remarks = &finding->remarks;

    if (!component->name)
        return;
    if (finding->release.note)
        remark_add(arena, remarks, REMARK_NOTE, "version", NULL, "%s", finding->release.note);
    if (!version.known)
        remark_add(arena, remarks, REMARK_NOTE, "version", NULL,
                   "%s, so it is judged as %s, the newest known. --target-version sets another.",
                   finding->workload.object ? "Its version cannot be read from the image"
                                            : "No version was given",
                   judged);
    else if (version_compare(version, component->newest) > 0)
        remark_add(arena, remarks, REMARK_NOTE, "version", NULL,
                   "%s is newer than the catalog, so it is judged as %s. Upgrade this plugin, or "
                   "add the release with --catalog.",
                   version_text(arena, version), judged);
    else if (!version_within(version, component->oldest, (struct version){0}))
        remark_add(arena, remarks, REMARK_NOTE, "version", NULL,
                   "Before %s only its most basic reads are known, and checked.",
                   version_text(arena, component->oldest));
}

static void note_limits(struct check *check, struct finding *finding)
{
    struct arena *arena = check->arena;
    struct remarks *remarks = &finding->remarks;
    struct permissions writes = {0};

    VEC_EACH (const struct cell, cell, &finding->cells)
        if (cell->question->decision == DECISION_ALLOWED &&
            !verb_is_read(cell->question->permission.verb))
            *VEC_PUSH(arena, &writes) = cell->question->permission;
    if (writes.count > 0)
        remark_add(arena, remarks, REMARK_NOTE, "unneeded-write", NULL,
                   "It holds writes in " DRA_GROUP " that an autoscaler does not need.");
    if (finding->scenario.ruled_out.count > 0 && !check->options->dra_only)
        remark_add(arena, remarks, REMARK_NOTE, "coverage", NULL,
                   "These cannot be read, and are taken as off because the cluster lacks their "
                   "APIs: %s.",
                   strings_in_prose(arena, &finding->scenario.ruled_out));
    const cJSON *replicas = json_at(finding->workload.object, "spec.replicas");
    if (cJSON_IsNumber(replicas) && replicas->valuedouble < 1)
        remark_add(arena, remarks, REMARK_NOTE, "scaled-to-zero", NULL,
                   "It is scaled to zero, and is judged as it would start.");
    if (!finding->workload.object)
        remark_add(arena, remarks, REMARK_NOTE, "no-workload", NULL, "%s",
                   finding->component->name
                       ? "No workload was read, so its switches were not seen. If DRA is on, add "
                         "--enable-dra."
                       : "No workload was read, so the three DRA reads are required. --component "
                         "adds an autoscaler's other reads.");
    if (finding->verdict == VERDICT_OK)
        remark_add(arena, remarks, REMARK_NOTE, "coverage", NULL, "%s",
                   check->options->dra_only || !finding->component->name
                       ? "This pass covers " DRA_GROUP " only."
                       : "This pass covers the reads of its caches, not leases or writes.");
}

static void judge_grants(struct check *check, struct finding *finding)
{
    struct arena *arena = check->arena;
    const struct holder *holder = finding->holder;

    judge_account(check, finding);
    VEC_EACH (const struct demand, demand, &finding->scenario.demands)
        judge_api(check, finding, demand);
    if (holder->review.refusal && finding->scenario.demands.count > 0)
        remark_add(arena, &finding->remarks, REMARK_UNKNOWN, "cannot-ask", NULL, "%s",
                   holder->review.refusal);
    else
        judge_answers(check, finding);
}

void stage_judge(struct check *check, struct finding *finding)
{
    struct arena *arena = check->arena;

    if (!finding->other_identity)
        judge_grants(check, finding);
    VEC_EACH (const struct setting, setting, &finding->scenario.settings)
        if (setting->fatal)
            add_blocker(
                check, finding, "fatal-flag",
                arena_printf(arena,
                             "Release %s exits at start-up on %s. Remove or correct that flag.",
                             version_text(arena, finding->scenario.release), setting->fatal));

    finding->verdict = remarks_have(&finding->remarks, REMARK_UNKNOWN)   ? VERDICT_UNKNOWN
                       : remarks_have(&finding->remarks, REMARK_BLOCKER) ? VERDICT_BLOCKED
                       : finding_gaps(arena, finding).count > 0          ? VERDICT_GAPS
                                                                         : VERDICT_OK;
    note_version(check, finding);
    note_limits(check, finding);
}
