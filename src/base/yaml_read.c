#include "drarbac/base/yaml.h"

#include "drarbac/base/interrupt.h"
#include "drarbac/base/map.h"
#include "yaml_node.h"
#include "yaml_scalar.h"

#include <string.h>
#include <yaml.h>

enum { NODE_COST = 64 };

struct yaml_reader {
    struct arena *arena;
    const char *name;
    struct json_cursor *cursor; /* libyaml has been given all that is before it */
    size_t bytes_given;
    int lines_before; /* of the file, if the text is a part of it */
    struct item_stream stream;
    bool streams_next;   /* the node about to be read is the value of the stream's key */
    const cJSON *root;   /* the document's own map or list, as far as it is read */
    size_t anchor_count; /* so far in the text */
    yaml_parser_t parser;
    yaml_event_t event;
    bool ended;
    struct map anchors; /* of this document: name to a finished node */
    cJSON *spent;       /* keys and merged maps of this document, which anchors may point at */
    size_t *alias_bytes;
    struct error *error;
};

static cJSON *read_node(struct yaml_reader *reader, int depth);

static int current_line(const struct yaml_reader *reader)
{
    return (int)reader->event.start_mark.line + 1 + reader->lines_before;
}

static cJSON *refuse(struct yaml_reader *reader, const char *problem)
{
    error_set(reader->error, "%s:%d: %s", reader->name, current_line(reader), problem);
    return NULL;
}

static bool advance(struct yaml_reader *reader)
{
    const yaml_parser_t *parser = &reader->parser;

    yaml_event_delete(&reader->event);
    if (reader->stream.take && interrupt_signal())
        return FAIL(reader->error, "interrupted");
    if (yaml_parser_parse(&reader->parser, &reader->event))
        return true;

    size_t line = parser->problem_mark.line + 1 + (size_t)reader->lines_before;
    /* Of a byte that is no text, libyaml tells only the offset. */
    if (parser->error == YAML_READER_ERROR) {
        line = (size_t)reader->cursor->line;
        for (size_t back = 1; back + parser->problem_offset <= reader->bytes_given; back++)
            line -= *(reader->cursor->at - back) == '\n';
    }
    size_t context_line = parser->context_mark.line + 1 + (size_t)reader->lines_before;
    const char *problem = text_or(parser->problem, "out of memory");
    if (strstr(problem, "cannot start any token"))
        problem = "found a tab, or a character such as @ or ` that needs quotes";
    if (parser->context && context_line != line)
        return FAIL(reader->error, "%s:%zu: %s (%s from line %zu)", reader->name, line, problem,
                    parser->context, context_line);
    return FAIL(reader->error, "%s:%zu: %s", reader->name, line, problem);
}

static const char *anchor_of(const yaml_event_t *event)
{
    switch (event->type) {
    case YAML_SCALAR_EVENT:
        return (const char *)event->data.scalar.anchor;
    case YAML_SEQUENCE_START_EVENT:
        return (const char *)event->data.sequence_start.anchor;
    case YAML_MAPPING_START_EVENT:
        return (const char *)event->data.mapping_start.anchor;
    default:
        return NULL;
    }
}

static cJSON *read_scalar(struct yaml_reader *reader)
{
    const char *text = (const char *)reader->event.data.scalar.value;
    const char *tag = (const char *)reader->event.data.scalar.tag;
    bool typed = tag ? !text_equal(tag, YAML_STR_TAG) && text_starts_with(tag, "tag:yaml.org,")
                     : reader->event.data.scalar.style == YAML_PLAIN_SCALAR_STYLE;

    if (strlen(text) != reader->event.data.scalar.length)
        return refuse(reader, "a string holds a NUL character");
    return yaml_node_new(typed ? yaml_scalar_type(text) : cJSON_String, text);
}

/* Counts a copy of `node`, placed at `depth`, against the limits. */
static bool afford(struct yaml_reader *reader, const cJSON *node, int depth)
{
    *reader->alias_bytes += NODE_COST + (node->string ? strlen(node->string) : 0) +
                            (node->valuestring ? strlen(node->valuestring) : 0);
    if (depth > YAML_MAX_DEPTH || *reader->alias_bytes > YAML_MAX_ALIAS_BYTES)
        return false;
    for (const cJSON *child = node->child; child; child = child->next)
        if (!afford(reader, child, depth + 1))
            return false;
    return true;
}

