/*
 * The last screen of a text report: the verdict, what is missing, its effect, its cause, its owner
 * and the next command. What is told here is left out above, and what does not fit stays there.
 */
#include "text_groups.h"

#include <stdint.h>
#include <string.h>

/* A screen of 80 by 24, less a line for the prompt. */
enum { SCREEN_WIDTH = 80, MOST_LINES = 23, MOST_FLEET_COMMAND_LINES = 8 };
/* No more fit a screen, so a long report need not try them all. */
enum { MOST_GROUPS = 8, MOST_STATEMENTS = 24 };

/* How many bytes of a text are shown. Each is tried in turn, until the ending fits. */
static const size_t limits[] = {SIZE_MAX, 400, 260, 190, 120, 60};

struct choice {
    const struct statement *statement;
    size_t limit;
};

struct ending {
    const struct check_output *output;
    const struct groups *groups;
    VEC(struct choice) choices;

    const char *invitation;
    struct cluster_commands commands;
    /* If fewer than all, the whole list is printed above the verdict. */
    size_t commands_shown;
    bool points_at_caution;
    size_t step_lines;
};

/* Whether it keeps a check from passing, and `fix` does not change that. */
static bool is_obstacle(const struct diagnostic *diagnostic)
{
    return diagnostic_kind(diagnostic) <= DIAGNOSTIC_KIND_BLOCKER ||
           diagnostic->id == DIAGNOSTIC_NEVER_GRANTED || diagnostic->id == DIAGNOSTIC_NAME_TAKEN ||
           diagnostic->id == DIAGNOSTIC_NO_PLACE_FOR_ROLE;
}

static bool fails_the_run(const struct ending *ending, const struct group *group)
{
    if (group->verdict != VERDICT_OK)
        return true;
    for (size_t i = 0; i < group->statements.count; i++)
        if (diagnostic_kind(group->statements.items[i]->diagnostic) == DIAGNOSTIC_KIND_WARNING)
            return ending->output->fails_on_warning &&
                   ending->groups->items[0]->verdict == VERDICT_OK;
    return false;
}

/* Whether it is part of why the group fails the run. */
static bool is_reason(const struct group *group, const struct diagnostic *diagnostic)
{
    if (group->verdict == VERDICT_OK)
        return diagnostic_kind(diagnostic) == DIAGNOSTIC_KIND_WARNING;
    return diagnostic_kind(diagnostic) <= DIAGNOSTIC_KIND_OWNER || is_obstacle(diagnostic);
}

static const struct choice *choice_of(const struct ending *ending,
                                      const struct statement *statement)
{
    VEC_EACH (const struct choice, choice, &ending->choices)
        if (choice->statement == statement)
            return choice;
    return NULL;
}

/* Whether it has a command that the report does not close with. */
static bool has_own_command(const struct ending *ending, const struct statement *statement)
{
    VEC_EACH (const struct cluster_command, own, &statement->commands)
        if (ending->commands.count != 1 ||
            !text_equal(own->command, ending->commands.items->command))
            return true;
    return false;
}

/* A command for an account that nobody vouches for stays beside its own finding. */
static bool shows_commands(const struct choice *choice)
{
    return choice->limit == SIZE_MAX && !choice->statement->diagnostic->names_stranger;
}

static const char *missing_text(struct arena *arena, const struct diagnostic *diagnostic)
{
    return diagnostic_tells_of_missing(diagnostic)
               ? permissions_in_prose(arena, &diagnostic->permissions)
               : "";
}

static bool is_whole(struct arena *arena, const struct ending *ending, const struct choice *choice)
{
    const struct diagnostic *diagnostic = choice->statement->diagnostic;

    return strlen(diagnostic->message) <= choice->limit &&
           strlen(missing_text(arena, diagnostic)) <= choice->limit &&
           (shows_commands(choice) || !has_own_command(ending, choice->statement));
}

