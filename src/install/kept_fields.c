/* Flux and Argo CD can be told to leave some fields of live objects as they are. */
#include "reader.h"

#include <string.h>

/* `path` is a JSON pointer, or an expression of jq. */
static bool is_harmless(struct arena *arena, const char *path)
{
    static const char *const harmless[] = {"/status", "/spec/replicas", "/metadata/annotations",
                                           "/spec/template/metadata/annotations"};
    const char *pointer = *path == '.' ? text_replace(arena, path, ".", "/") : path;

    for (size_t i = 0; i < COUNT_OF(harmless); i++)
        if (text_starts_with(pointer, harmless[i]) && !strchr(path, ','))
            return true;
    return text_starts_with(pointer, "/spec/template/spec/containers") && !strchr(path, ',') &&
           text_ends_with(pointer, "/resources");
}

/* A pattern, or no kind at all, may mean any. */
static bool is_of_checked_kind(const cJSON *entry)
{
    const char *name = text_or(json_string(entry, "kind"), json_string(entry, "target.kind"));

    for (enum kind kind = 0; kind < KIND_COUNT; kind++)
        if (text_equal(name, kind_info(kind)->name))
            return true;
    return text_is_empty(name) || name[strspn(name, VARIABLE_CHARACTERS)];
}

/* What Kubernetes' own controllers write, such as replicas and aggregated rules, is in no file. */
static bool is_harmless_manager(const char *name)
{
    return text_equal(name, "kube-controller-manager") ||
           text_equal(name, "clusterrole-aggregation-controller");
}

static const char *first_that_matters(struct arena *arena, const cJSON *entry)
{
    static const char *const lists[] = {"paths", "jsonPointers", "jqPathExpressions"};
    const struct strings managers = json_strings(arena, entry, "managedFieldsManagers");

    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        const struct strings paths = json_strings(arena, entry, lists[i]);
        VEC_EACH (const char *const, path, &paths)
            if (!is_harmless(arena, *path))
                return *path;
    }
    VEC_EACH (const char *const, manager, &managers)
        if (!is_harmless_manager(*manager))
            return arena_printf(arena, "all that %s has set", *manager);
    return NULL;
}

void draft_doubt_kept_fields(struct draft *draft, const char *key)
{
    const cJSON *entries = json_array(draft->spec, key);
    const cJSON *entry;

    cJSON_ArrayForEach (entry, entries) {
        const char *kept =
            is_of_checked_kind(entry) ? first_that_matters(draft->arena, entry) : NULL;
        if (kept) {
            DRAFT_DOUBT(draft, "fields that keep their live value",
                        "its field %s keeps the live value of %s", key, kept);
            return;
        }
    }
}
