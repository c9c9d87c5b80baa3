/*
 * A marker of nine bytes holds six pieces of four bytes. So it is enough to look at every sixth
 * position of a log, and to ask a table whether the four bytes there are a piece of any marker.
 */
#include "marker.h"

#include "drarbac/base/arena.h"

#include <string.h>

enum { MARKER_BYTES = 9, GRAM_BYTES = 4, STRIDE = MARKER_BYTES - GRAM_BYTES + 1 };

/* A rare part of each wording that a parser reads. */
/* clang-format off */
static const char MARKERS[][MARKER_BYTES + 1] = {
    "forbidden",                /* denials, quotas and admission plugins */
    "Forbidden",                /* a claim's 422, and an audit event with no message */
    "\"forbid\"\"", "\"forbid\",", "\"forbid\"}", "\"forbid\\\"",
    "\" cannot ",               /* a denial that has lost its start */
    "nown (get",                /* unknown (get nodes) */
    "allow acc",                /* does not allow access */
    "denied th", "' denied ",   /* admission webhooks and policies */
    "AccessDen", "ized to p", "ionFailed", "Error 403", /* clouds */
    "Unauthori", "vide cred",   /* 401 */
    "d not fin", "matches f",   /* not served */
    "stdout P ", "stderr P ",   /* a part of a long line, in a container runtime's file */
    "atus.code",                /* the header of a table with a column for each audit field */
    /* The keys at which gather.c begins an entry or a table. */
    "  \"auditI", "\t\"auditID", "insertId\"", "insertId:", "oPayload\"",
    "\"Annotati", "\"AuditId\"", "\"ObjectRe", "\"RequestO", "ivedTime\"", "\"RequestU",
    "ResponseO", "ResponseS", "\"TimeGene", " \"User\": ", " \"Verb\": ",
    "\"rows\": [", "sults\": [",
};
/* clang-format on */

_Static_assert(COUNT_OF(MARKERS) * STRIDE <= MARKER_MAX_GRAMS,
               "the index has room for every piece");

static size_t hash_at(const char *bytes)
{
    uint32_t gram;
    memcpy(&gram, bytes, sizeof gram);
    return (gram * 2654435761U) >> (32 - MARKER_HASH_BITS);
}

void marker_index_build(struct marker_index *index)
{
    for (size_t i = 0; i < COUNT_OF(MARKERS) * STRIDE; i++) {
        uint16_t *first = &index->first[hash_at(MARKERS[i / STRIDE] + i % STRIDE)];
        index->next[i + 1] = *first;
        *first = (uint16_t)(i + 1);
    }
}

const char *marker_find(const struct marker_index *index, const char *start, const char *end)
{
    size_t length = (size_t)(end - start);
    for (size_t at = 0; at + GRAM_BYTES <= length; at += STRIDE)
        for (size_t gram = index->first[hash_at(start + at)]; gram; gram = index->next[gram]) {
            size_t offset = (gram - 1) % STRIDE;
            if (at >= offset && at - offset + MARKER_BYTES <= length &&
                memcmp(start + at - offset, MARKERS[(gram - 1) / STRIDE], MARKER_BYTES) == 0)
                return start + at - offset;
        }
    return NULL;
}
