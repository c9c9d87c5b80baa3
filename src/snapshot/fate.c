#include "fate.h"

#include "admission.h"

/* What stands for the namespace in its identity_key(). */
static const char *scope_of(const struct document *document)
{
    if (document->type == DOCUMENT_DEFINITION)
        return document->group;
    if (document->type != DOCUMENT_OBJECT)
        return document->namespace;
    return kind_info(document->kind)->namespaced ? text_or(document->namespace, "default") : NULL;
}

static void note_removed(struct snapshot *snapshot, const struct document *document)
{
    struct arena *arena = snapshot->arena;

    /* Terraform's providers take no namespace from a context or from -n. */
    if (document_is_release(document))
        map_put(arena, &snapshot->keepers,
                keeper_of_release(arena, text_or(document->namespace, "default"), document->name),
                snapshot);
    else
        map_put(arena, &snapshot->removed,
                identity_key(arena, document->kind_name, scope_of(document), document->name),
                snapshot);
}

void fate_survey(struct snapshot *snapshot, const struct batches *batches)
{
    VEC_EACH (const struct batch *const, batch, batches) {
        if ((*batch)->keeper)
            map_put(snapshot->arena, &snapshot->keepers, (*batch)->keeper, snapshot);
        VEC_EACH (struct document *const, document, &(*batch)->contents->removed)
            note_removed(snapshot, *document);
    }
}

static bool is_destroyed(const struct snapshot *snapshot, const char *kind, const char *namespace,
                         const char *name)
{
    struct arena scratch = {0};
    bool result = map_get(&snapshot->removed, identity_key(&scratch, kind, namespace, name)) ||
                  (namespace && map_get(&snapshot->removed,
                                        identity_key(&scratch, "Namespace", NULL, namespace)));

    arena_free(&scratch);
    return result;
}

bool fate_is_removal(const struct snapshot *snapshot, const char *kind, const char *namespace,
                     const char *name, struct strings keepers)
{
    VEC_EACH (const char *const, keeper, &keepers)
        if (map_get(&snapshot->keepers, *keeper))
            return true;
    return is_destroyed(snapshot, kind, namespace, name);
}

bool fate_is_rebinding(const struct snapshot *snapshot, const struct entry *entry)
{
    const struct document *document = entry->document;
    const struct held_binding *held =
        snapshot->baseline && document_is_binding(document)
            ? today_binding(snapshot->baseline, document->kind, entry->namespace, document->name)
            : NULL;

    /* Argo CD applies RBAC as `kubectl auth reconcile` does, which makes such a binding anew. */
    if (!held || entry->batch->applier == APPLIER_ARGO_CD ||
        is_destroyed(snapshot, document->kind_name, entry->namespace, document->name))
        return false;
    struct arena scratch = {0};
    const cJSON *reference = json_member(document_tree(&scratch, document), "roleRef");
    bool is_same =
        text_equal(json_string(reference, "name"), held->binding.role_name) &&
        text_equal(json_string(reference, "kind"), kind_info(held->binding.role_kind)->name);

    arena_free(&scratch);
    return !is_same;
}

void fate_doubt_namespace(struct snapshot *snapshot, const struct entry *entry, const char *likely)
{
    const struct location place = entry->document->location;

    if (!snapshot->guesses_namespace || !entry->namespace || entry->document->namespace ||
        entry->batch->namespace)
        return;
    snapshot->guesses_namespace = false;
    struct unread *doubt = unread_add(
        snapshot->arena, &snapshot->doubts, DIAGNOSTIC_UNREAD_INPUT, place,
        "%s:%d: %s has no namespace, and the verdict depends on where it goes. Give the one that "
        "it is applied to with -n.",
        place.file, place.line, document_title(snapshot->arena, entry->document, NULL));
    doubt->always_bears = true;
    doubt->step = STEP_NAMESPACE;
    doubt->subject = arena_strdup(snapshot->arena, likely);
}

/* The server refuses it, so the apply fails and leaves the cluster's object as it is. */
static bool is_refused(const struct snapshot *snapshot, const struct entry *entry)
{
    const struct document *document = entry->document;
    struct arena scratch = {0};
    bool result = (document_is_role(document) || document_is_binding(document)) &&
                  admission_rejection(&scratch, document->kind, document_tree(&scratch, document));

    arena_free(&scratch);
    return result || (snapshot->keeps_role_refs && fate_is_rebinding(snapshot, entry));
}

enum fate fate_of(struct snapshot *snapshot, enum kind kind, const char *namespace,
                  const char *name, struct strings keepers, bool decides)
{
    const struct entry *first = store_find(snapshot, kind, namespace, name);
    const struct entry *entry = decides ? store_consult(snapshot, first) : first;
    const struct entry *homeless = decides ? store_find(snapshot, kind, "default", name) : NULL;
    struct arena scratch = {0};

    if (homeless)
        fate_doubt_namespace(snapshot, homeless, namespace);
    for (size_t i = 0; decides && i < keepers.count; i++)
        interest_add(snapshot->arena, &snapshot->asked, keepers.items[i], TOPIC_RBAC);
    bool is_void = entry && entry_void(&scratch, entry);
    arena_free(&scratch);

    if (entry && is_refused(snapshot, entry))
        keepers.count = 0;
    else if (entry && !is_void)
        return FATE_REPLACED;
    return fate_is_removal(snapshot, kind_info(kind)->name, namespace, name, keepers) ? FATE_REMOVED
                                                                                      : FATE_STAYS;
}
