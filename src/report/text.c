/* The report for people: the order of its parts. */
#include "text_parts.h"
#include "writers.h"

#include "drarbac/report/text.h"

static void write_patch(struct page *page, const struct cluster_report *report)
{
    if (report->plan.patches.count == 0)
        return;
    page_separate(page);
    page_write(page, TONE_STRONG, "Patch");
    if (!report_fix_command(report))
        page_write(page, TONE_PLAIN, " (it does not help until the block above is removed)");
    page_newline(page);
    page_block(page, "  ", patch_as_yaml(page->arena, report, NULL, NULL));
}

static void write_cluster(struct page *page, const struct cluster_report *report,
                          const char *saved_command)
{
    VEC_EACH (const struct finding, finding, &report->findings)
        write_finding(page, finding, saved_command);
    write_cluster_diagnostics(page, report, saved_command);
    write_patch(page, report);
}

void report_write_brief(struct page *page, const struct cluster_report *report)
{
    VEC_EACH (const struct finding, finding, &report->findings)
        write_finding_briefly(page, finding);
    write_cluster_diagnostics(page, report, NULL);
}

static void write_each_cluster(struct page *page, const struct cluster_reports *reports)
{
    for (size_t i = 0; i < reports->count; i++) {
        const struct cluster_report *report = reports->items[i];
        page_separate(page);
        page_write(page, TONE_STRONG, arena_printf(page->arena, "== %s", report->context));
        page_newline(page);
        if (report->error)
            page_paragraph(page, TONE_DOUBT, "Error", error_text(page->arena, report->error));
        write_cluster(page, report, NULL);
    }
}

const char *check_as_text(struct arena *arena, struct style style,
                          const struct check_output *output)
{
    struct page page = {.arena = arena, .style = style};
    const struct cluster_reports *reports = &output->reports;

    if (output->is_fleet) {
        write_fleet_table(&page, output);
        if (style.wide)
            write_each_cluster(&page, reports);
        else
            write_shared_findings(&page, reports);
    } else if (reports->items[0]->error) {
        return ""; /* the error goes to stderr */
    } else {
        write_cluster(&page, reports->items[0], report_next_command(reports->items[0]));
    }
    write_ending(&page, output);
    return page_take(&page);
}

const char *check_as_wide_text(struct arena *arena, struct style style,
                               const struct check_output *output)
{
    style.wide = true;
    return check_as_text(arena, style, output);
}
