#include "markdown_text.h"

#include "drarbac/base/buf.h"
#include "drarbac/base/text.h"

#include <string.h>
#include <strings.h>

#define DIGITS "0123456789"
#define LETTERS_AND_DIGITS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz" DIGITS

/* Renderers give up on very long delimiters, and would then read the code as Markdown. */
static const char longest_fence[] = "````````````````";

/* Escapes `text`, and raises `fence` to the number of backticks that can enclose it. */
static const char *code_content(struct arena *arena, const char *text, int *fence)
{
    struct buf content = {0};
    int run = 0;

    for (const char *at = text_escape(arena, text); *at; at++) {
        run = *at == '`' ? run + 1 : 0;
        if (run == (int)strlen(longest_fence)) {
            buf_add(&content, "\\x60");
            run = 0;
        } else {
            buf_add_char(&content, *at);
        }
        if (run >= *fence)
            *fence = run + 1;
    }
    return buf_take(&content, arena);
}

const char *markdown_code(struct arena *arena, const char *text)
{
    int fence = 1;
    const char *content = code_content(arena, text, &fence);
    /* A renderer takes one space off each end, if both have one. */
    const char *pad = fence > 1 || *content == ' ' ? " " : "";

    return arena_printf(arena, "%.*s%s%s%s%.*s", fence, longest_fence, pad, content, pad, fence,
                        longest_fence);
}

/* A number, a version or an English word. GitHub makes links of "GH-1" and "www.". */
static bool is_plain(const char *word)
{
    if (!word[strspn(word, DIGITS ".")])
        return true;
    return strchr(LETTERS_AND_DIGITS, *word) && !word[strspn(word, LETTERS_AND_DIGITS "'-")] &&
           strncasecmp(word, "gh-", 3) != 0 && strcasecmp(word, "www") != 0;
}

static const char *mark_words(struct arena *arena, const char *text)
{
    struct strings words = text_split(arena, text, ' ');

    VEC_EACH (const char *, word, &words) {
        int start = (int)strspn(*word, "(\"");
        size_t end = strlen(*word);
        while (end > (size_t)start && strchr(".,;:)\"", (*word)[end - 1]))
            end--;
        const char *core = arena_strndup(arena, *word + start, end - (size_t)start);
        if (!is_plain(core))
            *word = arena_printf(arena, "%.*s%s%s", start, *word, markdown_code(arena, core),
                                 *word + end);
    }
    return strings_join(arena, &words, " ");
}

static bool ends_word(const char *rest)
{
    rest += strspn(rest, ".,");
    return !*rest || *rest == ' ';
}

/*
 * Finds the next command that a message quotes: several words between backticks, set apart from
 * the text around them. Returns the opening backtick and sets `end` to the closing one; or NULL.
 */
static const char *find_command(const char *text, const char **end)
{
    for (const char *space = text; (space = strstr(space, " `")); space++) {
        const char *first = space + 2;
        *end = strchr(first, '`');
        if (*end && *first >= 'a' && *first <= 'z' && memchr(first, ' ', (size_t)(*end - first)) &&
            ends_word(*end + 1))
            return space + 1;
    }
    return NULL;
}

const char *markdown_prose(struct arena *arena, const char *text)
{
    struct buf prose = {0};
    const char *end = NULL;

    for (const char *start; (start = find_command(text, &end));) {
        buf_add(&prose, mark_words(arena, arena_strndup(arena, text, (size_t)(start - text))));
        buf_add(&prose,
                markdown_code(arena, arena_strndup(arena, start + 1, (size_t)(end - start - 1))));
        text = end + 1;
    }
    buf_add(&prose, mark_words(arena, text));
    return buf_take(&prose, arena);
}

const char *markdown_cell(struct arena *arena, const char *markdown)
{
    struct strings parts = text_split(arena, markdown, '|');
    return strings_join(arena, &parts, "\\|");
}

const char *markdown_block(struct arena *arena, const char *indent, const char *language,
                           const char *lines)
{
    struct strings each = text_split(arena, lines, '\n');
    struct buf content = {0};
    int fence = 3;

    each.count -= text_ends_with(lines, "\n");
    VEC_EACH (const char *const, line, &each)
        buf_printf(&content, "%s%s\n", indent, code_content(arena, *line, &fence));
    return arena_printf(arena, "%s%.*s%s\n%s%s%.*s\n", indent, fence, longest_fence, language,
                        buf_take(&content, arena), indent, fence, longest_fence);
}
