/* How a shell turns text into words: quotes, variables and splitting. */
#ifndef DRARBAC_WORKLOAD_SHELL_WORDS_H
#define DRARBAC_WORKLOAD_SHELL_WORDS_H

#include "drarbac/workload/environment.h"

struct word_reader {
    struct arena *arena;
    struct value script;
    size_t at;
    const struct value_list *parameters;
    struct environment variables; /* exported or not */
    size_t expanded;              /* bytes that variables have added */
    const char *obstacle;         /* the first thing seen that is not plain, as a phrase; or NULL */
};

/* Reads the word at `reader->at`, and adds the words that it expands to: none, one or more. */
void shell_read_word(struct word_reader *reader, struct value_list *words);
/* The length of the name, if `word` has the form NAME=VALUE or NAME+=VALUE; else 0. */
size_t shell_assigned_name(const char *word);

#endif
