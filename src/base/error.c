#include "drarbac/base/error.h"

#include <stdio.h>
#include <string.h>

void error_set(struct error *error, const char *format, ...)
{
    /* The arguments may point into `error`. */
    struct error fresh = {0};
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(fresh.message, sizeof fresh.message, format, arguments);
    va_end(arguments);
    *error = fresh;
}

void error_set_hint(struct error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(error->hint, sizeof error->hint, format, arguments);
    va_end(arguments);
}

void error_prefix(struct error *error, const char *format, ...)
{
    char context[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(context, sizeof context, format, arguments);
    va_end(arguments);

    struct error joined;
    error_set(&joined, "%s: %s", context, error->message);
    memcpy(error->message, joined.message, sizeof error->message);
}

const char *error_text(struct arena *arena, const struct error *error)
{
    return arena_printf(arena, "%s%s%s", error->message, error->hint[0] ? "; " : "", error->hint);
}