static void write_choice(struct page *page, const struct ending *ending, const struct group *group,
                         const struct choice *choice)
{
    struct arena *arena = page->arena;
    const struct statement *statement = choice->statement;
    const struct diagnostic *diagnostic = statement->diagnostic;
    const char *label = statement->is_error ? "Error" : diagnostic_label(diagnostic);
    const char *message = shortened(arena, diagnostic->message, choice->limit);

    if (diagnostic_tells_of_missing(diagnostic)) {
        page_paragraph(page, TONE_BAD, label,
                       shortened(arena, missing_text(arena, diagnostic), choice->limit));
        label = "Effect";
    }
    if (!is_whole(arena, ending, choice))
        message = arena_printf(arena, "%s (More above.)", message);
    page_paragraph(page, diagnostic_tone(diagnostic), label, message);
    if (statement->names.count < group->names.count)
        page_paragraph(page, TONE_PLAIN, "",
                       arena_printf(arena, "Only in %s.", names_briefly(arena, &statement->names)));
    if (!ending->output->is_fleet)
        write_location(page, "", diagnostic->location);
    if (shows_commands(choice) && has_own_command(ending, statement))
        write_cluster_commands(page, PAGE_MARGIN + PAGE_INDENT, &statement->commands);
}

static void write_group_heading(struct page *page, const struct ending *ending,
                                const struct group *group)
{
    const char *names = shortened(page->arena, group_names_briefly(page->arena, group), limits[3]);
    bool is_fleet = ending->output->is_fleet;

    if (!is_fleet && ending->output->reports.items[0]->findings.count == 0)
        return;
    page_phrase(page, TONE_STRONG, group->title);
    if (!is_fleet && group->is_of_findings)
        page_phrase(page, TONE_PLAIN, names);
    if (ending->groups->count > 1 && ending->groups->items[1]->verdict != VERDICT_OK)
        page_phrase(page, verdict_tone(group->verdict), verdict_word(group->verdict));
    page_newline(page);
    if (is_fleet)
        page_paragraph(page, TONE_PLAIN, "In", names);
}

/* Returns whether it had anything to write. Adds the gaps that it leaves out to `more_gaps`. */
static bool write_group(struct page *page, const struct ending *ending, const struct group *group,
                        size_t *more_gaps)
{
    bool is_shown = false;
    size_t left_out = 0;

    for (size_t i = 0; i < group->statements.count; i++) {
        const struct choice *choice = choice_of(ending, group->statements.items[i]);
        if (choice && !is_shown)
            write_group_heading(page, ending, group);
        if (choice)
            write_choice(page, ending, group, choice);
        else
            left_out += diagnostic_tells_of_missing(group->statements.items[i]->diagnostic);
        is_shown = is_shown || choice;
    }
    *more_gaps += is_shown ? left_out : 0;
    return is_shown;
}

static void write_reasons(struct page *page, const struct ending *ending)
{
    struct strings above = {0};
    size_t more_gaps = 0;
    size_t more_findings = 0;

    write_totals(page, ending->output);
    for (size_t i = 0; i < ending->groups->count; i++) {
        const struct group *group = ending->groups->items[i];
        if (fails_the_run(ending, group) && !write_group(page, ending, group, &more_gaps))
            more_findings += group->names.count;
    }
    if (more_gaps > 0)
        strings_add(page->arena, &above, counted(page->arena, more_gaps, "more gap"));
    if (more_findings > 0)
        strings_add(page->arena, &above, counted(page->arena, more_findings, "more finding"));
    if (above.count > 0)
        write_line(page, arena_printf(page->arena, "See %s above.",
                                      strings_in_prose(page->arena, &above)));
}

static void write_step(struct page *page, const struct ending *ending)
{
    const struct cluster_commands shown = {ending->commands.items, ending->commands_shown, 0};

    if (ending->points_at_caution)
        write_line(page, "If you trust that workload, its command is above, beside the caution.");
    if (shown.count == 0 && ending->commands.count > 0)
        write_line(page, "What to run next is just above the verdict.");
    else if (shown.count < ending->commands.count)
        write_line(page, arena_printf(page->arena,
                                      "The commands for all %zu are just above the verdict. The "
                                      "first is:",
                                      ending->commands.count));
    else if (shown.count > 0)
        write_line(page, ending->invitation);
    write_cluster_commands(page, PAGE_INDENT, &shown);
}

/* How many lines of the screen it fills. A line that could not be broken wraps. */
static size_t count_lines(struct style style,
                          void (*write)(struct page *page, const struct ending *ending),
                          const struct ending *ending)
{
    struct arena scratch = {0};
    struct page draft = {.arena = &scratch, .style = style};
    size_t count = 0;

    write(&draft, ending);
    struct strings lines = text_split(&scratch, page_take(&draft), '\n');
    VEC_EACH (const char *const, line, &lines)
        count += (page_width_of(*line, strlen(*line)) + SCREEN_WIDTH - 1) / SCREEN_WIDTH;
    arena_free(&scratch);
    return count;
}

