#include "drarbac/base/buf.h"

#include "drarbac/base/secret.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char *move_secret(const struct buf *buf)
{
    char *larger = must_allocate(malloc(buf->capacity));
    if (buf->data)
        memcpy(larger, buf->data, buf->length + 1);
    secret_wipe(buf->data, buf->length);
    free(buf->data);
    return larger;
}

/* Makes room for `extra` bytes and a NUL, and returns where they go. */
static char *reserve(struct buf *buf, size_t extra)
{
    size_t needed = buf->length + extra + 1;
    if (!buf->data || needed > buf->capacity) {
        buf->capacity = needed + needed / 2 + 64;
        buf->data =
            buf->secret ? move_secret(buf) : must_allocate(realloc(buf->data, buf->capacity));
    }
    return buf->data + buf->length;
}

void buf_append(struct buf *buf, const char *bytes, size_t length)
{
    char *end = reserve(buf, length);
    if (length > 0)
        memcpy(end, bytes, length);
    end[length] = '\0';
    buf->length += length;
}

void buf_add(struct buf *buf, const char *text)
{
    buf_append(buf, text, strlen(text));
}

void buf_add_char(struct buf *buf, char byte)
{
    buf_append(buf, &byte, 1);
}

void buf_printf(struct buf *buf, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    if (length < 0)
        return;

    char *end = reserve(buf, (size_t)length);
    va_start(arguments, format);
    (void)vsnprintf(end, (size_t)length + 1, format, arguments);
    va_end(arguments);
    buf->length += (size_t)length;
}

void buf_drop_front(struct buf *buf, size_t length)
{
    buf->length -= length;
    buf->capacity = buf->length + 1;
    memmove(buf->data, buf->data + length, buf->capacity);
    buf->data = must_allocate(realloc(buf->data, buf->capacity));
}

const char *buf_text(const struct buf *buf)
{
    return buf->data ? buf->data : "";
}

char *buf_take(struct buf *buf, struct arena *arena)
{
    char *text = arena_strndup(arena, buf_text(buf), buf->length);
    buf_free(buf);
    return text;
}

void buf_free(struct buf *buf)
{
    if (buf->secret)
        secret_wipe(buf->data, buf->length);
    free(buf->data);
    *buf = (struct buf){.secret = buf->secret};
}
