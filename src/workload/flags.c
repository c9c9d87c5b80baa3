#include "flags.h"

#include <stdint.h>
#include <string.h>

static bool is_boolean(const struct component *component, const char *name)
{
    VEC_EACH (const struct catalog_switch, which, &component->switches)
        if (text_equal(which->flag, name) && which->values.count == 0)
            return true;
    return strings_have(&component->boolean_flags, name);
}

static struct flag read_flag(struct arena *arena, struct value word, bool go_style)
{
    size_t dashes = word.text[1] == '-' ? 2 : 1;
    size_t equals = value_find(word, '=');
    char *name = arena_strndup(arena, word.text + dashes, equals - dashes);
    struct flag flag = {.name = name, .malformed = dashes == 1 && !go_style};

    for (char *at = name; !go_style && (at = strchr(at, '_'));)
        *at = '-';
    if (word.text[equals])
        flag.value = value_slice(arena, word, equals + 1, SIZE_MAX);
    return flag;
}

static bool may_be_any_flag(struct value word)
{
    const struct hole *first = word.holes.count > 0 ? word.holes.items : NULL;
    return first &&
           (first->start == 0 || (*word.text == '-' && first->start < value_find(word, '=')));
}

void flags_parse(struct arena *arena, const struct component *component,
                 const struct value_list *words, struct launch *launch)
{
    bool go_style = component->flag_style == FLAG_STYLE_GO;

    for (size_t i = 0; i < words->count && !text_equal(words->items[i].text, "--"); i++) {
        struct value word = words->items[i];
        if (may_be_any_flag(word)) {
            *VEC_PUSH(arena, &launch->flags) = (struct flag){.value = word};
            continue;
        }
        /* Go's parser stops at the first word that is no flag; pflag's goes on. */
        if (word.text[0] != '-' || !word.text[1]) {
            if (go_style)
                break;
            continue;
        }
        struct flag flag = read_flag(arena, word, go_style);
        const struct value *next = i + 1 < words->count ? &words->items[i + 1] : NULL;
        if (!flag.value.text && next && *next->text != '-' && !is_boolean(component, flag.name)) {
            flag.value = *next;
            /* Not every boolean flag is known, so an unreadable word may yet be a flag itself. */
            i += !may_be_any_flag(*next);
        }
        *VEC_PUSH(arena, &launch->flags) = flag;
    }
}

void launch_add_flags(struct arena *arena, const struct component *component,
                      const struct strings *words, struct launch *launch)
{
    struct value_list known = {0};
    VEC_EACH (const char *const, word, words)
        *VEC_PUSH(arena, &known) = value_known(*word);
    flags_parse(arena, component, &known, launch);
}

struct value launch_flag(const struct launch *launch, const char *name)
{
    struct value value = {0};
    VEC_EACH (const struct flag, flag, &launch->flags)
        if (name && text_equal(flag->name, name))
            value = flag->value;
    return value;
}