/* Measured at one width, so that a terminal and a pipe get the same words. */
static bool fits(const struct page *page, const struct ending *ending)
{
    struct style style = {.width = SCREEN_WIDTH, .wide = page->style.wide};
    return count_lines(style, write_reasons, ending) + ending->step_lines <= MOST_LINES;
}

static void show_commands(const struct page *page, struct ending *ending, size_t count)
{
    /* Only on a terminal do a fleet's commands become a loop. */
    bool is_piped_list = page->style.width == 0 && count > 1;

    ending->commands_shown = count;
    ending->step_lines =
        count_lines((struct style){.width = is_piped_list ? 0 : SCREEN_WIDTH}, write_step, ending);
}

/* With no `fix` to run, the worst obstacle's own command closes a single report. */
static void choose_other_step(struct arena *arena, struct ending *ending)
{
    for (size_t i = 0; i < ending->groups->count; i++) {
        const struct group *group = ending->groups->items[i];
        for (size_t j = 0; group->verdict != VERDICT_OK && j < group->statements.count; j++) {
            const struct diagnostic *diagnostic = group->statements.items[j]->diagnostic;
            const char *command = diagnostic->command;
            ending->points_at_caution |= command && diagnostic->names_stranger;
            if (!command || diagnostic->names_stranger || !is_obstacle(diagnostic) ||
                ending->commands.count > 0 || ending->output->is_fleet)
                continue;
            ending->invitation = strstr(command, " -f -") || strstr(command, " --log-file -")
                                     ? "Next, pipe the same input to:"
                                     : "Next:";
            *VEC_PUSH(arena, &ending->commands) = (struct cluster_command){"", command};
        }
    }
}

static void choose_step(const struct page *page, struct ending *ending)
{
    const struct cluster_reports *reports = &ending->output->reports;

    for (size_t i = 0; i < reports->count; i++) {
        const struct cluster_report *report = reports->items[i];
        if (!report_fix_command(report))
            continue;
        ending->invitation = fix_invitation(ending->output, report);
        *VEC_PUSH(page->arena, &ending->commands) =
            (struct cluster_command){text_or(report->context, ""), report_fix_command(report)};
    }
    choose_other_step(page->arena, ending);
    show_commands(page, ending, ending->commands.count);
    if (ending->commands.count > 1 && ending->step_lines > MOST_FLEET_COMMAND_LINES)
        show_commands(page, ending, 1);
}

/* The first of that kind that shares a permission with `about`, or else the first; or NULL. */
static const struct statement *first_of(const struct group *group, enum diagnostic_kind kind,
                                        const struct statement *about)
{
    const struct statement *first = NULL;

    for (size_t i = 0; i < group->statements.count; i++) {
        const struct statement *statement = group->statements.items[i];
        if (diagnostic_kind(statement->diagnostic) != kind)
            continue;
        first = first ? first : statement;
        VEC_EACH (const struct permission, permission, &statement->diagnostic->permissions)
            if (about && permissions_have(&about->diagnostic->permissions, *permission))
                return statement;
    }
    return first;
}

static void choose(struct arena *arena, struct ending *ending, const struct statement *statement)
{
    if (statement && !choice_of(ending, statement))
        *VEC_PUSH(arena, &ending->choices) = (struct choice){statement, SIZE_MAX};
}

/* What gave the group its verdict. */
static const struct statement *chief_of(const struct group *group)
{
    static const enum diagnostic_kind kinds[] = {[VERDICT_OK] = DIAGNOSTIC_KIND_WARNING,
                                                 [VERDICT_GAPS] = DIAGNOSTIC_KIND_EFFECT,
                                                 [VERDICT_BLOCKED] = DIAGNOSTIC_KIND_BLOCKER,
                                                 [VERDICT_UNKNOWN] = DIAGNOSTIC_KIND_UNKNOWN};
    return first_of(group, kinds[group->verdict], NULL);
}

