/* The report as GitHub-flavoured Markdown: the verdict, a table, and then what needs attention. */
#include "ci.h"
#include "markdown_text.h"
#include "writers.h"

#include "drarbac/base/product.h"

struct markdown {
    struct arena *arena;
    const struct check_output *output;
    struct buf text;
};

static const char *const verdict_words[] = {[VERDICT_OK] = "OK",
                                            [VERDICT_GAPS] = "GAPS",
                                            [VERDICT_BLOCKED] = "BLOCKED",
                                            [VERDICT_UNKNOWN] = "UNKNOWN"};

static const char *verdict_text(struct arena *arena, const struct finding *finding)
{
    const char *word = verdict_words[finding->verdict];

    if (!finding->partial)
        return word;
    return arena_printf(arena, "%s (partial check: %s)", word,
                        markdown_prose(arena, finding->partial));
}

static const char *place_text(const struct markdown *markdown, struct location location)
{
    struct arena *arena = markdown->arena;
    const char *path = ci_relative_path(arena, markdown->output, location.file);
    return markdown_code(arena, arena_printf(arena, "%s:%d", path, location.line));
}

static bool has_what_if(const struct cluster_reports *reports)
{
    for (size_t i = 0; i < reports->count; i++)
        VEC_EACH (const struct finding, finding, &reports->items[i]->findings)
            if (finding->is_what_if)
                return true;
    return false;
}

static void write_verdict(struct markdown *markdown)
{
    static const char *const meanings[] = {
        [VERDICT_OK] = "The check found no required permission missing.",
        [VERDICT_GAPS] = "Required permissions are missing.",
        [VERDICT_BLOCKED] = "Something is wrong that no grant can mend.",
        [VERDICT_UNKNOWN] = "The check could not tell. This is not a pass.",
    };
    const struct cluster_reports *reports = &markdown->output->reports;
    enum verdict verdict = reports_verdict(reports);

    buf_printf(&markdown->text, "## " PRODUCT_COMMAND ": %s\n\n%s", verdict_words[verdict],
               meanings[verdict]);
    if (has_what_if(reports))
        buf_add(&markdown->text, " The result is for a change that has not been made yet.");
    if (verdict == VERDICT_OK && markdown->output->fails_on_warning &&
        reports_have_warning(reports))
        buf_add(&markdown->text, " **It fails on a warning**, because of `--fail-on warning`.");
    buf_add_char(&markdown->text, '\n');
}

static void write_row(struct markdown *markdown, const struct cluster_report *report,
                      const char *subject, const char *version, const char *verdict)
{
    struct arena *arena = markdown->arena;
    const struct check_output *output = markdown->output;
    struct strings cells = {0};

    if (output->is_fleet || !output->first_input)
        strings_add(arena, &cells, markdown_code(arena, ci_source_name(output, report)));
    if (!output->first_input)
        strings_add(arena, &cells, text_or(version_text(arena, report->kubernetes), "-"));
    strings_add(arena, &cells, markdown_prose(arena, subject));
    strings_add(arena, &cells, text_or(version, "-"));
    strings_add(arena, &cells, verdict);
    VEC_EACH (const char *const, cell, &cells)
        buf_printf(&markdown->text, "| %s ", markdown_cell(arena, *cell));
    buf_add(&markdown->text, "|\n");
}

static void write_table(struct markdown *markdown)
{
    struct arena *arena = markdown->arena;
    const struct check_output *output = markdown->output;
    const char *headings = output->is_fleet ? "| Input " : "";
    const char *rule = output->is_fleet ? "|---" : "";

    if (!output->first_input) {
        headings = "| Context | Kubernetes ";
        rule = "|---|---";
    }
    buf_printf(&markdown->text, "\n%s| Checked | Version | Verdict |\n%s|---|---|---|\n", headings,
               rule);
    for (size_t i = 0; i < output->reports.count; i++) {
        const struct cluster_report *report = output->reports.items[i];
        enum verdict search = ci_search_verdict(report);

        VEC_EACH (const struct finding, finding, &report->findings)
            write_row(markdown, report, ci_subject(arena, finding), ci_version(arena, finding),
                      verdict_text(arena, finding));
        if (report->error)
            write_row(markdown, report, "the check failed", NULL, verdict_words[search]);
        else if (report->findings.count == 0)
            write_row(markdown, report, "no autoscaler found", NULL, verdict_words[search]);
        else if (search != VERDICT_OK)
            write_row(markdown, report, "the search is incomplete", NULL, verdict_words[search]);
    }
}

