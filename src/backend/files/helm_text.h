/* What Helm prints around manifests. */
#ifndef DRARBAC_BACKEND_HELM_TEXT_H
#define DRARBAC_BACKEND_HELM_TEXT_H

#include "store.h"

/*
 * Overwrites with spaces the lines of UTF-8 text that are Helm's own, so that line numbers stay.
 * Where a release's notes hold what may be a manifest, it adds a fault.
 */
void store_helm_text_blank(struct manifests *manifests, struct input *input, char *text, size_t length);

#endif
