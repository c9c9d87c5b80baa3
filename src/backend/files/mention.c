#include "mention.h"

#include <ctype.h>
#include <string.h>

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyz0123456789-."

enum { LONGEST_DOMAIN = 253 };

static char *lower_case(struct arena *arena, const char *text)
{
    char *copy = arena_strdup(arena, text);
    for (char *at = copy; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    return copy;
}

static bool is_rest_of_domain(const char *text)
{
    size_t length = 0;
    while (length < LONGEST_DOMAIN && text[length] && strchr(NAME_CHARACTERS, text[length]))
        length++;
    return *text == '.' && text[length] == '/';
}

static bool has_word(struct arena *scratch, const char *text, const char *word)
{
    word = lower_case(scratch, word);
    for (const char *at = text; *word && (at = strstr(at, word)); at++)
        if (!is_rest_of_domain(at + strlen(word)))
            return true;
    return false;
}

/* It takes a tag or a digest to tell an image such as kubernetes/autoscaler from an address. */
static bool has_image(struct arena *scratch, const char *text, const char *pattern)
{
    pattern += strspn(pattern, "*");
    return has_word(scratch, text, arena_printf(scratch, "%s:", pattern)) ||
           has_word(scratch, text, arena_printf(scratch, "%s@", pattern));
}

bool mentions_component(const char *text, const struct component *component)
{
    struct arena scratch = {0};

    text = lower_case(&scratch, text);
    bool found = has_word(&scratch, text, component->name);
    VEC_EACH (const char *const, word, &component->executables)
        found = found || has_word(&scratch, text, *word);
    VEC_EACH (const char *const, word, &component->marker_variables)
        found = found || has_word(&scratch, text, *word);
    VEC_EACH (const struct vendor, vendor, &component->vendors)
        VEC_EACH (const char *const, pattern, &vendor->images)
            found = found || has_image(&scratch, text, *pattern);
    arena_free(&scratch);
    return found;
}

/* Ends the next word of `*rest` with a NUL and returns it, or NULL if there is none. */
static const char *cut_word(char **rest)
{
    char *word = *rest + strcspn(*rest, NAME_CHARACTERS);
    char *end = word + strspn(word, NAME_CHARACTERS);

    *rest = end + (*end != '\0');
    *end = '\0';
    return *word ? word : NULL;
}

void mention_add_name(struct arena *arena, struct map *names, const char *name)
{
    char *rest = lower_case(arena, name);
    const char *last = NULL;

    /* Of a name such as system:scaler, the last word is the one that tells. */
    for (const char *word; (word = cut_word(&rest));)
        last = word;
    if (last)
        map_put(arena, names, last, names);
}

bool mentions_name(const char *text, const struct map *names)
{
    struct arena scratch = {0};
    char *rest = lower_case(&scratch, text);
    const char *word;

    while ((word = cut_word(&rest)) && !map_get(names, word))
        continue;
    arena_free(&scratch);
    return word != NULL;
}
