#include "drarbac/workload/value.h"

#include <ctype.h>
#include <string.h>

enum { LONGEST_PLACEHOLDER = 256 };

/* As envsubst, Flux, Terraform, Helm, Jinja, Octopus and hand-written examples have them. */
static const char *const brackets[][2] = {{"${{", "}}"}, {"${", "}"}, {"{{", "}}"}, {"{%", "%}"},
                                          {"%{", "}"},   {"#{", "}"}, {"<", ">"},   {"__", "__"}};

struct value value_known(const char *text)
{
    return (struct value){.text = text};
}

static struct value all_hole(struct arena *arena, const char *text, const char *origin,
                             bool is_placeholder)
{
    struct value value = {.text = text};
    *VEC_PUSH(arena, &value.holes) = (struct hole){0, strlen(text), origin, is_placeholder};
    return value;
}

struct value value_unreadable(struct arena *arena, const char *origin)
{
    return all_hole(arena, "?", origin, false);
}

struct value value_placeholder(struct arena *arena, const char *text)
{
    return all_hole(arena, text, arena_printf(arena, "the placeholder %s (fill it in first)", text),
                    true);
}

const char *value_unseen(struct value value)
{
    return value.holes.count > 0 ? value.holes.items[0].origin : NULL;
}

const struct hole *value_hole_at(struct value value, size_t offset)
{
    for (size_t low = 0, high = value.holes.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        const struct hole *hole = &value.holes.items[middle];
        if (offset < hole->start)
            high = middle;
        else if (offset >= hole->start + hole->length)
            low = middle + 1;
        else
            return hole;
    }
    return NULL;
}

static size_t find_from(struct value value, size_t at, char byte)
{
    while (value.text[at] && (value.text[at] != byte || value_hole_at(value, at)))
        at++;
    return at;
}

size_t value_find(struct value value, char byte)
{
    return find_from(value, 0, byte);
}

struct value value_slice(struct arena *arena, struct value value, size_t start, size_t end)
{
    struct value_builder part = {0};
    while (start < end && value.text[start])
        start += value_add_next(arena, &part, value, start);
    return value_take(arena, &part);
}

struct value_list value_split(struct arena *arena, struct value value, char separator)
{
    struct value_list parts = {0};
    for (size_t start = 0;;) {
        size_t end = find_from(value, start, separator);
        struct value part = value_slice(arena, value, start, end);
        *VEC_PUSH(arena, &parts) = part;
        if (!value.text[end])
            return parts;
        start = end + 1;
    }
}

size_t placeholder_length(const char *text)
{
    size_t length = 1;

    if (text[0] == '$' && (isalpha((unsigned char)text[1]) || text[1] == '_')) {
        while (isalnum((unsigned char)text[length]) || text[length] == '_')
            length++;
        return length;
    }
    for (size_t i = 0; i < COUNT_OF(brackets); i++) {
        if (!text_starts_with(text, brackets[i][0]))
            continue;
        for (length = strlen(brackets[i][0]); text[length] && length < LONGEST_PLACEHOLDER;
             length++)
            if (text_starts_with(text + length, brackets[i][1]))
                return length + strlen(brackets[i][1]);
    }
    return 0;
}

struct value value_mark_placeholders(struct arena *arena, struct value value)
{
    struct value_builder marked = {0};

    if (!value.text)
        return value;
    for (size_t at = 0; value.text[at];) {
        size_t length = placeholder_length(value.text + at);
        for (size_t i = 0; i < length; i++)
            if (value_hole_at(value, at + i))
                length = 0;
        if (length > 0)
            value_add(arena, &marked,
                      value_placeholder(arena, arena_strndup(arena, value.text + at, length)));
        at += length > 0 ? length : value_add_next(arena, &marked, value, at);
    }
    return value_take(arena, &marked);
}

static void add_hole(struct arena *arena, struct value_builder *builder, struct hole hole,
                     size_t start)
{
    hole.start = start;
    *VEC_PUSH(arena, &builder->value.holes) = hole;
}

void value_add(struct arena *arena, struct value_builder *builder, struct value value)
{
    VEC_EACH (const struct hole, hole, &value.holes)
        add_hole(arena, builder, *hole, builder->text.length + hole->start);
    buf_add(&builder->text, text_or(value.text, ""));
}

size_t value_add_next(struct arena *arena, struct value_builder *builder, struct value from,
                      size_t offset)
{
    const struct hole *hole = value_hole_at(from, offset);
    size_t length = hole ? hole->start + hole->length - offset : 1;

    if (hole)
        add_hole(arena, builder, (struct hole){0, length, hole->origin, hole->is_placeholder},
                 builder->text.length);
    buf_append(&builder->text, from.text + offset, length);
    return length;
}

struct value value_take(struct arena *arena, struct value_builder *builder)
{
    struct value value = builder->value;
    value.text = buf_take(&builder->text, arena);
    builder->value = (struct value){0};
    return value;
}
