/* A snapshot's life, and its side of the source seam. */
#include "fate.h"
#include "grants.h"
#include "overlay.h"
#include "workloads.h"

#include "drarbac/catalog/apis.h"

#include <string.h>

static void add_entries(struct snapshot *snapshot, const struct batches *batches)
{
    const char *fallback = workloads_namespace(snapshot, batches);
    struct entries *entries = &snapshot->entries;

    VEC_EACH (const struct batch *const, batch, batches)
        entries->capacity += (*batch)->contents->documents.count;
    entries->items = arena_alloc(snapshot->arena, entries->capacity * sizeof *entries->items);
    VEC_EACH (const struct batch *const, batch, batches) {
        VEC_EACH (struct document *const, each, &(*batch)->contents->documents) {
            const struct document *document = *each;
            bool is_namespaced =
                document->type != DOCUMENT_OBJECT || kind_info(document->kind)->namespaced;
            entries->items[entries->count] = (struct entry){
                .document = document,
                .batch = *batch,
                .namespace = is_namespaced ? text_or(document->namespace,
                                                     text_or((*batch)->namespace, fallback))
                                           : NULL,
                .order = (unsigned)entries->count};
            entries->count++;
        }
    }
}

struct snapshot *snapshot_over(struct baseline *baseline, struct arena *arena,
                               const struct focus *focus, struct version kubernetes,
                               const struct batches *batches)
{
    struct snapshot *snapshot = arena_alloc(arena, sizeof *snapshot);

    *snapshot = (struct snapshot){.arena = arena,
                                  .results = arena,
                                  .focus = focus,
                                  .kubernetes = kubernetes,
                                  .baseline = baseline,
                                  .discovery = discovery_assume(arena, focus->catalog)};
    add_entries(snapshot, batches);
    store_sort(snapshot);
    if (baseline) {
        fate_survey(snapshot, batches);
        overlay_complete_workloads(snapshot);
    }
    workloads_doubt_others(snapshot);
    grants_survey(snapshot);
    return snapshot;
}

struct snapshot *snapshot_new(struct arena *arena, const struct focus *focus,
                              struct version kubernetes, const struct batches *batches)
{
    return snapshot_over(NULL, arena, focus, kubernetes, batches);
}

/* Here -n is only the default namespace: a gate must not pass what it was shown. */
static void search_all(void *self, struct search *search)
{
    struct snapshot *snapshot = self;

    if (snapshot->baseline)
        overlay_search(snapshot, search);
    for (enum kind kind = 0; kind_is_workload(kind); kind++) {
        const struct entries workloads = store_range(snapshot, DOCUMENT_OBJECT, kind);
        VEC_EACH (const struct entry, entry, &workloads) {
            struct arena scratch = {0};
            if (entry->document->component) {
                interest_add(snapshot->arena, &snapshot->asked, entry->document->name,
                             TOPIC_WORKLOAD);
                fate_doubt_namespace(snapshot, entry, entry->namespace);
            }
            if (entry->document->text)
                search->visit(search->context, kind, entry_object(&scratch, entry),
                              entry->document->location);
            arena_free(&scratch);
        }
    }
    diagnostics_merge(snapshot->results, &search->diagnostics, &snapshot->diagnostics);
}

static void look_up(struct snapshot *snapshot, struct lookup *lookup)
{
    const struct entry *entry = store_consult(
        snapshot, store_find(snapshot, lookup->kind, lookup->namespace, lookup->name));
    const char *problem =
        entry ? text_or(entry->document->fault, entry_void(snapshot->results, entry))
        : lookup->kind == KIND_CONFIG_MAP
            ? "it is not in the files, and --with-cluster was not given"
            : "it is not in the files";

    if (lookup->kind == KIND_CONFIG_MAP)
        interest_add(snapshot->arena, &snapshot->asked, lookup->name, TOPIC_SETTING);
    if (snapshot->baseline && overlay_look_up(snapshot, lookup))
        return;
    lookup->object = problem ? NULL : entry_object(snapshot->results, entry);
    lookup->outcome = lookup->object ? LOOKUP_FOUND : LOOKUP_UNSEEN;
    if (lookup->object)
        lookup->location = entry->document->location;
    else
        lookup->problem = text_or(problem, "it is not in the files");
}

static bool selects(struct arena *scratch, const char *selector, const cJSON *object,
                    const char *(*value_of)(const cJSON *, const char *))
{
    if (!selector)
        return true;
    size_t length = strcspn(selector, "=");
    const char *value = value_of(object, arena_strndup(scratch, selector, length));
    return selector[length] ? text_equal(value, selector + length + 1) : value != NULL;
}

