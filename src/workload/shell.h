/* The plain commands of a start-up script: words, quotes, variables and redirections. */
#ifndef DRARBAC_WORKLOAD_SHELL_H
#define DRARBAC_WORKLOAD_SHELL_H

#include "drarbac/workload/environment.h"

struct shell_command {
    struct value_list words;        /* expanded, without leading assignments and redirections */
    struct environment environment; /* as that command gets it */
};

struct shell_commands {
    struct shell_command *items;
    size_t count;
    size_t capacity;
    /* If the script is not plain, a phrase that says so. Its commands are then only a guess. */
    const char *unseen;
};

/*
 * The commands of `script`, in order. `parameters` are $0, $1 and so on. It reads on past what is
 * not plain, so that a program which the script starts is still found.
 */
struct shell_commands shell_parse(struct arena *arena, struct value script,
                                  const struct value_list *parameters,
                                  struct environment environment);
/* Takes a word of the form NAME=VALUE into the environment. False if it is none. */
bool shell_assign(struct arena *arena, struct environment *environment, struct value word);

#endif
