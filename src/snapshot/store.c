#include "store.h"

#include "admission.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

cJSON *entry_object(struct arena *arena, const struct entry *entry)
{
    cJSON *object = document_tree(arena, entry->document);
    cJSON *metadata = json_member(object, "metadata");

    if (cJSON_IsObject(metadata) && entry->namespace && !entry->document->namespace) {
        json_remove(metadata, "namespace");
        json_add_string(metadata, "namespace", entry->namespace);
    }
    return object;
}

const char *entry_title(struct arena *arena, const struct entry *entry)
{
    return document_title(arena, entry->document, entry->namespace);
}

const char *entry_void(struct arena *arena, const struct entry *entry)
{
    const struct document *document = entry->document;

    if (!document_is_role(document) && !document_is_binding(document))
        return NULL;
    const cJSON *object = document_tree(arena, document);
    return text_or(admission_absence(arena, object, entry->batch),
                   admission_rejection(arena, document->kind, object));
}

size_t singular_length(const char *plural)
{
    return strlen(plural) - (text_ends_with(plural, "sses") ? 2 : text_ends_with(plural, "s"));
}

bool document_is_listed_as(const struct document *document, struct resource resource)
{
    if (document->type == DOCUMENT_POD)
        return resource_equal(resource, (struct resource){"", "pods", ""});
    if (!document->text || document->fault || !text_equal(document->group, resource.group))
        return false;
    if (document->type == DOCUMENT_OBJECT)
        return !document_is_workload(document) &&
               text_equal(resource.name, kind_info(document->kind)->plural);
    return document->type == DOCUMENT_CUSTOM &&
           strlen(document->kind_name) == singular_length(resource.name) &&
           strncasecmp(document->kind_name, resource.name, singular_length(resource.name)) == 0;
}

static int compare_numbers(size_t left, size_t right)
{
    return (left > right) - (left < right);
}

static int compare_kinds(const struct document *left, const struct document *right)
{
    int order = compare_numbers(left->type, right->type);
    return order || left->type != DOCUMENT_OBJECT ? order
                                                  : compare_numbers(left->kind, right->kind);
}

static int compare_identities(const struct entry *left, const struct entry *right)
{
    int order = compare_kinds(left->document, right->document);

    if (!order && left->document->type != DOCUMENT_OBJECT) {
        order = strcmp(left->document->kind_name, right->document->kind_name);
        order = order ? order : strcmp(left->document->group, right->document->group);
    }
    order = order ? order : strcmp(text_or(left->namespace, ""), text_or(right->namespace, ""));
    return order ? order : strcmp(left->document->name, right->document->name);
}

static int compare_entries(const void *left_pointer, const void *right_pointer)
{
    const struct entry *left = left_pointer;
    const struct entry *right = right_pointer;
    int order = compare_identities(left, right);

    order = order ? order : compare_numbers(left->batch->argument, right->batch->argument);
    return order ? order : compare_numbers(left->order, right->order);
}

/* What a verdict can rest on, so that versions which differ elsewhere count as one. */
static const char *essence(struct arena *arena, const struct entry *entry)
{
    static const char *const paths[] = {"spec",
                                        "data",
                                        "rules",
                                        "roleRef",
                                        "subjects",
                                        "aggregationRule",
                                        "automountServiceAccountToken",
                                        "metadata.labels"};
    const struct document *document = entry->document;
    struct arena scratch = {0};
    const cJSON *object = document_tree(&scratch, document);
    bool labels_count = document->kind == KIND_CLUSTER_ROLE || document_is_workload(document);
    struct buf text = {0};

    if (document->type != DOCUMENT_OBJECT)
        buf_add(&text, text_or(document->text, ""));
    else if (!document->fault && !entry_void(&scratch, entry))
        for (size_t i = 0; i < COUNT_OF(paths) - !labels_count; i++)
            buf_printf(&text, "%s\n",
                       json_at(object, paths[i]) ? json_compact(&scratch, json_at(object, paths[i]))
                                                 : "");
    arena_free(&scratch);
    return buf_take(&text, arena);
}

