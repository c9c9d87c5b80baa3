#include "workloads.h"

#include "today.h"

#include "drarbac/workload/recognise.h"

#include <string.h>

/* Enough to tell one from several, and to name some. */
enum { MOST_CANDIDATES = 3 };

struct guess {
    struct arena *arena;
    struct arena scratch;
    struct map homeless; /* the names of the accounts whose workloads have no namespace */
    struct map housed;   /* NAMESPACE/NAME of those whose workloads have one */
    const struct document *workload;
    struct location place; /* of the first object that the guess is for */
    struct strings candidates;
};

static bool is_homeless(const struct batch *batch, const struct document *document)
{
    return document->type == DOCUMENT_OBJECT && kind_info(document->kind)->namespaced &&
           !document->namespace && !batch->namespace;
}

static void note_workload(struct guess *guess, const struct batch *batch,
                          const struct document *workload)
{
    struct account account = workload_account(document_tree(&guess->scratch, workload));

    account.namespace = text_or(workload->namespace, batch->namespace);
    if (account.namespace)
        map_put(&guess->scratch, &guess->housed, account_text(&guess->scratch, account), guess);
    else
        map_put(&guess->scratch, &guess->homeless, account.name, guess);
    guess->workload = guess->workload ? guess->workload : workload;
    guess->place = guess->workload->location;
}

static void note_binding(struct guess *guess, const struct batch *batch,
                         const struct document *binding)
{
    bool lacks_home = is_homeless(batch, binding);
    struct arena scratch = {0};
    const cJSON *subjects = lacks_home || guess->homeless.count > 0
                                ? json_array(document_tree(&scratch, binding), "subjects")
                                : NULL;
    const cJSON *subject;

    cJSON_ArrayForEach (subject, subjects) {
        const struct account account = {json_string(subject, "namespace"),
                                        json_string(subject, "name")};
        if (text_is_empty(account.namespace) || !account.name ||
            guess->candidates.count == MOST_CANDIDATES ||
            strings_have(&guess->candidates, account.namespace))
            continue;
        bool is_housed = map_get(&guess->housed, account_text(&scratch, account));
        if (is_housed ? lacks_home && guess->homeless.count == 0
                      : map_get(&guess->homeless, account.name) != NULL)
            strings_add(guess->arena, &guess->candidates,
                        arena_strdup(guess->arena, account.namespace));
    }
    arena_free(&scratch);
}

/* A workload is meant for the namespace in which the cluster has it. */
static void note_cluster(struct guess *guess, const struct baseline *baseline,
                         const struct document *homeless)
{
    VEC_EACH (const struct held_object, held, &baseline->workloads)
        if (held->kind == homeless->kind && text_equal(held->name, homeless->name))
            strings_add_once(guess->arena, &guess->candidates, held->namespace);
    if (!text_equal(baseline->namespace, "default"))
        strings_add_once(guess->arena, &guess->candidates, baseline->namespace);
    guess->place = guess->place.file ? guess->place : homeless->location;
}

const char *workloads_namespace(struct snapshot *snapshot, const struct batches *batches)
{
    struct guess guess = {.arena = snapshot->arena};

    for (size_t i = 0; snapshot->baseline && i < snapshot->baseline->workloads.count; i++) {
        const cJSON *workload = held_tree(&guess.scratch, &snapshot->baseline->workloads.items[i]);
        map_put(&guess.scratch, &guess.housed,
                account_text(&guess.scratch, workload_account(workload)), &guess);
    }
    VEC_EACH (const struct batch *const, batch, batches)
        VEC_EACH (struct document *const, document, &(*batch)->contents->documents)
            if (document_is_workload(*document) && (*document)->component)
                note_workload(&guess, *batch, *document);
    VEC_EACH (const struct batch *const, batch, batches)
        VEC_EACH (struct document *const, document, &(*batch)->contents->documents)
            if (document_is_binding(*document))
                note_binding(&guess, *batch, *document);
    VEC_EACH (const struct batch *const, batch, batches)
        VEC_EACH (struct document *const, document, &(*batch)->contents->documents)
            if (snapshot->baseline && is_homeless(*batch, *document))
                note_cluster(&guess, snapshot->baseline, *document);
    arena_free(&guess.scratch);
    snapshot->guesses_namespace = snapshot->baseline && guess.candidates.count == 0;

    if (guess.candidates.count > 1) {
        struct unread *doubt =
            unread_add(snapshot->arena, &snapshot->doubts, DIAGNOSTIC_UNREAD_INPUT, guess.place,
                       "Some objects have no namespace, and %s %s. Give the one that they are "
                       "applied to with -n.",
                       snapshot->baseline ? "there are signs of" : "the bindings name",
                       strings_in_prose(snapshot->arena, &guess.candidates));
        doubt->gist.component = guess.workload ? guess.workload->component : NULL;
        doubt->always_bears = !guess.workload;
        doubt->step = STEP_NAMESPACE;
        doubt->subject = guess.candidates.items[0];
    }
    return guess.candidates.count > 0 ? guess.candidates.items[0] : "default";
}

