/* Candidates for a shell, from the option tables, the kubeconfig and the catalog. No network. */
#include "commands.h"

#include "drarbac/base/buf.h"
#include "drarbac/catalog/catalog.h"
#include "drarbac/kube/kubeconfig.h"

#include <string.h>

/* The directives of kubectl's protocol. */
enum { FILES = 0, NO_SPACE = 2, NO_FILES = 4 };

struct completer {
    struct arena *arena;
    const struct command *command;
    const char *kubeconfig;
    const char *operand;
    const struct option *awaiting; /* the flag whose value the last word is */
    const char *kept;              /* what each candidate is printed after */
    const char *typed;
    struct buf lines;
};

static void offer(struct completer *completer, const char *candidate, const char *description)
{
    if (!text_starts_with(candidate, completer->typed) ||
        !text_equal(candidate, text_escape(completer->arena, candidate)))
        return;
    buf_printf(&completer->lines, "%s%s%s%s\n", completer->kept, candidate, description ? "\t" : "",
               text_or(description, ""));
}

static void offer_all(struct completer *completer, struct strings candidates, const char *suffix)
{
    VEC_EACH (const char *const, candidate, &candidates)
        offer(completer, arena_printf(completer->arena, "%s%s", *candidate, suffix), NULL);
}

static struct strings kubeconfig_section(struct completer *completer,
                                         enum kubeconfig_section section)
{
    struct error ignored;
    const struct kubeconfig *config =
        kubeconfig_load(completer->arena, completer->kubeconfig, &ignored);
    return config ? kubeconfig_names(completer->arena, config, section) : (struct strings){0};
}

static struct catalog embedded_catalog(struct arena *arena)
{
    struct catalog catalog = {0};
    struct error ignored;
    return catalog_load_embedded(arena, &catalog, &ignored) ? catalog : (struct catalog){0};
}

static struct strings component_names(struct arena *arena)
{
    struct catalog catalog = embedded_catalog(arena);
    return catalog_component_names(arena, &catalog);
}

static struct strings vendor_names(struct arena *arena, const char *component_name)
{
    struct catalog catalog = embedded_catalog(arena);
    struct strings names = {0};

    VEC_EACH (const struct component, component, &catalog.components)
        VEC_EACH (const struct vendor, vendor, &component->vendors)
            if (!component_name || text_equal(component_name, component->name))
                strings_add_once(arena, &names, vendor->name);
    strings_sort(&names);
    return names;
}

static void offer_commands(struct completer *completer)
{
    for (const struct command *command = command_table; command->name; command++)
        offer(completer, command->name, command->summary);
}

/* Returns the directive. */
static int offer_values(struct completer *completer, enum completion completion,
                        struct strings choices)
{
    switch (completion) {
    case COMPLETE_FILES:
        return FILES;
    case COMPLETE_CONTEXTS:
        offer_all(completer, kubeconfig_section(completer, KUBECONFIG_CONTEXTS), "");
        break;
    case COMPLETE_CLUSTERS:
        offer_all(completer, kubeconfig_section(completer, KUBECONFIG_CLUSTERS), "");
        break;
    case COMPLETE_USERS:
        offer_all(completer, kubeconfig_section(completer, KUBECONFIG_USERS), "");
        break;
    case COMPLETE_COMPONENTS:
        offer_all(completer, component_names(completer->arena), "");
        break;
    case COMPLETE_VENDORS:
        offer_all(completer, vendor_names(completer->arena, completer->operand), "");
        break;
    case COMPLETE_TARGETS:
        offer_all(completer, component_names(completer->arena), "=");
        offer(completer, "kubernetes=", NULL);
        return NO_FILES | NO_SPACE;
    case COMPLETE_COMMANDS:
        offer_commands(completer);
        offer(completer, "options", "The connection flags");
        break;
    case COMPLETE_CHOICES:
    case COMPLETE_FORMATS:
        offer_all(completer, choices, "");
        break;
    }
    return NO_FILES;
}

static int offer_option_values(struct completer *completer, const struct option *option)
{
    const char *comma = strrchr(completer->typed, ',');

    if (comma && option->value_name && strchr(option->value_name, ',')) {
        completer->kept = arena_strndup(completer->arena, completer->typed,
                                        (size_t)(comma + 1 - completer->typed));
        completer->typed = comma + 1;
    }
    option = option_find(option->name, 0, completer->command);
    return offer_values(completer, option->completion, option_choices(completer->arena, option));
}

static void offer_flags(struct completer *completer)
{
    for (const struct option *option = option_table; option->name; option++) {
        if (!option_suits(option, completer->command) ||
            option != option_find(option->name, 0, completer->command))
            continue;
        offer(completer, arena_printf(completer->arena, "--%s", option->name), option->help);
        if (option->letter)
            offer(completer, arena_printf(completer->arena, "-%c", option->letter), option->help);
    }
}

/* The flag that a word is, with or without "=VALUE"; or NULL. */
static const struct option *option_of(struct arena *arena, const char *word)
{
    size_t length = strcspn(word, "=");
    if (text_starts_with(word, "--"))
        return option_find(arena_strndup(arena, word + 2, length - 2), 0, NULL);
    return word[0] == '-' && length == 2 ? option_find(NULL, word[1], NULL) : NULL;
}

static void take_word(struct completer *completer, const char *word)
{
    const struct option *option = completer->awaiting;
    const char *value = word;

    completer->awaiting = NULL;
    if (!option && word[0] != '-') {
        completer->operand = completer->command ? word : NULL;
        completer->command = completer->command ? completer->command : command_named(word);
        return;
    }
    if (!option) {
        option = option_of(completer->arena, word);
        value = strchr(word, '=') ? strchr(word, '=') + 1 : NULL;
    }
    if (option && !value && option->value_name && !option->bare_value)
        completer->awaiting = option;
    if (option && value && text_equal(option->name, "kubeconfig"))
        completer->kubeconfig = text_or(value, NULL);
}

const char *complete_words(struct arena *arena, const struct strings *words)
{
    struct completer completer = {.arena = arena,
                                  .kept = "",
                                  .typed = words->count > 0 ? words->items[words->count - 1] : ""};
    int directive = NO_FILES;

    for (size_t i = 0; i + 1 < words->count; i++) {
        /* What follows are the checked program's own flags. */
        if (!completer.awaiting && text_equal(words->items[i], "--"))
            return arena_printf(arena, ":%d\n", NO_FILES);
        take_word(&completer, words->items[i]);
    }

    const struct option *inline_option = option_of(arena, completer.typed);
    const char *equals = strchr(completer.typed, '=');
    const struct command *command = completer.command;
    if (completer.awaiting) {
        directive = offer_option_values(&completer, completer.awaiting);
    } else if (inline_option && equals) {
        completer.typed = equals + 1;
        directive = offer_option_values(&completer, inline_option);
    } else if (completer.typed[0] == '-') {
        offer_flags(&completer);
    } else if (!command) {
        offer_commands(&completer);
    } else if (command->operand && !completer.operand) {
        directive = offer_values(&completer, command->completion,
                                 command->choices ? text_split(arena, command->choices, ' ')
                                                  : (struct strings){0});
    }
    buf_printf(&completer.lines, ":%d\n", directive);
    return buf_take(&completer.lines, arena);
}
