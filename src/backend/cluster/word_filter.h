/* Tells from the JSON text of a workload, without parsing it, that it is of no interest. */
#ifndef DRARBAC_BACKEND_WORD_FILTER_H
#define DRARBAC_BACKEND_WORD_FILTER_H

#include "drarbac/base/text.h"

struct word_filter;

/* Borrows `words`, of which every workload of interest holds at least one, in any case. */
const struct word_filter *word_filter_new(struct arena *arena, struct strings words);
/*
 * Whether `text`, which ends in a NUL, looks like a workload and certainly has none of the words in
 * any key or string. With no words, or one that JSON may spell in many ways, it is always false.
 */
bool word_filter_rules_out(const struct word_filter *filter, const char *text, size_t length);

#endif
