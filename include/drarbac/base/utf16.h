/* UTF-16, which Windows PowerShell's > writes. */
#ifndef DRARBAC_BASE_UTF16_H
#define DRARBAC_BASE_UTF16_H

#include "drarbac/base/buf.h"

enum { UTF16_MARK_BYTES = 2 };

/* The encoding that a byte-order mark at the start names, or NULL if there is no such mark. */
const char *utf16_encoding(const char *bytes, size_t length);
/*
 * Adds the bytes to `text` as UTF-8, a mark included. Sets `left` to how many at the end are only
 * the start of a character. On bytes that are no UTF-16 it fails, having added all before them.
 */
MUST_CHECK bool utf16_convert(const char *encoding, char *bytes, size_t length, struct buf *text,
                              size_t *left);

#endif
