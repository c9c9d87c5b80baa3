/* Cuts one page of a list into its objects as the bytes arrive, without parsing them. */
#ifndef DRARBAC_KUBE_PAGE_READER_H
#define DRARBAC_KUBE_PAGE_READER_H

#include "drarbac/base/buf.h"
#include "drarbac/base/json.h"

/* An API server takes no object above 3 MB, and a parsed one needs up to 40 times its size. */
enum { PAGE_MAX_MIB = 256, PAGE_MAX_OBJECT_MIB = 4, PAGE_MAX_FRAME_MIB = 1 };

enum page_event {
    PAGE_NEEDS_BYTES,
    PAGE_ITEMS_BEGIN, /* `frame` holds what came before the first object */
    PAGE_OBJECT,      /* `object` holds one, with balanced brackets but otherwise unchecked */
    PAGE_MALFORMED,
    PAGE_TOO_LARGE,
};

enum page_place {
    PLACE_FRAME,
    PLACE_BEFORE_FIRST_OBJECT,
    PLACE_AFTER_COMMA,
    PLACE_OBJECT,
    PLACE_AFTER_OBJECT,
};

/* A zeroed reader is at the start of a page. End it with page_reader_reset(). */
struct page_reader {
    struct buf frame; /* the page without its objects */
    struct buf object;

    enum page_place place;
    size_t depth; /* of brackets, counted from outside the page */
    bool in_string;
    bool after_backslash;
    bool has_items;
    size_t key_at; /* where in `frame` the latest string began */
    size_t bytes;
};

/* Reads from `*at` up to the next event, and moves `*at` there. Stop at either fault. */
enum page_event page_reader_next(struct page_reader *reader, const char **at, const char *end);
/* After PAGE_ITEMS_BEGIN: the continue token, if it came before the objects; else NULL. */
const char *page_reader_early_token(const struct page_reader *reader, struct arena *arena);
/*
 * After the last byte: the frame, parsed; or NULL unless that was one whole page of a list. This is
 * strict, since anything taken for an empty or a last page would hide objects.
 */
const cJSON *page_reader_finish(const struct page_reader *reader, struct arena *arena);
/* The JSON value that is all of `text`, or NULL. The caller deletes it. */
cJSON *page_parse(const struct buf *text);
/* Frees what the reader holds, and puts it at the start of a page. */
void page_reader_reset(struct page_reader *reader);

#endif
