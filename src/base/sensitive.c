#include "drarbac/base/sensitive.h"

#include "drarbac/base/buf.h"
#include "drarbac/base/encoding.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* Shorter stretches are shared by chance, and give nothing away. */
enum { LEAST_RUN = 6, LEAST_WORD = 4 };

/* At either end of a stretch, these may be the format's own. They are masked only within one. */
#define EDGE_MARKS " \t./-:,='\"`|<>[]{}"

static void add_once(struct sensitive *sensitive, struct strings *list, const char *text)
{
    struct arena scratch = {0};
    const char *key = arena_printf(&scratch, "%d%s", list == &sensitive->spared, text);

    if (*text && !map_get(&sensitive->added, key)) {
        key = arena_strdup(sensitive->arena, key);
        map_put(sensitive->arena, &sensitive->added, key, sensitive);
        strings_add(sensitive->arena, list, key + 1);
    }
    arena_free(&scratch);
}

void sensitive_add(struct sensitive *sensitive, const cJSON *tree)
{
    struct arena scratch = {0};

    if (cJSON_IsString(tree))
        add_once(sensitive, &sensitive->values, tree->valuestring);
    else if (cJSON_IsNumber(tree))
        add_once(sensitive, &sensitive->values, json_compact(&scratch, tree));
    for (const cJSON *child = tree ? tree->child : NULL; child; child = child->next)
        sensitive_add(sensitive, child);
    arena_free(&scratch);
}

void sensitive_spare(struct sensitive *sensitive, const char *text)
{
    struct arena scratch = {0};

    add_once(sensitive, &sensitive->spared, text_lower(&scratch, text_or(text, "")));
    arena_free(&scratch);
}

static bool is_in_word(char letter)
{
    return isalnum((unsigned char)letter) || (unsigned char)letter >= 0x80;
}

/* Where one short string stands in the text. */
struct places {
    VEC(size_t) at;
    bool is_marked;
};

struct search {
    struct arena scratch;
    const char *text;
    /* The text as read_letter() reads it, in lower case. */
    char *plain;
    size_t *origin; /* where each byte of `plain` stands in `text` */
    size_t length;
    struct map index; /* the runs and the short words of `plain` */
    bool *is_shared;  /* for each byte of `plain` */
};

/* What an entity of XML, such as &lt;, stands for. A line break for any that is not ASCII. */
static char entity_letter(const char *entity)
{
    static const char *const names[] = {"<&lt;", ">&gt;", "&&amp;", "\"&quot;"};
    long code = entity[1] == '#' ? strtol(entity + 2, NULL, 10) : 0;

    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (text_starts_with(entity, names[i] + 1))
            return names[i][0];
    return (char)(code > 0 && code < 0x80 ? code : '\n');
}

enum syntax { SYNTAX_OTHER, SYNTAX_JSON, SYNTAX_XML };

/*
 * Sets `letter` to the character that the bytes at `at` stand for, and returns how many they are.
 * A colour, or a mark that the format needs, reads as a line break, which is never masked.
 */
static size_t read_letter(const char *at, enum syntax syntax, char *letter)
{
    size_t name = *at == '&' ? strspn(at + 1, "#0123456789abcdefghijklmnopqrstuvwxyz") : 0;

    *letter = '\n';
    if (*at == '\033')
        return 1 + strspn(at + 1, "[0123456789;") + (at[1 + strspn(at + 1, "[0123456789;")] == 'm');
    if (*at == '<' && syntax == SYNTAX_XML)
        return 1 + strspn(at + 1, "/-abcdefghijklmnopqrstuvwxyz");
    if (*at == '\\' && at[1] && at[1] != '\n' && syntax != SYNTAX_XML) {
        /* An escape such as \n ends a word, and is masked whole or not at all. */
        *letter = (char)(ispunct((unsigned char)at[1]) ? at[1] : '\t');
        size_t digits = at[1] == 'u' ? 4 : at[1] == 'x' ? 2 : 0;
        return 2 + (strspn(at + 2, "0123456789abcdefABCDEF") >= digits ? digits : 0);
    }
    if (name > 0 && at[1 + name] == ';') {
        *letter = entity_letter(at);
        return name + 2;
    }
    if ((*at == ':' || *at == ',' || *at == '-') && (at[1] == ' ' || at[1] == '\n'))
        return 2;
    if (!(*at == '"' && syntax != SYNTAX_OTHER) && !(*at == '>' && syntax == SYNTAX_XML))
        *letter = (char)tolower((unsigned char)*at);
    return 1;
}

static void make_plain(struct search *search)
{
    const char *text = search->text;
    size_t size = strlen(text) + 1;
    enum syntax syntax = text_starts_with(text, "<?xml") ? SYNTAX_XML
                         : text_starts_with(text, "{\n") ? SYNTAX_JSON
                                                         : SYNTAX_OTHER;

    search->plain = arena_alloc(&search->scratch, size);
    search->origin = arena_alloc(&search->scratch, size * sizeof *search->origin);
    search->is_shared = arena_alloc(&search->scratch, size);
    for (size_t at = 0; text[at]; search->length++) {
        search->origin[search->length] = at;
        at += read_letter(text + at, syntax, search->plain + search->length);
    }
    search->origin[search->length] = size - 1;
}

