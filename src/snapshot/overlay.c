#include "overlay.h"

#include "fate.h"
#include "merge.h"

#include "drarbac/input/mention.h"

#include <fnmatch.h>
#include <string.h>

static void complete_workload(struct snapshot *snapshot, struct entry *entry,
                              const struct held_object *held)
{
    struct arena *arena = snapshot->arena;
    const struct document *patch = entry->document;
    cJSON *whole = held_tree(arena, held);
    struct error ignored;

    if (patch->text && merge_workload(whole, document_tree(arena, patch)) &&
        !object_fault(held->kind, whole, &ignored)) {
        struct document *merged = arena_alloc(arena, sizeof *merged);
        *merged = *patch;
        merged->text = json_compact(arena, whole);
        merged->component = mention_in_workload(snapshot->focus, whole);
        merged->lacks_selector = false;
        entry->document = merged;
        return;
    }
    unread_add(arena, &snapshot->doubts, DIAGNOSTIC_NOT_RENDERED, patch->location,
               "%s:%d: this has no selector, so it is a patch for the cluster's %s, and its result "
               "is not known. Pipe the output of `kubectl patch --dry-run=client -o yaml` to -f -.",
               patch->location.file, patch->location.line, entry_title(arena, entry))
        ->gist.component =
        mention_or(mention_in_workload(snapshot->focus, held_tree(arena, held)), patch->component);
    struct document *unchanged = arena_alloc(arena, sizeof *unchanged);
    *unchanged = *patch;
    unchanged->text = held->text;
    entry->document = unchanged;
}

void overlay_complete_workloads(struct snapshot *snapshot)
{
    VEC_EACH (const struct held_object, held, &snapshot->baseline->workloads) {
        const struct entry *found = store_find(snapshot, held->kind, held->namespace, held->name);
        if (found && found->document->lacks_selector)
            complete_workload(snapshot, &snapshot->entries.items[found - snapshot->entries.items],
                              held);
    }
}

void overlay_search(struct snapshot *snapshot, struct search *search)
{
    struct baseline *baseline = snapshot->baseline;

    today_search(baseline, search);
    VEC_EACH (const struct held_object, held, &baseline->workloads) {
        struct arena scratch = {0};
        const cJSON *workload = held_tree(&scratch, held);
        bool is_checked = mention_in_workload(snapshot->focus, workload) != NULL;
        if (is_checked)
            interest_add(snapshot->arena, &snapshot->asked, held->name, TOPIC_WORKLOAD);
        if (fate_of(snapshot, held->kind, held->namespace, held->name, held->keepers, is_checked) ==
            FATE_STAYS)
            search->visit(search->context, held->kind, workload, (struct location){0});
        arena_free(&scratch);
    }
    VEC_EACH (const char *const, missed, &baseline->search.missed)
        strings_add(snapshot->results, &search->missed, *missed);
    diagnostics_merge(snapshot->results, &search->diagnostics, &baseline->search.diagnostics);
}

void overlay_fetch(struct snapshot *snapshot, const struct lookups *lookups,
                   const struct object_listings *listings)
{
    for (size_t i = 0; lookups && i < lookups->count; i++) {
        const struct lookup *lookup = lookups->items[i];
        if (lookup->outcome == LOOKUP_PENDING)
            today_look_up(snapshot->baseline, lookup->kind, lookup->namespace, lookup->name);
    }
    for (size_t i = 0; listings && i < listings->count; i++)
        if (listings->items[i]->outcome == LOOKUP_PENDING)
            today_list(snapshot->baseline, listings->items[i]);
    today_fetch(snapshot->baseline);
}

static bool fills_namespace(const struct snapshot *snapshot, const char *namespace)
{
    VEC_EACH (const struct entry, entry, &snapshot->entries)
        if (entry->document->type == DOCUMENT_OBJECT && text_equal(entry->namespace, namespace))
            return true;
    return false;
}

bool overlay_look_up(struct snapshot *snapshot, struct lookup *lookup)
{
    const struct lookup *today =
        today_look_up(snapshot->baseline, lookup->kind, lookup->namespace, lookup->name);
    enum fate fate = fate_of(snapshot, lookup->kind, lookup->namespace, lookup->name,
                             keepers_of_object(snapshot->results, today->object), true);

    if (fate == FATE_REPLACED)
        return false;
    lookup->object = fate == FATE_STAYS ? today->object : NULL;
    lookup->outcome = fate == FATE_STAYS ? today->outcome : LOOKUP_ABSENT;
    lookup->problem = fate == FATE_STAYS ? today->problem : "the change removes it";
    /* A controller gives each namespace this account, and the change may bring the namespace. */
    if (lookup->outcome == LOOKUP_ABSENT && lookup->kind == KIND_SERVICE_ACCOUNT &&
        text_equal(lookup->name, "default") && fills_namespace(snapshot, lookup->namespace))
        lookup->outcome = LOOKUP_UNSEEN;
    return true;
}

static void visit_new_namespaces(const struct snapshot *snapshot, struct object_listing *listing)
{
    struct arena scratch = {0};
    struct map seen = {0};

    VEC_EACH (const struct entry, entry, &snapshot->entries) {
        if (entry->document->type != DOCUMENT_OBJECT || !entry->namespace ||
            map_get(&seen, entry->namespace))
            continue;
        map_put(&scratch, &seen, entry->namespace, &seen);
        cJSON *namespace = json_new_object(&scratch);
        json_add_string(json_add_object(namespace, "metadata"), "name", entry->namespace);
        listing->visit(listing->context, namespace);
    }
    arena_free(&scratch);
}

