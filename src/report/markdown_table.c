#include "markdown_table.h"

#include "ci.h"
#include "markdown_text.h"

#include "drarbac/explain/owner_advice.h"

#include <string.h>

enum { MOST_CELL_BYTES = 400 };

struct summary {
    struct arena *arena;
    const struct check_output *output;
    struct buf text;
    size_t most_bytes;
    bool is_full;
    size_t left_out[VERDICT_UNKNOWN + 1];
};

const char *markdown_counts(struct arena *arena, const size_t *by_verdict, const char *noun)
{
    struct strings parts = {0};
    size_t total = 0;

    for (int verdict = VERDICT_UNKNOWN; verdict >= VERDICT_OK; verdict--) {
        total += by_verdict[verdict];
        if (by_verdict[verdict] > 0)
            strings_add(arena, &parts,
                        arena_printf(arena, "%zu %s", by_verdict[verdict],
                                     verdict_word((enum verdict)verdict)));
    }
    return arena_printf(arena, "%s (%s)", counted(arena, total, noun),
                        strings_join(arena, &parts, ", "));
}

/* `when` is NULL, or words to follow the verdict. */
static const char *verdict_text(struct arena *arena, const struct cluster_report *report,
                                const struct finding *finding, const char *when)
{
    const char *word =
        finding_passes_in_doubt(report, finding) ? NO_GAP_FOUND : verdict_word(finding->verdict);

    if (when)
        word = arena_printf(arena, "%s %s", word, markdown_prose(arena, when));
    if (!finding->partial)
        return word;
    return arena_printf(arena, "%s (partial check: %s)", word,
                        markdown_prose(arena, finding->partial));
}

const char *markdown_verdict(struct arena *arena, const struct cluster_report *report,
                             const struct finding *finding)
{
    return verdict_text(arena, report, finding, finding_supposition(arena, finding));
}

static const char *move_text(struct arena *arena, struct version present, struct version next)
{
    if (!next.known)
        return present.known ? arena_printf(arena, "%s, stays", version_text(arena, present)) : "-";
    return arena_printf(arena, "%s to %s", text_or(version_text(arena, present), "unknown"),
                        version_text(arena, next));
}

/* The first release of its chart, or of kops, that has the rules for all of `gaps`. */
static const char *shipped_text(struct arena *arena, const struct finding *finding,
                                const struct permissions *gaps)
{
    const bool is_kops = diagnostics_find(&finding->diagnostics, DIAGNOSTIC_OWNER_KOPS) != NULL;
    const bool may_be_either = !is_kops && !finding->origin.chart;
    const char *chart = version_text(arena, rules_first_shipped(&finding->accesses, gaps, true));
    const char *kops = version_text(arena, rules_first_shipped(&finding->accesses, gaps, false));
    struct strings ways = {0};

    if (chart && (may_be_either || (!is_kops && finding->origin.known)))
        strings_add(arena, &ways, arena_printf(arena, "chart %s", chart));
    if (kops && (may_be_either || is_kops))
        strings_add(arena, &ways, arena_printf(arena, "kops %s", kops));
    return text_or(strings_join(arena, &ways, ", "), "no known release");
}

static void add_source_cells(const struct summary *summary, const struct cluster_report *report,
                             struct strings *cells)
{
    struct arena *arena = summary->arena;
    const struct check_output *output = summary->output;
    bool moves = output->upgrade_to.known && report->kubernetes.known &&
                 version_compare(report->kubernetes, output->upgrade_to) < 0;

    if (output->is_fleet || !output->first_input)
        strings_add(arena, cells,
                    markdown_code(arena, shortened(arena, ci_source_name(output, report),
                                                   summary->most_bytes / 10)));
    if (!output->first_input)
        strings_add(arena, cells,
                    moves ? move_text(arena, report->kubernetes, output->upgrade_to)
                          : text_or(version_text(arena, report->kubernetes), "-"));
}

