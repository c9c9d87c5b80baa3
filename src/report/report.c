#include "drarbac/report/report.h"

/* The sentence on what a pass proves would mislead in a report whose verdict is not ok. */
static void add_all_but_reassurance(struct arena *arena, const struct check_result *result,
                                    const struct finding *finding, struct diagnostics *kept)
{
    const struct diagnostic *reassurance =
        finding->verdict == VERDICT_OK && result->verdict != VERDICT_OK
            ? diagnostics_find(&finding->diagnostics, DIAGNOSTIC_COVERAGE)
            : NULL;

    VEC_EACH (const struct diagnostic, diagnostic, &finding->diagnostics)
        if (diagnostic != reassurance)
            *VEC_PUSH(arena, kept) = *diagnostic;
}

struct cluster_report report_make(struct arena *arena, const struct check_result *result,
                                  struct plan plan)
{
    struct cluster_report report = {.error = result->error,
                                    .verdict = result->verdict,
                                    .kubernetes = result->kubernetes,
                                    .diagnostics = result->diagnostics,
                                    .plan = plan};

    for (size_t i = 0; i < result->findings.count; i++) {
        struct finding finding = result->findings.items[i];
        finding.diagnostics = (struct diagnostics){0};
        add_all_but_reassurance(arena, result, &result->findings.items[i], &finding.diagnostics);
        diagnostics_merge(arena, &finding.diagnostics, &plan.of_findings[i]);
        VEC_EACH (struct diagnostic, diagnostic, &finding.diagnostics)
            if (diagnostic->id == DIAGNOSTIC_WITHHELD && !finding_is_mendable(&finding))
                diagnostic->command = NULL;
        *VEC_PUSH(arena, &report.findings) = finding;
    }
    return report;
}

void report_fail(struct arena *arena, struct cluster_report *report, const struct error *error)
{
    report->error = check_result_failed(arena, error).error;
    report->verdict = report->plan.verdict_after = VERDICT_UNKNOWN;
}

bool finding_is_mendable(const struct finding *finding)
{
    if (diagnostics_have(&finding->diagnostics, DIAGNOSTIC_KIND_BLOCKER) ||
        diagnostics_find(&finding->diagnostics, DIAGNOSTIC_NAME_TAKEN))
        return false;
    VEC_EACH (const struct access, access, &finding->accesses)
        if (access_is_due(access) || (finding->verdict == VERDICT_OK && access_is_warning(access)))
            return true;
    return false;
}

const char *report_fix_command(const struct cluster_report *report)
{
    VEC_EACH (const struct finding, finding, &report->findings)
        if (finding_is_mendable(finding) &&
            (finding->verdict != VERDICT_OK || report->plan.patches.count > 0))
            return report->plan.command;
    return NULL;
}

enum verdict reports_verdict(const struct cluster_reports *reports)
{
    enum verdict worst = VERDICT_OK;
    for (size_t i = 0; i < reports->count; i++)
        worst = verdict_worst(worst, reports->items[i]->verdict);
    return worst;
}

bool reports_are_what_if(const struct cluster_reports *reports)
{
    bool has_what_if = false;

    for (size_t i = 0; i < reports->count; i++) {
        VEC_EACH (const struct finding, finding, &reports->items[i]->findings) {
            if (finding->verdict != VERDICT_OK && (!finding->is_what_if || finding->fails_today))
                return false;
            has_what_if |= finding->is_what_if;
        }
    }
    return has_what_if;
}

bool reports_have_warning(const struct cluster_reports *reports)
{
    for (size_t i = 0; i < reports->count; i++) {
        if (diagnostics_have(&reports->items[i]->diagnostics, DIAGNOSTIC_KIND_WARNING))
            return true;
        VEC_EACH (const struct finding, finding, &reports->items[i]->findings)
            if (diagnostics_have(&finding->diagnostics, DIAGNOSTIC_KIND_WARNING))
                return true;
    }
    return false;
}