/* The length of the word that begins at `at`; 0 if none does. */
static size_t word_at(const char *text, size_t at)
{
    size_t length = 0;

    while ((at == 0 || !is_in_word(text[at - 1])) && is_in_word(text[at + length]))
        length++;
    return length;
}

static struct places *places_of(const struct search *search, const char *start, size_t length)
{
    char key[LEAST_RUN + 1] = {0};

    memcpy(key, start, length);
    return map_get(&search->index, key);
}

static void index_place(struct search *search, size_t at, size_t length)
{
    struct places *places = places_of(search, search->plain + at, length);

    if (!places) {
        places = arena_alloc(&search->scratch, sizeof *places);
        map_put(&search->scratch, &search->index,
                arena_strndup(&search->scratch, search->plain + at, length), places);
    }
    *VEC_PUSH(&search->scratch, &places->at) = at;
}

static void index_text(struct search *search)
{
    for (size_t at = 0; at < search->length; at++) {
        bool starts = at == 0 || !is_in_word(search->plain[at - 1]);
        for (size_t length = 1; length <= LEAST_RUN && at + length <= search->length; length++)
            if (length == LEAST_RUN || (starts && !is_in_word(search->plain[at + length])))
                index_place(search, at, length);
    }
}

static void mark(struct search *search, const char *start, size_t length)
{
    struct places *places = places_of(search, start, length);

    if (!places || places->is_marked)
        return;
    places->is_marked = true;
    VEC_EACH (const size_t, at, &places->at)
        memset(search->is_shared + *at, true, length);
}

static void mark_value(struct search *search, const char *value)
{
    size_t length = strlen(value);

    /* One digit or two is in every report, and masking it there would show which it is. */
    if (length < LEAST_RUN && length > 2)
        mark(search, value, length);
    for (size_t at = 0; at < length; at++) {
        size_t word = word_at(value, at);
        if (at + LEAST_RUN <= length)
            mark(search, value + at, LEAST_RUN);
        if (word >= LEAST_WORD && word < LEAST_RUN)
            mark(search, value + at, word);
    }
}

/* A chart may put a value through base64, either way, and may join it to other text first. */
static void mark_forms(struct search *search, const char *value)
{
    struct search own = {.text = value};
    struct arena *scratch = &own.scratch;
    struct bytes decoded;

    mark_value(search, text_lower(scratch, value));
    /* Printed as it is, such a value seems to hold an escape. */
    if (strpbrk(value, "\\&")) {
        make_plain(&own);
        mark_value(search, own.plain);
    }
    /* Base64 takes three bytes at a time, so there are three ways to encode a part of a text. */
    for (size_t skip = 0; skip < 3 && strnlen(value, skip + 3) == skip + 3; skip++)
        mark_value(search, text_lower(scratch, base64_encode(scratch, bytes_of(value + skip))));
    if (base64_is_valid(value) && base64_decode(scratch, value, &decoded) && decoded.data)
        mark_value(search, text_lower(scratch, decoded.data));
    arena_free(scratch);
}

static bool is_public(struct search *search, const struct sensitive *sensitive, size_t start,
                      size_t end)
{
    const char *stretch = arena_strndup(&search->scratch, search->plain + start, end - start);
    const char *before = search->text + search->origin[start];

    /* A number of JSON's own, such as a line, is the same as a value only by chance. */
    if (!stretch[strspn(stretch, "0123456789")] && before - search->text >= 3 &&
        text_starts_with(before - 3, "\": "))
        return true;
    VEC_EACH (const char *const, spared, &sensitive->spared)
        if (strstr(*spared, stretch))
            return true;
    return !*stretch || strstr(text_or(sensitive->own_words, ""), stretch);
}

const char *sensitive_hide(struct arena *arena, const struct sensitive *sensitive, const char *text)
{
    struct search search = {.text = text};
    struct buf hidden = {0};
    size_t copied = 0;

    if (!sensitive || sensitive->values.count == 0)
        return text;
    make_plain(&search);
    index_text(&search);
    VEC_EACH (const char *const, value, &sensitive->values)
        mark_forms(&search, *value);
    for (size_t start = 0, end = 0; start < search.length; start = end + 1) {
        for (end = start; search.is_shared[end] && search.plain[end] != '\n';)
            end++;
        size_t last = end;
        while (start < last && strchr(EDGE_MARKS, search.plain[start]))
            start++;
        while (start < last && strchr(EDGE_MARKS, search.plain[last - 1]))
            last--;
        /* A stretch may begin or end within a character of several bytes. */
        while (start > 0 && start < last && (search.plain[start] & 0xc0) == 0x80)
            start--;
        while (start < last && (search.plain[last] & 0xc0) == 0x80)
            end = ++last;
        if (start >= last || search.origin[start] < copied ||
            is_public(&search, sensitive, start, last))
            continue;
        buf_append(&hidden, text + copied, search.origin[start] - copied);
        buf_add(&hidden, SENSITIVE_MASK);
        copied = search.origin[last];
    }
    arena_free(&search.scratch);
    if (copied == 0)
        return text;
    buf_add(&hidden, text + copied);
    return buf_take(&hidden, arena);
}