static cJSON *copy_node(struct yaml_reader *reader, const cJSON *node, int depth)
{
    if (!afford(reader, node, depth))
        return refuse(reader, "aliases expand past the limit of 64 MiB or 200 levels");
    return yaml_node_copy(node);
}

static cJSON *read_alias(struct yaml_reader *reader, int depth)
{
    const cJSON *target = map_get(&reader->anchors, (const char *)reader->event.data.alias.anchor);
    return target ? copy_node(reader, target, depth)
                  : refuse(reader, "an alias names no finished anchor");
}

static bool merge_map(struct yaml_reader *reader, cJSON *into, const cJSON *from, int depth)
{
    if (!cJSON_IsObject(from))
        return refuse(reader, "<< takes a map or a list of maps");
    for (const cJSON *member = from->child; member; member = member->next) {
        cJSON *copy = copy_node(reader, member, depth + 1);
        if (!copy)
            return false;
        yaml_node_of(copy)->merged = true;
        cJSON_AddItemToObject(into, member->string, copy);
    }
    return true;
}

static bool merge(struct yaml_reader *reader, cJSON *into, const cJSON *from, int depth)
{
    if (!cJSON_IsArray(from))
        return merge_map(reader, into, from, depth);
    /* The first map of a list wins, so it goes in last. cJSON links the first item to the last. */
    for (const cJSON *item = from->child; item;) {
        item = item->prev;
        if (!merge_map(reader, into, item, depth))
            return false;
        if (item == from->child)
            break;
    }
    return true;
}

static bool read_value(struct yaml_reader *reader, cJSON *object, const cJSON *key, bool plain_key,
                       int depth)
{
    reader->streams_next = depth == 0 && text_equal(key->valuestring, reader->stream.key);
    cJSON *value = advance(reader) ? read_node(reader, depth + 1) : NULL;
    reader->streams_next = false;
    if (!value)
        return false;
    if (plain_key && text_equal(key->valuestring, "<<")) {
        cJSON_AddItemToArray(reader->spent, value);
        return merge(reader, object, value, depth);
    }
    /* A member is reported where its key stands; a block value starts a line later. */
    yaml_node_of(value)->line = yaml_line(key);
    cJSON_AddItemToObject(object, key->valuestring, value);
    return true;
}

static bool read_member(struct yaml_reader *reader, cJSON *object, int depth)
{
    bool plain = reader->event.type == YAML_SCALAR_EVENT &&
                 reader->event.data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
    bool anchored = anchor_of(&reader->event) != NULL;
    cJSON *key = read_node(reader, depth + 1);
    if (!key)
        return false;

    bool read = key->valuestring ? read_value(reader, object, key, plain, depth)
                                 : refuse(reader, "a key is not a plain word or string") != NULL;
    if (anchored)
        cJSON_AddItemToArray(reader->spent, key);
    else
        cJSON_Delete(key);
    return read;
}

static bool read_item(struct yaml_reader *reader, cJSON *list, bool streams, int depth)
{
    size_t anchors_before = reader->anchor_count;
    cJSON *item = read_node(reader, depth + 1);

    if (!item || !streams)
        return cJSON_AddItemToArray(list, item);
    reader->stream.take(reader->stream.context, reader->root, item, yaml_line(item));
    if (reader->anchor_count > anchors_before)
        cJSON_AddItemToArray(reader->spent, item);
    else
        cJSON_Delete(item);
    return true;
}

static cJSON *read_collection(struct yaml_reader *reader, int depth)
{
    bool is_map = reader->event.type == YAML_MAPPING_START_EVENT;
    yaml_event_type_t end = is_map ? YAML_MAPPING_END_EVENT : YAML_SEQUENCE_END_EVENT;
    /* An alias may still need the items of a list that has an anchor. */
    bool streams = reader->stream.take && !is_map && !anchor_of(&reader->event) &&
                   (depth == 0 || reader->streams_next);
    cJSON *node = yaml_node_new(is_map ? cJSON_Object : cJSON_Array, NULL);

    reader->streams_next = false;
    if (depth == 0)
        reader->root = node;
    while (advance(reader)) {
        if (reader->event.type == end)
            return node;
        if (is_map ? !read_member(reader, node, depth) : !read_item(reader, node, streams, depth))
            break;
    }
    cJSON_Delete(node);
    return NULL;
}

