#include "fields.h"

#include "drarbac/base/yaml.h"

#include <string.h>

extern const unsigned char embedded_fields_yaml[];

const cJSON *fields_load(struct arena *arena)
{
    const char *text = (const char *)embedded_fields_yaml;
    size_t alias_bytes = 0;
    const cJSON *documents = must_allocate(yaml_read_all(arena, text, strlen(text), &alias_bytes));
    return documents->child;
}

struct walk {
    struct arena *arena;
    const cJSON *lists;
    struct field_visitor visitor;
    const char *stranger;
};

/* The list that has the path, or NULL. Sets `leads_on` if a list has a path below it. */
static const char *list_of(const cJSON *lists, const char *path, bool *leads_on)
{
    size_t length = strlen(path);
    const cJSON *list;
    const cJSON *entry;

    cJSON_ArrayForEach (list, lists) {
        cJSON_ArrayForEach (entry, list) {
            if (strncmp(entry->valuestring, path, length) != 0)
                continue;
            if (!entry->valuestring[length])
                return list->string;
            *leads_on |= entry->valuestring[length] == '.';
        }
    }
    return NULL;
}

static bool is_of_any_object(const char *path)
{
    return text_equal(path, "apiVersion") || text_equal(path, "kind") ||
           text_equal(path, "metadata") || text_equal(path, "status") || text_equal(path, "sops");
}

static void walk_below(struct walk *walk, const cJSON *node, const char *above)
{
    if (!cJSON_IsObject(node) && !cJSON_IsArray(node) && !cJSON_IsNull(node) && !walk->stranger)
        walk->stranger = above;
    for (const cJSON *child = node->child; child; child = child->next) {
        if (cJSON_IsArray(node)) {
            walk_below(walk, child, above);
            continue;
        }
        const char *path =
            arena_printf(walk->arena, "%s%s%s", above, *above ? "." : "", child->string);
        bool leads_on = false;
        /* A key with a dot would pass for the path that it spells. */
        const char *list =
            strchr(child->string, '.') ? NULL : list_of(walk->lists, path, &leads_on);
        if (cJSON_IsNull(child) || is_of_any_object(path))
            continue;
        if (list && walk->visitor.visit)
            walk->visitor.visit(walk->visitor.context, list, path, child);
        else if (!list && leads_on)
            walk_below(walk, child, path);
        else if (!list && !walk->stranger)
            walk->stranger = path;
    }
}

const char *fields_walk(struct arena *arena, const cJSON *lists, const cJSON *object,
                        struct field_visitor visitor)
{
    struct walk walk = {arena, lists, visitor, NULL};

    if (object)
        walk_below(&walk, object, "");
    return walk.stranger;
}