static void write_diagnostics(struct markdown *markdown, struct diagnostics diagnostics)
{
    struct arena *arena = markdown->arena;

    VEC_EACH (const struct diagnostic, diagnostic, &diagnostics) {
        buf_printf(&markdown->text, "- **%s:** %s", ci_label(diagnostic),
                   markdown_prose(arena, ci_message(arena, diagnostic)));
        if (diagnostic->location.file)
            buf_printf(&markdown->text, " (%s)", place_text(markdown, diagnostic->location));
        buf_add_char(&markdown->text, '\n');
        if (diagnostic->command)
            buf_add(&markdown->text,
                    markdown_block(arena, "  ", "sh", text_escape(arena, diagnostic->command)));
    }
}

static void write_heading(struct markdown *markdown, const char *subject, const char *verdict)
{
    buf_printf(&markdown->text, "\n%s %s: %s\n\n", markdown->output->is_fleet ? "####" : "###",
               subject, verdict);
}

static void write_finding(struct markdown *markdown, const struct finding *finding)
{
    struct arena *arena = markdown->arena;
    const struct install *install = finding->install;
    struct buf *text = &markdown->text;

    write_heading(markdown, markdown_prose(arena, ci_subject(arena, finding)),
                  verdict_text(arena, finding));
    if (install->workload.location.file)
        buf_printf(text, "- **File:** %s\n", place_text(markdown, install->workload.location));
    if (install->workload.object)
        buf_printf(text, "- **Account:** %s\n",
                   markdown_code(arena, account_text(arena, install->principal->account)));
    if (finding->dra)
        buf_printf(text, "- **DRA:** %s (%s)\n", state_name(finding->dra->state),
                   markdown_prose(arena, finding->dra->reason));
    write_diagnostics(markdown, ci_diagnostics(arena, finding));
}

static void write_fix(struct markdown *markdown, const struct cluster_report *report)
{
    struct arena *arena = markdown->arena;

    if (report_fix_command(report))
        buf_printf(&markdown->text, "\n%s\n\n%s", ci_fix_lead(report),
                   markdown_block(arena, "", "sh", text_escape(arena, report->plan.command)));
    if (report->plan.patches.count > 0)
        buf_printf(&markdown->text, "\n<details><summary>%s</summary>\n\n%s\n</details>\n",
                   report->plan.withholds ? "The part of the patch that needs no more flags"
                                          : "The patch",
                   markdown_block(arena, "", "yaml", patch_as_yaml(arena, report, NULL)));
}

static bool has_more_than_notes(const struct diagnostics *diagnostics)
{
    return diagnostics->count > 0 && diagnostic_kind(diagnostics->items) != DIAGNOSTIC_KIND_NOTE;
}

static bool needs_attention(const struct cluster_report *report)
{
    VEC_EACH (const struct finding, finding, &report->findings)
        if (has_more_than_notes(&finding->diagnostics))
            return true;
    return report->verdict != VERDICT_OK || has_more_than_notes(&report->diagnostics);
}

static void write_report(struct markdown *markdown, const struct cluster_report *report)
{
    struct arena *arena = markdown->arena;

    if (markdown->output->is_fleet) {
        if (!needs_attention(report))
            return;
        buf_printf(&markdown->text, "\n### %s\n",
                   markdown_code(arena, ci_source_name(markdown->output, report)));
    }
    VEC_EACH (const struct finding, finding, &report->findings)
        write_finding(markdown, finding);
    write_fix(markdown, report);
    if (report->error || report->diagnostics.count > 0)
        write_heading(markdown, "Search", verdict_words[ci_search_verdict(report)]);
    if (report->error)
        buf_printf(&markdown->text, "- **Error:** %s\n",
                   markdown_prose(arena, error_text(arena, report->error)));
    write_diagnostics(markdown, report->diagnostics);
}

const char *check_as_markdown(struct arena *arena, struct style style,
                              const struct check_output *output)
{
    struct markdown markdown = {.arena = arena, .output = output};

    (void)style;
    write_verdict(&markdown);
    write_table(&markdown);
    for (size_t i = 0; i < output->reports.count; i++)
        write_report(&markdown, output->reports.items[i]);
    return buf_take(&markdown.text, arena);
}
