/*
 * Trial checks of one environment. They show which names a check asks about. They also test whether
 * the verdict is the same for each rival version of an object, and with stray grants: roles and
 * bindings elsewhere in the files that may or may not go to this cluster.
 */
#include "stages.h"

#include "drarbac/base/interrupt.h"
#include "drarbac/check/run.h"

#include <string.h>

/* The verdict on the components alone. What is said of the input as a whole comes later. */
static enum verdict trial(const struct round *round, struct snapshot *snapshot)
{
    struct arena arena = {0};
    struct source source;
    struct authorizer authorizer;
    enum verdict verdict = VERDICT_OK;

    snapshot_open(snapshot, &arena, &source, &authorizer);
    const struct check_result result = check_run(&arena, round->options, &source, &authorizer);
    VEC_EACH (const struct finding, finding, &result.findings)
        verdict = verdict_worst(verdict, finding->verdict);
    arena_free(&arena);
    return verdict;
}

static void tell_of_rivals(const struct round *round, struct snapshot *snapshot,
                           enum diagnostic_id id, struct rivalry rivalry, const char *outcome)
{
    diagnostic_add(round->arena, snapshot_diagnostics(snapshot), id,
                   "%s is in both %s:%d and %s:%d, and the two differ. %s", rivalry.title,
                   rivalry.first.file, rivalry.first.line, rivalry.other.file, rivalry.other.line,
                   outcome)
        ->location = rivalry.other;
}

#define VERSIONS_STEP \
    "Leave one out with --exclude, or give each environment its own -f or -k, and add --each."

/* The verdict with the first version of each object. If another would change it, that is told. */
static enum verdict try_versions(const struct round *round, struct snapshot *snapshot)
{
    const enum verdict first = trial(round, snapshot);
    struct rivalry rivalry = {0};
    bool has_more;
    int tried = 1;

    while ((has_more = snapshot_next_versions(snapshot, &rivalry)) &&
           tried < ENVIRONMENT_MAX_COMBINATIONS && !interrupt_signal() &&
           trial(round, snapshot) == first)
        tried++;
    if (has_more && tried == ENVIRONMENT_MAX_COMBINATIONS)
        tell_of_rivals(
            round, snapshot, DIAGNOSTIC_TWO_VERSIONS, rivalry,
            arena_printf(
                round->arena,
                "Such versions make more combinations than the limit of %d. " VERSIONS_STEP,
                ENVIRONMENT_MAX_COMBINATIONS));
    else if (has_more)
        tell_of_rivals(round, snapshot, DIAGNOSTIC_TWO_VERSIONS, rivalry,
                       "The verdict depends on which one is applied. " VERSIONS_STEP);
    else if (rivalry.title)
        tell_of_rivals(round, snapshot, DIAGNOSTIC_PASSED_OVER, rivalry,
                       "All versions give the same verdict, and the report shows only the first.");
    snapshot_first_versions(snapshot);
    return first;
}

static bool may_be_one_cluster(const struct part *part, const char *left, const char *right)
{
    const struct contents *contents = part && part->file ? part->file->contents : NULL;

    if (contents &&
        text_equal(contents_look_alike(contents, left), contents_look_alike(contents, right)))
        return true;
    /* Argo CD names a cluster by name or by URL, so any name and any URL may mean the same one. */
    return text_equal(left, right) ||
           (left && right && !strstr(left, "://") != !strstr(right, "://"));
}

/* Whether it may go to the group's cluster, though nothing shows that it does. */
static bool is_stray(const struct piece *piece, const struct group *group)
{
    const struct part *part = piece->unit->start->part;

    if (piece->group == group || piece->is_shared ||
        !may_be_one_cluster(part, piece->cluster, group->cluster) ||
        (piece->unit->installs_itself && group->installs_itself) ||
        (part && text_equal(json_string(part->spec, "kind"), "Component")))
        return false;
    for (size_t i = 0; piece->group && i < piece->group->components.count; i++)
        if (strings_have(&group->components, piece->group->components.items[i]))
            return false;
    return true;
}

/* Only the delivery's roles and bindings. They get argument 0, so that they replace nothing. */
static const struct batch *grants_of(struct arena *arena, struct delivery *delivery)
{
    if (delivery->grants)
        return delivery->grants;
    struct batch *batch = arena_alloc(arena, sizeof *batch);
    struct contents *contents = arena_alloc(arena, sizeof *contents);

    VEC_EACH (struct document *const, document, &delivery->batch.contents->documents) {
        if (!document_is_role(*document) && !document_is_binding(*document))
            continue;
        *VEC_PUSH(arena, &contents->documents) = *document;
        document_add_gist(arena, *document, &delivery->grants_gist);
    }
    *batch = delivery->batch;
    batch->contents = contents;
    batch->argument = 0;
    return delivery->grants = batch;
}

static struct snapshot *snapshot_of(const struct round *round, const struct group *group,
                                    const struct deliveries *strays)
{
    struct batches batches = {0};

    VEC_EACH (struct delivery *const, stray, strays)
        *VEC_PUSH(round->arena, &batches) = grants_of(round->arena, *stray);
    VEC_EACH (struct delivery *const, delivery, &group->deliveries)
        *VEC_PUSH(round->arena, &batches) = &(*delivery)->batch;
    return snapshot_over(round->loader->baseline, round->arena, &round->loader->input.focus,
                         round->options->kubernetes, &batches);
}

