/* Reading and building cJSON trees. Every reader takes NULL, and a node of any type. */
#ifndef DRARBAC_BASE_JSON_H
#define DRARBAC_BASE_JSON_H

#include "drarbac/base/text.h"

#include <cJSON.h>

/* The member `key` (case counts), or NULL if it is absent or null. Of twins the last, as in Go. */
cJSON *json_member(const cJSON *object, const char *key);
/* json_member() along a dotted path such as "spec.template". */
cJSON *json_at(const cJSON *object, const char *path);
/* The array at `path`, or NULL; safe for cJSON_ArrayForEach. */
cJSON *json_array(const cJSON *object, const char *path);
/* The string at `path`, or NULL. The tree owns it. */
const char *json_string(const cJSON *object, const char *path);
/* Copies of the strings in the array at `path`. */
struct strings json_strings(struct arena *arena, const cJSON *object, const char *path);

/*
 * Takes the items of a document that is a list, or of the list under the document's `key`, one by
 * one as they are read. The list itself stays empty, so its size costs no memory.
 */
struct item_stream {
    const char *key;
    /* `document` has the members that stood before the list. It must copy what it keeps. */
    void (*take)(void *context, const cJSON *document, const cJSON *item, int line);
    void *context;
};

/* So far below cJSON's own limit that what was read can be printed, wrapped and parsed again. */
enum { JSON_MAX_STREAMED_DEPTH = 200 };

/* A place in JSON text that has a NUL after its end. */
struct json_cursor {
    const char *at;
    const char *end;
    int line;
};

/*
 * Reads the map or list at the cursor, which the caller deletes, and moves past the white space
 * after it. At a fault or an interrupt it returns NULL, with the cursor there.
 */
cJSON *json_read_streaming(struct json_cursor *cursor, struct item_stream stream);
/* Moves past white space. */
void json_skip_space(struct json_cursor *cursor);

/* Makes `arena` the owner of `tree`, and returns the tree. */
cJSON *json_adopt(struct arena *arena, cJSON *tree);
/* A deep copy that `arena` owns. */
cJSON *json_copy(struct arena *arena, const cJSON *tree);

/* Builders. Each adds to `parent`, under `key` or, if that is NULL, at the end of an array. */
cJSON *json_add_object(cJSON *parent, const char *key);
cJSON *json_add_array(cJSON *parent, const char *key);
/* NULL adds a null. Invalid UTF-8 is replaced. */
void json_add_string(cJSON *parent, const char *key, const char *text);
void json_add_strings(cJSON *parent, const char *key, const struct strings *list);
void json_add_bool(cJSON *parent, const char *key, bool value);
/* Adds a deep copy of `value`, unless that is NULL, and returns the copy. */
cJSON *json_add_copy(cJSON *parent, const char *key, const cJSON *value);
/* Removes every member of that name. */
void json_remove(cJSON *object, const char *key);
/* An empty object that `arena` owns. */
cJSON *json_new_object(struct arena *arena);

/* The tree on one line, for a request. */
char *json_compact(struct arena *arena, const cJSON *tree);
/* The tree indented and ending in a newline, safe for a terminal. */
const char *json_pretty(struct arena *arena, const cJSON *tree);

#endif
