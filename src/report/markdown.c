/* The report as GitHub-flavoured Markdown: the verdict, a table, and then what needs attention. */
#include "ci.h"
#include "markdown_text.h"
#include "writers.h"

#include "drarbac/base/product.h"

struct markdown {
    struct arena *arena;
    const struct check_output *output;
    struct buf text;
    /* The reports that the section being written is about. They differ only in their commands. */
    struct cluster_reports alike;
};

static const char *verdict_text(struct arena *arena, const struct finding *finding)
{
    const char *supposition = finding_supposition(arena, finding);
    const char *word = verdict_word(finding->verdict);

    if (supposition)
        word = arena_printf(arena, "%s %s", word, markdown_prose(arena, supposition));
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

static void write_verdict(struct markdown *markdown)
{
    static const char *const meanings[] = {
        [VERDICT_OK] = "The check found no required permission missing.",
        [VERDICT_GAPS] = "Required permissions are missing.",
        [VERDICT_BLOCKED] = "Something is wrong that no grant can fix.",
        [VERDICT_UNKNOWN] = "The check could not tell. This is not a pass.",
    };
    const struct cluster_reports *reports = &markdown->output->reports;
    enum verdict verdict = reports_verdict(reports);

    buf_printf(&markdown->text, "## " PRODUCT_COMMAND ": %s\n\n%s", verdict_word(verdict),
               meanings[verdict]);
    if (reports_are_what_if(reports))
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
            write_row(markdown, report, "the check failed", NULL, verdict_word(search));
        else if (report->findings.count == 0)
            write_row(markdown, report, "no autoscaler found", NULL, verdict_word(search));
        else if (search != VERDICT_OK)
            write_row(markdown, report, "the search is incomplete", NULL, verdict_word(search));
    }
}

static void write_commands(struct markdown *markdown, const char *indent,
                           const struct strings *commands)
{
    struct arena *arena = markdown->arena;
    struct strings lines = {0};

    VEC_EACH (const char *const, command, commands)
        if (*command)
            strings_add_once(arena, &lines, text_escape(arena, *command));
    if (lines.count > 0)
        buf_add(&markdown->text,
                markdown_block(arena, indent, "sh", strings_join(arena, &lines, "\n")));
}

/* Those of the finding with that index, or after the last one those of the report itself. */
static const struct diagnostics *diagnostics_at(const struct cluster_report *report, size_t index)
{
    return index < report->findings.count ? &report->findings.items[index].diagnostics
                                          : &report->diagnostics;
}

static void write_diagnostics(struct markdown *markdown, const struct cluster_report *report,
                              size_t index)
{
    struct arena *arena = markdown->arena;
    const struct diagnostics *diagnostics = diagnostics_at(report, index);

    for (size_t i = 0; i < diagnostics->count; i++) {
        const struct diagnostic *diagnostic = &diagnostics->items[i];
        struct strings commands = {0};

        buf_printf(&markdown->text, "- **%s:** %s", diagnostic_label(diagnostic),
                   markdown_prose(arena, ci_message(arena, diagnostic)));
        if (diagnostic->location.file)
            buf_printf(&markdown->text, " (%s)", place_text(markdown, diagnostic->location));
        buf_add_char(&markdown->text, '\n');
        for (size_t each = 0; each < markdown->alike.count; each++)
            strings_add(arena, &commands,
                        diagnostics_at(markdown->alike.items[each], index)->items[i].command);
        write_commands(markdown, "  ", &commands);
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
}

static void write_fix(struct markdown *markdown, const struct cluster_report *report)
{
    struct arena *arena = markdown->arena;
    struct strings commands = {0};

    if (!report_fix_command(report))
        return;
    for (size_t i = 0; i < markdown->alike.count; i++)
        strings_add(arena, &commands, markdown->alike.items[i]->plan.command);
    buf_printf(&markdown->text, "\n%s\n\n", fix_invitation(markdown->output, report));
    write_commands(markdown, "", &commands);
    if (report->plan.patches.count > 0)
        buf_printf(&markdown->text, "\n<details><summary>%s</summary>\n\n%s\n</details>\n",
                   report->plan.withholds ? "The part of the patch that needs no more flags"
                                          : "The patch",
                   markdown_block(arena, "", "yaml", patch_as_yaml(arena, report, NULL, NULL)));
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
    enum verdict search = ci_search_verdict(report);

    for (size_t i = 0; i < report->findings.count; i++) {
        write_finding(markdown, &report->findings.items[i]);
        write_diagnostics(markdown, report, i);
    }
    write_fix(markdown, report);
    if (report->error || report->diagnostics.count > 0)
        write_heading(markdown, source_heading(report),
                      search == VERDICT_OK ? "notes" : verdict_word(search));
    if (report->error)
        buf_printf(&markdown->text, "- **Error:** %s\n",
                   markdown_prose(arena, error_text(arena, report->error)));
    write_diagnostics(markdown, report, report->findings.count);
}

/* One section for all the reports that read the same without their commands. */
static void write_fleet(struct markdown *markdown)
{
    struct arena *arena = markdown->arena;
    const struct check_output *output = markdown->output;
    VEC(struct cluster_reports *) groups = {0};
    struct map by_text = {0};

    for (size_t i = 0; i < output->reports.count; i++) {
        const struct cluster_report *report = output->reports.items[i];
        struct markdown draft = {.arena = arena, .output = output};
        if (!needs_attention(report))
            continue;
        write_report(&draft, report);
        const char *text = buf_take(&draft.text, arena);
        struct cluster_reports *group = map_get(&by_text, text);
        if (!group) {
            group = *VEC_PUSH(arena, &groups) = arena_alloc(arena, sizeof *group);
            map_put(arena, &by_text, text, group);
        }
        *VEC_PUSH(arena, group) = report;
    }
    for (size_t i = 0; i < groups.count; i++) {
        struct strings names = {0};
        markdown->alike = *groups.items[i];
        for (size_t each = 0; each < markdown->alike.count; each++)
            strings_add(arena, &names,
                        markdown_code(arena, ci_source_name(output, markdown->alike.items[each])));
        buf_printf(&markdown->text, "\n### %s\n", strings_join(arena, &names, ", "));
        write_report(markdown, markdown->alike.items[0]);
    }
}

const char *check_as_markdown(struct arena *arena, struct style style,
                              const struct check_output *output)
{
    struct markdown markdown = {.arena = arena, .output = output, .alike = output->reports};

    (void)style;
    write_verdict(&markdown);
    write_table(&markdown);
    if (output->is_fleet)
        write_fleet(&markdown);
    else
        write_report(&markdown, output->reports.items[0]);
    return buf_take(&markdown.text, arena);
}
