/* Finds the few lines of a log that are worth parsing, in one pass for all the wordings. */
#ifndef DRARBAC_LOGS_MARKER_H
#define DRARBAC_LOGS_MARKER_H

#include <stddef.h>
#include <stdint.h>

enum { MARKER_HASH_BITS = 14, MARKER_MAX_GRAMS = 511 };

/* A hash table of the markers' four-byte pieces. The numbers in it count from 1; 0 is none. */
struct marker_index {
    uint16_t first[1 << MARKER_HASH_BITS];
    uint16_t next[MARKER_MAX_GRAMS + 1];
};

/* Fills a zeroed index. */
void marker_index_build(struct marker_index *index);
/* The start of a marker in the first line of the text that has one, or NULL. */
const char *marker_find(const struct marker_index *index, const char *start, const char *end);

#endif
