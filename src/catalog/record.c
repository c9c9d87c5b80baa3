#include "record.h"

#include "drarbac/base/version.h"
#include "drarbac/base/yaml.h"
#include "drarbac/catalog/component.h"

#include <string.h>

/* Any VEC, copied in and out as bytes. */
struct any_vec {
    char *items;
    size_t count;
    size_t capacity;
};

bool record_fail(const struct record_reader *reader, const cJSON *node, const char *key,
                 const char *format, ...)
{
    const cJSON *member = key ? json_member(node, key) : NULL;
    va_list arguments;
    va_start(arguments, format);
    const char *problem = arena_vprintf(reader->arena, format, arguments);
    va_end(arguments);
    return FAIL(reader->error, "%s:%d: %s", reader->file, yaml_line(member ? member : node),
                problem);
}

static bool read_text(const struct record_reader *reader, const char *key, const cJSON *node,
                      const char **text)
{
    *text = arena_strdup(reader->arena, yaml_scalar_text(node));
    return !text_is_empty(*text) || record_fail(reader, node, NULL, "%s takes text", key);
}

static bool read_texts(const struct record_reader *reader, const cJSON *node, struct strings *list)
{
    const cJSON *item;
    *list = (struct strings){0};
    cJSON_ArrayForEach (item, node)
        if (!read_text(reader, node->string, item, VEC_PUSH(reader->arena, list)))
            return false;
    return true;
}

static bool read_resources(const struct record_reader *reader, const cJSON *node,
                           struct resources *list)
{
    struct strings names;
    if (!read_texts(reader, node, &names))
        return false;
    *list = (struct resources){0};
    VEC_EACH (const char *const, name, &names)
        *VEC_PUSH(reader->arena, list) = resource_parse(reader->arena, *name);
    return true;
}

/* One end of a range, which is open if it is empty. */
static bool read_bound(const char *text, struct version *bound)
{
    *bound = version_parse(text);
    return bound->known || !*text;
}

static bool read_ranges(const struct record_reader *reader, const cJSON *node,
                        struct release_ranges *ranges)
{
    struct strings texts;
    if (!read_texts(reader, node, &texts))
        return false;
    *ranges = (struct release_ranges){0};
    VEC_EACH (const char *const, text, &texts) {
        const char *dots = strstr(*text, "..");
        struct release_range *range = VEC_PUSH(reader->arena, ranges);
        if (!read_bound(dots ? arena_strndup(reader->arena, *text, (size_t)(dots - *text)) : *text,
                        &range->from) ||
            !read_bound(dots ? dots + 2 : *text, &range->until))
            return record_fail(reader, node, NULL,
                               "%s takes releases, such as [1.32, 1.33.6..1.33, 1.35..]",
                               node->string);
    }
    return true;
}

static bool read_choice(const struct record_reader *reader, const struct field *field,
                        const cJSON *node, void *value)
{
    struct strings choices = text_split(reader->arena, field->choices, ' ');
    for (int i = 0; i < (int)choices.count; i++) {
        if (text_equal(yaml_scalar_text(node), choices.items[i])) {
            memcpy(value, &i, sizeof i);
            return true;
        }
    }
    return record_fail(reader, node, NULL, "%s takes %s", field->key,
                       strings_join(reader->arena, &choices, " or "));
}

static void *entry_named(struct arena *arena, struct any_vec *list, size_t size, const char *name)
{
    for (size_t i = 0; i < list->count; i++) {
        void *entry = list->items + i * size;
        if (text_equal(*(const char **)entry, name))
            return entry;
    }
    list->items = arena_grow(arena, list->items, list->count, &list->capacity, size);
    return list->items + list->count++ * size;
}

