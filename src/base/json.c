#include "drarbac/base/json.h"

#include "drarbac/base/buf.h"

#include <string.h>

static cJSON *member(const cJSON *object, const char *key, size_t length)
{
    cJSON *found = NULL;
    for (cJSON *child = cJSON_IsObject(object) ? object->child : NULL; child; child = child->next)
        if (strncmp(child->string, key, length) == 0 && child->string[length] == '\0')
            found = child;
    return cJSON_IsNull(found) ? NULL : found;
}

cJSON *json_member(const cJSON *object, const char *key)
{
    return member(object, key, strlen(key));
}

cJSON *json_at(const cJSON *object, const char *path)
{
    for (const char *dot; (dot = strchr(path, '.')); path = dot + 1)
        object = member(object, path, (size_t)(dot - path));
    return json_member(object, path);
}

cJSON *json_array(const cJSON *object, const char *path)
{
    cJSON *found = json_at(object, path);
    return cJSON_IsArray(found) ? found : NULL;
}

const char *json_string(const cJSON *object, const char *path)
{
    return cJSON_GetStringValue(json_at(object, path));
}

struct strings json_strings(struct arena *arena, const cJSON *object, const char *path)
{
    struct strings list = {0};
    const cJSON *array = json_array(object, path);
    const cJSON *item;
    cJSON_ArrayForEach (item, array) {
        /* Go reads a null in a list of strings as "". */
        if (cJSON_IsString(item) || cJSON_IsNull(item))
            strings_add(arena, &list, arena_strdup(arena, text_or(cJSON_GetStringValue(item), "")));
    }
    return list;
}

static void delete_tree(void *tree)
{
    cJSON_Delete(tree);
}

cJSON *json_adopt(struct arena *arena, cJSON *tree)
{
    arena_defer(arena, delete_tree, tree);
    return tree;
}

cJSON *json_copy(struct arena *arena, const cJSON *tree)
{
    return json_adopt(arena, must_allocate(cJSON_Duplicate(tree, true)));
}

static cJSON *add(cJSON *parent, const char *key, cJSON *item)
{
    bool added =
        key ? cJSON_AddItemToObject(parent, key, item) : cJSON_AddItemToArray(parent, item);
    return must_allocate(added ? item : NULL);
}

cJSON *json_add_object(cJSON *parent, const char *key)
{
    return add(parent, key, cJSON_CreateObject());
}

cJSON *json_add_array(cJSON *parent, const char *key)
{
    return add(parent, key, cJSON_CreateArray());
}

void json_add_string(cJSON *parent, const char *key, const char *text)
{
    struct arena scratch = {0};
    add(parent, key,
        text ? cJSON_CreateString(text_valid_utf8(&scratch, text)) : cJSON_CreateNull());
    arena_free(&scratch);
}

void json_add_strings(cJSON *parent, const char *key, const struct strings *list)
{
    cJSON *array = json_add_array(parent, key);
    for (size_t i = 0; i < list->count; i++)
        json_add_string(array, NULL, list->items[i]);
}

void json_add_bool(cJSON *parent, const char *key, bool value)
{
    add(parent, key, cJSON_CreateBool(value));
}

cJSON *json_add_copy(cJSON *parent, const char *key, const cJSON *value)
{
    return value ? add(parent, key, must_allocate(cJSON_Duplicate(value, true))) : NULL;
}

void json_remove(cJSON *object, const char *key)
{
    while (cJSON_GetObjectItemCaseSensitive(object, key))
        cJSON_DeleteItemFromObjectCaseSensitive(object, key);
}

cJSON *json_new_object(struct arena *arena)
{
    return json_adopt(arena, must_allocate(cJSON_CreateObject()));
}

char *json_compact(struct arena *arena, const cJSON *tree)
{
    char *printed = must_allocate(cJSON_PrintUnformatted(tree));
    char *text = arena_strdup(arena, printed);
    cJSON_free(printed);
    return text;
}

const char *json_pretty(struct arena *arena, const cJSON *tree)
{
    char *printed = must_allocate(cJSON_Print(tree));
    struct buf text = {0};

    /* cJSON lays out with tabs. */
    for (const char *at = printed; *at; at++) {
        if (*at == '\t')
            buf_add(&text, at[-1] == ':' ? " " : "  ");
        else
            buf_add_char(&text, *at);
    }
    buf_add_char(&text, '\n');
    const char *safe = text_escape_json(arena, buf_text(&text));
    buf_free(&text);
    cJSON_free(printed);
    return safe;
}
