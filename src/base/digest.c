#include "drarbac/base/digest.h"

#include "drarbac/base/buf.h"

#include <openssl/sha.h>
#include <string.h>

const char *digest_hex(struct arena *arena, const char *text)
{
    unsigned char digest[SHA256_DIGEST_LENGTH];
    struct buf hex = {0};

    must_allocate(SHA256((const unsigned char *)text, strlen(text), digest));
    for (size_t i = 0; i < sizeof digest; i++)
        buf_printf(&hex, "%02x", digest[i]);
    return buf_take(&hex, arena);
}
