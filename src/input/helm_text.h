/* What Helm prints around manifests. */
#ifndef DRARBAC_INPUT_HELM_TEXT_H
#define DRARBAC_INPUT_HELM_TEXT_H

#include "drarbac/input/parse.h"

/*
 * Overwrites with spaces the lines of UTF-8 text that are Helm's own, so that line numbers stay.
 * Where a release's notes hold what may be a manifest, it adds a fault.
 */
void helm_text_blank(const struct parsing *parsing, char *text, size_t length);

#endif
