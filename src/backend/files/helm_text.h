/* The words that Helm prints around manifests. */
#ifndef DRARBAC_BACKEND_HELM_TEXT_H
#define DRARBAC_BACKEND_HELM_TEXT_H

#include <stddef.h>

/*
 * Overwrites them with spaces, so that every line keeps its number. The text is UTF-8, or UTF-16
 * with a BOM.
 */
void helm_text_blank(char *bytes, size_t length);

#endif
