/* Evidence from the log files and audit files that a user names. */
#ifndef DRARBAC_LOGS_FILES_H
#define DRARBAC_LOGS_FILES_H

#include "drarbac/base/error.h"
#include "drarbac/logs/evidence.h"

/*
 * Reads all the files, of any size, and fills the empty `evidence`. The path "-" is stdin, and a
 * path that is given twice is read once. A file that cannot be read, is not text, or passes a limit
 * of reader.h is an error, and so is an interrupt. `evidence` then stays empty.
 */
MUST_CHECK bool evidence_read_files(struct arena *arena, const struct strings *paths,
                                    struct evidence *evidence, struct error *error);

#endif
