/* Reading whole files, within a limit. */
#ifndef DRARBAC_BASE_FILE_H
#define DRARBAC_BASE_FILE_H

#include "drarbac/base/buf.h"
#include "drarbac/base/error.h"

/*
 * Fills the empty `content` from `path`, which may be a pipe. More than `limit` bytes, a whole
 * number of MiB, is an error, as is an interrupt. On failure `content` stays empty.
 */
MUST_CHECK bool file_read(const char *path, size_t limit, struct buf *content, struct error *error);
/* The same from an open descriptor, which errors call `name`. */
MUST_CHECK bool file_read_descriptor(int descriptor, const char *name, size_t limit,
                                     struct buf *content, struct error *error);

#endif
