#include "drarbac/base/version.h"

#include <ctype.h>
#include <string.h>

enum { MOST_DIGITS = 6 };

static bool read_number(const char **text, int *number)
{
    int digits = 0;
    for (; isdigit((unsigned char)**text) && digits < MOST_DIGITS; digits++)
        *number = *number * 10 + (*(*text)++ - '0');
    return digits > 0;
}

static bool read_dot(const char **text)
{
    bool found = **text == '.';
    *text += found;
    return found;
}

struct version version_parse(const char *text)
{
    const struct version none = {0};
    struct version version = {.known = true};

    if (!text)
        return none;
    text += *text == 'v';
    if (!read_number(&text, &version.major) || !read_dot(&text) ||
        !read_number(&text, &version.minor))
        return none;
    version.has_patch = read_dot(&text);
    if (version.has_patch && !read_number(&text, &version.patch))
        return none;
    return !*text || strchr("-+_", *text) ? version : none;
}

int version_compare(struct version left, struct version right)
{
    if (left.major != right.major)
        return left.major - right.major;
    if (left.minor != right.minor)
        return left.minor - right.minor;
    return left.has_patch && right.has_patch ? left.patch - right.patch : 0;
}

bool version_within(struct version version, struct version from, struct version until)
{
    return (!from.known || version_compare(version, from) >= 0) &&
           (!until.known || version_compare(version, until) <= 0);
}

struct version version_series(struct version version)
{
    return (struct version){.known = version.known, .major = version.major, .minor = version.minor};
}

const char *version_text(struct arena *arena, struct version version)
{
    if (!version.known)
        return NULL;
    if (version.has_patch)
        return arena_printf(arena, "%d.%d.%d", version.major, version.minor, version.patch);
    return arena_printf(arena, "%d.%d", version.major, version.minor);
}
