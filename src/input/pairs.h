/*
 * Any text as a row of words, each of which may be the key of the next. That reads YAML, JSON,
 * templates, HCL, scripts and programs alike, and needs none of them to be valid.
 */
#ifndef DRARBAC_INPUT_PAIRS_H
#define DRARBAC_INPUT_PAIRS_H

#include "drarbac/base/json.h"

/* With its NUL. A longer word is no name, and is left out. */
enum { LONGEST_WORD = 512 };

struct pair_visitor {
    /* Returns true to end the walk. The strings last only for the call. */
    bool (*visit)(void *context, const char *key, const char *value);
    void *context;
};

/* Both tell whether the visitor ended the walk. Comments are left out. */
bool pairs_of_text(const char *text, struct pair_visitor visitor);
/* The pairs of one node, without those of its children. An item of a list has the list's key. */
bool pairs_of_node(const cJSON *node, const char *key, struct pair_visitor visitor);

#endif
