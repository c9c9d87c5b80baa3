/*
 * Values that are used and never printed. All output passes through sensitive_hide(), so no message
 * needs to know which of its words came from one.
 */
#ifndef DRARBAC_BASE_SENSITIVE_H
#define DRARBAC_BASE_SENSITIVE_H

#include "drarbac/base/json.h"
#include "drarbac/base/map.h"

#define SENSITIVE_MASK "REDACTED"

/* Set `arena`, which gets copies of all that is added, and zero the rest. */
struct sensitive {
    struct arena *arena;
    const char *own_words; /* the text that this program holds, and so can print unprompted */
    struct strings values;
    struct strings spared;
    struct map added;
};

/* Adds every string and number of a tree, which may be NULL. The keys of its maps are not added. */
void sensitive_add(struct sensitive *sensitive, const cJSON *tree);
/* Says that this text, which may be NULL, is public whatever value holds it too. */
void sensitive_spare(struct sensitive *sensitive, const char *text);
/*
 * Masks each stretch of `text` that a value or its base64 has too, in either case: any six
 * characters in a row, or a whole word of four, or a whole value. Public text stays, and so does
 * the syntax of JSON, YAML and XML. Returns `text` itself if nothing is masked, or if `sensitive`
 * is NULL.
 */
const char *sensitive_hide(struct arena *arena, const struct sensitive *sensitive,
                           const char *text);

#endif
