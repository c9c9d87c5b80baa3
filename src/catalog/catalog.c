#include "drarbac/catalog/catalog.h"

#include <ctype.h>
#include <string.h>

struct strings catalog_component_names(struct arena *arena, const struct catalog *catalog)
{
    struct strings names = {0};
    VEC_EACH (const struct component, component, &catalog->components)
        strings_add(arena, &names, component->name);
    return names;
}

const struct component *catalog_component(const struct catalog *catalog, const char *name,
                                          struct error *error)
{
    VEC_EACH (const struct component, component, &catalog->components)
        if (text_equal(component->name, name))
            return component;

    struct arena scratch = {0};
    struct strings names = catalog_component_names(&scratch, catalog);
    error_set(error, "unknown component \"%s\"", name);
    error_set_hint(error, "the catalog has %s; --catalog adds others",
                   strings_in_prose(&scratch, &names));
    arena_free(&scratch);
    return NULL;
}

static void add_group(struct arena *arena, struct strings *groups, const char *group)
{
    if (name_is_subdomain(text_or(group, "")))
        strings_add_once(arena, groups, group);
}

static void add_groups(struct arena *arena, struct strings *groups,
                       const struct component *component)
{
    VEC_EACH (const struct need, need, &component->needs) {
        VEC_EACH (const struct resource, resource, &need->resources)
            add_group(arena, groups, resource->group);
        VEC_EACH (const struct resource, resource, &need->required_where)
            add_group(arena, groups, resource->group);
    }
    VEC_EACH (const struct provider, provider, &component->providers)
        if (provider->node_class)
            add_group(arena, groups, resource_parse(arena, provider->node_class).group);
    VEC_EACH (const struct managed_sign, sign, &component->managed_signs)
        add_group(arena, groups, resource_parse(arena, sign->name).group);
}

struct strings catalog_groups(struct arena *arena, const struct catalog *catalog)
{
    struct strings groups = {0};
    strings_add(arena, &groups, DRA_GROUP);
    add_groups(arena, &groups, &catalog->unnamed);
    VEC_EACH (const struct component, component, &catalog->components)
        add_groups(arena, &groups, component);
    return groups;
}

/* The parts of a glob that stand for themselves, in lower case. */
static struct strings literal_parts(struct arena *arena, const char *pattern)
{
    struct strings parts = {0};

    while (*pattern) {
        size_t length = strcspn(pattern, "*?[\\");
        char *part = arena_strndup(arena, pattern, length);
        for (char *at = part; *at; at++)
            *at = (char)tolower((unsigned char)*at);
        strings_add(arena, &parts, part);
        pattern += length;
        /* What follows a class or an escape is not worth telling apart. */
        if (*pattern != '*' && *pattern != '?')
            break;
        pattern++;
    }
    return parts;
}

/* Sees to it that whatever matches `pattern` holds one of `words`. False if that cannot be done. */
static bool add_word_for(struct arena *arena, struct strings *words, const char *pattern)
{
    struct strings parts = literal_parts(arena, pattern);
    const char *longest = "";

    VEC_EACH (const char *const, part, &parts) {
        VEC_EACH (const char *const, word, words)
            if (strstr(*part, *word))
                return true;
        if (strlen(*part) > strlen(longest))
            longest = *part;
    }
    if (*longest)
        strings_add(arena, words, longest);
    return *longest != '\0';
}

static bool add_words_for(struct arena *arena, struct strings *words,
                          const struct strings *patterns)
{
    VEC_EACH (const char *const, pattern, patterns)
        if (!add_word_for(arena, words, *pattern))
            return false;
    return true;
}

static bool add_search_words(struct arena *arena, struct strings *words,
                             const struct component *component)
{
    bool possible = add_words_for(arena, words, &component->search_words) &&
                    add_word_for(arena, words, component->name) &&
                    add_words_for(arena, words, &component->executables) &&
                    add_words_for(arena, words, &component->marker_variables) &&
                    add_words_for(arena, words, &component->likely_images);

    /* A flag's value may be in the next word. */
    VEC_EACH (const char *const, flag, &component->marker_flags)
        possible =
            possible && add_word_for(arena, words,
                                     arena_printf(arena, "-%.*s", (int)strcspn(*flag, "="), *flag));
    VEC_EACH (const struct vendor, vendor, &component->vendors) {
        possible = possible && add_words_for(arena, words, &vendor->images);
        VEC_EACH (const struct known_digest, digest, &vendor->digests)
            possible = possible && add_word_for(arena, words, digest->name);
    }
    return possible;
}

struct strings catalog_search_words(struct arena *arena, const struct catalog *catalog)
{
    struct strings words = {0};
    VEC_EACH (const struct component, component, &catalog->components)
        if (!add_search_words(arena, &words, component))
            return (struct strings){0};
    return words;
}
