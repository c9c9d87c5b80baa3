#include "store.h"

#include <ctype.h>
#include <string.h>

struct input *store_add_input(struct manifests *manifests, const char *name)
{
    struct input *input = arena_alloc(manifests->arena, sizeof *input);
    *input = (struct input){.name = arena_strdup(manifests->arena, name),
                            .namespace = manifests->namespace,
                            .argument = manifests->argument_count,
                            .place = manifests->inputs.count};
    return *VEC_PUSH(manifests->arena, &manifests->inputs) = input;
}

void store_add_entry(struct manifests *manifests, struct entry entry, const cJSON *object)
{
    struct entry *kept = arena_alloc(manifests->arena, sizeof *kept);

    *kept = entry;
    kept->key = arena_strdup(manifests->arena, entry.key);
    kept->problem = arena_strdup(manifests->arena, entry.problem);
    kept->text = object ? json_compact(manifests->arena, object) : NULL;
    *VEC_PUSH(manifests->arena, &manifests->entries) = kept;
}

/* Without its NULs, text in any Unicode encoding shows its ASCII words. */
static const char *searchable(struct arena *arena, const char *text, size_t length)
{
    char *copy = arena_alloc(arena, length + 1);
    char *end = copy;

    for (size_t i = 0; i < length; i++)
        if (text[i])
            *end++ = (char)tolower((unsigned char)text[i]);
    return copy;
}

struct fault *store_add_fault(struct manifests *manifests, struct input *input, int line,
                              const struct error *error, const char *text, size_t length)
{
    struct arena *arena = manifests->arena;
    struct fault *fault = VEC_PUSH(arena, &manifests->faults);

    *fault = (struct fault){.input = input,
                            .line = line,
                            .message = arena_strdup(arena, error->message),
                            .hint = arena_strdup(arena, error->hint),
                            .text = text ? searchable(arena, text, length) : NULL};
    return fault;
}

const char *store_key(struct arena *arena, const char *kind, const char *namespace,
                      const char *name)
{
    return arena_printf(arena, "%s %s%s%s", kind, text_or(namespace, ""), namespace ? "/" : "",
                        name);
}

const char *store_key_of(struct arena *arena, enum kind kind, const char *namespace,
                         const char *name)
{
    const struct kind_info *info = kind_info(kind);
    return store_key(arena, info->name, info->namespaced ? namespace : NULL, name);
}

cJSON *entry_parse(struct arena *arena, const struct entry *entry)
{
    return entry->text ? json_adopt(arena, must_allocate(cJSON_Parse(entry->text))) : NULL;
}

const cJSON *entry_tree(struct manifests *manifests, struct entry *entry)
{
    if (!entry->tree)
        entry->tree = entry_parse(manifests->arena, entry);
    return entry->tree;
}

struct location entry_location(const struct entry *entry)
{
    return (struct location){entry->input->name, entry->line};
}

bool entry_is_workload(const struct entry *entry)
{
    return entry->type == ENTRY_OBJECT && kind_is_workload(entry->kind);
}

bool entry_is_role(const struct entry *entry)
{
    return entry->type == ENTRY_OBJECT &&
           (entry->kind == KIND_ROLE || entry->kind == KIND_CLUSTER_ROLE);
}

bool entry_is_binding(const struct entry *entry)
{
    return entry->type == ENTRY_OBJECT &&
           (entry->kind == KIND_ROLE_BINDING || entry->kind == KIND_CLUSTER_ROLE_BINDING);
}
