/* The encodings that kubeconfigs, tokens and requests use. */
#ifndef DRARBAC_BASE_ENCODING_H
#define DRARBAC_BASE_ENCODING_H

#include "drarbac/base/arena.h"

#include <stdint.h>

/* Borrowed bytes, followed by a NUL. Zeroed means none. */
struct bytes {
    const char *data;
    size_t length;
};

/* NULL gives none. */
struct bytes bytes_of(const char *text);

/* As Go reads it: padded, with line breaks but no spaces. */
bool base64_is_valid(const char *text);
MUST_CHECK bool base64_decode(struct arena *arena, const char *text, struct bytes *decoded);
/* The unpadded, URL-safe form that the parts of a JWT have. */
MUST_CHECK bool base64_decode_url(struct arena *arena, const char *text, struct bytes *decoded);
const char *base64_encode(struct arena *arena, struct bytes bytes);

/* Reads an RFC 3339 time as seconds since 1970. */
MUST_CHECK bool timestamp_parse(const char *text, int64_t *seconds);

/* Whether `text` can be a header's value: a control character could start another header. */
bool fits_in_header(const char *text);

#endif
