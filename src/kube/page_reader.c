#include "page_reader.h"

#include <string.h>

#define JSON_SPACE " \t\r\n"

static bool is_space(char byte)
{
    return byte && strchr(JSON_SPACE, byte);
}

/* Moves on to the end of the string that is open, or of the bytes. */
static const char *pass_string(struct page_reader *reader, const char *at, const char *end)
{
    if (reader->after_backslash) {
        reader->after_backslash = false;
        return at + 1;
    }
    while (at < end && *at != '"' && *at != '\\')
        at++;
    if (at == end)
        return at;
    reader->after_backslash = *at == '\\';
    reader->in_string = reader->after_backslash;
    return at + 1;
}

static void note_punctuation(struct page_reader *reader, char byte)
{
    if (byte == '"')
        reader->in_string = true;
    else if (byte == '{' || byte == '[')
        reader->depth++;
    else if ((byte == '}' || byte == ']') && reader->depth > 0)
        reader->depth--;
}

/* Nearly all the bytes of a big cluster pass through this loop. */
static enum page_event read_object(struct page_reader *reader, const char **next, const char *end)
{
    /* A local copy stays in registers. */
    struct page_reader state = *reader;
    const char *at = *next;

    do {
        if (state.in_string)
            at = pass_string(&state, at, end);
        else
            note_punctuation(&state, *at++);
    } while (at < end && state.depth > 2);
    *reader = state;
    buf_append(&reader->object, *next, (size_t)(at - *next));
    *next = at;
    if (reader->object.length > (size_t)PAGE_MAX_OBJECT_MIB << 20)
        return PAGE_TOO_LARGE;
    if (reader->depth > 2)
        return PAGE_NEEDS_BYTES;
    reader->place = PLACE_AFTER_OBJECT;
    return PAGE_OBJECT;
}

static enum page_event read_between_objects(struct page_reader *reader, const char **at)
{
    bool after_object = reader->place == PLACE_AFTER_OBJECT;

    if (**at == '{' && !after_object) {
        reader->place = PLACE_OBJECT;
        reader->object.length = 0;
    } else if (**at == ']' && reader->place != PLACE_AFTER_COMMA) {
        reader->place = PLACE_FRAME;
    } else if (**at == ',' && after_object) {
        reader->place = PLACE_AFTER_COMMA;
        ++*at;
    } else if (is_space(**at)) {
        ++*at;
    } else {
        return PAGE_MALFORMED;
    }
    return PAGE_NEEDS_BYTES;
}

/* Whether the bracket that ends the frame opens the value of the page's own `items`. */
static bool opens_items(const struct page_reader *reader)
{
    static const char key[] = "\"items\"";
    const char *at = reader->frame.data + reader->key_at;

    if (reader->depth != 2 || !text_starts_with(at, key))
        return false;
    at += strlen(key);
    return text_equal(at + strspn(at, JSON_SPACE ":"), "[");
}

static enum page_event read_frame(struct page_reader *reader, const char **at, const char *end)
{
    const char *start = *at;
    bool was_in_string = reader->in_string;

    if (was_in_string)
        *at = pass_string(reader, start, end);
    else
        note_punctuation(reader, *(*at)++);
    if (!was_in_string && reader->in_string)
        reader->key_at = reader->frame.length;
    buf_append(&reader->frame, start, (size_t)(*at - start));
    if (reader->frame.length > (size_t)PAGE_MAX_FRAME_MIB << 20)
        return PAGE_TOO_LARGE;
    if (was_in_string || *start != '[')
        return PAGE_NEEDS_BYTES;
    if (!opens_items(reader)) {
        /* So that a run of brackets does not have the same bytes looked at again. */
        reader->key_at = reader->frame.length;
        return PAGE_NEEDS_BYTES;
    }
    if (reader->has_items)
        return PAGE_MALFORMED;
    reader->has_items = true;
    reader->place = PLACE_BEFORE_FIRST_OBJECT;
    return PAGE_ITEMS_BEGIN;
}

enum page_event page_reader_next(struct page_reader *reader, const char **at, const char *end)
{
    const char *start = *at;
    enum page_event event = PAGE_NEEDS_BYTES;

    while (event == PAGE_NEEDS_BYTES && *at < end)
        event = reader->place == PLACE_OBJECT  ? read_object(reader, at, end)
                : reader->place == PLACE_FRAME ? read_frame(reader, at, end)
                                               : read_between_objects(reader, at);
    reader->bytes += (size_t)(*at - start);
    return reader->bytes > (size_t)PAGE_MAX_MIB << 20 ? PAGE_TOO_LARGE : event;
}

cJSON *page_parse(const struct buf *text)
{
    if (strlen(buf_text(text)) != text->length)
        return NULL;
    return cJSON_ParseWithLengthOpts(buf_text(text), text->length + 1, NULL, true);
}

const char *page_reader_early_token(const struct page_reader *reader, struct arena *arena)
{
    const char *closed = arena_printf(arena, "%s]}", buf_text(&reader->frame));
    return json_string(json_adopt(arena, cJSON_Parse(closed)), "metadata.continue");
}

const cJSON *page_reader_finish(const struct page_reader *reader, struct arena *arena)
{
    const cJSON *page = json_adopt(arena, page_parse(&reader->frame));
    const cJSON *metadata = json_member(page, "metadata");
    const cJSON *token = json_member(metadata, "continue");
    const cJSON *member;
    int lists = 0;

    if (!text_ends_with(json_string(page, "kind"), "List") ||
        (metadata && !cJSON_IsObject(metadata)) || (token && !cJSON_IsString(token)))
        return NULL;
    /* Whatever is left under `items` was not cut out, and so was never seen. */
    cJSON_ArrayForEach (member, page) {
        if (!text_equal(member->string, "items"))
            continue;
        if (member->child || !(cJSON_IsArray(member) || cJSON_IsNull(member)))
            return NULL;
        lists++;
    }
    return lists == 1 ? page : NULL;
}

void page_reader_reset(struct page_reader *reader)
{
    buf_free(&reader->frame);
    buf_free(&reader->object);
    *reader = (struct page_reader){0};
}
