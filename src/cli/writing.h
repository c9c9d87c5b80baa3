/* What `fix` and `prune` share: asking first, and telling what was written. */
#ifndef DRARBAC_CLI_WRITING_H
#define DRARBAC_CLI_WRITING_H

#include "drarbac/backend/cluster.h"
#include "drarbac/cli/options.h"
#include "drarbac/plan/change.h"

bool writing_is_dry_run(const struct arguments *arguments);
/*
 * Asks the question on the terminal, unless --yes was given. Returns EXIT_OK to go on; any other
 * status is the one to end with, and has been explained.
 */
int writing_ask(struct arena *arena, const struct arguments *arguments, const char *question);
/* Makes the changes, and tells what became of each. False after a failure, which it has printed. */
MUST_CHECK bool writing_make(struct arena *arena, const struct arguments *arguments,
                             struct cluster *cluster, const struct changes *changes);

#endif
