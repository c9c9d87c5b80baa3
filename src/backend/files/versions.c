/* Which version of each object counts, and whether the choice among a folder's versions matters. */
#include "store.h"

#include "drarbac/base/interrupt.h"

#include <stdlib.h>
#include <string.h>

/* What a verdict can rest on, so that versions which differ elsewhere count as one. */
static const char *essence(struct arena *scratch, const struct entry *entry)
{
    static const char *const paths[] = {"spec",
                                        "data",
                                        "rules",
                                        "roleRef",
                                        "subjects",
                                        "aggregationRule",
                                        "automountServiceAccountToken",
                                        "metadata.labels"};
    const cJSON *object = entry_parse(scratch, entry);
    bool labels_count =
        entry->type != ENTRY_OBJECT || entry->kind == KIND_CLUSTER_ROLE || entry_is_workload(entry);
    struct strings parts = {0};

    if (entry->problem)
        return "";
    if (entry->type == ENTRY_NODE_GROUP)
        return entry->text;
    for (size_t i = 0; i < COUNT_OF(paths) - !labels_count; i++) {
        const cJSON *part = json_at(object, paths[i]);
        strings_add(scratch, &parts, part ? json_compact(scratch, part) : "");
    }
    return strings_join(scratch, &parts, "\n");
}

static int compare_contents(const void *left_pointer, const void *right_pointer)
{
    const struct entry *left = *(struct entry *const *)left_pointer;
    const struct entry *right = *(struct entry *const *)right_pointer;

    /* An autoscaler goes before a workload of other software, so that it is the one shown. */
    if (!left->text != !right->text)
        return left->text ? -1 : 1;
    int order = left->text ? strcmp(left->text, right->text) : 0;
    return order ? order : strcmp(left->input->name, right->input->name);
}

static void keep_distinct(struct entries *versions)
{
    struct arena scratch = {0};
    struct map seen = {0};
    size_t count = 0;

    qsort(versions->items, versions->count, VEC_ITEM_SIZE(versions), compare_contents);
    VEC_EACH (struct entry *const, entry, versions) {
        struct arena parsing = {0};
        const char *key = arena_strdup(&scratch, essence(&parsing, *entry));
        arena_free(&parsing);
        if (!map_get(&seen, key))
            versions->items[count++] = *entry;
        map_put(&scratch, &seen, key, *entry);
    }
    versions->count = count;
    arena_free(&scratch);
}

static struct identity *identity_of(struct manifests *manifests, const struct entry *entry)
{
    struct identity *identity = map_get(&manifests->index, entry->key);
    struct identities *list = entry_is_workload(entry)  ? &manifests->workloads
                              : entry_is_role(entry)    ? &manifests->roles
                              : entry_is_binding(entry) ? &manifests->bindings
                                                        : &manifests->others;
    if (!identity) {
        identity = arena_alloc(manifests->arena, sizeof *identity);
        map_put(manifests->arena, &manifests->index, entry->key, identity);
        *VEC_PUSH(manifests->arena, list) = identity;
    }
    return identity;
}

static void add_version(struct manifests *manifests, struct entry *entry)
{
    struct entries *versions = &identity_of(manifests, entry)->versions;
    const struct input *last = versions->count ? versions->items[versions->count - 1]->input : NULL;

    if (last && last->argument != entry->input->argument)
        versions->count = 0;
    else if (last == entry->input)
        versions->count--;
    *VEC_PUSH(manifests->arena, versions) = entry;
}

/* A ConfigMap or Lease with a fault does replace an earlier one, and is then not seen. */
static bool is_set_aside(const struct manifests *manifests, const struct entry *entry)
{
    if (entry_is_role(entry) || entry_is_binding(entry) || entry_is_workload(entry)) {
        const struct identity *identity = map_get(&manifests->index, entry->key);
        return entry->problem ||
               (identity && identity->versions.items[0]->wholeness > entry->wholeness);
    }
    return false;
}

static int compare_inputs(const void *left_pointer, const void *right_pointer)
{
    size_t left = (*(struct entry *const *)left_pointer)->input->place;
    size_t right = (*(struct entry *const *)right_pointer)->input->place;
    return (left > right) - (left < right);
}

/*
 * A role or binding that will not be in the cluster replaces nothing. But it is the version of its
 * own file, for which another file's must not stand in. And a role that grants nothing gives a
 * clearer answer than one that is not seen.
 */
static void add_void_grant(struct manifests *manifests, struct entry *entry)
{
    struct identity *identity = map_get(&manifests->index, entry->key);

    if (!identity) {
        if (entry_is_role(entry))
            add_version(manifests, entry);
        return;
    }
    struct entries *versions = &identity->versions;
    const struct entry *last = versions->items[versions->count - 1];
    if (!last->problem && last->input->argument == entry->input->argument &&
        !bsearch(&entry, versions->items, versions->count, VEC_ITEM_SIZE(versions), compare_inputs))
        *VEC_PUSH(manifests->arena, versions) = entry;
}

static void keep_all_distinct(const struct identities *identities)
{
    VEC_EACH (struct identity *const, identity, identities)
        if ((*identity)->versions.count > 1 && !interrupt_signal())
            keep_distinct(&(*identity)->versions);
}

