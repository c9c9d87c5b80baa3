#include "commands.h"
#include "console.h"
#include "fleet.h"
#include "inspect.h"

#include "drarbac/base/interrupt.h"
#include "drarbac/render/report.h"

int check_command(struct arena *arena, const struct arguments *arguments)
{
    struct settings settings;
    struct inspection single = {0};
    struct fleet_reports reports = {0};
    struct error error;

    if (!settings_resolve(arena, arguments, &settings, &error) ||
        (settings.fleet && !fleet_check(arena, &settings, &reports, &error)))
        report_fail(arena, &single.report, &error);
    else if (!settings.fleet)
        inspect(arena, &settings, &single);
    if (interrupt_signal())
        return EXIT_UNKNOWN;

    bool is_fleet = reports.count > 0;
    if (!is_fleet)
        *VEC_PUSH(arena, &reports) = &single.report;

    struct page page = console_page(arena, arguments, stdout);
    if (console_wants_document(arguments))
        console_print_document(arena, arguments,
                               report_document(arena, reports.items, reports.count));
    else if (is_fleet)
        report_write_fleet(&page, reports.items, reports.count);
    else
        report_write(&page, &single.report);
    console_write(stdout, page_take(&page));
    if (single.report.error)
        console_fail(single.report.error);
    return verdict_exit_status(reports_verdict(reports.items, reports.count));
}
