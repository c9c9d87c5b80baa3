/* Only the outer map and the long list are taken apart here. cJSON reads all that they hold. */
#include "drarbac/base/json.h"

#include "drarbac/base/interrupt.h"

#include <string.h>

static void move_to(struct json_cursor *cursor, const char *place)
{
    for (; cursor->at < place; cursor->at++)
        cursor->line += *cursor->at == '\n';
}

void json_skip_space(struct json_cursor *cursor)
{
    move_to(cursor, cursor->at + strspn(cursor->at, " \t\r\n"));
}

static bool accept(struct json_cursor *cursor, char sign)
{
    if (*cursor->at != sign)
        return false;
    cursor->at++;
    json_skip_space(cursor);
    return true;
}

static bool is_within(const cJSON *node, int levels)
{
    for (const cJSON *child = node->child; child; child = child->next)
        if (levels == 0 || !is_within(child, levels - 1))
            return false;
    return true;
}

static cJSON *read_value(struct json_cursor *cursor)
{
    const char *end = cursor->at;
    size_t length = (size_t)(cursor->end - cursor->at);
    cJSON *value =
        interrupt_signal() ? NULL : cJSON_ParseWithLengthOpts(cursor->at, length, &end, false);

    if (value && !is_within(value, JSON_MAX_STREAMED_DEPTH)) {
        cJSON_Delete(value);
        return NULL;
    }
    move_to(cursor, end);
    if (value)
        json_skip_space(cursor);
    return value;
}

/* The cursor is past the opening bracket. */
static bool stream_items(struct json_cursor *cursor, const cJSON *document,
                         struct item_stream stream)
{
    if (accept(cursor, ']'))
        return true;
    do {
        int line = cursor->line;
        cJSON *item = read_value(cursor);
        /* What goes on in another way may be YAML, of which cJSON has read only a part. */
        bool is_whole = item && (*cursor->at == ',' || *cursor->at == ']');
        if (is_whole)
            stream.take(stream.context, document, item, line);
        cJSON_Delete(item);
        if (!is_whole)
            return false;
    } while (accept(cursor, ','));
    return accept(cursor, ']');
}

static bool read_member(struct json_cursor *cursor, cJSON *document, struct item_stream stream)
{
    cJSON *key = *cursor->at == '"' ? read_value(cursor) : NULL;
    cJSON *value = NULL;

    if (key && accept(cursor, ':')) {
        if (!text_equal(key->valuestring, stream.key) || !accept(cursor, '['))
            value = read_value(cursor);
        else if (stream_items(cursor, document, stream))
            value = must_allocate(cJSON_CreateArray());
    }
    if (value)
        cJSON_AddItemToObject(document, key->valuestring, value);
    cJSON_Delete(key);
    return value != NULL;
}

static bool read_members(struct json_cursor *cursor, cJSON *document, struct item_stream stream)
{
    if (accept(cursor, '}'))
        return true;
    do {
        if (!read_member(cursor, document, stream))
            return false;
    } while (accept(cursor, ','));
    return accept(cursor, '}');
}

cJSON *json_read_streaming(struct json_cursor *cursor, struct item_stream stream)
{
    bool is_list = accept(cursor, '[');
    cJSON *document = must_allocate(is_list ? cJSON_CreateArray() : cJSON_CreateObject());

    if (is_list ? stream_items(cursor, document, stream)
                : accept(cursor, '{') && read_members(cursor, document, stream))
        return document;
    cJSON_Delete(document);
    return NULL;
}