static bool read_records(const struct record_reader *reader, const struct record *record,
                         const cJSON *node, void *vec)
{
    const char *key = record->fields[0].key;
    struct strings seen = {0};
    struct any_vec list;
    const cJSON *item;

    memcpy(&list, vec, sizeof list);
    cJSON_ArrayForEach (item, node) {
        const char *name = yaml_scalar_text(json_member(item, key));
        if (!name)
            return record_fail(reader, item, NULL, "each entry of %s is a map with \"%s\"",
                               node->string, key);
        if (strings_have(&seen, name))
            return record_fail(reader, item, key, "%s has \"%s\" twice", node->string, name);
        strings_add(reader->arena, &seen, name);
        if (!record_read(reader, record, item,
                         entry_named(reader->arena, &list, record->size, name)))
            return false;
    }
    memcpy(vec, &list, sizeof list);
    return true;
}

static bool read_field(const struct record_reader *reader, const struct field *field,
                       const cJSON *node, void *value)
{
    bool is_list = field->type == FIELD_TEXTS || field->type == FIELD_RESOURCES ||
                   field->type == FIELD_RANGES || field->type == FIELD_RECORDS;
    if (is_list && !cJSON_IsArray(node) && !cJSON_IsNull(node))
        return record_fail(reader, node, NULL, "%s takes a list, such as [a, b]", field->key);

    switch (field->type) {
    case FIELD_TEXT:
        return read_text(reader, field->key, node, value);
    case FIELD_TEXTS:
        return read_texts(reader, node, value);
    case FIELD_BOOL:
        *(bool *)value = cJSON_IsTrue(node);
        return cJSON_IsBool(node) ||
               record_fail(reader, node, NULL, "%s takes true or false", field->key);
    case FIELD_VERSION:
        *(struct version *)value = version_parse(yaml_scalar_text(node));
        return ((struct version *)value)->known || cJSON_IsNull(node) ||
               record_fail(reader, node, NULL, "%s takes a version, such as 1.35", field->key);
    case FIELD_RANGES:
        return read_ranges(reader, node, value);
    case FIELD_CHOICE:
        return read_choice(reader, field, node, value);
    case FIELD_RESOURCES:
        return read_resources(reader, node, value);
    case FIELD_RECORD:
        return record_read(reader, field->record, node, value);
    case FIELD_RECORDS:
        return read_records(reader, field->record, node, value);
    }
    return false;
}

static bool is_set(const struct field *field, const void *value)
{
    struct any_vec list;
    if (field->type == FIELD_TEXT)
        return *(const char *const *)value != NULL;
    if (field->type == FIELD_VERSION)
        return ((const struct version *)value)->known;
    memcpy(&list, value, sizeof list);
    return list.count > 0;
}

static bool refuse_key(const struct record_reader *reader, const struct record *record,
                       const cJSON *member)
{
    struct strings keys = {0};
    for (const struct field *field = record->fields; field->key; field++)
        strings_add(reader->arena, &keys, field->key);

    const char *closest = strings_closest(&keys, member->string);
    record_fail(reader, member, NULL, "unknown key \"%s\"", member->string);
    if (closest)
        return FAIL_HINT(reader->error, "did you mean \"%s\"?", closest);
    return FAIL_HINT(reader->error, "the keys here are %s", strings_in_prose(reader->arena, &keys));
}

bool record_read(const struct record_reader *reader, const struct record *record, const cJSON *node,
                 void *target)
{
    struct strings seen = {0};
    const cJSON *member;

    if (!cJSON_IsObject(node))
        return record_fail(reader, node, NULL, "expected a map of keys and values");
    if (record->begin)
        record->begin(reader, node, target);
    cJSON_ArrayForEach (member, node) {
        const struct field *field = record->fields;
        while (field->key && !text_equal(field->key, member->string))
            field++;
        if (!field->key)
            return refuse_key(reader, record, member);
        if (strings_have(&seen, field->key))
            return record_fail(reader, member, NULL, "%s is given twice", field->key);
        strings_add(reader->arena, &seen, field->key);
        if (!read_field(reader, field, member, (char *)target + field->offset))
            return false;
    }
    for (const struct field *field = record->fields; field->key; field++)
        if (field->required && !is_set(field, (char *)target + field->offset))
            return record_fail(reader, node, field->key, "this entry lacks \"%s\"", field->key);
    return !record->finish || record->finish(reader, node, target);
}
