/*
 * A text that a program is given, of which parts may be unreadable: they come from a Secret, say,
 * or a tool has yet to fill them in. Values do not change, and live in the arena given.
 */
#ifndef DRARBAC_WORKLOAD_VALUE_H
#define DRARBAC_WORKLOAD_VALUE_H

#include "drarbac/base/buf.h"
#include "drarbac/base/text.h"

/* A stretch of a value's text that only stands in for what the program gets. */
struct hole {
    size_t start;
    size_t length;       /* never 0 */
    const char *origin;  /* a phrase, such as "Secret keys (never read)" */
    bool is_placeholder; /* the stretch is as the user wrote it, so equal ones get equal values */
};

/* A zeroed value is none. */
struct value {
    const char *text;
    VEC(struct hole) holes; /* in order */
};

struct value_list {
    struct value *items;
    size_t count;
    size_t capacity;
};

/* Borrows `text`, which may be NULL for none. */
struct value value_known(const char *text);
struct value value_unreadable(struct arena *arena, const char *origin);
struct value value_placeholder(struct arena *arena, const char *text);
/* The origin of its first hole, or NULL if all of it is known. */
const char *value_unseen(struct value value);
/* The hole that covers the byte at `offset`, or NULL. */
const struct hole *value_hole_at(struct value value, size_t offset);
/* The offset of the first `byte` outside its holes, or else the length of its text. */
size_t value_find(struct value value, char byte);
/* The part from `start` up to `end`, neither of which may be inside a hole. */
struct value value_slice(struct arena *arena, struct value value, size_t start, size_t end);
/* The parts between the separators outside its holes, empty ones included. */
struct value_list value_split(struct arena *arena, struct value value, char separator);

/* The length of the placeholder that `text` begins with, such as ${X} or {{ x }}; or 0. */
size_t placeholder_length(const char *text);
/* The same value, with a hole for each placeholder. Takes none. */
struct value value_mark_placeholders(struct arena *arena, struct value value);

/* A zeroed builder is empty. End it with value_take(). */
struct value_builder {
    struct buf text;
    struct value value;
};

void value_add(struct arena *arena, struct value_builder *builder, struct value value);
/* Adds the byte of `from` at `offset`, or the whole hole that starts there. Returns the length. */
size_t value_add_next(struct arena *arena, struct value_builder *builder, struct value from,
                      size_t offset);
/* Leaves the builder empty. */
struct value value_take(struct arena *arena, struct value_builder *builder);

#endif
