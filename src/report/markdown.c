/*
 * The report as GitHub-flavoured Markdown: the verdict, a table, and then what needs attention,
 * worst first. It always fits a comment on a pull request.
 */
#include "ci.h"
#include "markdown_table.h"
#include "markdown_text.h"
#include "writers.h"

#include "drarbac/base/product.h"

#include <stdint.h>
#include <string.h>

/* GitHub takes 65,536 characters. The rest is for our last lines, and a few of the user's own. */
enum { PAGE_BYTES = 64000, TABLE_BYTES = 20000 };
/* On a page that is cut short, no one finding may crowd out the others. */
enum { MOST_DIAGNOSTICS = 10, MOST_NAMES = 20, MOST_TEXT_BYTES = 800, MOST_COMMAND_BYTES = 2000 };

struct markdown {
    struct arena *arena;
    const struct check_output *output;
    struct buf text;
    /* The reports that the section being written is about. They differ only in their commands. */
    struct cluster_reports alike;

    bool is_short; /* the whole does not fit: leave out patches and notes, and shorten texts */
    size_t left_out[VERDICT_UNKNOWN + 1]; /* findings that did not fit even so, by verdict */
    bool is_full;
};

static const char *brief(const struct markdown *markdown, const char *text)
{
    return markdown->is_short ? shortened(markdown->arena, text, MOST_TEXT_BYTES) : text;
}

static const char *prose(const struct markdown *markdown, const char *text)
{
    return markdown_prose(markdown->arena, brief(markdown, text));
}

static const char *code(const struct markdown *markdown, const char *text)
{
    return markdown_code(markdown->arena, brief(markdown, text));
}

static const char *place_text(const struct markdown *markdown, struct location location)
{
    const char *path = ci_relative_path(markdown->arena, markdown->output, location.file);
    return code(markdown, arena_printf(markdown->arena, "%s:%d", path, location.line));
}

static void write_verdict(struct markdown *markdown)
{
    static const char *const meanings[] = {
        [VERDICT_OK] = "The check found no required permission missing.",
        [VERDICT_GAPS] = "Required permissions are missing.",
        [VERDICT_BLOCKED] = "Something is wrong that no grant can fix.",
        [VERDICT_UNKNOWN] = "The check could not tell. This is not a pass.",
    };
    const struct check_output *output = markdown->output;
    enum verdict verdict = reports_verdict(&output->reports);

    buf_printf(&markdown->text, "## " PRODUCT_COMMAND ": %s\n\n", verdict_word(verdict));
    if (output->upgrade_to.known)
        buf_printf(&markdown->text, "**The upgrade to Kubernetes %s**, in %s. ",
                   version_text(markdown->arena, output->upgrade_to),
                   counted(markdown->arena, output->reports.count, source_noun(output)));
    buf_add(&markdown->text, meanings[verdict]);
    if (reports_are_what_if(&output->reports))
        buf_add(&markdown->text, " The result is for a change that has not been made yet.");
    if (verdict == VERDICT_OK && output->fails_on_warning && reports_have_warning(&output->reports))
        buf_add(&markdown->text, " **It fails on a warning**, because of `--fail-on warning`.");
    buf_add_char(&markdown->text, '\n');
}

/* A command is never shortened, as what is left of it might do something else. */
static void write_commands(struct markdown *markdown, const char *indent,
                           const struct strings *commands)
{
    struct arena *arena = markdown->arena;
    struct strings lines = {0};
    struct map seen = {0};
    size_t bytes = 0;
    size_t left_out = 0;

    VEC_EACH (const char *const, command, commands) {
        if (!*command || map_get(&seen, *command))
            continue;
        map_put(arena, &seen, *command, markdown);
        const char *line = text_escape(arena, *command);
        bytes += strlen(line);
        if (markdown->is_short && bytes > MOST_COMMAND_BYTES)
            left_out++;
        else
            strings_add(arena, &lines, line);
    }
    if (left_out > 0)
        strings_add(
            arena, &lines,
            arena_printf(arena, "# %s: see -o json", counted(arena, left_out, "more command")));
    if (lines.count > 0)
        buf_add(&markdown->text,
                markdown_block(arena, indent, "sh", strings_join(arena, &lines, "\n")));
}

