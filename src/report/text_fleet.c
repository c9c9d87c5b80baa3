/* The table of a fleet: a row for each autoscaler. */
#include "text_parts.h"

bool finding_has_twin(const struct cluster_report *report, const struct finding *finding)
{
    VEC_EACH (const struct finding, other, &report->findings)
        if (other != finding && other->install->component == finding->install->component)
            return true;
    return false;
}

const char *install_short_name(struct arena *arena, const struct install *install)
{
    if (install->workload.object)
        return arena_printf(arena, "%s/%s", install->workload.namespace, install->workload.name);
    return install->principal->has_account ? account_text(arena, install->principal->account)
                                           : text_or(install->principal->user, "-");
}

static const char *version_cell(struct arena *arena, const struct finding *finding)
{
    const char *release = version_text(arena, finding->supposed.release);
    const char *present = version_text(arena, finding->install->release.version);

    return release ? arena_printf(arena, "%s -> %s", text_or(present, "?"), release)
                   : finding_version(arena, finding);
}

static const char *verdict_cell(struct arena *arena, const struct cluster_report *report,
                                const struct finding *finding)
{
    if (finding->verdict != VERDICT_OK)
        return arena_printf(arena, "%s%s", verdict_word(finding->verdict),
                            finding_is_supposed(finding)                  ? " if changed"
                            : finding->is_what_if && finding->fails_today ? " today"
                                                                          : "");
    if (finding_passes_in_doubt(report, finding))
        return NO_GAP_FOUND;
    return arena_printf(
        arena, "OK%s%s", finding->partial ? ", partial" : "",
        diagnostics_have(&finding->diagnostics, DIAGNOSTIC_KIND_WARNING) ? ", warning" : "");
}

/* The columns that are not always there. */
struct columns {
    bool kubernetes; /* files have no release */
    bool name;
};

/* `finding` is NULL for a row about the cluster itself. */
static void add_row(struct page *page, struct table *table, const struct cluster_report *report,
                    const struct finding *finding, struct columns columns)
{
    struct arena *arena = page->arena;
    enum verdict verdict = finding ? finding->verdict : report->verdict;
    const char *component = finding ? finding->install->component->name : NULL;

    table_add(page, table, TONE_PLAIN, report->context);
    if (columns.kubernetes)
        table_add(page, table, TONE_PLAIN, text_or(version_text(arena, report->kubernetes), "-"));
    table_add(page, table, TONE_PLAIN, text_or(component, "-"));
    table_add(page, table, TONE_PLAIN, text_or(finding ? version_cell(arena, finding) : NULL, "-"));
    if (columns.name)
        table_add(page, table, TONE_PLAIN,
                  finding ? install_short_name(arena, finding->install) : "-");
    table_add(page, table,
              finding && finding_passes_in_doubt(report, finding) ? TONE_DOUBT
                                                                  : verdict_tone(verdict),
              finding                 ? verdict_cell(arena, report, finding)
              : verdict == VERDICT_OK ? "OK, none found"
                                      : "UNKNOWN");
    table_end_row(table);
    if (finding && !columns.name && (!component || finding_has_twin(report, finding))) {
        table_add(page, table, TONE_PLAIN, "");
        table_add(page, table, TONE_PLAIN, install_short_name(arena, finding->install));
        table_end_row(table);
    }
}

static struct table fleet_table(struct page *page, const struct check_output *output,
                                struct columns columns)
{
    const struct cluster_reports *reports = &output->reports;
    struct table table = {0};

    table_add_headings(page, &table,
                       arena_printf(page->arena, "%s%s AUTOSCALER VERSION%s VERDICT",
                                    output->is_each ? "ENVIRONMENT" : "CONTEXT",
                                    columns.kubernetes ? " KUBERNETES" : "",
                                    columns.name ? " NAME" : ""));
    for (size_t i = 0; i < reports->count; i++) {
        const struct cluster_report *report = reports->items[i];
        VEC_EACH (const struct finding, finding, &report->findings)
            add_row(page, &table, report, finding, columns);
        if (report->findings.count == 0 ||
            diagnostics_have(&report->diagnostics, DIAGNOSTIC_KIND_UNKNOWN))
            add_row(page, &table, report, NULL, columns);
    }
    return table;
}

void write_fleet_table(struct page *page, const struct check_output *output)
{
    struct table table = fleet_table(page, output, (struct columns){!output->is_each, true});

    if (output->upgrade_to.known)
        write_line(page, arena_printf(page->arena, "The upgrade to Kubernetes %s:",
                                      version_text(page->arena, output->upgrade_to)));
    if (!page_fits_table(page, "", &table))
        table = fleet_table(page, output, (struct columns){!output->is_each, false});
    page_table(page, "", &table);
}
