#include "redact.h"

#include "drarbac/base/buf.h"

#include <string.h>

enum { SHORTEST_SECRET = 8, SHORTEST_START = 16 };

/* How many bytes at `text` are a secret, or a telling start of one. */
static size_t secret_at(const char *text, const struct strings *secrets)
{
    size_t longest = 0;
    for (size_t i = 0; i < secrets->count; i++) {
        const char *secret = secrets->items[i];
        size_t length = 0;
        while (secret[length] && text[length] == secret[length])
            length++;
        if (length >= (secret[length] ? SHORTEST_START : SHORTEST_SECRET) && length > longest)
            longest = length;
    }
    return longest;
}

const char *redact(struct arena *arena, const char *text, const struct strings *secrets)
{
    struct buf clean = {0};
    while (*text) {
        size_t length = secret_at(text, secrets);
        if (length)
            buf_add(&clean, REDACTED);
        else
            buf_add_char(&clean, *text);
        text += length ? length : 1;
    }
    return buf_take(&clean, arena);
}

const char *redact_url(struct arena *arena, const char *url)
{
    const char *bare = arena_strndup(arena, url, strcspn(url, "?#"));
    const char *slashes = strstr(bare, "//");
    const char *user_end = slashes ? strrchr(slashes, '@') : NULL;
    return user_end ? arena_printf(arena, "%.*s//%s", (int)(slashes - bare), bare, user_end + 1)
                    : bare;
}