/* The order of a folder's files must not decide which version is shown. */
static int compare_contents(const void *left_pointer, const void *right_pointer)
{
    const struct document *left = ((const struct entry *)left_pointer)->document;
    const struct document *right = ((const struct entry *)right_pointer)->document;

    if (!left->component != !right->component)
        return left->component ? -1 : 1;
    int order = strcmp(text_or(left->text, ""), text_or(right->text, ""));
    return order ? order : strcmp(left->location.file, right->location.file);
}

static size_t keep_distinct(struct entry *versions, size_t count)
{
    struct arena scratch = {0};
    struct map seen = {0};
    size_t kept = 0;

    qsort(versions, count, sizeof *versions, compare_contents);
    for (size_t i = 0; i < count; i++) {
        const char *key = essence(&scratch, &versions[i]);
        if (!map_get(&seen, key))
            versions[kept++] = versions[i];
        map_put(&scratch, &seen, key, &seen);
    }
    arena_free(&scratch);
    return kept;
}

static bool is_void(const struct entry *entry)
{
    struct arena scratch = {0};
    bool result = entry_void(&scratch, entry) != NULL;
    arena_free(&scratch);
    return result;
}

static bool comes_after(const struct entry *later, const struct entry *earlier)
{
    return later->batch->argument > earlier->batch->argument ||
           later->batch->stream == earlier->batch->stream;
}

/* Drops what a later version replaces. One that the server does not take replaces nothing. */
static size_t keep_latest(struct snapshot *snapshot, struct entry *versions, size_t count)
{
    size_t kept = 1;

    for (size_t i = 1; i < count; i++) {
        const struct entry entry = versions[i];
        if (comes_after(&entry, &versions[kept - 1]) && is_void(&entry)) {
            *VEC_PUSH(snapshot->arena, &snapshot->displaced) = entry;
            continue;
        }
        while (kept > 0 && comes_after(&entry, &versions[kept - 1]))
            kept--;
        versions[kept++] = entry;
    }
    return kept;
}

static void doubt_patch(struct snapshot *snapshot, const struct entry *patch,
                        const struct entry *whole)
{
    const struct location place = patch->document->location;
    struct unread *doubt =
        unread_add(snapshot->arena, &snapshot->doubts, DIAGNOSTIC_NOT_RENDERED, place,
                   "%s:%d: this has no selector, so it is a patch for %s, and may change what that "
                   "needs. Check "
                   "the result: give its kustomization to -k.",
                   place.file, place.line, entry_title(snapshot->arena, whole));

    doubt->gist.component = mention_or(whole->document->component, patch->document->component);
}

/*
 * A second, different copy of a component is another environment's, whose roles must not stand in
 * for the first one's. Only Argo CD says which of two wins: the last of one Application's sources.
 */
static size_t keep_workloads(struct snapshot *snapshot, struct entry *versions, size_t count)
{
    const struct entry *whole = NULL;
    size_t kept = 0;

    for (size_t i = 0; i < count; i++)
        whole = versions[i].document->lacks_selector ? whole : &versions[i];
    const struct entry target = whole ? *whole : *versions;
    for (size_t i = 0; i < count; i++) {
        if (whole && versions[i].document->lacks_selector) {
            doubt_patch(snapshot, &versions[i], &target);
            continue;
        }
        kept -= kept > 0 && versions[i].batch->applier == APPLIER_ARGO_CD &&
                versions[i].batch->stream == versions[kept - 1].batch->stream;
        versions[kept++] = versions[i];
    }
    if (keep_distinct(versions, kept) > 1 && versions[0].document->component) {
        const struct location first = versions[0].document->location;
        const struct location other = versions[1].document->location;
        unread_add(
            snapshot->arena, &snapshot->doubts, DIAGNOSTIC_TWO_VERSIONS, other,
            "%s is in both %s:%d and %s:%d, and the two differ, so they are not for one cluster. "
            "Give the files of each environment their own -f.",
            entry_title(snapshot->arena, versions), first.file, first.line, other.file, other.line)
            ->gist.component = versions[0].document->component;
    }
    return 1;
}