/* That, and for gaps their cause, their owner, and whatever keeps `fix` from mending them. */
static void choose_essentials(struct arena *arena, struct ending *ending, const struct group *group)
{
    const struct statement *chief = chief_of(group);

    choose(arena, ending, chief);
    if (group->verdict != VERDICT_GAPS)
        return;
    choose(arena, ending, first_of(group, DIAGNOSTIC_KIND_CAUSE, chief));
    choose(arena, ending, first_of(group, DIAGNOSTIC_KIND_OWNER, NULL));
    for (size_t i = 0; i < group->statements.count; i++)
        if (diagnostic_kind(group->statements.items[i]->diagnostic) == DIAGNOSTIC_KIND_WARNING &&
            is_obstacle(group->statements.items[i]->diagnostic)) {
            choose(arena, ending, group->statements.items[i]);
            break;
        }
}

static bool shorten_to_fit(const struct page *page, struct ending *ending)
{
    for (size_t i = 0; i < COUNT_OF(limits); i++) {
        VEC_EACH (struct choice, choice, &ending->choices)
            choice->limit = limits[i];
        if (!fits(page, ending))
            continue;
        /* Any room that is left goes to making some of them whole again. */
        VEC_EACH (struct choice, choice, &ending->choices) {
            choice->limit = SIZE_MAX;
            if (i > 0 && !fits(page, ending))
                choice->limit = limits[i];
        }
        return true;
    }
    return false;
}

/* The worst group and the first with gaps are always told, however much they must be shortened. */
static void choose_worst(const struct page *page, struct ending *ending)
{
    const struct groups *groups = ending->groups;

    for (size_t i = 0; i < groups->count; i++) {
        bool has_gaps = groups->items[i]->verdict == VERDICT_GAPS;
        if (fails_the_run(ending, groups->items[i]) && (has_gaps || ending->choices.count == 0))
            choose_essentials(page->arena, ending, groups->items[i]);
        if (has_gaps)
            break;
    }
    if (shorten_to_fit(page, ending))
        return;
    show_commands(page, ending, 0);
    while (!shorten_to_fit(page, ending) && ending->choices.count > 1)
        ending->choices.count--;
}

static void choose_if_it_fits(const struct page *page, struct ending *ending,
                              const struct statement *statement)
{
    size_t before = ending->choices.count;

    if (statement && !statement->diagnostic->names_stranger)
        choose(page->arena, ending, statement);
    if (ending->choices.count > before && !fits(page, ending))
        ending->choices.count = before;
}

/* Fills the screen: first with a line on each of the next groups, then with their other reasons. */
static void choose_more(const struct page *page, struct ending *ending)
{
    const struct groups *groups = ending->groups;

    for (size_t i = 0; i < groups->count && i < MOST_GROUPS; i++)
        if (fails_the_run(ending, groups->items[i]))
            choose_if_it_fits(page, ending, chief_of(groups->items[i]));
    for (size_t i = 0; i < groups->count; i++) {
        const struct group *group = groups->items[i];
        if (!choice_of(ending, chief_of(group)))
            continue;
        choose_if_it_fits(page, ending, first_of(group, DIAGNOSTIC_KIND_CAUSE, chief_of(group)));
        choose_if_it_fits(page, ending, first_of(group, DIAGNOSTIC_KIND_OWNER, NULL));
        for (size_t j = 0; j < group->statements.count && j < MOST_STATEMENTS; j++)
            if (is_reason(group, group->statements.items[j]->diagnostic))
                choose_if_it_fits(page, ending, group->statements.items[j]);
    }
}

const struct ending *ending_plan(struct page *page, const struct check_output *output,
                                 const struct groups *groups, struct told *told)
{
    struct arena *arena = page->arena;
    struct ending *ending = arena_alloc(arena, sizeof *ending);

    *ending = (struct ending){.output = output, .groups = groups};
    choose_step(page, ending);
    choose_worst(page, ending);
    choose_more(page, ending);

    if (!output->is_fleet && ending->commands.count > 0)
        told->command = ending->commands.items->command;
    VEC_EACH (const struct choice, choice, &ending->choices) {
        if (!is_whole(arena, ending, choice))
            continue;
        for (size_t i = 0; i < choice->statement->copies.count; i++)
            told_add(arena, told, choice->statement->copies.items[i]);
    }
    return ending;
}

void write_ending(struct page *page, const struct ending *ending)
{
    page_separate(page);
    if (ending->commands_shown < ending->commands.count) {
        write_line(page, ending->invitation);
        write_cluster_commands(page, PAGE_INDENT, &ending->commands);
        page_separate(page);
    }
    write_reasons(page, ending);
    write_step(page, ending);
}
