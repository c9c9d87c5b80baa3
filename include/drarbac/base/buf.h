/* A growing byte string on the heap. Whoever feeds it from outside sets the limit. */
#ifndef DRARBAC_BASE_BUF_H
#define DRARBAC_BASE_BUF_H

#include "drarbac/base/arena.h"

/* A zeroed buf is empty. `data` is NULL or NUL-terminated. End it with buf_free() or buf_take(). */
struct buf {
    char *data;
    size_t length;
    size_t capacity;
    bool secret; /* its memory is wiped before it is freed or moved */
};

void buf_append(struct buf *buf, const char *bytes, size_t length);
void buf_add(struct buf *buf, const char *text);
void buf_add_char(struct buf *buf, char byte);
void buf_printf(struct buf *buf, const char *format, ...) PRINTF_LIKE(2, 3);
/* Removes the first `length` bytes, and gives their memory back. Not for a secret one. */
void buf_drop_front(struct buf *buf, size_t length);
/* The content, never NULL; valid until the next change. */
const char *buf_text(const struct buf *buf);
/* Moves the content into `arena` and leaves the buf empty. */
char *buf_take(struct buf *buf, struct arena *arena);
void buf_free(struct buf *buf);

#endif