static void tell_of_strays(const struct telling *telling, const struct interest *interest)
{
    const struct round *round = telling->round;
    struct invocation next = invocation_copy(round->arena, round->invocation);
    struct strings places = {0};
    struct location first = {0};
    bool can_be_named = true;

    VEC_EACH (struct delivery *const, each, &telling->strays) {
        const struct delivery *stray = *each;
        if (!gist_bearing(&stray->grants_gist, interest) ||
            strings_have(&places, stray->unit->start->shown))
            continue;
        first = first.file ? first : stray->grants->contents->documents.items[0]->location;
        can_be_named &= text_equal(stray->batch.cluster, telling->group->cluster);
        strings_add(round->arena, &places, stray->unit->start->shown);
        strings_add(round->arena, &next.files, stray->unit->start->part->file->path);
    }
    struct diagnostic *said = diagnostic_add(
        round->arena, snapshot_diagnostics(telling->snapshot), DIAGNOSTIC_TWO_VERSIONS,
        "The verdict depends on the grants in %s, and nothing shows that they go to this cluster. "
        "%s",
        strings_in_prose(round->arena, &places),
        can_be_named ? "If they do, give them a -f of their own."
                     : "If they do, name the cluster in the same way in both places.");
    said->location = first;
    said->command = can_be_named ? invocation_text(round->arena, &next) : NULL;
}

static void try_strays(struct telling *telling)
{
    struct round *round = telling->round;
    bool may_help = false;

    VEC_EACH (struct piece *const, piece, &round->pieces) {
        if (!is_stray(*piece, telling->group))
            continue;
        VEC_EACH (struct delivery *const, stray, &(*piece)->deliveries) {
            *VEC_PUSH(round->arena, &telling->strays) = *stray;
            grants_of(round->arena, *stray);
            may_help |=
                gist_bearing(&(*stray)->grants_gist, snapshot_interest(telling->snapshot)) != 0;
        }
    }
    if (!may_help)
        return;
    struct snapshot *with_strays = snapshot_of(round, telling->group, &telling->strays);
    bool is_same = try_versions(round, with_strays) == telling->verdict;
    interest_add_all(round->loader->input.arena, &round->loader->interest,
                     snapshot_interest(with_strays));
    if (!is_same) {
        tell_of_strays(telling, snapshot_interest(with_strays));
        return;
    }
    if (telling->verdict == VERDICT_OK)
        return;
    /* Report only the gaps that remain with the stray grants: the others are not certain. */
    telling->snapshot = with_strays;
    snapshot_miss_grants(with_strays);
}

/*
 * kubectl apply and Helm fail on a binding whose roleRef changes, and may have applied the rest by
 * then. So a pass that needs the new role is not certain.
 */
static void try_old_bindings(const struct telling *telling)
{
    const struct round *round = telling->round;
    const char *title;
    struct location place;

    if (!snapshot_rebinds(telling->snapshot, &title, &place))
        return;
    snapshot_keep_role_refs(telling->snapshot, true);
    bool decides = telling->verdict == VERDICT_OK && trial(round, telling->snapshot) != VERDICT_OK;
    snapshot_keep_role_refs(telling->snapshot, false);
    struct diagnostic *said = diagnostic_add(
        round->arena, snapshot_diagnostics(telling->snapshot),
        decides ? DIAGNOSTIC_PASS_NEEDS_REBINDING : DIAGNOSTIC_REBINDING,
        "%s:%d: the cluster's %s names another role, and the API server refuses to change that. "
        "%s Give it a new name, or apply it with `kubectl auth reconcile`, which makes it anew.",
        place.file, place.line, title,
        decides ? "The check passes only with the new role." : "It was judged with the new role.");
    said->location = place;
    said->partial = decides ? "a binding that must be made anew" : NULL;
}

static bool has_workload(const struct delivery *delivery)
{
    VEC_EACH (struct document *const, document, &delivery->batch.contents->documents)
        if (document_is_workload(*document) && (*document)->component)
            return true;
    return false;
}

struct snapshot *judge_group(struct round *round, const struct group *group)
{
    struct interest interest = {0};
    struct telling telling = {.round = round,
                              .group = group,
                              .interest = &interest,
                              .snapshot = snapshot_of(round, group, &(struct deliveries){0})};

    telling.verdict = try_versions(round, telling.snapshot);
    if (telling.verdict != VERDICT_OK)
        snapshot_miss_grants(telling.snapshot);
    /* Strays only add grants, so a pass stands. But they may replace a live cluster's roles. */
    if (telling.verdict != VERDICT_OK || round->loader->baseline)
        try_strays(&telling);
    try_old_bindings(&telling);
    interest_add_all(round->arena, &interest, snapshot_interest(telling.snapshot));
    /* An unread patch with the name of the autoscaler's HelmRelease may change that release. */
    VEC_EACH (struct delivery *const, delivery, &group->deliveries)
        if ((*delivery)->recipe && (*delivery)->recipe->name && has_workload(*delivery))
            interest_add(round->arena, &interest, (*delivery)->recipe->name, TOPIC_WORKLOAD);
    interest_add_stems(round->arena, &interest, &round->loader->graph.affixes);
    interest_add_all(round->loader->input.arena, &round->loader->interest, &interest);
    tell_all(&telling);
    return telling.snapshot;
}