static void add_absence(struct manifests *manifests, struct identity *binding)
{
    const struct entry *present = binding->versions.items[0];
    const char *folder = map_get(&manifests->doubted, present->key);

    if (!folder)
        return;
    struct entry *absence = arena_alloc(manifests->arena, sizeof *absence);
    *absence = *present;
    absence->problem = "it is absent";
    absence->absent_from = folder;
    *VEC_PUSH(manifests->arena, &binding->versions) = absence;
}

void versions_sort_out(struct manifests *manifests)
{
    /* Whole objects go first, so that a patch is known as one wherever it stands. */
    for (int wholeness = WHOLE; wholeness >= LACKS_IMAGE; wholeness--) {
        VEC_EACH (struct entry *const, entry, &manifests->entries) {
            if ((int)(*entry)->wholeness != wholeness || (*entry)->input->excluded)
                continue;
            if (is_set_aside(manifests, *entry))
                *VEC_PUSH(manifests->arena, &manifests->set_aside) = *entry;
            else
                add_version(manifests, *entry);
        }
    }
    VEC_EACH (struct entry *const, entry, &manifests->set_aside)
        if (!entry_is_workload(*entry))
            add_void_grant(manifests, *entry);
    keep_all_distinct(&manifests->workloads);
    keep_all_distinct(&manifests->roles);
    keep_all_distinct(&manifests->bindings);
    keep_all_distinct(&manifests->others);
    VEC_EACH (struct identity *const, binding, &manifests->bindings)
        add_absence(manifests, *binding);
}

struct entry *identity_peek(const struct identity *identity)
{
    return identity->versions.items[identity->chosen];
}

struct entry *identity_consult(struct manifests *manifests, struct identity *identity)
{
    if (identity->versions.count > 1 && !identity->consulted) {
        identity->consulted = true;
        *VEC_PUSH(manifests->arena, &manifests->choices) = identity;
    }
    return identity_peek(identity);
}

static void undo_last_choice(struct identities *choices)
{
    struct identity *last = choices->items[--choices->count];
    last->chosen = 0;
    last->consulted = false;
}

/*
 * Moves on to the next combination, depth first, and returns the object that now has another
 * version; or NULL at the end. What a check asks about later can depend on what it saw earlier.
 */
static const struct identity *choose_next(struct identities *choices)
{
    while (choices->count > 0) {
        struct identity *last = choices->items[choices->count - 1];
        if (++last->chosen < last->versions.count)
            return last;
        undo_last_choice(choices);
    }
    return NULL;
}

static bool has_several_versions(const struct identities *identities)
{
    VEC_EACH (struct identity *const, identity, identities)
        if ((*identity)->versions.count > 1)
            return true;
    return false;
}

static enum verdict try_choices(struct manifests *manifests, struct manifests_judge judge)
{
    struct arena trial = {0};

    manifests->results = &trial;
    enum verdict verdict = judge.run(judge.context, &trial);
    manifests->results = manifests->arena;
    arena_free(&trial);
    return verdict;
}

/* `outcome` says what follows from the versions of `identity`, of which it names two. */
static void tell(struct manifests *manifests, enum diagnostic_id id,
                 const struct identity *identity, const char *outcome)
{
    const struct entry *first = identity->versions.items[0];
    const struct entry *other = identity->versions.items[identity->chosen ? identity->chosen : 1];
    const char *difference =
        other->absent_from
            ? arena_printf(manifests->arena, "is in %s:%d, but %s has that autoscaler without it",
                           first->input->name, first->line, other->absent_from)
            : arena_printf(manifests->arena, "is in both %s:%d and %s:%d, and the two differ",
                           first->input->name, first->line, other->input->name, other->line);

    manifests_add_diagnostic(
        manifests, NULL, id,
        "%s %s. %s To judge each environment alone, give each its own -f or -k, and add --each.",
        first->key, difference, outcome)
        ->location = entry_location(other);
}

void manifests_compare_versions(struct manifests *manifests, struct manifests_judge judge)
{
    if (!has_several_versions(&manifests->workloads) && !has_several_versions(&manifests->roles) &&
        !has_several_versions(&manifests->bindings) && !has_several_versions(&manifests->others))
        return;
    const enum verdict first = try_choices(manifests, judge);
    const struct identity *root = manifests->choices.count ? manifests->choices.items[0] : NULL;
    const struct identity *changed;
    int tried = 1;

    while ((changed = choose_next(&manifests->choices)) && tried < MANIFESTS_MAX_COMBINATIONS &&
           !interrupt_signal() && try_choices(manifests, judge) == first)
        tried++;
    if (changed && tried == MANIFESTS_MAX_COMBINATIONS)
        tell(
            manifests, DIAGNOSTIC_TWO_VERSIONS, root,
            arena_printf(manifests->arena,
                         "The versions in this folder make more combinations than the limit of %d.",
                         MANIFESTS_MAX_COMBINATIONS));
    else if (changed)
        tell(manifests, DIAGNOSTIC_TWO_VERSIONS, changed,
             "The verdict depends on which one is applied.");
    else if (root)
        tell(manifests, DIAGNOSTIC_PASSED_OVER, root,
             "All versions give the same verdict, and the report shows only the first.");
    while (manifests->choices.count > 0)
        undo_last_choice(&manifests->choices);
}
