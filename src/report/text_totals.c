/* The line with which the ending of a text report begins: the verdict and the totals. */
#include "text_parts.h"

struct totals {
    size_t today[VERDICT_UNKNOWN + 1];    /* by verdict */
    size_t supposed[VERDICT_UNKNOWN + 1]; /* the same, after a change that has not been made */
    size_t findings;
    size_t unfinished; /* clusters that failed, or in which something may have been missed */
    size_t warnings;
    bool has_partial;
    bool has_pass_in_doubt;
    const char *noun; /* for what was checked */
};

static size_t count_warnings(const struct diagnostics *diagnostics)
{
    size_t count = 0;
    VEC_EACH (const struct diagnostic, diagnostic, diagnostics)
        count += diagnostic_kind(diagnostic) == DIAGNOSTIC_KIND_WARNING;
    return count;
}

static struct totals totals_of(const struct cluster_reports *reports)
{
    struct totals totals = {.noun = "autoscaler"};

    for (size_t i = 0; i < reports->count; i++) {
        const struct cluster_report *report = reports->items[i];
        totals.unfinished +=
            report->error || diagnostics_have(&report->diagnostics, DIAGNOSTIC_KIND_UNKNOWN);
        totals.warnings += count_warnings(&report->diagnostics);
        VEC_EACH (const struct finding, finding, &report->findings) {
            const struct component *component = finding->install->component;
            totals.findings++;
            if (finding_is_supposed(finding))
                totals.supposed[finding->verdict]++;
            else
                totals.today[finding->verdict]++;
            totals.warnings += count_warnings(&finding->diagnostics);
            totals.has_pass_in_doubt |= finding_passes_in_doubt(report, finding);
            totals.has_partial |= finding->partial != NULL;
            if (!component->name || component->type != COMPONENT_AUTOSCALER)
                totals.noun = component->name ? "component" : "account";
        }
    }
    return totals;
}

static void add_count(struct arena *arena, struct strings *parts, const struct totals *totals,
                      size_t count, const char *phrase)
{
    if (count > 0)
        strings_add(arena, parts,
                    arena_printf(arena, "%s %s",
                                 parts->count > 0 ? arena_printf(arena, "%zu", count)
                                                  : counted(arena, count, totals->noun),
                                 phrase));
}

/* Such as "1 autoscaler has gaps and 2 are OK". */
static const char *findings_in_prose(struct arena *arena, const struct totals *totals)
{
    static const struct {
        enum verdict verdict;
        const char *one, *many, *supposed;
    } phrases[] = {
        {VERDICT_GAPS, "has gaps", "have gaps", "would have gaps"},
        {VERDICT_BLOCKED, "is blocked", "are blocked", "would be blocked"},
        {VERDICT_UNKNOWN, "could not be judged", "could not be judged", NULL},
    };
    struct strings parts = {0};

    for (size_t i = 0; i < COUNT_OF(phrases); i++) {
        size_t today = totals->today[phrases[i].verdict];
        add_count(arena, &parts, totals, today, today == 1 ? phrases[i].one : phrases[i].many);
        add_count(arena, &parts, totals, totals->supposed[phrases[i].verdict], phrases[i].supposed);
    }
    size_t passes = totals->today[VERDICT_OK] + totals->supposed[VERDICT_OK];
    add_count(arena, &parts, totals, passes,
              totals->has_pass_in_doubt          ? "showed no gap"
              : totals->supposed[VERDICT_OK] > 0 ? "would be OK"
              : passes == 1                      ? "is OK"
                                                 : "are OK");
    return strings_in_prose(arena, &parts);
}

static const char *pass_in_prose(struct arena *arena, const struct totals *totals)
{
    const char *has = totals->findings == 1 ? "has" : "have";
    return arena_printf(arena, "%s %s every required permission%s",
                        counted(arena, totals->findings, totals->noun),
                        totals->supposed[VERDICT_OK] > 0 ? "would have" : has,
                        totals->has_partial ? " that was checked" : "");
}

static void write_counts(struct page *page, const struct check_output *output,
                         const struct totals *totals, enum verdict verdict)
{
    struct arena *arena = page->arena;
    const char *noun = source_noun(output);
    const char *gist = totals->findings == 0   ? "no autoscaler was checked"
                       : verdict == VERDICT_OK ? pass_in_prose(arena, totals)
                                               : findings_in_prose(arena, totals);

    page_sentence(page, output->is_fleet
                            ? arena_printf(arena, "in %s, %s.",
                                           counted(arena, output->reports.count, noun), gist)
                            : arena_printf(arena, "%s.", gist));
    if (totals->unfinished > 0 && totals->findings > 0)
        page_sentence(page, output->is_fleet
                                ? arena_printf(arena, "%s could not be checked in full.",
                                               counted(arena, totals->unfinished, noun))
                                : "The check is not complete, so this is no pass.");
}

static void write_warning_count(struct page *page, const struct check_output *output,
                                const struct totals *totals)
{
    if (totals->warnings > 0)
        page_sentence(page, arena_printf(page->arena, "There %s %s%s.",
                                         totals->warnings == 1 ? "is" : "are",
                                         counted(page->arena, totals->warnings, "warning"),
                                         output->fails_on_warning
                                             ? ", so --fail-on warning makes the exit status 1"
                                             : " above"));
}

void write_totals(struct page *page, const struct check_output *output)
{
    enum verdict verdict = reports_verdict(&output->reports);
    struct totals totals = totals_of(&output->reports);

    page_write(page, verdict_tone(verdict),
               arena_printf(page->arena, "%s%s:", verdict_word(verdict),
                            verdict == VERDICT_OK && totals.has_partial ? " (partial)" : ""));
    write_counts(page, output, &totals, verdict);
    if (verdict == VERDICT_OK)
        write_warning_count(page, output, &totals);
    page_newline(page);
}

void write_line(struct page *page, const char *text)
{
    page_flow(page, TONE_PLAIN, 0, text);
    page_newline(page);
}
