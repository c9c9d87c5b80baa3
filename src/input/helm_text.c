#include "helm_text.h"

#include "keep.h"

#include <string.h>

/* Lines that may stand before the first manifest. */
static const char *const preamble[] = {"Pulled: ",    "Digest: ", "WARNING: ",   "Release \"",
                                       "install.go:", "level=",   "coalesce.go:"};
/* How a manifest can begin, with its keys in any usual order. */
static const char *const openings[] = {"apiVersion:",  "kind:", "metadata:",       "items:", "{",
                                       "\"apiVersion", "data:", "aggregationRule:"};

struct lines {
    char *at;
    char *end;
    int number;
};

static char *line_end(const struct lines *lines)
{
    char *newline = memchr(lines->at, '\n', (size_t)(lines->end - lines->at));
    return newline ? newline : lines->end;
}

static struct lines next_line(struct lines lines)
{
    char *end = line_end(&lines);
    return (struct lines){end + (end < lines.end), lines.end, lines.number + 1};
}

static bool is_line(const char *line, const char *content)
{
    return text_starts_with(line, content) && strchr("\r\n", line[strlen(content)]);
}

static bool begins_with_any(const char *line, const char *const *prefixes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (*line == *prefixes[i] && text_starts_with(line, prefixes[i]))
            return true;
    return false;
}

/* Whether the summary of a release, as `helm install --dry-run` prints it, begins here. */
static bool begins_summary(struct lines lines)
{
    return text_starts_with(lines.at, "NAME: ") &&
           text_starts_with(next_line(lines).at, "LAST DEPLOYED: ");
}

/* Notes are free text, so "---" alone may just as well underline a heading. */
static bool begins_manifest(struct lines lines)
{
    if (!text_starts_with(lines.at, "---"))
        return false;
    for (lines = next_line(lines); lines.at < lines.end; lines = next_line(lines)) {
        if (text_starts_with(lines.at, "# Source: "))
            return true;
        if (!strchr("#\r\n", lines.at[strspn(lines.at, " \t")]))
            break;
    }
    return begins_with_any(lines.at, openings, COUNT_OF(openings));
}

static void blank(char *from, const char *to)
{
    for (; from < to; from++)
        if (*from != '\n')
            *from = ' ';
}

static struct lines end_of_summary(struct lines lines)
{
    while (lines.at < lines.end && !is_line(lines.at, "HOOKS:") &&
           !is_line(lines.at, "MANIFEST:") && !is_line(lines.at, "NOTES:") &&
           !(text_starts_with(lines.at, "---") && begins_manifest(lines)))
        lines = next_line(lines);
    return lines;
}

/* An object that no "---" sets off from the notes may be an example, or the next file. */
static void doubt_notes(const struct parsing *parsing, struct lines from, const char *end)
{
    struct arena scratch = {0};
    const char *text = arena_strndup(&scratch, from.at, (size_t)(end - from.at));
    struct error error;

    if (strstr(text, "containers") || strstr(text, "verbs") || strstr(text, "roleRef") ||
        strstr(text, "HelmRelease") || strstr(text, "repoURL")) {
        error_set(&error, "%s:%d: this may be a manifest, or a part of Helm's NOTES", parsing->name,
                  from.number);
        error_set_hint(&error, "put a line with --- before it, or use helm template");
        gist_add_text(parsing->arena, parsing->focus,
                      &keep_fault(parsing, from.number, &error)->gist, text, SIGNS_OF_TEXT);
    }
    arena_free(&scratch);
}

static struct lines end_of_notes(const struct parsing *parsing, struct lines lines)
{
    struct lines object = {0};

    for (; lines.at < lines.end && !begins_summary(lines) && !begins_manifest(lines);
         lines = next_line(lines))
        if (!object.at && begins_with_any(lines.at, openings, COUNT_OF(openings)))
            object = lines;
    if (object.at)
        doubt_notes(parsing, object, lines.at);
    return lines;
}

void helm_text_blank(const struct parsing *parsing, char *text, size_t length)
{
    struct lines lines = {.number = 1};
    bool in_release = false;

    lines.at = text;
    lines.end = text + length;
    while (lines.at < lines.end) {
        struct lines next = next_line(lines);
        bool is_helms = true;
        if (begins_summary(lines)) {
            in_release = true;
            next = end_of_summary(next);
        } else if (in_release && is_line(lines.at, "NOTES:")) {
            next = end_of_notes(parsing, next);
        } else {
            is_helms =
                (in_release && (is_line(lines.at, "HOOKS:") || is_line(lines.at, "MANIFEST:"))) ||
                begins_with_any(lines.at, preamble, COUNT_OF(preamble));
        }
        if (is_helms)
            blank(lines.at, next.at);
        lines = next;
    }
}