static bool has_workload(const struct snapshot *snapshot, const struct map *others,
                         const struct entry *owned, const char *kind, const char *name)
{
    struct arena scratch = {0};
    bool has = map_get(others, arena_printf(&scratch, "%s %s/%s", kind, owned->namespace, name));

    for (enum kind each = 0; kind_is_workload(each); each++)
        has |= text_equal(kind, kind_info(each)->name) &&
               store_find(snapshot, each, owned->namespace, name);
    arena_free(&scratch);
    return has;
}

static bool is_owned_within(const struct snapshot *snapshot, const struct map *others,
                            const struct entry *entry, const cJSON *object)
{
    const cJSON *owners = json_array(object, "metadata.ownerReferences");
    const cJSON *owner;

    cJSON_ArrayForEach (owner, owners) {
        const char *kind = text_or(json_string(owner, "kind"), "");
        const char *name = text_or(json_string(owner, "name"), "");
        /* A dump of Deployments and Pods lacks the ReplicaSet between them, NAME-HASH. */
        const char *hash = text_equal(kind, "ReplicaSet") ? strrchr(name, '-') : NULL;
        if (has_workload(snapshot, others, entry, kind, name) ||
            (hash && has_workload(snapshot, others, entry, "Deployment",
                                  arena_strndup(snapshot->arena, name, (size_t)(hash - name)))))
            return true;
    }
    return false;
}

/* With --service-account, an account with no workload that can be judged is judged without one. */
static bool is_left_to_the_flags(const struct snapshot *snapshot, struct account account)
{
    const struct accounts *named = &snapshot->focus->accounts;
    bool has_workload_too = false;

    for (enum kind kind = 0; accounts_have(named, account) && kind_is_workload(kind); kind++) {
        const struct entries workloads = store_range(snapshot, DOCUMENT_OBJECT, kind);
        VEC_EACH (const struct entry, entry, &workloads)
            has_workload_too |=
                entry->document->component &&
                account_equal(workload_account(entry_object(snapshot->arena, entry)), account);
    }
    return named->count > 0 && !has_workload_too;
}

void workloads_doubt_others(struct snapshot *snapshot)
{
    struct arena *arena = snapshot->arena;
    const struct entries entries = store_range(snapshot, DOCUMENT_OTHER_WORKLOAD, 0);
    struct map others = {0};

    VEC_EACH (const struct entry, entry, &entries)
        map_put(arena, &others, entry_title(arena, entry), &others);
    VEC_EACH (const struct entry, entry, &entries) {
        const struct document *document = entry->document;
        const cJSON *object = entry_object(arena, entry);
        struct account account = workload_account(object);
        if (is_owned_within(snapshot, &others, entry, object) ||
            is_left_to_the_flags(snapshot, account))
            continue;
        unread_add(
            arena, &snapshot->doubts, DIAGNOSTIC_UNREAD_INPUT, document->location,
            "%s:%d: %s has a container of %s, but only a Deployment, StatefulSet, DaemonSet or "
            "CronJob can be judged. To judge its account, add --service-account %s --component "
            "%s --target-version VERSION.",
            document->location.file, document->location.line, entry_title(arena, entry),
            document->component->name, text_shell_quote(arena, account_text(arena, account)),
            document->component->name)
            ->gist.component = document->component;
    }
}
