/* The report for people: the order of its parts. */
#include "text_groups.h"
#include "writers.h"

#include "drarbac/report/text.h"

static void write_patch(struct page *page, const struct cluster_report *report)
{
    if (report->plan.patches.count == 0)
        return;
    page_separate(page);
    page_write(page, TONE_STRONG, "Patch");
    if (!report_fix_command(report))
        page_write(page, TONE_PLAIN, " (it does not help until the block is removed)");
    page_newline(page);
    page_block(page, "  ", patch_as_yaml(page->arena, report, NULL, NULL));
}

static void write_cluster(struct page *page, const struct cluster_report *report,
                          const struct told *told)
{
    VEC_EACH (const struct finding, finding, &report->findings)
        write_finding(page, report, finding, told);
    write_cluster_diagnostics(page, report, told);
    write_patch(page, report);
}

void report_write_brief(struct page *page, const struct cluster_report *report)
{
    VEC_EACH (const struct finding, finding, &report->findings)
        write_finding_briefly(page, report, finding);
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

    if (!output->is_fleet && reports->items[0]->error)
        return ""; /* the error goes to stderr */

    const struct groups groups = groups_of(arena, output);
    struct told told = {0};
    const struct ending *ending = ending_plan(&page, output, &groups, &told);

    if (output->is_fleet)
        write_fleet_table(&page, output);
    if (!output->is_fleet)
        write_cluster(&page, reports->items[0], &told);
    else if (style.wide)
        write_each_cluster(&page, reports);
    else
        write_groups(&page, &groups, &told);
    write_ending(&page, ending);
    return page_take(&page);
}

const char *check_as_wide_text(struct arena *arena, struct style style,
                               const struct check_output *output)
{
    style.wide = true;
    return check_as_text(arena, style, output);
}
