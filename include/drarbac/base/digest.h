/* SHA-256, for names that must not collide. */
#ifndef DRARBAC_BASE_DIGEST_H
#define DRARBAC_BASE_DIGEST_H

#include "drarbac/base/arena.h"

/* The digest of `text` as 64 lower-case hex digits. */
const char *digest_hex(struct arena *arena, const char *text);

#endif