/* By identity, each with and without its namespace, as the files do not show a custom kind's scope.
 */
static struct map listed_in_files(struct arena *arena, const struct snapshot *snapshot,
                                  struct resource resource)
{
    struct map listed = {0};

    VEC_EACH (struct entry, entry, &snapshot->entries) {
        const char *name = entry->document->name;
        if (!document_is_listed_as(entry->document, resource))
            continue;
        map_put(arena, &listed, identity_key(arena, "", entry->namespace, name), entry);
        map_put(arena, &listed, identity_key(arena, "", NULL, name), entry);
    }
    return listed;
}

void overlay_list(struct snapshot *snapshot, struct object_listing *listing)
{
    const struct held_listing *today = today_list(snapshot->baseline, listing);
    bool is_of_namespaces =
        resource_equal(listing->resource, (struct resource){"", "namespaces", ""});
    bool is_served =
        discovery_serves(overlay_discovery(snapshot), listing->resource, NULL) != SERVING_NO;
    struct arena index = {0};
    const struct map listed = listed_in_files(&index, snapshot, listing->resource);

    listing->outcome = !is_served                                ? LOOKUP_ABSENT
                       : today->listing.outcome == LOOKUP_ABSENT ? LOOKUP_FOUND
                                                                 : today->listing.outcome;
    listing->problem = is_served || today->listing.problem ? today->listing.problem
                                                           : "the change removes its definition";
    for (size_t i = 0; is_served && i < today->objects.count; i++) {
        const struct held_object *held = &today->objects.items[i];
        struct arena scratch = {0};
        const cJSON *object = held_tree(&scratch, held);
        const char *kind = is_of_namespaces ? "Namespace" : json_string(object, "kind");
        if (!map_get(&listed, identity_key(&scratch, "", held->namespace, held->name)) &&
            !fate_is_removal(snapshot, text_or(kind, ""), held->namespace, held->name,
                             held->keepers))
            listing->visit(listing->context, object);
        arena_free(&scratch);
    }
    arena_free(&index);
    if (is_of_namespaces)
        visit_new_namespaces(snapshot, listing);
}

static void serve(struct snapshot *snapshot, struct discovery *after, struct resource resource,
                  const char *version)
{
    if (discovery_serves(after, resource, version) != SERVING_YES)
        *VEC_PUSH(snapshot->arena, &after->resources) =
            (struct served_resource){.resource = resource, .version = version};
}

static void serve_definition(struct snapshot *snapshot, struct discovery *after,
                             const struct document *definition)
{
    const cJSON *versions = document_tree(snapshot->arena, definition);
    const cJSON *version;

    cJSON_ArrayForEach (version, versions) {
        const char *name = text_or(json_string(version, "name"), "");
        const cJSON *subresources = json_member(version, "subresources");
        const cJSON *subresource;
        serve(snapshot, after, (struct resource){definition->group, definition->name, ""}, name);
        cJSON_ArrayForEach (subresource, subresources)
            serve(snapshot, after,
                  (struct resource){definition->group, definition->name,
                                    text_or(subresource->string, "")},
                  name);
    }
}

/*
 * A first install brings CRDs that its rendering does not show, such as those of a chart's crds
 * folder. Its roles name them.
 */
static bool comes_with_an_install(const struct snapshot *snapshot, const struct discovery *today,
                                  struct resource resource)
{
    VEC_EACH (const struct served_resource, served, &today->resources)
        if (text_equal(served->resource.group, resource.group))
            return false;
    VEC_EACH (const struct entry, entry, &snapshot->entries) {
        const struct component *component =
            document_is_workload(entry->document) ? entry->document->component : NULL;
        for (size_t i = 0; component && i < component->own_groups.count; i++)
            if (fnmatch(component->own_groups.items[i], resource.group, 0) == 0)
                return true;
    }
    return false;
}

const struct discovery *overlay_discovery(struct snapshot *snapshot)
{
    if (snapshot->served)
        return snapshot->served;
    const struct discovery *today = today_discovery(snapshot->baseline);
    const struct entries definitions = store_range(snapshot, DOCUMENT_DEFINITION, 0);
    struct discovery *after = arena_alloc(snapshot->arena, sizeof *after);

    *after = *today;
    memset(&after->resources, 0, sizeof after->resources);
    VEC_EACH (const struct served_resource, served, &today->resources)
        if (!fate_is_removal(snapshot, "CustomResourceDefinition", served->resource.group,
                             served->resource.name, (struct strings){0}))
            *VEC_PUSH(snapshot->arena, &after->resources) = *served;
    VEC_EACH (const struct entry, entry, &definitions)
        serve_definition(snapshot, after, entry->document);
    VEC_EACH (const struct resource, named, &snapshot->discovery.named)
        if (resource_is_plain(*named) && comes_with_an_install(snapshot, today, *named) &&
            discovery_serves(after, *named, NULL) != SERVING_YES)
            serve(snapshot, after, *named, "v1");
    return snapshot->served = after;
}
