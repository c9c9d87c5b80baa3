#include "drarbac/base/encoding.h"

#include "drarbac/base/buf.h"

#include <ctype.h>
#include <openssl/asn1.h>
#include <openssl/evp.h>
#include <string.h>

struct bytes bytes_of(const char *text)
{
    return (struct bytes){text, text ? strlen(text) : 0};
}

static bool is_line_break(char byte)
{
    return byte == '\r' || byte == '\n';
}

bool base64_is_valid(const char *text)
{
    size_t digits = 0;
    size_t padding = 0;
    for (; *text; text++) {
        if (*text == '=')
            padding++;
        else if (!padding && (isalnum((unsigned char)*text) || *text == '+' || *text == '/'))
            digits++;
        else if (!is_line_break(*text))
            return false;
    }
    return padding <= 2 && (digits + padding) % 4 == 0;
}

bool base64_decode(struct arena *arena, const char *text, struct bytes *decoded)
{
    if (!base64_is_valid(text))
        return false;

    /* The context skips line breaks and takes the padding off. */
    EVP_ENCODE_CTX *context = must_allocate(EVP_ENCODE_CTX_new());
    unsigned char *data = arena_alloc(arena, strlen(text) + 1);
    int length = 0;
    int rest = 0;
    EVP_DecodeInit(context);
    bool valid = EVP_DecodeUpdate(context, data, &length, (const unsigned char *)text,
                                  (int)strlen(text)) >= 0 &&
                 EVP_DecodeFinal(context, data + length, &rest) == 1;
    EVP_ENCODE_CTX_free(context);
    if (valid) {
        data[length + rest] = '\0';
        *decoded = (struct bytes){(char *)data, (size_t)length + (size_t)rest};
    }
    return valid;
}

bool base64_decode_url(struct arena *arena, const char *text, struct bytes *decoded)
{
    char *standard = arena_printf(arena, "%s%.*s", text, (int)((4 - strlen(text) % 4) % 4), "===");
    for (char *at = standard; (at = strpbrk(at, "-_"));)
        *at = *at == '-' ? '+' : '/';
    return base64_decode(arena, standard, decoded);
}

const char *base64_encode(struct arena *arena, struct bytes bytes)
{
    unsigned char *text = arena_alloc(arena, (bytes.length + 2) / 3 * 4 + 1);
    EVP_EncodeBlock(text, (const unsigned char *)bytes.data, (int)bytes.length);
    return (char *)text;
}

bool timestamp_parse(const char *text, int64_t *seconds)
{
    /* Without its punctuation it is an ASN.1 GeneralizedTime, which OpenSSL reads. */
    static const char shape[] = "0000-00-00T00:00:00";
    struct buf compact = {0};
    size_t at = 0;
    for (;
         shape[at] && (shape[at] == '0' ? isdigit((unsigned char)text[at]) : text[at] == shape[at]);
         at++)
        if (shape[at] == '0')
            buf_add_char(&compact, text[at]);
    bool valid = !shape[at] && text[at];
    for (; text[at]; at++)
        if (text[at] != ':')
            buf_add_char(&compact, text[at]);

    ASN1_TIME *epoch = must_allocate(ASN1_TIME_set(NULL, 0));
    ASN1_GENERALIZEDTIME *moment = must_allocate(ASN1_GENERALIZEDTIME_new());
    int days;
    int rest;
    valid = valid && ASN1_GENERALIZEDTIME_set_string(moment, buf_text(&compact)) &&
            ASN1_TIME_diff(&days, &rest, epoch, moment);
    if (valid)
        *seconds = (int64_t)days * 86400 + rest;
    ASN1_GENERALIZEDTIME_free(moment);
    ASN1_TIME_free(epoch);
    buf_free(&compact);
    return valid;
}

bool fits_in_header(const char *text)
{
    for (; *text; text++)
        if (iscntrl((unsigned char)*text) && *text != '\t')
            return false;
    return true;
}
