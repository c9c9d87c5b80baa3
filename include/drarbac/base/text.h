/* Strings and lists of strings. Results live in the arena given. */
#ifndef DRARBAC_BASE_TEXT_H
#define DRARBAC_BASE_TEXT_H

#include "drarbac/base/arena.h"

/* A VEC of borrowed strings. */
struct strings {
    const char **items;
    size_t count;
    size_t capacity;
};

void strings_add(struct arena *arena, struct strings *list, const char *text);
/* Adds `text` unless the list has it. */
void strings_add_once(struct arena *arena, struct strings *list, const char *text);
bool strings_have(const struct strings *list, const char *text);
void strings_sort(struct strings *list);
const char *strings_join(struct arena *arena, const struct strings *list, const char *separator);
/* "a", "a and b", "a, b and c". */
const char *strings_in_prose(struct arena *arena, const struct strings *list);
/* The item that `word` is most likely a slip for, or NULL if none is close. */
const char *strings_closest(const struct strings *list, const char *word);

/* These four take NULL for `text`: it is empty, and equals only NULL. */
bool text_is_empty(const char *text);
bool text_equal(const char *text, const char *other);
bool text_starts_with(const char *text, const char *prefix);
bool text_ends_with(const char *text, const char *suffix);
/* `text`, or `fallback` if it is NULL or empty. */
const char *text_or(const char *text, const char *fallback);

/* The parts between separators, empty ones included. */
struct strings text_split(struct arena *arena, const char *text, char separator);
/* A copy without white space at either end. */
char *text_trim(struct arena *arena, const char *text);
/* A copy with `new` in place of each `old`, which must not be empty. */
char *text_replace(struct arena *arena, const char *text, const char *old, const char *new);
/* A copy with its ASCII letters in lower case. */
char *text_lower(struct arena *arena, const char *text);
/* What follows the last slash. Points into `path`. */
const char *text_base_name(const char *path);
/* Reads a boolean as Go's strconv.ParseBool does. False if it is none. */
MUST_CHECK bool text_to_bool(const char *text, bool *value);
/* Whether at most two edits, and fewer in short words, turn one into the other. */
bool text_is_near(const char *text, const char *other);

/* With invalid UTF-8 replaced by U+FFFD. */
const char *text_valid_utf8(struct arena *arena, const char *text);
/* For a terminal: control characters, direction marks and invalid UTF-8 become \xNN. */
const char *text_escape(struct arena *arena, const char *text);
/* The same characters in valid JSON text become \uNNNN; its line breaks stay. */
const char *text_escape_json(struct arena *arena, const char *json);
/* Without the user name, the password and the query of each URL within it. */
const char *text_without_credentials(struct arena *arena, const char *text);
/* As one word of a POSIX shell, quoted only if it must be. */
const char *text_shell_quote(struct arena *arena, const char *text);

#endif
