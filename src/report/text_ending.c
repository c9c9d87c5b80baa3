/* How a text report ends: with the verdict, the totals, and what to do next. */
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
    struct totals totals = {.noun = "autoscaler"};
    bool fails_now = false;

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
            totals.is_what_if |= finding->is_what_if;
            fails_now |= finding->verdict != VERDICT_OK && !finding->is_what_if;
        }
    }
    totals.is_what_if &= !fails_now;
    return totals;
}

static const char *counted(struct arena *arena, size_t count, const char *noun)
{
    return arena_printf(arena, "%zu %s%s", count, noun, count == 1 ? "" : "s");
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

static void say(struct page *page, const char *sentence)
{
    page_flow(page, TONE_PLAIN, 0, arena_printf(page->arena, " %s", sentence));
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

    say(page, output->is_fleet ? arena_printf(arena, "in %s, %s.",
                                              counted(arena, output->reports.count, noun), gist)
                               : arena_printf(arena, "%s.", gist));
    if (totals->unfinished > 0 && totals->findings > 0)
        say(page, output->is_fleet ? arena_printf(arena, "%s could not be checked in full.",
                                                  counted(arena, totals->unfinished, noun))
                                   : "The check is not complete.");
}

static void write_warning_count(struct page *page, const struct check_output *output,
                                const struct totals *totals)
{
    if (totals->warnings > 0)
        say(page,
            arena_printf(page->arena, "There %s %s%s.", totals->warnings == 1 ? "is" : "are",
                         counted(page->arena, totals->warnings, "warning"),
                         output->fails_on_warning ? ", so --fail-on warning makes the exit status 1"
                                                  : " above"));
}

/* Whether it keeps a check from passing, and `fix` does not change that. */
static bool is_obstacle(const struct diagnostic *diagnostic)
{
    return diagnostic_kind(diagnostic) <= DIAGNOSTIC_KIND_BLOCKER ||
           diagnostic->id == DIAGNOSTIC_NEVER_GRANTED || diagnostic->id == DIAGNOSTIC_NAME_TAKEN ||
           (diagnostic->id == DIAGNOSTIC_CANNOT_LIST_NODES && diagnostic->command);
}

/* The first obstacle of the worst finding, or else of the cluster; or NULL. */
static const struct diagnostic *first_obstacle(const struct cluster_report *report)
{
    VEC_EACH (const struct finding, finding, &report->findings)
        VEC_EACH (const struct diagnostic, diagnostic, &finding->diagnostics)
            if (finding->verdict == report->verdict && finding->verdict != VERDICT_OK &&
                is_obstacle(diagnostic))
                return diagnostic;
    VEC_EACH (const struct diagnostic, diagnostic, &report->diagnostics)
        if (is_obstacle(diagnostic))
            return diagnostic;
    return NULL;
}

const char *report_next_command(const struct cluster_report *report)
{
    const struct diagnostic *obstacle = first_obstacle(report);
    return text_or(report_fix_command(report), obstacle ? obstacle->command : NULL);
}

static const char *fix_invitation(const struct cluster_report *report)
{
    if (!report->server)
        return "To print the patch:";
    if (report->findings.items->install->principal->is_caller)
        return "An administrator can grant what is missing:";
    return "To grant what is missing:";
}

/* If just one finding has gaps: what they do, which the patch has pushed off the screen. */
static const char *sole_effect(struct arena *arena, const struct cluster_report *report)
{
    const struct finding *failing = NULL;
    struct strings effects = {0};

    VEC_EACH (const struct finding, finding, &report->findings) {
        if (finding->verdict == VERDICT_OK)
            continue;
        if (failing)
            return NULL;
        failing = finding;
    }
    if (!failing || report->plan.patches.count == 0)
        return NULL;
    VEC_EACH (const struct diagnostic, diagnostic, &failing->diagnostics)
        if (diagnostic_kind(diagnostic) == DIAGNOSTIC_KIND_EFFECT)
            strings_add(arena, &effects, diagnostic->message);
    if (effects.count == 0)
        return NULL;
    return arena_printf(
        arena, "%s: %s%s", install_short_name(arena, failing->install), effects.items[0],
        effects.count > 1 ? arena_printf(arena, " See %s above.",
                                         counted(arena, effects.count - 1, "more effect"))
                          : "");
}

static void write_line(struct page *page, const char *text)
{
    page_newline(page);
    page_flow(page, TONE_PLAIN, 0, text);
}

static void write_next_step(struct page *page, const struct cluster_report *report)
{
    const struct diagnostic *obstacle = first_obstacle(report);
    const char *fix = report_fix_command(report);
    const char *effect = sole_effect(page->arena, report);
    bool is_just_above =
        !fix && report->plan.patches.count == 0 && obstacle == report->diagnostics.items;

    if (obstacle && is_just_above)
        say(page, obstacle->command ? "The reason is above. Next:" : "The reason is above.");
    else if (obstacle || effect)
        write_line(page, obstacle ? obstacle->message : effect);
    if (fix && obstacle)
        write_line(page, report->server ? "Apart from that, to grant what is missing:"
                                        : "Apart from that, to print the patch:");
    else if (fix)
        write_line(page, fix_invitation(report));
    page_newline(page);
    if (report_next_command(report))
        page_command(page, PAGE_INDENT, report_next_command(report));
}

static void write_next_steps(struct page *page, const struct cluster_reports *reports)
{
    struct cluster_commands commands = {0};
    const char *invitation = NULL;
    bool has_obstacle = false;

    for (size_t i = 0; i < reports->count; i++) {
        const struct cluster_report *report = reports->items[i];
        has_obstacle = has_obstacle || report->error || first_obstacle(report);
        if (!report_fix_command(report))
            continue;
        invitation = fix_invitation(report);
        *VEC_PUSH(page->arena, &commands) =
            (struct cluster_command){report->context, report_fix_command(report)};
    }
    if (has_obstacle)
        say(page, invitation ? "A patch does not settle everything: see above."
                             : "The reasons and the next steps are above.");
    if (invitation)
        write_line(page, invitation);
    page_newline(page);
    write_cluster_commands(page, PAGE_INDENT, &commands);
}

void write_ending(struct page *page, const struct check_output *output)
{
    enum verdict verdict = reports_verdict(&output->reports);
    struct totals totals = totals_of(&output->reports);

    page_separate(page);
    page_write(page, verdict_tone(verdict),
               arena_printf(page->arena,
                            "%s%s:", text_in_capitals(page->arena, verdict_name(verdict)),
                            verdict == VERDICT_OK && totals.has_partial ? " (partial)" : ""));
    write_totals(page, output, &totals);
    if (verdict == VERDICT_OK)
        write_warning_count(page, output, &totals);
    if (output->is_fleet)
        write_next_steps(page, &output->reports);
    else
        write_next_step(page, output->reports.items[0]);
}
