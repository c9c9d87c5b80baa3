#include "slice.h"

#include <string.h>

#define SPACE " \t\r\n"

enum { LEAST_GIVEN_BACK = 4 << 20 };

static const char *place(const struct json_text *text, size_t offset)
{
    return text->buf->data + (offset - text->dropped);
}

/* `at` is past the opening quote. NULL if the string does not end. */
static const char *past_string(const char *at)
{
    while (*(at += strcspn(at, "\"\\")) == '\\' && at[1])
        at += 2;
    return *at == '"' ? at + 1 : NULL;
}

static const char *past_value(const char *at)
{
    size_t depth = 0;

    if (!strchr("\"[{", *at))
        return strchr(",]}", *at) ? NULL : at + strcspn(at, ",]}" SPACE);
    do {
        at += strcspn(at, "\"[]{}");
        if (!*at)
            return NULL;
        depth += *at == '[' || *at == '{';
        depth -= *at == ']' || *at == '}';
        at = *at == '"' ? past_string(at + 1) : at + 1;
    } while (at && depth > 0 && depth <= JSON_MAX_STREAMED_DEPTH);
    return depth == 0 ? at : NULL;
}

struct slice slice_at(const struct json_text *text, size_t start)
{
    start += strspn(place(text, start), SPACE);
    const char *end = past_value(place(text, start));
    return end ? (struct slice){start, start + (size_t)(end - place(text, start))}
               : (struct slice){0};
}

/* The offset after `sign`, if that is the next thing from `offset` on; else 0. */
static size_t past_sign(const struct json_text *text, size_t offset, char sign)
{
    offset += strspn(place(text, offset), SPACE);
    return *place(text, offset) == sign ? offset + 1 : 0;
}

static struct slice_cursor cursor_at(const struct json_text *text, size_t offset)
{
    const struct slice first = offset ? slice_at(text, offset) : (struct slice){0};
    size_t value = first.end ? past_sign(text, first.end, ':') : 0;

    return value ? (struct slice_cursor){first, slice_at(text, value)}
                 : (struct slice_cursor){.value = first};
}

struct slice_cursor slice_first(const struct json_text *text, struct slice holder)
{
    bool holds = holder.end && strchr("[{", *place(text, holder.start));
    return cursor_at(text, holds ? holder.start + 1 : 0);
}

struct slice_cursor slice_next(const struct json_text *text, struct slice_cursor cursor)
{
    return cursor_at(text, past_sign(text, cursor.value.end, ','));
}

bool slice_is(const struct json_text *text, struct slice slice, const char *string)
{
    size_t length = strlen(string);
    return slice.end - slice.start == length + 2 && *place(text, slice.start) == '"' &&
           memcmp(place(text, slice.start + 1), string, length) == 0;
}

struct slice slice_member(const struct json_text *text, struct slice map, const char *key)
{
    SLICE_EACH (member, text, map)
        if (slice_is(text, member.key, key))
            return member.value;
    return (struct slice){0};
}

cJSON *slice_parse(struct arena *arena, const struct json_text *text, struct slice slice)
{
    cJSON *tree =
        slice.end ? cJSON_ParseWithLength(place(text, slice.start), slice.end - slice.start) : NULL;
    return tree ? json_adopt(arena, tree) : NULL;
}

const char *slice_string(struct arena *arena, const struct json_text *text, struct slice map,
                         const char *key)
{
    return cJSON_GetStringValue(slice_parse(arena, text, slice_member(text, map, key)));
}

void slice_give_back(struct json_text *text, size_t offset)
{
    size_t read = offset - text->dropped;

    if (read < LEAST_GIVEN_BACK || read < text->buf->length / 5)
        return;
    buf_drop_front(text->buf, read);
    text->dropped = offset;
}