static void add_finding_cells(const struct summary *summary, const struct cluster_report *report,
                              const struct finding *finding, struct strings *cells)
{
    struct arena *arena = summary->arena;
    const struct install *install = finding->install;

    strings_add(arena, cells,
                markdown_prose(
                    arena, shortened(arena, ci_subject(arena, finding), summary->most_bytes / 10)));
    if (!summary->output->upgrade_to.known) {
        strings_add(arena, cells, text_or(ci_version(arena, finding), "-"));
        strings_add(arena, cells, markdown_verdict(arena, report, finding));
        return;
    }

    const struct permissions gaps = accesses_gaps(arena, &finding->accesses);
    const char *lacks = shortened(arena, permissions_in_prose(arena, &gaps), MOST_CELL_BYTES);
    strings_add(arena, cells, move_text(arena, install->release.version, install->target));
    strings_add(arena, cells,
                verdict_text(arena, report, finding, finding->fails_today ? "today" : NULL));
    strings_add(arena, cells, gaps.count > 0 ? markdown_prose(arena, lacks) : "-");
    strings_add(arena, cells, gaps.count > 0 ? shipped_text(arena, finding, &gaps) : "-");
}

/* What the row of the report itself says was checked; NULL if it needs no such row. */
static const char *search_subject(const struct cluster_report *report)
{
    if (report->error)
        return "the check failed";
    if (report->findings.count == 0)
        return "no autoscaler found";
    return ci_search_verdict(report) != VERDICT_OK ? "the search is incomplete" : NULL;
}

/* `finding` is NULL for the row of the report itself. */
static void write_row(struct summary *summary, const struct cluster_report *report,
                      const struct finding *finding, enum verdict verdict)
{
    struct arena *arena = summary->arena;
    struct strings cells = {0};

    if (summary->is_full) {
        summary->left_out[verdict]++;
        return;
    }
    add_source_cells(summary, report, &cells);
    if (finding)
        add_finding_cells(summary, report, finding, &cells);
    else
        strings_add(arena, &cells, search_subject(report));
    VEC_EACH (const char *, cell, &cells)
        *cell = markdown_cell(arena, *cell);

    const char *rest = finding ? ""
                               : arena_printf(arena, " - | %s |%s", verdict_word(verdict),
                                              summary->output->upgrade_to.known ? " - | - |" : "");
    const char *row = arena_printf(arena, "| %s |%s\n", strings_join(arena, &cells, " | "), rest);
    summary->is_full = summary->text.length + strlen(row) > summary->most_bytes;
    if (summary->is_full)
        summary->left_out[verdict]++;
    else
        buf_add(&summary->text, row);
}

static void write_headings(struct summary *summary)
{
    const struct check_output *output = summary->output;
    const char *source = output->is_fleet ? "Environment | " : "";
    const char *headings =
        arena_printf(summary->arena, "%sChecked | Version | Verdict%s",
                     output->first_input ? source : "Context | Kubernetes | ",
                     output->upgrade_to.known ? " | Would lack | The rule comes with" : "");

    buf_printf(&summary->text, "\n| %s |\n|", headings);
    for (size_t i = text_split(summary->arena, headings, '|').count; i > 0; i--)
        buf_add(&summary->text, "---|");
    buf_add_char(&summary->text, '\n');
}

const char *markdown_table(struct arena *arena, const struct check_output *output,
                           size_t most_bytes)
{
    struct summary summary = {.arena = arena, .output = output, .most_bytes = most_bytes};

    write_headings(&summary);
    for (int verdict = VERDICT_UNKNOWN; verdict >= VERDICT_OK; verdict--)
        for (size_t i = 0; i < output->reports.count; i++) {
            const struct cluster_report *report = output->reports.items[i];
            VEC_EACH (const struct finding, finding, &report->findings)
                if ((int)finding->verdict == verdict)
                    write_row(&summary, report, finding, finding->verdict);
            if (search_subject(report) && (int)ci_search_verdict(report) == verdict)
                write_row(&summary, report, NULL, ci_search_verdict(report));
        }
    if (summary.is_full)
        buf_printf(&summary.text, "\nThe table leaves out %s.\n",
                   markdown_counts(arena, summary.left_out, "more row"));
    return buf_take(&summary.text, arena);
}
