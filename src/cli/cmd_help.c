#include "commands.h"
#include "console.h"

#include "drarbac/base/product.h"

#include <string.h>

enum { HELP_COLUMN = 36 };

static void add_options(struct arena *arena, struct buf *text, unsigned commands)
{
    for (const struct option *option = option_table; option->name; option++) {
        if (!(option->commands & commands))
            continue;
        const char *value = !option->value_name  ? ""
                            : option->bare_value ? arena_printf(arena, "[=%s]", option->value_name)
                                                 : arena_printf(arena, " %s", option->value_name);
        const char *spelling =
            option->letter
                ? arena_printf(arena, "  -%c, --%s%s", option->letter, option->name, value)
                : arena_printf(arena, "      --%s%s", option->name, value);
        if (strlen(spelling) + 2 > HELP_COLUMN) {
            buf_printf(text, "%s\n", spelling);
            spelling = "";
        }
        buf_printf(text, "%-*s%s", HELP_COLUMN, spelling, option->help);
        struct strings choices = option_choices(arena, option);
        if (choices.count > 0)
            buf_printf(text, " (%s)", strings_join(arena, &choices, ", "));
        buf_add_char(text, '\n');
    }
}

static void add_overview(struct buf *text)
{
    buf_add(text,
            "Checks that Cluster Autoscaler and Karpenter hold the permissions that they need,\n"
            "above all for Dynamic Resource Allocation, and grants what is missing.\n\n"
            "Usage:\n  " PRODUCT_COMMAND " COMMAND [flags]\n\nCommands:\n");
    for (const struct command *command = command_table; command->name; command++)
        buf_printf(text, "  %-15s%s\n", command->name, command->summary);
    buf_add(text, "\nExamples:\n"
                  "  " PRODUCT_COMMAND " check\n"
                  "  " PRODUCT_COMMAND " fix\n\n"
                  "\"" PRODUCT_COMMAND " help COMMAND\" has its flags and examples.\n");
}

const char *help_text(struct arena *arena, const struct command *command)
{
    struct buf text = {0};

    if (command) {
        buf_printf(
            &text, "%s\nUsage:\n  " PRODUCT_COMMAND " %s%s%s [flags]%s\n\nExamples:\n%s\nFlags:\n",
            command->description, command->name, command->operand ? " " : "",
            text_or(command->operand, ""),
            command->flag & (FOR_CHECK | FOR_FIX | FOR_REQUIREMENTS) ? " [-- PROGRAM FLAGS]" : "",
            command->examples);
        add_options(arena, &text, command->flag);
    } else {
        add_overview(&text);
    }
    if (!command || command->flag & (FOR_CHECK | FOR_FIX))
        buf_printf(&text,
                   "%s\"" PRODUCT_COMMAND " help options\" has kubectl's connection flags.\n",
                   command ? "\n" : "");
    return buf_take(&text, arena);
}

int help_command(struct arena *arena, const struct arguments *arguments)
{
    const char *topic = arguments->operands.count > 0 ? arguments->operands.items[0] : NULL;
    const struct command *command = command_named(topic);
    struct error error;

    if (text_equal(topic, "options")) {
        struct buf text = {0};
        buf_add(&text, "Connection flags, as in kubectl:\n");
        add_options(arena, &text, FOR_CONNECTION);
        console_write(stdout, buf_take(&text, arena));
    } else if (command || !topic) {
        console_write(stdout, help_text(arena, command));
    } else {
        error_set(&error, "there is no help on \"%s\"", topic);
        error_set_hint(&error, PRODUCT_COMMAND " help lists the commands");
        return console_fail(&error);
    }
    return EXIT_OK;
}
