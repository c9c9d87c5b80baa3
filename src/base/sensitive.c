#include "drarbac/base/sensitive.h"

#include "drarbac/base/buf.h"

#include <ctype.h>
#include <string.h>

/* Shorter stretches are shared by chance, and give nothing away. */
enum { LEAST_RUN = 6, LEAST_WORD = 4 };

static void add_once(struct sensitive *sensitive, struct strings *list, const char *text)
{
    struct arena scratch = {0};
    const char *key =
        text_lower(&scratch, arena_printf(&scratch, "%d%s", list == &sensitive->spared, text));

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
    add_once(sensitive, &sensitive->spared, text_or(text, ""));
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
    /* In lower case, with a line break for each byte of syntax, and without Markdown's escapes. */
    char *plain;
    size_t *origin; /* where each byte of `plain` stands in `text` */
    size_t length;
    struct map index; /* the runs and the short words of `plain` */
    bool *is_shared;  /* for each byte of `plain` */
};

/* How many bytes from here on are an escape, a quote or another mark that a format needs. */
static size_t syntax_length(const char *at)
{
    size_t name = *at == '&' ? strspn(at + 1, "#0123456789abcdefghijklmnopqrstuvwxyz") : 0;

    if (*at == '\033')
        return 1 + strspn(at + 1, "[0123456789;") + (at[1 + strspn(at + 1, "[0123456789;")] == 'm');
    if (*at == '\\' && (at[1] == 'u' || at[1] == 'x'))
        return strnlen(at, at[1] == 'u' ? 6 : 4);
    if (*at == '\\')
        return strnlen(at, 2);
    if (name > 0 && at[1 + name] == ';')
        return name + 2;
    if ((*at == ':' || *at == ',' || *at == '-') && (at[1] == ' ' || at[1] == '\n'))
        return 2;
    return strchr("\"'`<>|=[]{}\n", *at) != NULL;
}

static void make_plain(struct search *search)
{
    const char *text = search->text;
    size_t size = strlen(text) + 1;

    search->plain = arena_alloc(&search->scratch, size);
    search->origin = arena_alloc(&search->scratch, size * sizeof *search->origin);
    search->is_shared = arena_alloc(&search->scratch, size);
    for (size_t at = 0; text[at];) {
        bool is_escaped = text[at] == '\\' && text[at + 1] && strchr("_*~#@$!.-+()", text[at + 1]);
        size_t syntax = is_escaped ? 0 : syntax_length(text + at);
        search->origin[search->length] = at;
        search->plain[search->length++] =
            (char)(syntax ? '\n' : tolower((unsigned char)text[at + is_escaped]));
        at += syntax ? syntax : 1 + (size_t)is_escaped;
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
        mark_value(&search, *value);
    for (size_t start = 0, end = 0; start < search.length; start = end + 1) {
        for (end = start; search.is_shared[end] && search.plain[end] != '\n';)
            end++;
        size_t last = end;
        while (start < last && strchr(" ./-:", search.plain[start]))
            start++;
        while (start < last && strchr(" ./-:,", search.plain[last - 1]))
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
