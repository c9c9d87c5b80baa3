#include "drarbac/install/values.h"

#include "drarbac/base/buf.h"
#include "drarbac/base/map.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { LARGEST_INDEX = 1000, DEEPEST_KEY = 30 };

static cJSON *replace(cJSON *parent, cJSON *old, cJSON *value)
{
    value->string = old->string;
    old->string = NULL;
    cJSON_ReplaceItemViaPointer(parent, old, value);
    return value;
}

static cJSON *nameless_copy(const cJSON *tree)
{
    cJSON *copy = must_allocate(cJSON_Duplicate(tree, true));
    cJSON_free(copy->string);
    copy->string = NULL;
    return copy;
}

void values_merge(cJSON *into, const cJSON *from)
{
    struct arena scratch = {0};
    struct map members = {0};

    for (cJSON *member = into->child; member; member = member->next)
        map_put(&scratch, &members, member->string, member);
    for (const cJSON *member = cJSON_IsObject(from) ? from->child : NULL; member;
         member = member->next) {
        cJSON *old = map_get(&members, member->string);
        if (cJSON_IsObject(old) && cJSON_IsObject(member)) {
            values_merge(old, member);
            continue;
        }
        cJSON *added = old ? replace(into, old, nameless_copy(member))
                           : json_add_copy(into, member->string, member);
        map_put(&scratch, &members, added->string, added);
    }
    arena_free(&scratch);
}

/* Takes text up to one of `stops`, which a backslash makes plain. */
static const char *take_until(struct arena *arena, const char **at, const char *stops)
{
    struct buf text = {0};

    for (; **at && !strchr(stops, **at); ++*at) {
        *at += **at == '\\' && (*at)[1];
        buf_add_char(&text, **at);
    }
    return buf_take(&text, arena);
}

/* A value, and the map or list that holds it. */
struct slot {
    cJSON *parent;
    cJSON *value;
};

static cJSON *as_collection(struct slot slot, bool is_list)
{
    if (is_list ? cJSON_IsArray(slot.value) : cJSON_IsObject(slot.value))
        return slot.value;
    return replace(slot.parent, slot.value,
                   must_allocate(is_list ? cJSON_CreateArray() : cJSON_CreateObject()));
}

/* Follows a key such as a.b[0].c, and makes what is missing on the way. */
static bool take_key(struct arena *arena, const char **at, cJSON *root, struct slot *slot)
{
    *slot = (struct slot){.value = root};
    for (int depth = 0; depth < DEEPEST_KEY; depth++) {
        bool is_item = depth > 0 && **at == '[';
        if (depth > 0 && !is_item && **at != '.')
            return true;
        *at += depth > 0;
        const char *name = take_until(arena, at, is_item ? "]" : "=[,.");
        char *end;
        long index = strtol(name, &end, 10);
        if (!*name || (is_item && (*end || index < 0 || index > LARGEST_INDEX || **at != ']')))
            return false;
        *at += is_item;
        slot->parent = as_collection(*slot, is_item);
        for (int size = cJSON_GetArraySize(slot->parent); is_item && size <= index; size++)
            json_add_string(slot->parent, NULL, NULL);
        if (!is_item && !cJSON_GetObjectItemCaseSensitive(slot->parent, name))
            json_add_string(slot->parent, name, NULL);
        slot->value = is_item ? cJSON_GetArrayItem(slot->parent, (int)index)
                              : cJSON_GetObjectItemCaseSensitive(slot->parent, name);
    }
    return false;
}

/* Helm gives a type to these alone. A number with a leading zero or a dot stays text. */
static cJSON *typed(const char *text, bool as_string)
{
    const char *digits = text + (*text == '-' || *text == '+');
    bool is_integer = *digits && !digits[strspn(digits, "0123456789")] && strlen(digits) < 16 &&
                      (*text != '0' || !text[1]);

    if (!as_string && (!strcasecmp(text, "true") || !strcasecmp(text, "false")))
        return must_allocate(cJSON_CreateBool(!strcasecmp(text, "true")));
    if (!as_string && !strcasecmp(text, "null"))
        return must_allocate(cJSON_CreateNull());
    return must_allocate(!as_string && is_integer ? cJSON_CreateNumber(strtod(text, NULL))
                                                  : cJSON_CreateString(text));
}

/* NULL for a list that does not end. */
static cJSON *take_value(struct arena *arena, const char **at, bool as_string)
{
    if (**at != '{')
        return typed(take_until(arena, at, ","), as_string);
    cJSON *list = must_allocate(cJSON_CreateArray());
    while (**at && **at != '}') {
        ++*at;
        cJSON_AddItemToArray(list, typed(take_until(arena, at, ",}"), as_string));
    }
    if (**at) {
        ++*at;
        return list;
    }
    cJSON_Delete(list);
    return NULL;
}

static bool assign(struct arena *arena, cJSON *into, const struct values_layer *layer)
{
    const char *at = layer->text;
    struct slot slot;

    do {
        if (!take_key(arena, &at, into, &slot))
            return false;
        if (layer->form == VALUES_SET_TREE) {
            replace(slot.parent, slot.value, nameless_copy(layer->tree));
            return !*at;
        }
        if (*at++ != '=')
            return false;
        cJSON *value = take_value(arena, &at, layer->form == VALUES_SET_STRING);
        if (!value)
            return false;
        replace(slot.parent, slot.value, value);
        at += *at == ',';
    } while (*at);
    return true;
}

bool values_apply(cJSON *into, const struct values_layer *layer)
{
    struct arena scratch = {0};

    if (layer->form == VALUES_MAP) {
        values_merge(into, layer->tree);
        return cJSON_IsObject(layer->tree);
    }
    bool applied = assign(&scratch, into, layer);
    arena_free(&scratch);
    return applied;
}
