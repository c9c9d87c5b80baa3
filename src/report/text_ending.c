/* How a text report ends: with the verdict and the totals, and then the next step. */
#include "text_parts.h"

struct totals {
    size_t by_verdict[VERDICT_UNKNOWN + 1];
    size_t findings;
    size_t unfinished; /* clusters that failed, or in which something may have been missed */
    size_t warnings;
    bool has_partial;
    bool is_what_if;  /* every finding that fails is one */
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
    struct totals totals = {.noun = "autoscaler", .is_what_if = reports_are_what_if(reports)};

    for (size_t i = 0; i < reports->count; i++) {
        const struct cluster_report *report = reports->items[i];
        totals.unfinished +=
            report->error || diagnostics_have(&report->diagnostics, DIAGNOSTIC_KIND_UNKNOWN);
        totals.warnings += count_warnings(&report->diagnostics);
        VEC_EACH (const struct finding, finding, &report->findings) {
            const struct component *component = finding->install->component;
            totals.findings++;
            totals.by_verdict[finding->verdict]++;
            totals.warnings += count_warnings(&finding->diagnostics);
            totals.has_partial |= finding->partial != NULL;
            if (!component->name || component->type != COMPONENT_AUTOSCALER)
                totals.noun = component->name ? "component" : "account";
        }
    }
    return totals;
}

/* Such as "1 autoscaler has gaps and 2 are OK". */
static const char *findings_in_prose(struct arena *arena, const struct totals *totals)
{
    static const struct {
        enum verdict verdict;
        const char *one, *many, *what_if;
    } phrases[] = {
        {VERDICT_GAPS, "has gaps", "have gaps", "would have gaps"},
        {VERDICT_BLOCKED, "is blocked", "are blocked", "would be blocked"},
        {VERDICT_UNKNOWN, "could not be judged", "could not be judged", "could not be judged"},
        {VERDICT_OK, "is OK", "are OK", "would be OK"},
    };
    struct strings parts = {0};

    for (size_t i = 0; i < COUNT_OF(phrases); i++) {
        size_t count = totals->by_verdict[phrases[i].verdict];
        const char *present = count == 1 ? phrases[i].one : phrases[i].many;
        if (count == 0)
            continue;
        const char *subject = parts.count > 0 ? arena_printf(arena, "%zu", count)
                                              : counted(arena, count, totals->noun);
        strings_add(arena, &parts,
                    arena_printf(arena, "%s %s", subject,
                                 totals->is_what_if ? phrases[i].what_if : present));
    }
    return strings_in_prose(arena, &parts);
}

static const char *pass_in_prose(struct arena *arena, const struct totals *totals)
{
    const char *has = totals->findings == 1 ? "has" : "have";
    return arena_printf(
        arena, "%s %s every required permission%s", counted(arena, totals->findings, totals->noun),
        totals->is_what_if ? "would have" : has, totals->has_partial ? " that was checked" : "");
}

static void write_totals(struct page *page, const struct check_output *output,
                         const struct totals *totals)
{
    struct arena *arena = page->arena;
    const char *noun = output->is_each ? "input" : "cluster";
    bool is_pass = totals->by_verdict[VERDICT_OK] == totals->findings && totals->unfinished == 0;
    const char *gist = totals->findings == 0 ? "no autoscaler was checked"
                       : is_pass             ? pass_in_prose(arena, totals)
                                             : findings_in_prose(arena, totals);

    page_sentence(page, output->is_fleet
                            ? arena_printf(arena, "in %s, %s.",
                                           counted(arena, output->reports.count, noun), gist)
                            : arena_printf(arena, "%s.", gist));
    if (totals->unfinished > 0 && totals->findings > 0)
        page_sentence(page, output->is_fleet
                                ? arena_printf(arena, "%s could not be checked in full.",
                                               counted(arena, totals->unfinished, noun))
                                : "The check is not complete.");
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

void write_ending(struct page *page, const struct check_output *output)
{
    enum verdict verdict = reports_verdict(&output->reports);
    struct totals totals = totals_of(&output->reports);

    page_separate(page);
    page_write(page, verdict_tone(verdict),
               arena_printf(page->arena, "%s%s:", verdict_word(verdict),
                            verdict == VERDICT_OK && totals.has_partial ? " (partial)" : ""));
    write_totals(page, output, &totals);
    if (verdict == VERDICT_OK)
        write_warning_count(page, output, &totals);
    if (output->is_fleet)
        write_fleet_steps(page, output);
    else
        write_next_step(page, output);
}
