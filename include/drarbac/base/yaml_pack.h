/*
 * YAML that was parsed while the program was built, in a form that loads with no parsing. The form
 * is private to one build, and is not checked as it is loaded: it is never for a user's input.
 */
#ifndef DRARBAC_BASE_YAML_PACK_H
#define DRARBAC_BASE_YAML_PACK_H

#include "drarbac/base/buf.h"
#include "drarbac/base/yaml.h"

/* Appends each document of `text` but the empty ones, under the name of its file. */
MUST_CHECK bool yaml_pack(struct buf *packed, const char *file, const char *text, size_t length,
                          struct error *error);

/*
 * The next document at `*packed`, which is moved past it; or NULL at the NUL after the last. Its
 * `string` is the name of its file. It answers yaml_line() and yaml_scalar_text(), but holds
 * numbers only as text. It lives in `arena` and borrows the packed bytes, so it is never deleted.
 */
const cJSON *yaml_unpack(struct arena *arena, const char **packed);

#endif