static size_t keep_versions(struct snapshot *snapshot, struct entry *versions, size_t count)
{
    const struct document *document = versions->document;

    if (count == 1)
        return 1;
    if (document_is_workload(document))
        return keep_workloads(snapshot, versions, count);
    /* One object may hold several pods, and with generateName many have no name. */
    bool are_all_there = document->type == DOCUMENT_POD ||
                         document->type == DOCUMENT_OTHER_WORKLOAD || !*document->name;
    return keep_distinct(versions, are_all_there ? count : keep_latest(snapshot, versions, count));
}

void store_sort(struct snapshot *snapshot)
{
    struct entries *entries = &snapshot->entries;
    size_t kept = 0;

    if (entries->count > 0)
        qsort(entries->items, entries->count, sizeof *entries->items, compare_entries);
    for (size_t first = 0, end = 0; first < entries->count; first = end) {
        while (end < entries->count &&
               compare_identities(&entries->items[first], &entries->items[end]) == 0)
            end++;
        size_t count = keep_versions(snapshot, &entries->items[first], end - first);
        memmove(&entries->items[kept], &entries->items[first], count * sizeof *entries->items);
        entries->items[kept].versions = (unsigned)count;
        kept += count;
    }
    entries->count = kept;
}

/* The place of the first entry that is not before `probe`, or with `is_past` the first after it. */
static size_t bound(const struct snapshot *snapshot, const struct entry *probe, bool is_past)
{
    size_t low = 0;

    for (size_t high = snapshot->entries.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        const struct entry *entry = &snapshot->entries.items[middle];
        int order = probe->document->name ? compare_identities(entry, probe)
                                          : compare_kinds(entry->document, probe->document);
        if (order < 0 || (order == 0 && is_past))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct entries store_range(const struct snapshot *snapshot, enum document_type type, enum kind kind)
{
    const struct entry probe = {.document = &(struct document){.type = type, .kind = kind}};
    size_t first = bound(snapshot, &probe, false);

    return (struct entries){snapshot->entries.items + first, bound(snapshot, &probe, true) - first,
                            0};
}

const struct entry *store_find(const struct snapshot *snapshot, enum kind kind,
                               const char *namespace, const char *name)
{
    const struct entry probe = {.document =
                                    &(struct document){.kind = kind, .name = text_or(name, "")},
                                .namespace = kind_info(kind)->namespaced ? namespace : NULL};
    size_t first = bound(snapshot, &probe, false);

    return first < bound(snapshot, &probe, true) ? &snapshot->entries.items[first] : NULL;
}

const struct entry *store_consult(struct snapshot *snapshot, const struct entry *first)
{
    if (!first || first->versions == 1)
        return first;
    VEC_EACH (const struct choice, choice, &snapshot->choices)
        if (choice->first == first)
            return first + choice->chosen;
    *VEC_PUSH(snapshot->arena, &snapshot->choices) = (struct choice){first, 0};
    return first;
}

/* Depth first: what a check asks about later can depend on what it saw earlier. */
bool snapshot_next_versions(struct snapshot *snapshot, struct rivalry *changed)
{
    for (; snapshot->choices.count > 0; snapshot->choices.count--) {
        struct choice *last = &snapshot->choices.items[snapshot->choices.count - 1];
        if (++last->chosen < last->first->versions) {
            *changed = (struct rivalry){entry_title(snapshot->arena, last->first),
                                        last->first->document->location,
                                        last->first[last->chosen].document->location};
            return true;
        }
    }
    return false;
}

void snapshot_first_versions(struct snapshot *snapshot)
{
    snapshot->choices.count = 0;
}
