#include "drarbac/cli/options.h"

#include "drarbac/base/product.h"
#include "drarbac/report/format.h"

#include <string.h>

struct use {
    const struct option *option;
    const char *value;
};

struct parser {
    struct arena *arena;
    const struct strings *words;
    size_t next;
    struct arguments *arguments;
    VEC(struct use) uses;
    struct error *error;
};

const struct command *command_named(const char *name)
{
    for (const struct command *command = command_table; command->name; command++)
        if (text_equal(command->name, name))
            return command;
    return NULL;
}

bool option_suits(const struct option *option, const struct command *command)
{
    return !command || (option->commands & (command->flag | FOR_CONNECTION)) != 0;
}

struct strings option_choices(struct arena *arena, const struct option *option)
{
    struct strings choices = {0};

    if (option->choices)
        return text_split(arena, option->choices, ' ');
    for (const struct format *format = format_table;
         option->completion == COMPLETE_FORMATS && format->name; format++)
        if (*format->name && ((option->commands == FOR_CHECK && format->check) ||
                              (option->commands == FOR_GRANTS && format->grants) ||
                              (option->commands == FOR_FIX && format->patch) ||
                              (option->commands == FOR_REQUIREMENTS && format->requirements)))
            strings_add(arena, &choices, format->name);
    return choices;
}

const struct option *option_find(const char *name, char letter, const struct command *command)
{
    const struct option *found = NULL;
    for (const struct option *option = option_table; option->name; option++)
        if ((name ? text_equal(option->name, name) : option->letter == letter) &&
            (!found || !option_suits(found, command)))
            found = option;
    return found;
}

static void echo(struct parser *parser, const struct option *option, const char *value)
{
    /* A URL can hold a password. */
    bool secret = option->echo == ECHO_PLACEHOLDER ||
                  (text_equal(option->value_name, "URL") && strpbrk(value, "@?"));

    *VEC_PUSH(parser->arena, &parser->arguments->repeated.connection) = (struct kubectl_flag){
        option->letter ? arena_strndup(parser->arena, &option->letter, 1) : option->name,
        secret ? option->value_name : value, !option->value_name};
}

/* `value` is what followed "=", or NULL. */
static bool take(struct parser *parser, const struct option *option, const char *value)
{
    void *member = (char *)parser->arguments + option->offset;
    bool on = true;

    if (!value && !option->value_name)
        value = "true";
    else if (!value && option->bare_value)
        value = option->bare_value;
    else if (!value && parser->next < parser->words->count)
        value = parser->words->items[parser->next++];
    if (!value) {
        error_set(parser->error, "--%s needs a value", option->name);
        return FAIL_HINT(parser->error, "write --%s %s", option->name, option->value_name);
    }
    if (!option->value_name && !text_to_bool(value, &on))
        return FAIL(parser->error, "--%s takes true or false, or no value", option->name);
    /* kubectl still takes the booleans that its --dry-run once had. */
    if (option->bare_value && text_to_bool(value, &on))
        value = on ? option->bare_value : "none";

    if (option->type == OPTION_SWITCH)
        *(bool *)member = on;
    else if (option->type == OPTION_OPTIONAL_BOOL)
        *(enum optional_bool *)member = on ? OPTIONAL_TRUE : OPTIONAL_FALSE;
    else if (option->type == OPTION_TEXT)
        *(const char **)member = value;
    else
        strings_add(parser->arena, member, value);
    if (option->echo != ECHO_NEVER)
        echo(parser, option, value);
    *VEC_PUSH(parser->arena, &parser->uses) = (struct use){option, value};
    return true;
}

static bool refuse_flag(struct parser *parser, const char *dashes, const char *name)
{
    struct strings names = {0};
    for (const struct option *option = option_table; option->name; option++)
        strings_add(parser->arena, &names, option->name);

    const char *closest = strings_closest(&names, name);
    error_set(parser->error, "unknown flag %s%s", dashes, name);
    if (closest)
        return FAIL_HINT(parser->error, "did you mean --%s?", closest);
    return FAIL_HINT(parser->error, "see " PRODUCT_COMMAND " help");
}

static bool parse_long(struct parser *parser, const char *word)
{
    const char *equals = strchr(word, '=');
    char *name = arena_strndup(parser->arena, word, strcspn(word, "= "));

    for (char *at = name; (at = strchr(at, '_'));)
        *at = '-';
    const struct option *option = option_find(name, 0, NULL);
    if (option && word[strlen(name)] == ' ')
        return FAIL(parser->error, "--%s and its value are quoted as one word", name);
    return option ? take(parser, option, equals ? equals + 1 : NULL)
                  : refuse_flag(parser, "--", name);
}

