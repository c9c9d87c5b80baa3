#include "commands.h"
#include "console.h"
#include "fleet.h"
#include "inspect.h"
#include "inspect_files.h"

#include "drarbac/base/interrupt.h"
#include "drarbac/report/report.h"

static int print_reports(struct arena *arena, const struct arguments *arguments,
                         const struct cluster_report *const *reports, size_t count, bool is_fleet)
{
    struct page page = console_page(arena, arguments, stdout);

    if (interrupt_signal())
        return EXIT_UNKNOWN;
    if (console_wants_document(arguments))
        console_print_document(arena, arguments, report_document(arena, reports, count));
    else if (is_fleet)
        report_write_fleet(&page, reports, count);
    else
        report_write(&page, reports[0]);
    console_write(stdout, page_take(&page));
    if (!is_fleet && reports[0]->error)
        console_fail(reports[0]->error);
    return verdict_exit_status(reports_verdict(reports, count));
}

static int print_report(struct arena *arena, const struct arguments *arguments,
                        const struct cluster_report *report)
{
    return print_reports(arena, arguments, &report, 1, false);
}

int check_refuse(struct arena *arena, const struct arguments *arguments, const struct error *error)
{
    struct cluster_report report = {0};
    report_fail(arena, &report, error);
    return print_report(arena, arguments, &report);
}

int check_command(struct arena *arena, const struct arguments *arguments)
{
    struct settings settings;
    struct cluster_reports reports = {0};
    struct error error;

    if (!settings_resolve(arena, arguments, &settings, &error))
        return check_refuse(arena, arguments, &error);
    if (arguments->each) {
        reports = inspect_files(arena, &settings);
        return print_reports(arena, arguments, reports.items, reports.count, true);
    }
    if (!settings.fleet) {
        struct inspection inspection;
        inspect(arena, &settings, &inspection);
        return print_report(arena, arguments, &inspection.report);
    }
    if (!fleet_check(arena, &settings, &reports, &error))
        return check_refuse(arena, arguments, &error);
    return print_reports(arena, arguments, reports.items, reports.count, true);
}