/* Every version is listed, so what any of them needs is needed. */
static void list(struct snapshot *snapshot, struct object_listing *listing)
{
    const char *plural = listing->resource.name;

    if (strchr(listing->resource.group, '.') && !text_equal(listing->resource.group, RBAC_GROUP))
        interest_add(snapshot->arena, &snapshot->asked,
                     arena_strndup(snapshot->results, plural, singular_length(plural)), TOPIC_KIND);
    VEC_EACH (const struct entry, entry, &snapshot->entries) {
        if (!document_is_listed_as(entry->document, listing->resource) ||
            (listing->namespace && !text_equal(listing->namespace, entry->namespace)))
            continue;
        struct arena scratch = {0};
        const cJSON *object = entry_object(&scratch, entry);
        if (selects(&scratch, listing->label_selector, object, object_label) &&
            selects(&scratch, listing->field_selector, object, json_string) &&
            !entry_void(&scratch, entry))
            listing->visit(listing->context, object);
        arena_free(&scratch);
    }
    listing->outcome = LOOKUP_FOUND;
    if (snapshot->baseline)
        overlay_list(snapshot, listing);
}

static void fetch(void *self, const struct lookups *lookups, const struct object_listings *listings)
{
    struct snapshot *snapshot = self;

    if (snapshot->baseline)
        overlay_fetch(snapshot, lookups, listings);
    for (size_t i = 0; lookups && i < lookups->count; i++)
        if (lookups->items[i]->outcome == LOOKUP_PENDING)
            look_up(snapshot, lookups->items[i]);
    for (size_t i = 0; listings && i < listings->count; i++)
        if (listings->items[i]->outcome == LOOKUP_PENDING)
            list(snapshot, listings->items[i]);
}

static const struct discovery *discovery(void *self)
{
    struct snapshot *snapshot = self;
    return snapshot->baseline ? overlay_discovery(snapshot) : &snapshot->discovery;
}

static const struct error *failure(void *self)
{
    const struct snapshot *snapshot = self;
    return snapshot->failure || !snapshot->baseline ? snapshot->failure
                                                    : today_failure(snapshot->baseline);
}

void snapshot_open(struct snapshot *snapshot, struct arena *results, struct source *source,
                   struct authorizer *authorizer)
{
    snapshot->results = results;
    *source = (struct source){.self = snapshot,
                              .abilities = {.proves_absence = snapshot->baseline != NULL},
                              .search = search_all,
                              .fetch = fetch,
                              .discovery = discovery,
                              .read_rbac = grants_read,
                              .failure = failure};
    *authorizer = (struct authorizer){.self = snapshot, .ask = grants_ask, .hears_only_rbac = true};
}

const struct interest *snapshot_interest(const struct snapshot *snapshot)
{
    return &snapshot->asked;
}

void snapshot_miss_grants(struct snapshot *snapshot)
{
    VEC_EACH (const struct account, account, &snapshot->accounts) {
        interest_add(snapshot->arena, &snapshot->asked, account->name, TOPIC_NEAR_RBAC);
        interest_add(snapshot->arena, &snapshot->asked, WORD_FOR_ANY_ACCOUNT, TOPIC_NEAR_RBAC);
    }
    /* The list may grow and move meanwhile. */
    for (size_t i = 0; i < snapshot->asked.words.count; i++) {
        const struct word word = *snapshot->asked.words.items[i];
        if (word.topics & (TOPIC_RBAC | TOPIC_LABEL))
            interest_add(snapshot->arena, &snapshot->asked, word.text, TOPIC_MORE_RULES);
        if (word.topics & TOPIC_LABEL)
            interest_add(snapshot->arena, &snapshot->asked, WORD_FOR_ANY_LABEL, TOPIC_MORE_RULES);
    }
    grants_doubt_placeholders(snapshot);
}

bool snapshot_rebinds(const struct snapshot *snapshot, const char **title, struct location *place)
{
    if (!snapshot->rebinding)
        return false;
    *title = entry_title(snapshot->arena, snapshot->rebinding);
    *place = snapshot->rebinding->document->location;
    return true;
}

void snapshot_keep_role_refs(struct snapshot *snapshot, bool keeps)
{
    snapshot->keeps_role_refs = keeps;
}

const struct unreads *snapshot_doubts(const struct snapshot *snapshot)
{
    return &snapshot->doubts;
}

struct diagnostics *snapshot_diagnostics(struct snapshot *snapshot)
{
    return &snapshot->diagnostics;
}

void snapshot_fail(struct snapshot *snapshot, const struct error *error)
{
    snapshot->failure = snapshot->failure ? snapshot->failure : error;
}