static bool parse_letters(struct parser *parser, const char *word)
{
    const char *whole = arena_strndup(parser->arena, word, strcspn(word, "="));

    /* -namespace would otherwise be -n with the value "amespace". */
    if (strlen(whole) > 2 && option_find(whole, 0, NULL))
        return refuse_flag(parser, "-", whole);
    for (const char *at = word; *at; at++) {
        const struct option *option = option_find(NULL, *at, NULL);
        if (!option)
            return refuse_flag(parser, "-", arena_strndup(parser->arena, at, 1));
        if (at[1] == '=')
            return take(parser, option, at + 2);
        if (option->value_name)
            return take(parser, option, at[1] ? at + 1 : NULL);
        if (!take(parser, option, NULL))
            return false;
    }
    return true;
}

static bool take_word(struct parser *parser, const char *word)
{
    struct arguments *arguments = parser->arguments;
    struct strings names = {0};

    if (arguments->command) {
        strings_add(parser->arena, &arguments->operands, word);
        return true;
    }
    arguments->command = command_named(word);
    if (arguments->command)
        return true;

    for (const struct command *command = command_table; command->name; command++)
        strings_add(parser->arena, &names, command->name);
    const char *closest = strings_closest(&names, word);
    error_set(parser->error, "unknown command \"%.20s\"", word);
    if (closest)
        return FAIL_HINT(parser->error, "did you mean \"%s\"?", closest);
    return FAIL_HINT(parser->error, "the commands are %s", strings_in_prose(parser->arena, &names));
}

/* After "--", a command and its operand may still be named. Other words are the program's. */
static bool take_late_word(struct parser *parser, const char *word)
{
    struct arguments *arguments = parser->arguments;
    const struct command *command = arguments->command;
    bool takes_flags = command && command->flag & (FOR_FINDING | FOR_REQUIREMENTS);

    if (!takes_flags || (word[0] != '-' && arguments->program_flags.count == 0))
        return take_word(parser, word);
    strings_add(parser->arena, &arguments->program_flags, word);
    return true;
}

static bool check_use(struct parser *parser, struct use use)
{
    const struct command *command = parser->arguments->command;
    const struct option *option = option_find(use.option->name, 0, command);

    if (!option_suits(option, command)) {
        error_set(parser->error, "%s does not take --%s", command->name, option->name);
        if (option->group == HELP_FLEET && command->flag & (FOR_FIX | FOR_PRUNE))
            return FAIL_HINT(parser->error,
                             "it changes one cluster at a time: run it with --context for each");
        return FAIL_HINT(parser->error, "see " PRODUCT_COMMAND " help %s", command->name);
    }
    /* An unset variable in a script must not widen a check, as it would if "" meant "not given". */
    if (!*use.value && !(option->commands & FOR_CONNECTION))
        return FAIL(parser->error, "--%s has an empty value", option->name);
    struct strings choices = option_choices(parser->arena, option);
    return choices.count == 0 || strings_have(&choices, use.value) ||
           FAIL(parser->error, "%s takes --%s=%s", command->name, option->name,
                strings_join(parser->arena, &choices, "|"));
}

static bool check_operands(struct parser *parser)
{
    const struct arguments *arguments = parser->arguments;
    const struct command *command = arguments->command;
    const char *first = arguments->operands.count > 0 ? arguments->operands.items[0] : NULL;

    if (arguments->operands.count <= (command->operand ? 1U : 0U))
        return true;
    error_set(parser->error, "%s takes %s argument", command->name,
              command->operand ? "at most one" : "no");
    if (arguments->dry_run &&
        (text_equal(first, "server") || text_equal(first, "client") || text_equal(first, "none")))
        return FAIL_HINT(parser->error, "write --dry-run=%s", first);
    if (command->flag & FOR_FINDING)
        return FAIL_HINT(
            parser->error,
            "name a component with --component, each file with -f, and after -- only flags");
    return FAIL_HINT(parser->error, "see " PRODUCT_COMMAND " help %s", command->name);
}

bool arguments_parse(struct arena *arena, const struct strings *words, struct arguments *arguments,
                     struct error *error)
{
    struct parser parser = {.arena = arena, .words = words, .arguments = arguments, .error = error};
    bool flags_ended = false;
    struct error later;

    *arguments = (struct arguments){0};
    while (parser.next < words->count) {
        const char *word = words->items[parser.next++];
        bool parsed = true;
        if (flags_ended)
            parsed = take_late_word(&parser, word);
        else if (word[0] != '-' || !word[1])
            parsed = take_word(&parser, word);
        else if (text_equal(word, "--")) {
            flags_ended = true;
            arguments->has_program_flags = arguments->command != NULL;
        } else
            parsed =
                word[1] == '-' ? parse_long(&parser, word + 2) : parse_letters(&parser, word + 1);
        /* The rest is still read, since it may say in which format to report the first error. */
        if (!parsed)
            parser.error = &later;
    }
    if (parser.error != error)
        return false;
    if (!arguments->command || arguments->help)
        return true;
    VEC_EACH (const struct use, use, &parser.uses)
        if (!check_use(&parser, *use))
            return false;
    return check_operands(&parser);
}