/* The diagnostics of the finding at `index`; past the last finding, those of the report. */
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

        if (markdown->is_short && diagnostic_kind(diagnostic) == DIAGNOSTIC_KIND_NOTE)
            return;
        if (markdown->is_short && i == MOST_DIAGNOSTICS) {
            buf_printf(&markdown->text, "- And %zu more.\n", diagnostics->count - i);
            return;
        }
        buf_printf(&markdown->text, "- **%s:** %s", diagnostic_label(diagnostic),
                   prose(markdown, ci_message(arena, diagnostic)));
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

static void write_finding(struct markdown *markdown, const struct cluster_report *report,
                          const struct finding *finding)
{
    struct arena *arena = markdown->arena;
    const struct install *install = finding->install;
    struct buf *text = &markdown->text;

    write_heading(markdown, prose(markdown, ci_subject(arena, finding)),
                  markdown_verdict(arena, report, finding));
    if (install->workload.location.file)
        buf_printf(text, "- **File:** %s\n", place_text(markdown, install->workload.location));
    if (install->workload.object)
        buf_printf(text, "- **Account:** %s\n",
                   code(markdown, account_text(arena, install->principal->account)));
    if (finding->dra)
        buf_printf(text, "- **DRA:** %s (%s)\n", state_name(finding->dra->state),
                   prose(markdown, finding->dra->reason));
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
    if (report->plan.patches.count > 0 && !markdown->is_short)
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

/* An empty page that is written in the same way. */
static struct markdown draft_of(const struct markdown *markdown)
{
    struct markdown draft = *markdown;

    draft.text = (struct buf){0};
    return draft;
}

/* The section for the finding at `index`; past the last finding, the one for the report. */
static const char *section_text(const struct markdown *markdown,
                                const struct cluster_report *report, size_t index)
{
    struct markdown draft = draft_of(markdown);
    enum verdict search = ci_search_verdict(report);

    if (index < report->findings.count)
        write_finding(&draft, report, &report->findings.items[index]);
    else
        write_heading(&draft, source_heading(report),
                      search == VERDICT_OK ? "notes" : verdict_word(search));
    if (report->error)
        buf_printf(&draft.text, "- **Error:** %s\n",
                   prose(markdown, error_text(markdown->arena, report->error)));
    write_diagnostics(&draft, report, index);
    return buf_take(&draft.text, markdown->arena);
}

static bool has_section(const struct markdown *markdown, const struct cluster_report *report,
                        size_t index)
{
    if (markdown->is_short)
        return report->error || has_more_than_notes(diagnostics_at(report, index));
    return report->error || index < report->findings.count || report->diagnostics.count > 0;
}

/* `title` goes before its first section. The `fix` command goes after the last that fits. */
static void write_report(struct markdown *markdown, const struct cluster_report *report,
                         const char *title)
{
    struct markdown draft = draft_of(markdown);
    bool is_shown = false;

    if (!markdown->is_full)
        write_fix(&draft, report);
    const char *fix = buf_take(&draft.text, markdown->arena);

    for (int verdict = VERDICT_UNKNOWN; verdict >= VERDICT_OK; verdict--)
        for (size_t i = 0; i <= report->findings.count; i++) {
            enum verdict own = i < report->findings.count ? report->findings.items[i].verdict
                                                          : ci_search_verdict(report);
            if ((int)own != verdict || !has_section(markdown, report, i))
                continue;
            const char *start = is_shown ? "" : title;
            const char *section = markdown->is_full ? "" : section_text(markdown, report, i);
            markdown->is_full |=
                markdown->text.length + strlen(start) + strlen(section) + strlen(fix) > PAGE_BYTES;
            if (markdown->is_full) {
                markdown->left_out[verdict] += markdown->alike.count;
                continue;
            }
            buf_printf(&markdown->text, "%s%s", start, section);
            is_shown = true;
        }
    if (is_shown)
        buf_add(&markdown->text, fix);
}

/* A key that is equal for two reports that differ only in their commands. */
static const char *likeness_of(const struct markdown *markdown, const struct cluster_report *report)
{
    struct arena scratch = {0};
    struct markdown draft = {.arena = &scratch, .output = markdown->output};

    for (size_t i = 0; i <= report->findings.count; i++)
        buf_add(&draft.text, section_text(&draft, report, i));
    write_fix(&draft, report);
    arena_free(&scratch);
    return buf_take(&draft.text, markdown->arena);
}

static const char *title_of_alike(const struct markdown *markdown)
{
    struct arena *arena = markdown->arena;
    const struct cluster_reports *alike = &markdown->alike;
    struct strings names = {0};

    for (size_t i = 0; i < alike->count && !(markdown->is_short && i == MOST_NAMES); i++)
        strings_add(arena, &names,
                    code(markdown, ci_source_name(markdown->output, alike->items[i])));
    return arena_printf(arena, "\n### %s%s\n", strings_join(arena, &names, ", "),
                        names.count < alike->count
                            ? arena_printf(arena, " and %zu more", alike->count - names.count)
                            : "");
}

/* One part for all the reports that read the same without their commands. */
static void write_fleet(struct markdown *markdown)
{
    struct arena *arena = markdown->arena;
    const struct check_output *output = markdown->output;
    VEC(struct cluster_reports *) groups = {0};
    struct map by_likeness = {0};

    for (size_t i = 0; i < output->reports.count; i++) {
        const struct cluster_report *report = output->reports.items[i];
        if (!needs_attention(report))
            continue;
        const char *likeness = likeness_of(markdown, report);
        struct cluster_reports *group = map_get(&by_likeness, likeness);
        if (!group) {
            group = *VEC_PUSH(arena, &groups) = arena_alloc(arena, sizeof *group);
            map_put(arena, &by_likeness, likeness, group);
        }
        *VEC_PUSH(arena, group) = report;
    }
    for (int verdict = VERDICT_UNKNOWN; verdict >= VERDICT_OK; verdict--)
        for (size_t i = 0; i < groups.count; i++) {
            markdown->alike = *groups.items[i];
            if ((int)markdown->alike.items[0]->verdict == verdict)
                write_report(markdown, markdown->alike.items[0], title_of_alike(markdown));
        }
}

static void write_upgrade_steps(struct markdown *markdown)
{
    if (!markdown->output->upgrade_to.known)
        return;
    buf_add(
        &markdown->text,
        "\n### The order of work\n\n"
        "1. Before the upgrade, grant what is missing, and check again until the verdict is OK. "
        "A rule does no harm while nothing uses it.\n"
        "2. After it, `" PRODUCT_COMMAND " check --logs` shows whether anything is refused.\n"
        "3. Once the installs bring the rules themselves, `" PRODUCT_COMMAND
        " prune` removes the patches.\n");
}

/* Returns whether all that it had to tell is on the page. */
static bool write_page(struct markdown *markdown)
{
    const struct check_output *output = markdown->output;

    write_verdict(markdown);
    buf_add(&markdown->text,
            markdown_table(markdown->arena, output, markdown->is_short ? TABLE_BYTES : SIZE_MAX));
    if (output->is_fleet)
        write_fleet(markdown);
    else
        write_report(markdown, output->reports.items[0], "");
    bool is_whole = !markdown->is_full && markdown->text.length <= PAGE_BYTES;
    write_upgrade_steps(markdown);
    return is_whole;
}

const char *check_as_markdown(struct arena *arena, struct style style,
                              const struct check_output *output)
{
    struct markdown whole = {.arena = arena, .output = output, .alike = output->reports};
    struct markdown cut = whole;

    (void)style;
    if (write_page(&whole))
        return buf_take(&whole.text, arena);
    buf_free(&whole.text);
    cut.is_short = true;
    (void)write_page(&cut);
    buf_add(&cut.text, "\n**This page is cut to fit a comment.** It leaves out patches and notes");
    if (cut.is_full)
        buf_printf(&cut.text, ", and the details of %s",
                   markdown_counts(arena, cut.left_out, "more finding"));
    buf_add(&cut.text, ". `-o json` has everything.\n");
    return buf_take(&cut.text, arena);
}
