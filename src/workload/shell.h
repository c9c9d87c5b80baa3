/* Enough of the POSIX shell's grammar to see which commands a start-up script runs. */
#ifndef DRARBAC_WORKLOAD_SHELL_H
#define DRARBAC_WORKLOAD_SHELL_H

#include "drarbac/workload/environment.h"

struct shell_command {
    struct strings words;           /* expanded, without leading assignments and redirections */
    struct environment environment; /* as that command gets it */
};

struct shell_commands {
    struct shell_command *items;
    size_t count;
    size_t capacity;
};

/*
 * The simple commands of `script`, in order. `parameters` are $0, $1 and so on. What only running
 * it would tell, such as a command's output or a value set in a branch, becomes a hidden mark.
 */
struct shell_commands shell_parse(struct arena *arena, const char *script,
                                  const struct strings *parameters, struct environment environment);
/* Takes a leading NAME=VALUE from `word` into the environment. False if it is none. */
bool shell_assign(struct arena *arena, struct environment *environment, const char *word);

#endif
