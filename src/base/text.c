#include "drarbac/base/text.h"

#include "drarbac/base/buf.h"

#include <ctype.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_COMPARED = 64 };

void strings_add(struct arena *arena, struct strings *list, const char *text)
{
    *VEC_PUSH(arena, list) = text;
}

void strings_add_once(struct arena *arena, struct strings *list, const char *text)
{
    if (!strings_have(list, text))
        strings_add(arena, list, text);
}

bool strings_have(const struct strings *list, const char *text)
{
    for (size_t i = 0; i < list->count; i++)
        if (text_equal(list->items[i], text))
            return true;
    return false;
}

static int compare_strings(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

void strings_sort(struct strings *list)
{
    if (list->count > 1)
        qsort(list->items, list->count, sizeof *list->items, compare_strings);
}

static const char *join(struct arena *arena, const struct strings *list, const char *separator,
                        const char *last_separator)
{
    struct buf joined = {0};
    for (size_t i = 0; i < list->count; i++) {
        if (i > 0)
            buf_add(&joined, i + 1 == list->count ? last_separator : separator);
        buf_add(&joined, list->items[i]);
    }
    return buf_take(&joined, arena);
}

const char *strings_join(struct arena *arena, const struct strings *list, const char *separator)
{
    return join(arena, list, separator, separator);
}

const char *strings_in_prose(struct arena *arena, const struct strings *list)
{
    return join(arena, list, ", ", " and ");
}

static size_t smaller(size_t left, size_t right)
{
    return left < right ? left : right;
}

/* Insertions, deletions, changes and swaps of neighbours, ignoring case. */
static size_t edit_distance(const char *from, const char *to)
{
    size_t rows = strlen(from);
    size_t columns = strlen(to);
    size_t cost[LONGEST_COMPARED + 1][LONGEST_COMPARED + 1] = {{0}};

    if (rows > LONGEST_COMPARED || columns > LONGEST_COMPARED)
        return strcmp(from, to) == 0 ? 0 : SIZE_MAX;
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            bool same = tolower((unsigned char)from[i - 1]) == tolower((unsigned char)to[j - 1]);
            cost[i][j] = smaller(smaller(cost[i - 1][j], cost[i][j - 1]) + 1,
                                 cost[i - 1][j - 1] + (same ? 0 : 1));
            if (i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1])
                cost[i][j] = smaller(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return cost[rows][columns];
}

bool text_is_near(const char *text, const char *other)
{
    size_t length = strlen(text);
    size_t other_length = strlen(other);
    size_t most = smaller(2, other_length / 3);

    return length <= other_length + most && other_length <= length + most &&
           edit_distance(text, other) <= most;
}

const char *strings_closest(const struct strings *list, const char *word)
{
    const char *best = NULL;
    for (size_t i = 0; i < list->count; i++) {
        const char *item = list->items[i];
        bool begins = strlen(word) > 2 && text_starts_with(item, word);
        if ((begins || text_is_near(word, item)) &&
            (!best || edit_distance(word, item) < edit_distance(word, best)))
            best = item;
    }
    return best;
}

bool text_is_empty(const char *text)
{
    return !text || !*text;
}

bool text_equal(const char *text, const char *other)
{
    return text == other || (text && other && *text == *other && strcmp(text, other) == 0);
}

bool text_starts_with(const char *text, const char *prefix)
{
    return text && strncmp(text, prefix, strlen(prefix)) == 0;
}

bool text_ends_with(const char *text, const char *suffix)
{
    return text && strlen(text) >= strlen(suffix) &&
           strcmp(text + strlen(text) - strlen(suffix), suffix) == 0;
}

const char *text_or(const char *text, const char *fallback)
{
    return text_is_empty(text) ? fallback : text;
}

struct strings text_split(struct arena *arena, const char *text, char separator)
{
    struct strings parts = {0};
    for (const char *end; (end = strchr(text, separator)); text = end + 1)
        strings_add(arena, &parts, arena_strndup(arena, text, (size_t)(end - text)));
    strings_add(arena, &parts, arena_strdup(arena, text));
    return parts;
}

char *text_trim(struct arena *arena, const char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    size_t length = strlen(text);
    while (length > 0 && isspace((unsigned char)text[length - 1]))
        length--;
    return arena_strndup(arena, text, length);
}

char *text_lower(struct arena *arena, const char *text)
{
    char *copy = arena_strdup(arena, text);
    for (char *at = copy; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    return copy;
}

const char *text_base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool text_to_bool(const char *text, bool *value)
{
    static const char *const spellings[][2] = {{"0", "1"},        {"f", "t"},
                                               {"F", "T"},        {"false", "true"},
                                               {"False", "True"}, {"FALSE", "TRUE"}};
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        if (text_equal(text, spellings[i][0]) || text_equal(text, spellings[i][1])) {
            *value = text_equal(text, spellings[i][1]);
            return true;
        }
    }
    return false;
}

/* The length of the UTF-8 character at `text`, or 0 if it is not a valid one. */
static size_t decode(const char *text, uint32_t *point)
{
    static const uint32_t lowest[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;

    *point = bytes[0];
    if (bytes[0] < 0x80)
        return 1;
    if (bytes[0] < 0xc0 || bytes[0] > 0xf7)
        return 0;
    size_t length = bytes[0] < 0xe0 ? 2 : bytes[0] < 0xf0 ? 3 : 4;
    *point &= 0x7fU >> length;
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        *point = *point << 6 | (bytes[i] & 0x3fU);
    }
    bool surrogate = *point >= 0xd800 && *point <= 0xdfff;
    return *point < lowest[length] || *point > 0x10ffff || surrogate ? 0 : length;
}

const char *text_valid_utf8(struct arena *arena, const char *text)
{
    struct buf valid = {0};
    while (*text) {
        uint32_t point;
        size_t length = decode(text, &point);
        if (length > 0)
            buf_append(&valid, text, length);
        else
            buf_add(&valid, "\xef\xbf\xbd");
        text += length > 0 ? length : 1;
    }
    return buf_take(&valid, arena);
}

static bool steers_terminal(uint32_t point)
{
    return point < 0x20 || (point >= 0x7f && point <= 0x9f) ||
           (point >= 0x2028 && point <= 0x202e) || (point >= 0x2066 && point <= 0x2069);
}

const char *text_escape(struct arena *arena, const char *text)
{
    struct buf escaped = {0};
    while (*text) {
        uint32_t point;
        size_t length = decode(text, &point);
        if (length > 0 && !steers_terminal(point)) {
            buf_append(&escaped, text, length);
            text += length;
        } else {
            buf_printf(&escaped, "\\x%02x", (unsigned char)*text++);
        }
    }
    return buf_take(&escaped, arena);
}

const char *text_escape_json(struct arena *arena, const char *json)
{
    struct buf escaped = {0};
    while (*json) {
        uint32_t point;
        size_t length = decode(json, &point);
        if (length > 0 && (point == '\n' || !steers_terminal(point)))
            buf_append(&escaped, json, length);
        else
            buf_printf(&escaped, "\\u%04x", length > 0 ? (unsigned)point : 0xfffdU);
        json += length > 0 ? length : 1;
    }
    return buf_take(&escaped, arena);
}

const char *text_shell_quote(struct arena *arena, const char *text)
{
    bool plain = *text != '\0';
    for (const char *at = text; *at; at++)
        plain = plain && (isalnum((unsigned char)*at) || strchr("@%+=:,./-_", *at));
    if (plain)
        return arena_strdup(arena, text);

    struct strings parts = text_split(arena, text, '\'');
    return arena_printf(arena, "'%s'", strings_join(arena, &parts, "'\\''"));
}

const char *text_without_credentials(struct arena *arena, const char *text)
{
    struct buf result = {0};

    for (const char *scheme; (scheme = strstr(text, "://"));) {
        const char *host = scheme + strlen("://");
        const char *end = host + strcspn(host, " \t\r\n\"");
        buf_append(&result, text, (size_t)(host - text));
        /* A password may hold a slash. An @ after one is a digest only if a name of one follows. */
        for (const char *at = host; at < end; at++)
            if (*at == '@' && !text_starts_with(at, "@sha256:"))
                host = at + 1;
        buf_append(&result, host, strcspn(host, "? \t\r\n\""));
        text = end;
    }
    buf_add(&result, text);
    return buf_take(&result, arena);
}

char *text_replace(struct arena *arena, const char *text, const char *old, const char *new)
{
    struct buf result = {0};

    for (const char *at; (at = strstr(text, old)); text = at + strlen(old)) {
        buf_append(&result, text, (size_t)(at - text));
        buf_add(&result, new);
    }
    buf_add(&result, text);
    return buf_take(&result, arena);
}
