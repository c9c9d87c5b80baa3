#include "word_filter.h"

#include <ctype.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { HASH_BITS = 13, ASCII_END = 0x80 };

struct word_filter {
    struct strings words; /* none if nothing can be ruled out */
    uint32_t start_mask;  /* keeps as many of four bytes as the shortest word has */
    bool starts[1 << HASH_BITS];
    bool letters[ASCII_END]; /* those in any word, in lower case */
};

/* The same for both cases of a letter, which differ in one bit. */
static uint32_t hash_start(uint32_t mask, const char *at)
{
    uint32_t start;
    memcpy(&start, at, sizeof start);
    return (((start | 0x20202020U) & mask) * 2654435761U) >> (32 - HASH_BITS);
}

/* Whether JSON spells each of its characters as itself, as \/ or as \u00XX. */
static bool is_plain(const char *word)
{
    for (const char *at = word; *at; at++)
        if (*at < ' ' || *at > '~' || *at == '"' || *at == '\\')
            return false;
    return *word != '\0';
}

const struct word_filter *word_filter_new(struct arena *arena, struct strings words)
{
    struct word_filter *filter = arena_alloc(arena, sizeof *filter);
    size_t shortest = sizeof filter->start_mask;

    VEC_EACH (const char *const, word, &words) {
        if (!is_plain(*word))
            return filter;
        shortest = strlen(*word) < shortest ? strlen(*word) : shortest;
    }
    filter->words = words;
    memset(&filter->start_mask, 0xff, shortest);
    VEC_EACH (const char *const, word, &words) {
        char start[sizeof filter->start_mask] = {0};
        memcpy(start, *word, shortest);
        filter->starts[hash_start(filter->start_mask, start)] = true;
        for (const char *at = *word; *at; at++)
            filter->letters[tolower((unsigned char)*at)] = true;
    }
    return filter;
}

static bool word_starts_at(const struct word_filter *filter, const char *at)
{
    VEC_EACH (const char *const, word, &filter->words)
        if ((**word | ' ') == (*at | ' ') && strncasecmp(at, *word, strlen(*word)) == 0)
            return true;
    return false;
}

static bool has_word(const struct word_filter *filter, const char *text, size_t length)
{
    const uint32_t mask = filter->start_mask;
    size_t at = 0;

    for (; at + sizeof mask <= length; at++)
        if (filter->starts[hash_start(mask, text + at)] && word_starts_at(filter, text + at))
            return true;
    for (; at < length; at++)
        if (word_starts_at(filter, text + at))
            return true;
    return false;
}

/* The ASCII character that the escape at `at` stands for, if a word may hold it; else 0. */
static int escaped_character(const char *at)
{
    if (at[1] == '/')
        return '/';
    if (!text_starts_with(at + 1, "u00") || !isxdigit((unsigned char)at[4]))
        return 0;
    long code = strtol((const char[]){at[4], at[5], '\0'}, NULL, 16);
    return code < ASCII_END ? (int)code : 0;
}

/* An API server escapes only such as <, > and &, but a proxy may write the JSON anew. */
static bool may_hide_word(const struct word_filter *filter, const char *text)
{
    for (const char *at = text; (at = strchr(at, '\\')); at++)
        if (filter->letters[tolower(escaped_character(at))])
            return true;
    return false;
}

/* What is damaged or stripped must reach the parser, which refuses it. */
static bool looks_like_workload(const char *text, size_t length)
{
    const char *containers = strstr(text, "\"containers\":[{\"");
    return containers && strstr(containers, "\"image\":\"") && strlen(text) == length;
}

bool word_filter_rules_out(const struct word_filter *filter, const char *text, size_t length)
{
    return filter->words.count > 0 && !has_word(filter, text, length) &&
           !may_hide_word(filter, text) && looks_like_workload(text, length);
}
