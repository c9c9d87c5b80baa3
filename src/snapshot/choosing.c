#include "choosing.h"

#include "admission.h"
#include "fate.h"

#include "drarbac/rbac/evaluator.h"

#include <string.h>

enum { MOST_WARNINGS = 10 };

static void warn_of_void(struct snapshot *snapshot, const struct entry *entry, const char *why)
{
    const struct location place = entry->document->location;
    size_t before = snapshot->diagnostics.count;

    if (snapshot->grants_ignored < MOST_WARNINGS)
        diagnostic_add(snapshot->arena, &snapshot->diagnostics, DIAGNOSTIC_GRANT_IGNORED,
                       "%s:%d: %s grants nothing: %s.", place.file, place.line,
                       entry_title(snapshot->results, entry), why)
            ->location = place;
    snapshot->grants_ignored += snapshot->diagnostics.count - before;
}

void choosing_warn_if_void(struct choosing *choosing, const struct entry *entry)
{
    const char *why = choosing->decides ? entry_void(choosing->arena, entry) : NULL;

    if (why)
        warn_of_void(choosing->snapshot, entry, why);
}

/* Notes that a verdict rests on the entry, and tells whether it will be in the cluster. */
static bool take(struct choosing *choosing, const struct entry *entry, const cJSON *object)
{
    struct snapshot *snapshot = choosing->snapshot;
    const struct location place = entry->document->location;
    const char *why = entry_void(choosing->arena, entry);

    if (!choosing->decides)
        return !why;
    interest_add(snapshot->arena, &snapshot->asked, entry->document->name, TOPIC_RBAC);
    fate_doubt_namespace(snapshot, entry, entry->namespace);
    if (why)
        warn_of_void(snapshot, entry, why);
    else if (admission_is_never_updated(object, entry->batch))
        diagnostic_add(
            snapshot->arena, &snapshot->diagnostics, DIAGNOSTIC_NOT_RENDERED,
            "%s:%d: Flux creates %s and never updates it, so the cluster may have an older one.",
            place.file, place.line, entry_title(choosing->arena, entry))
            ->partial = "a role that is never updated";
    VEC_EACH (const struct entry, other, &snapshot->displaced)
        if (other->document->kind == entry->document->kind &&
            text_equal(other->namespace, entry->namespace) &&
            text_equal(other->document->name, entry->document->name))
            warn_of_void(snapshot, other, entry_void(choosing->arena, other));
    return !why;
}

void choosing_note_selectors(struct choosing *choosing, const cJSON *role)
{
    const cJSON *selectors = json_array(role, "aggregationRule.clusterRoleSelectors");
    const cJSON *selector;

    cJSON_ArrayForEach (selector, selectors) {
        const cJSON *labels = json_member(selector, "matchLabels");
        const cJSON *expressions = json_array(selector, "matchExpressions");
        const char *key = labels && labels->child ? labels->child->string : NULL;
        if (key)
            map_put(choosing->arena, &choosing->selected_keys, key, choosing);
        choosing->selects_unlabelled |= !key;
        interest_add(choosing->snapshot->arena, &choosing->snapshot->asked,
                     text_or(key, json_string(expressions ? expressions->child : NULL, "key")),
                     TOPIC_LABEL);
    }
}

static void choose_role(struct choosing *choosing, const struct entry *first)
{
    struct arena *arena = choosing->arena;
    const char *title = entry_title(arena, first);

    if (map_get(&choosing->taken, title))
        return;
    map_put(arena, &choosing->taken, title, choosing);
    const struct entry *entry =
        choosing->decides ? store_consult(choosing->snapshot, first) : first;
    cJSON *object = entry_object(arena, entry);
    /* With no cluster to have one, a role that grants nothing is clearer than one not seen. */
    if (!take(choosing, entry, object)) {
        if (choosing->snapshot->baseline)
            return;
        json_remove(object, "rules");
        json_remove(object, "aggregationRule");
    }
    struct role role = role_parse(arena, entry->document->kind, object);
    role.location = entry->document->location;
    rbac_add_role(arena, &choosing->rbac, entry->namespace, role);
    choosing_note_selectors(choosing, object);
}

void choose_role_of(struct choosing *choosing, const struct binding *binding)
{
    struct snapshot *snapshot = choosing->snapshot;
    const struct entry *role =
        store_find(snapshot, binding->role_kind, binding->namespace, binding->role_name);

    if (choosing->decides)
        interest_add(snapshot->arena, &snapshot->asked, binding->role_name, TOPIC_RBAC);
    if (role)
        choose_role(choosing, role);
}

void choose_binding(struct choosing *choosing, const struct entry *entry)
{
    struct snapshot *snapshot = choosing->snapshot;
    struct arena scratch = {0};
    const cJSON *object = entry_object(&scratch, entry);
    bool is_there = take(choosing, entry, object);
    bool rebinds = is_there && fate_is_rebinding(snapshot, entry);

    if (rebinds && choosing->decides)
        snapshot->rebinding = entry;
    if (is_there && !(rebinds && snapshot->keeps_role_refs)) {
        struct binding binding =
            binding_parse(choosing->arena, entry->document->kind, entry->namespace, object);
        binding.location = entry->document->location;
        rbac_add_binding(choosing->arena, &choosing->rbac, binding);
        choose_role_of(choosing, &binding);
    }
    arena_free(&scratch);
}

bool choosing_aggregates(const struct choosing *choosing)
{
    return choosing->selects_unlabelled || choosing->selected_keys.count > 0;
}

bool choosing_may_gather(const struct choosing *choosing, const cJSON *role)
{
    const cJSON *labels = json_at(role, "metadata.labels");
    const cJSON *label;

    cJSON_ArrayForEach (label, labels)
        if (map_get(&choosing->selected_keys, text_or(label->string, "")))
            return true;
    return choosing->selects_unlabelled;
}

static bool may_gather_a_version(const struct choosing *choosing, const struct entry *first)
{
    bool may = false;

    for (const struct entry *entry = first; !may && entry < first + first->versions; entry++) {
        struct arena scratch = {0};
        may = choosing_may_gather(choosing, document_tree(&scratch, entry->document));
        arena_free(&scratch);
    }
    return may;
}

void choose_gathered_roles(struct choosing *choosing)
{
    const struct entries roles =
        store_range(choosing->snapshot, DOCUMENT_OBJECT, KIND_CLUSTER_ROLE);

    /* A gathered role may gather others in its turn. */
    VEC_EACH (const struct entry, role, &roles)
        if (strstr(role->document->text, "\"aggregationRule\""))
            choosing_note_selectors(choosing, document_tree(choosing->arena, role->document));
    for (size_t i = 0; i < roles.count; i += roles.items[i].versions)
        if (may_gather_a_version(choosing, &roles.items[i]))
            choose_role(choosing, &roles.items[i]);
}

const struct rbac *choosing_finish(struct choosing *choosing)
{
    const struct snapshot *snapshot = choosing->snapshot;

    if (choosing_aggregates(choosing))
        choose_gathered_roles(choosing);
    choosing->rbac.kubernetes = snapshot->kubernetes;
    evaluator_prepare(choosing->arena, &choosing->rbac, &snapshot->focus->catalog->built_in);
    return &choosing->rbac;
}

struct choosing *choosing_new(struct snapshot *snapshot, bool decides)
{
    struct choosing *choosing = arena_alloc(snapshot->results, sizeof *choosing);
    *choosing =
        (struct choosing){.snapshot = snapshot, .arena = snapshot->results, .decides = decides};
    return choosing;
}
