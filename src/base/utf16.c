#include "drarbac/base/utf16.h"

#include <errno.h>
#include <iconv.h>
#include <string.h>

const char *utf16_encoding(const char *bytes, size_t length)
{
    if (length < UTF16_MARK_BYTES)
        return NULL;
    if (memcmp(bytes, "\xFF\xFE", UTF16_MARK_BYTES) == 0)
        return "UTF-16LE";
    return memcmp(bytes, "\xFE\xFF", UTF16_MARK_BYTES) == 0 ? "UTF-16BE" : NULL;
}

bool utf16_convert(const char *encoding, char *bytes, size_t length, struct buf *text, size_t *left)
{
    iconv_t converter = iconv_open("UTF-8", encoding);
    int stop = E2BIG;

    if (converter == (iconv_t)-1) /* NOLINT(performance-no-int-to-ptr): POSIX's value */
        return false;
    while (stop == E2BIG) {
        char piece[64 << 10];
        char *end = piece;
        size_t room = sizeof piece;
        stop = iconv(converter, &bytes, &length, &end, &room) == (size_t)-1 ? errno : 0;
        buf_append(text, piece, (size_t)(end - piece));
    }
    iconv_close(converter);
    *left = length;
    return stop == 0 || stop == EINVAL;
}
