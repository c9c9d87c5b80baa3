#include "commands.h"
#include "console.h"
#include "fleet.h"
#include "inspect.h"
#include "inspect_files.h"

#include "drarbac/base/interrupt.h"

#include <limits.h>
#include <unistd.h>

static struct check_output with_invocation(struct arena *arena, const struct arguments *arguments,
                                           struct check_output output)
{
    VEC_EACH (const char *const, path, &arguments->files)
        strings_add(arena, &output.inputs, *path);
    VEC_EACH (const char *const, path, &arguments->kustomizations)
        strings_add(arena, &output.inputs, *path);
    output.fails_on_warning = text_equal(arguments->fail_on, "warning");
    output.upgrade_to = version_series(version_parse(text_or(arguments->upgrade_to, "")));
    output.reads_pipe = invocation_reads_pipe(
        &(struct invocation){.files = arguments->files, .log_files = arguments->log_files});
    output.first_input = output.inputs.count > 0 ? output.inputs.items[0] : NULL;
    output.directory = getcwd(arena_alloc(arena, PATH_MAX), PATH_MAX);
    return output;
}

static void print_piece(const char *text)
{
    console_write(stdout, text);
}

/* Files that were not read may hold the missing grant, or change the workload. */
static bool may_mend(const struct diagnostic *doubt, const struct finding *finding)
{
    switch (doubt->id) {
    case DIAGNOSTIC_NO_RBAC:
        return finding->verdict == VERDICT_GAPS;
    case DIAGNOSTIC_NOT_RENDERED:
    case DIAGNOSTIC_TWO_VERSIONS:
    case DIAGNOSTIC_UNREAD_INPUT:
        return !doubt->only_installs ||
               text_equal(doubt->only_installs, finding->install->component->name);
    default:
        return false;
    }
}

static bool is_certain_fault(const struct cluster_report *report, const struct finding *finding)
{
    VEC_EACH (const struct diagnostic, doubt, &report->diagnostics)
        if (may_mend(doubt, finding))
            return false;
    return verdict_exit_status(finding->verdict) == EXIT_MISSING;
}

/* With --fail-on gaps, what could not be found out fails nothing. */
static int status_of_certain_faults(const struct cluster_reports *reports)
{
    VEC_EACH (const struct cluster_report *const, report, reports)
        VEC_EACH (const struct finding, finding, &(*report)->findings)
            if (is_certain_fault(*report, finding))
                return EXIT_MISSING;
    return EXIT_OK;
}

static check_writer *writer_of(const struct arguments *arguments, const struct format *format)
{
    if (!format)
        return NULL;
    return arguments->command->flag == FOR_GRANTS ? format->grants : format->check;
}

static int print_output(struct arena *arena, const struct arguments *arguments,
                        const struct check_output *output)
{
    struct check_output whole = with_invocation(arena, arguments, *output);
    int status = verdict_exit_status(reports_verdict(&output->reports));

    if (interrupt_signal())
        return EXIT_UNKNOWN;
    /* A mistyped format is itself an error to report. */
    check_writer *writer = writer_of(arguments, format_named(arguments->output));
    if (!writer)
        writer = writer_of(arguments, format_named(NULL));
    whole.print = print_piece;
    console_write(stdout, writer(arena, console_style(arguments, stdout), &whole));
    if (!output->is_fleet && output->reports.items[0]->error)
        console_fail(output->reports.items[0]->error);
    if (status == EXIT_OK && whole.fails_on_warning && reports_have_warning(&output->reports))
        return EXIT_MISSING;
    return text_equal(arguments->fail_on, "gaps") ? status_of_certain_faults(&output->reports)
                                                  : status;
}

static int print_report(struct arena *arena, const struct arguments *arguments,
                        const struct cluster_report *report)
{
    return print_output(arena, arguments, &(struct check_output){.reports = {&report, 1, 1}});
}

int check_refuse(struct arena *arena, const struct arguments *arguments, const struct error *error)
{
    struct cluster_report report = {0};
    report_fail(arena, &report, error);
    (void)print_report(arena, arguments, &report);
    return EXIT_UNKNOWN;
}

int check_command(struct arena *arena, const struct arguments *arguments)
{
    struct check_output output = {.is_fleet = true};
    struct settings settings;
    struct error error;

    if (!settings_resolve(arena, arguments, &settings, &error))
        return check_refuse(arena, arguments, &error);
    if (settings.reads_files) {
        output.reports = inspect_files(arena, &settings);
        output.is_fleet = output.is_each = arguments->each || output.reports.count > 1;
    } else if (!settings.fleet) {
        struct inspection inspection;
        inspect(arena, &settings, &inspection);
        return print_report(arena, arguments, &inspection.report);
    } else if (!fleet_check(arena, &settings, &output.reports, &error)) {
        return check_refuse(arena, arguments, &error);
    }
    return print_output(arena, arguments, &output);
}
