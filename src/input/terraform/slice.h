/* JSON that is found and passed over without being parsed, so that its size costs no memory. */
#ifndef DRARBAC_INPUT_TERRAFORM_SLICE_H
#define DRARBAC_INPUT_TERRAFORM_SLICE_H

#include "drarbac/base/buf.h"
#include "drarbac/base/json.h"

/* One value, by its offsets in the text as that was at first. A zeroed one is none. */
struct slice {
    size_t start;
    size_t end;
};

struct json_text {
    struct buf *buf;
    size_t dropped; /* how much of its front was given back */
};

/* The value that begins at `start`, after any white space; none if it does not end. */
struct slice slice_at(const struct json_text *text, size_t start);

/* A place among the members of a map, or the items of a list. */
struct slice_cursor {
    struct slice key;   /* none in a list */
    struct slice value; /* none after the last */
};
struct slice_cursor slice_first(const struct json_text *text, struct slice holder);
struct slice_cursor slice_next(const struct json_text *text, struct slice_cursor cursor);
#define SLICE_EACH(cursor, text, holder)                                               \
    for (struct slice_cursor cursor = slice_first((text), (holder)); cursor.value.end; \
         cursor = slice_next((text), cursor))

/* Whether it is this string, written without escapes. */
bool slice_is(const struct json_text *text, struct slice slice, const char *string);
/* The first member of that name, or none. */
struct slice slice_member(const struct json_text *text, struct slice map, const char *key);
/* Its tree, which `arena` owns; NULL if it is none, is not valid, or is nested too deeply. */
cJSON *slice_parse(struct arena *arena, const struct json_text *text, struct slice slice);
/* The member of that name if it is a string, or NULL. */
const char *slice_string(struct arena *arena, const struct json_text *text, struct slice map,
                         const char *key);
/* Says that nothing before this offset is needed any more. */
void slice_give_back(struct json_text *text, size_t offset);

#endif
