/* Adding to the contents that are being parsed. */
#ifndef DRARBAC_INPUT_KEEP_H
#define DRARBAC_INPUT_KEEP_H

#include "drarbac/input/parse.h"

/* Keeps copies of the document's strings, and `object`, which may be NULL, as its text. */
void keep_document(const struct parsing *parsing, struct document document, const cJSON *object);
/* Keeps a fault at that line, which `error` describes with its place. The caller sets the gist. */
struct unread *keep_fault(const struct parsing *parsing, int line, const struct error *error);
/*
 * Keeps what a check can ask for of an object, beyond the object itself if that is of an `enum
 * kind`: its pods, and a custom resource whole. `about` has its kind, its names and its place.
 */
void keep_other_uses(const struct parsing *parsing, struct document about, const cJSON *object);

#endif
