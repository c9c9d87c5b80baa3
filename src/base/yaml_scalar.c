#include "yaml_scalar.h"

#include "drarbac/base/json.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Whether `text` is one of `words`, each of which is followed by a space. */
static bool is_one_of(const char *text, const char *words)
{
    size_t length = strlen(text);
    for (const char *end; (end = strchr(words, ' ')); words = end + 1)
        if ((size_t)(end - words) == length && memcmp(words, text, length) == 0)
            return true;
    return false;
}

static bool consists_of(const char *text, const char *characters)
{
    return *text && text[strspn(text, characters)] == '\0';
}

static bool is_number(const char *text)
{
    char digits[128] = {0};
    size_t length = 0;

    if (*text == '+' || *text == '-')
        text++;
    if (!isdigit((unsigned char)*text) && *text != '.')
        return false;
    for (; *text; text++) {
        if (length + 1 == sizeof digits)
            return false;
        if (*text != '_')
            digits[length++] = *text;
    }
    digits[length] = '\0';

    if (text_starts_with(digits, "0x"))
        return length <= 18 && consists_of(digits + 2, "0123456789abcdefABCDEF");
    if (text_starts_with(digits, "0o"))
        return consists_of(digits + 2, "01234567");
    if (text_starts_with(digits, "0b"))
        return consists_of(digits + 2, "01");
    if (is_one_of(digits, ".inf .Inf .INF .nan .NaN .NAN "))
        return true;
    char *end;
    return consists_of(digits, "0123456789.eE+-") && isfinite(strtod(digits, &end)) && !*end;
}

int yaml_scalar_type(const char *text)
{
    if (strnlen(text, sizeof "false") < sizeof "false") {
        if (!*text || is_one_of(text, "~ null Null NULL "))
            return cJSON_NULL;
        if (is_one_of(text, "true True TRUE y Y yes Yes YES on On ON "))
            return cJSON_True;
        if (is_one_of(text, "false False FALSE n N no No NO off Off OFF "))
            return cJSON_False;
    }
    return is_number(text) ? cJSON_Number : cJSON_String;
}
