/* The way back from a `fix`. */
#ifndef DRARBAC_CLI_UNDO_H
#define DRARBAC_CLI_UNDO_H

#include "drarbac/plan/change.h"

/*
 * The kubectl commands that put back what was there before `changes`, a patch's pairs of role and
 * binding. `connection` is added to each.
 */
struct strings undo_commands(struct arena *arena, const struct changes *changes,
                             const char *connection);

#endif
