#include "commands.h"
#include "console.h"

#include "drarbac/base/product.h"

enum { INDENT = 2, SUMMARY_COLUMN = 17, FLAG_COLUMN = 30 };

/* Help is read in pagers too, so it has one width wherever it goes. */
static struct page help_page(struct arena *arena)
{
    return (struct page){.arena = arena, .style.width = CONSOLE_USUAL_WIDTH};
}

static void add_text(struct page *page, const char *text)
{
    page_flow(page, TONE_PLAIN, 0, text);
    page_newline(page);
}

static void add_section(struct page *page, const char *heading)
{
    page_separate(page);
    add_text(page, heading);
}

/* A term, and at `column` what it means. */
static void add_entry(struct page *page, const char *term, size_t column, const char *text)
{
    page_pad(page, INDENT);
    page_write(page, TONE_PLAIN, term);
    if (page->column + INDENT > column)
        page_newline(page);
    page_pad(page, column);
    page_flow(page, TONE_PLAIN, column, text);
    page_newline(page);
}

/* A switch, so that the compiler finds a group with no heading. */
static const char *group_heading(enum help_group group)
{
    switch (group) {
    case HELP_CHANGE:
        return "To change the cluster, or only see the change:";
    case HELP_CHOOSE:
        return "To choose components and accounts:";
    case HELP_UPGRADE:
        return "To plan an upgrade:";
    case HELP_LOGS:
        return "To see what is being refused now:";
    case HELP_FILES:
        return "To judge files before they are applied:";
    case HELP_FLEET:
        return "To cover many clusters:";
    case HELP_LIMITS:
        return "To work around what cannot be seen or is not known:";
    case HELP_OUTPUT:
        return "To shape the output:";
    case HELP_KUBECTL:
    case HELP_GROUP_COUNT:
        break;
    }
    return "Connection flags, as in kubectl:";
}

static void add_option(struct page *page, const struct option *option)
{
    struct arena *arena = page->arena;
    const char *value = !option->value_name  ? ""
                        : option->bare_value ? arena_printf(arena, "[=%s]", option->value_name)
                                             : arena_printf(arena, " %s", option->value_name);
    const char *letter = option->letter ? arena_printf(arena, "-%c,", option->letter) : "   ";
    struct strings choices = option_choices(arena, option);

    add_entry(page, arena_printf(arena, "%s --%s%s", letter, option->name, value), FLAG_COLUMN,
              choices.count > 0 ? arena_printf(arena, "%s (%s)", option->help,
                                               strings_join(arena, &choices, ", "))
                                : option->help);
}

static void add_options(struct page *page, unsigned commands)
{
    for (enum help_group group = 0; group < HELP_GROUP_COUNT; group++) {
        bool has_heading = false;
        for (const struct option *option = option_table; option->name; option++) {
            if (!(option->commands & commands) || option->group != group)
                continue;
            if (!has_heading)
                add_section(page, group_heading(group));
            has_heading = true;
            add_option(page, option);
        }
    }
}

static void add_overview(struct page *page)
{
    add_text(page, "Checks that Cluster Autoscaler and Karpenter have the permissions that they "
                   "need, above all for Dynamic Resource Allocation (DRA), and grants what is "
                   "missing.");
    add_section(page, "Usage:");
    page_command(page, INDENT, PRODUCT_COMMAND " COMMAND [flags]");
    add_section(page, "Commands:");
    for (const struct command *command = command_table; command->name; command++)
        add_entry(page, command->name, SUMMARY_COLUMN, command->summary);
    add_section(page, "Examples:");
    page_command(page, INDENT, PRODUCT_COMMAND " check");
    page_command(page, INDENT, PRODUCT_COMMAND " fix");
    add_section(page, "\"" PRODUCT_COMMAND " help COMMAND\" shows its flags and examples.");
}

static void add_command(struct page *page, const struct command *command)
{
    struct arena *arena = page->arena;
    struct strings description = text_split(arena, command->description, '\n');
    struct strings examples = text_split(arena, command->examples, '\n');
    bool takes_program_flags = command->flag & (FOR_FINDING | FOR_REQUIREMENTS);

    add_text(page, text_trim(arena, strings_join(arena, &description, " ")));
    add_section(page, "Usage:");
    page_command(page, INDENT,
                 arena_printf(arena, PRODUCT_COMMAND " %s%s%s [flags]%s", command->name,
                              command->operand ? " " : "", text_or(command->operand, ""),
                              takes_program_flags ? " [-- PROGRAM FLAGS]" : ""));
    add_section(page, "Examples:");
    VEC_EACH (const char *const, line, &examples) {
        const char *words = text_trim(arena, *line);
        if (*words == '#')
            page_block(page, "  ", words);
        else if (*words)
            page_command(page, INDENT, words);
    }
    add_options(page, command->flag);
    page_separate(page);
}

const char *help_text(struct arena *arena, const struct command *command)
{
    struct page page = help_page(arena);

    if (command)
        add_command(&page, command);
    else
        add_overview(&page);
    if (!command || command->flag & (FOR_FINDING | FOR_PRUNE))
        add_text(&page, "\"" PRODUCT_COMMAND " help options\" shows kubectl's connection flags.");
    return arena_printf(arena, "%s\n", text_trim(arena, page_take(&page)));
}

int help_command(struct arena *arena, const struct arguments *arguments)
{
    const char *topic = arguments->operands.count > 0 ? arguments->operands.items[0] : NULL;
    const struct command *command = command_named(topic);
    struct error error;

    if (text_equal(topic, "options")) {
        struct page page = help_page(arena);
        add_options(&page, FOR_CONNECTION);
        console_write(stdout, page_take(&page));
    } else if (command || !topic) {
        console_write(stdout, help_text(arena, command));
    } else {
        error_set(&error, "there is no help on \"%s\"", topic);
        error_set_hint(&error, PRODUCT_COMMAND " help lists the commands");
        return console_fail(&error);
    }
    return EXIT_OK;
}
