/* The last lines of a text report: what is broken, what that does, and what to type. */
#include "text_parts.h"

#include <string.h>

/* So that they fit a screen of 80 by 24, with the verdict above them and a prompt below. */
enum { SCREEN_WIDTH = 80, MOST_LINES = 21, MOST_FAILURES = 3, MOST_PERMISSIONS_NAMED = 8 };

struct obstacle {
    const struct diagnostic *diagnostic; /* NULL if there is none */
    const struct finding *finding;       /* NULL if it is the cluster's */
};

/* Whether it keeps a check from passing, and `fix` does not change that. */
static bool is_obstacle(const struct diagnostic *diagnostic)
{
    return diagnostic_kind(diagnostic) <= DIAGNOSTIC_KIND_BLOCKER ||
           diagnostic->id == DIAGNOSTIC_NEVER_GRANTED || diagnostic->id == DIAGNOSTIC_NAME_TAKEN ||
           ((diagnostic->id == DIAGNOSTIC_CANNOT_LIST_NODES ||
             diagnostic->id == DIAGNOSTIC_WITHHELD) &&
            diagnostic->names_stranger && diagnostic->command);
}

/* Its command, if that may close a report. `obstacle` may be NULL. */
static const char *closing_command(const struct diagnostic *obstacle)
{
    return obstacle && !obstacle->names_stranger ? obstacle->command : NULL;
}

/* That of the worst finding, or else of the cluster. */
static struct obstacle first_obstacle(const struct cluster_report *report)
{
    VEC_EACH (const struct finding, finding, &report->findings)
        VEC_EACH (const struct diagnostic, diagnostic, &finding->diagnostics)
            if (finding->verdict == report->verdict && finding->verdict != VERDICT_OK &&
                is_obstacle(diagnostic))
                return (struct obstacle){diagnostic, finding};
    VEC_EACH (const struct diagnostic, diagnostic, &report->diagnostics)
        if (is_obstacle(diagnostic))
            return (struct obstacle){diagnostic, NULL};
    return (struct obstacle){0};
}

const char *report_next_command(const struct cluster_report *report)
{
    return text_or(report_fix_command(report), closing_command(first_obstacle(report).diagnostic));
}

/* What best tells that it is broken, or NULL. With only stale data it still works. */
static const struct diagnostic *chief_failure(const struct finding *finding)
{
    VEC_EACH (const struct diagnostic, diagnostic, &finding->diagnostics)
        if (diagnostic_kind(diagnostic) == DIAGNOSTIC_KIND_BLOCKER ||
            (diagnostic->id == DIAGNOSTIC_MISSING && diagnostic->permissions.count > 0))
            return diagnostic;
    return diagnostics_find(&finding->diagnostics, DIAGNOSTIC_MISSING_WATCH);
}

static const char *failure_text(struct arena *arena, const struct finding *finding,
                                const struct diagnostic *failure)
{
    const char *name = install_short_name(arena, finding->install);
    size_t count = failure->permissions.count;
    size_t others = 0;

    if (!diagnostic_tells_of_missing(failure))
        return arena_printf(arena, "%s: %s", name, failure->message);
    VEC_EACH (const struct diagnostic, diagnostic, &finding->diagnostics)
        others += diagnostic != failure && diagnostic_tells_of_missing(diagnostic);
    return arena_printf(
        arena, "%s lacks %s. %s%s", name,
        count > MOST_PERMISSIONS_NAMED ? counted(arena, count, "permission")
                                       : permissions_in_prose(arena, &failure->permissions),
        failure->message,
        others > 0 ? arena_printf(arena, " See %s above.", counted(arena, others, "more gap"))
                   : "");
}

static void write_item(struct page *page, const char *text)
{
    page_newline(page);
    page_flow(page, TONE_PLAIN, PAGE_INDENT, arena_printf(page->arena, "- %s", text));
}

/* Returns how many it has to tell. `obstacle` is not among them, as it comes last. */
static size_t write_failures(struct page *page, const struct cluster_report *report,
                             const struct diagnostic *obstacle, size_t most)
{
    size_t count = 0;

    VEC_EACH (const struct finding, finding, &report->findings) {
        const struct diagnostic *failure = chief_failure(finding);
        if (failure && failure != obstacle && ++count <= most)
            write_item(page, failure_text(page->arena, finding, failure));
    }
    if (count > most && most > 0)
        write_item(page, arena_printf(page->arena, "%zu more: see above.", count - most));
    return count;
}

static void write_obstacle(struct page *page, struct obstacle obstacle, bool is_just_above)
{
    if (is_just_above)
        page_sentence(page, "The reason is above.");
    else if (obstacle.finding)
        write_item(page, failure_text(page->arena, obstacle.finding, obstacle.diagnostic));
    else
        write_item(page, obstacle.diagnostic->message);
}

static void write_invitation(struct page *page, const char *invitation)
{
    page_flow(page, TONE_PLAIN, 0, invitation);
    page_newline(page);
}

static void write_step(struct page *page, const struct check_output *output, size_t most_failures)
{
    const struct cluster_report *report = output->reports.items[0];
    const struct obstacle obstacle = first_obstacle(report);
    const char *fix = report_fix_command(report);
    const char *command = closing_command(obstacle.diagnostic);
    size_t failures = write_failures(page, report, obstacle.diagnostic, most_failures);

    if (obstacle.diagnostic)
        write_obstacle(page, obstacle,
                       failures == 0 && report->plan.patches.count == 0 &&
                           obstacle.diagnostic == report->diagnostics.items);
    page_newline(page);
    if (obstacle.diagnostic && obstacle.diagnostic->command && !command)
        write_invitation(page,
                         "If you trust that workload, its command is above, beside the caution.");
    if (command && !text_equal(command, fix)) {
        bool reads_again = strstr(command, " -f -") || strstr(command, " --log-file -");
        write_invitation(page, reads_again ? "Next, pipe the same input to:" : "Next:");
        page_command(page, PAGE_INDENT, command);
    }
    if (fix) {
        write_invitation(page, fix_invitation(output, report));
        page_command(page, PAGE_INDENT, fix);
    }
}

/* Measured at one width, so that a terminal and a pipe get the same words. */
static bool fits_screen(struct arena *arena, const struct check_output *output, size_t failures)
{
    struct page draft = {.arena = arena, .style.width = SCREEN_WIDTH};

    write_step(&draft, output, failures);
    return text_split(arena, page_take(&draft), '\n').count <= MOST_LINES;
}

void write_next_step(struct page *page, const struct check_output *output)
{
    size_t failures = MOST_FAILURES;

    while (failures > 0 && !fits_screen(page->arena, output, failures))
        failures--;
    write_step(page, output, failures);
}

void write_fleet_steps(struct page *page, const struct check_output *output)
{
    struct cluster_commands commands = {0};
    const char *invitation = NULL;
    bool has_obstacle = false;

    for (size_t i = 0; i < output->reports.count; i++) {
        const struct cluster_report *report = output->reports.items[i];
        has_obstacle = has_obstacle || report->error || first_obstacle(report).diagnostic;
        if (!report_fix_command(report))
            continue;
        invitation = fix_invitation(output, report);
        *VEC_PUSH(page->arena, &commands) =
            (struct cluster_command){report->context, report_fix_command(report)};
    }
    if (has_obstacle)
        page_sentence(page, invitation ? "A patch does not solve everything: see above."
                                       : "The reasons and the next steps are above.");
    page_newline(page);
    if (invitation)
        write_invitation(page, invitation);
    write_cluster_commands(page, PAGE_INDENT, &commands);
}