/* Reads the node that begins at the current event. NULL on failure. */
static cJSON *read_node(struct yaml_reader *reader, int depth)
{
    if (depth > YAML_MAX_DEPTH)
        return refuse(reader, "nesting is deeper than the limit of 200 levels");

    const char *anchor = arena_strdup(reader->arena, anchor_of(&reader->event));
    int line = current_line(reader);
    cJSON *node = reader->event.type == YAML_SCALAR_EVENT  ? read_scalar(reader)
                  : reader->event.type == YAML_ALIAS_EVENT ? read_alias(reader, depth)
                                                           : read_collection(reader, depth);
    if (!node)
        return NULL;
    yaml_node_of(node)->line = line;
    if (anchor) {
        map_put(reader->arena, &reader->anchors, anchor, node);
        reader->anchor_count++;
    }
    return node;
}

static void close_reader(void *pointer)
{
    struct yaml_reader *reader = pointer;
    yaml_event_delete(&reader->event);
    yaml_parser_delete(&reader->parser);
}

static int give_text(void *context, unsigned char *into, size_t room, size_t *given)
{
    struct yaml_reader *reader = context;
    struct json_cursor *cursor = reader->cursor;
    size_t left = (size_t)(cursor->end - cursor->at);

    *given = left < room ? left : room;
    for (size_t i = 0; i < *given; i++)
        cursor->line += (into[i] = (unsigned char)cursor->at[i]) == '\n';
    cursor->at += *given;
    reader->bytes_given += *given;
    return 1;
}

struct yaml_reader *yaml_open_at(struct arena *arena, const char *name, struct json_cursor *cursor)
{
    struct yaml_reader *reader = arena_alloc(arena, sizeof *reader);
    *reader = (struct yaml_reader){.arena = arena,
                                   .name = name,
                                   .cursor = cursor,
                                   .lines_before = cursor->line - 1,
                                   .alias_bytes = arena_alloc(arena, sizeof(size_t))};
    must_allocate(yaml_parser_initialize(&reader->parser) ? reader : NULL);
    yaml_parser_set_input(&reader->parser, give_text, reader);
    arena_defer(arena, close_reader, reader);
    return reader;
}

struct yaml_reader *yaml_open(struct arena *arena, const char *name, const char *text,
                              size_t length)
{
    struct json_cursor *cursor = arena_alloc(arena, sizeof *cursor);
    *cursor = (struct json_cursor){text, text + length, 1};
    return yaml_open_at(arena, name, cursor);
}

void yaml_stream_items(struct yaml_reader *reader, struct item_stream stream)
{
    reader->stream = stream;
}

void yaml_share_limit(struct yaml_reader *reader, size_t *total)
{
    reader->alias_bytes = total;
}

bool yaml_next(struct yaml_reader *reader, cJSON **document, struct error *error)
{
    *document = NULL;
    reader->error = error;
    while (!reader->ended && reader->event.type != YAML_DOCUMENT_START_EVENT) {
        if (!advance(reader))
            return false;
        reader->ended =
            reader->event.type == YAML_STREAM_END_EVENT || reader->event.type == YAML_NO_EVENT;
    }
    if (reader->ended)
        return true;

    reader->anchors = (struct map){0};
    reader->spent = must_allocate(cJSON_CreateArray());
    *document = advance(reader) ? read_node(reader, 0) : NULL;
    cJSON_Delete(reader->spent);
    return *document != NULL;
}

cJSON *yaml_read_all(struct arena *arena, const char *text, size_t length, size_t *alias_bytes)
{
    struct arena scratch = {0};
    struct yaml_reader *reader = yaml_open(&scratch, "", text, length);
    cJSON *documents = json_adopt(arena, must_allocate(cJSON_CreateArray()));
    struct error ignored;
    cJSON *document;
    bool valid;

    yaml_share_limit(reader, alias_bytes);
    while ((valid = yaml_next(reader, &document, &ignored)) && document) {
        if (cJSON_IsNull(document))
            cJSON_Delete(document);
        else
            cJSON_AddItemToArray(documents, document);
    }
    arena_free(&scratch);
    return valid ? documents : NULL;
}
