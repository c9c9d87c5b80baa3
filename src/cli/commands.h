/* The commands. Each returns its exit status. */
#ifndef DRARBAC_CLI_COMMANDS_H
#define DRARBAC_CLI_COMMANDS_H

#include "drarbac/cli/options.h"

enum { EXIT_OK = 0, EXIT_MISSING = 1, EXIT_UNKNOWN = 2 };

/* It runs `grants` too, which finds the same components and reports on them in another way. */
int check_command(struct arena *arena, const struct arguments *arguments);
int fix_command(struct arena *arena, const struct arguments *arguments);
int prune_command(struct arena *arena, const struct arguments *arguments);
int requirements_command(struct arena *arena, const struct arguments *arguments);
int completion_command(struct arena *arena, const struct arguments *arguments);
int version_command(struct arena *arena, const struct arguments *arguments);
int help_command(struct arena *arena, const struct arguments *arguments);

/* Reports a `check` that could not start, in the format that was asked for. */
int check_refuse(struct arena *arena, const struct arguments *arguments, const struct error *error);
/* The help of a command, or of the whole program for NULL. */
const char *help_text(struct arena *arena, const struct command *command);
/* Candidates for the last word, in the protocol of kubectl's plugin completion. */
const char *complete_words(struct arena *arena, const struct strings *words);

#endif
