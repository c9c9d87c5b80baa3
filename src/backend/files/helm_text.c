#include "helm_text.h"

#include "drarbac/base/arena.h"

#include <string.h>

/* Lines that may stand before the first manifest. */
static const char *const preamble[] = {"Pulled: ",    "Digest: ", "WARNING: ",   "Release \"",
                                       "install.go:", "level=",   "coalesce.go:"};

/* Text as code units, of which only the ASCII ones matter here. */
struct units {
    char *bytes;
    size_t count;
    size_t width;
    size_t low; /* where in a unit its low byte is */
};

static char unit_at(const struct units *text, size_t index)
{
    if (index >= text->count)
        return '\n';
    if (text->width == 2 && text->bytes[index * 2 + 1 - text->low] != 0)
        return '?';
    return text->bytes[index * text->width + text->low];
}

static bool begins(const struct units *text, size_t line, const char *prefix)
{
    for (; *prefix; prefix++)
        if (unit_at(text, line++) != *prefix)
            return false;
    return true;
}

static bool is_line(const struct units *text, size_t line, const char *content)
{
    char end = unit_at(text, line + strlen(content));
    return begins(text, line, content) && (end == '\n' || end == '\r');
}

static size_t next_line(const struct units *text, size_t line)
{
    while (unit_at(text, line) != '\n')
        line++;
    return line < text->count ? line + 1 : text->count;
}

static void blank_line(const struct units *text, size_t line)
{
    for (; unit_at(text, line) != '\n'; line++) {
        memset(text->bytes + line * text->width, 0, text->width);
        text->bytes[line * text->width + text->low] = ' ';
    }
}

static bool is_preamble(const struct units *text, size_t line)
{
    for (size_t i = 0; i < COUNT_OF(preamble); i++)
        if (begins(text, line, preamble[i]))
            return true;
    return false;
}

/* Whether the summary of a release, as `helm install --dry-run` prints it, begins here. */
static bool begins_summary(const struct units *text, size_t line)
{
    return begins(text, line, "NAME: ") && begins(text, next_line(text, line), "LAST DEPLOYED: ");
}

static struct units units_of(char *text, size_t length)
{
    if (length >= 2 && (memcmp(text, "\xff\xfe", 2) == 0 || memcmp(text, "\xfe\xff", 2) == 0))
        return (struct units){text + 2, length / 2 - 1, 2, text[0] == '\xfe'};
    size_t mark = length >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    return (struct units){text + mark, length - mark, 1, 0};
}

void helm_text_blank(char *bytes, size_t length)
{
    const struct units text = units_of(bytes, length);
    bool in_release = false;
    bool in_prose = false; /* a release's summary, values or notes */

    for (size_t line = 0; line < text.count; line = next_line(&text, line)) {
        bool heading = is_line(&text, line, "HOOKS:") || is_line(&text, line, "MANIFEST:");
        if (begins_summary(&text, line))
            in_release = in_prose = true;
        else if (in_release && (heading || is_line(&text, line, "NOTES:")))
            in_prose = !heading;
        /* Rendered manifests may follow a release's notes, and must not be lost with them. */
        else if (in_prose && begins(&text, line, "---") &&
                 begins(&text, next_line(&text, line), "# Source: "))
            in_prose = false;
        if (in_prose || (in_release && heading) || is_preamble(&text, line))
            blank_line(&text, line);
    }
}
