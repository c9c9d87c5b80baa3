#include "text_groups.h"

#include "ci.h"

#include <string.h>

/* Of diagnostics that only differ in their details, such as the name of a role. */
enum { MOST_VARIANTS = 2 };
enum { BRIEF_NAMES_BYTES = 110 };

struct sorter {
    struct arena *arena;
    const struct check_output *output;
    struct groups groups;
    struct map groups_by_key;
    struct map statements_by_key;
};

static const char *diagnostic_text(struct arena *arena, const struct diagnostic *diagnostic)
{
    return arena_printf(arena, "%d %s %s", (int)diagnostic->id, diagnostic->message,
                        permissions_in_prose(arena, &diagnostic->permissions));
}

/* The group that is like `model`, and has the same diagnostics where they decide the verdict. */
static struct group *group_for(struct sorter *sorter, struct group model,
                               const struct diagnostics *diagnostics)
{
    struct arena *arena = sorter->arena;
    struct buf text = {0};

    buf_printf(&text, "%s\n%d", model.title, (int)model.verdict);
    VEC_EACH (const struct diagnostic, diagnostic, diagnostics)
        if (diagnostic_kind(diagnostic) <= DIAGNOSTIC_KIND_EFFECT)
            buf_printf(&text, "\n%s", diagnostic_text(arena, diagnostic));

    const char *key = buf_take(&text, arena);
    struct group *group = map_get(&sorter->groups_by_key, key);
    if (!group) {
        group = *VEC_PUSH(arena, &sorter->groups) = arena_alloc(arena, sizeof *group);
        *group = model;
        map_put(arena, &sorter->groups_by_key, key, group);
    }
    return group;
}

static struct statement *statement_for(struct sorter *sorter, struct group *group,
                                       const struct diagnostic *diagnostic)
{
    struct arena *arena = sorter->arena;
    const char *key =
        arena_printf(arena, "%p %s", (void *)group, diagnostic_text(arena, diagnostic));
    struct statement *statement = map_get(&sorter->statements_by_key, key);

    if (!statement) {
        statement = *VEC_PUSH(arena, &group->statements) = arena_alloc(arena, sizeof *statement);
        statement->diagnostic = diagnostic;
        map_put(arena, &sorter->statements_by_key, key, statement);
    }
    return statement;
}

static void join(struct sorter *sorter, struct group *group, const struct cluster_report *report,
                 const char *name, const struct diagnostics *diagnostics)
{
    struct arena *arena = sorter->arena;

    strings_add(arena, &group->names, name);
    group->is_everywhere =
        name == report->context && (group->is_everywhere || group->names.count == 1);
    VEC_EACH (const struct diagnostic, diagnostic, diagnostics) {
        /* The rows say what a pass covers, and the last commands grant what is withheld. */
        if (diagnostic->id == DIAGNOSTIC_COVERAGE ||
            (diagnostic->id == DIAGNOSTIC_WITHHELD && !diagnostic->names_stranger))
            continue;
        struct statement *statement = statement_for(sorter, group, diagnostic);
        statement->is_error = report->error != NULL;
        strings_add(arena, &statement->names, name);
        *VEC_PUSH(arena, &statement->copies) = diagnostic;
        if (diagnostic->command)
            *VEC_PUSH(arena, &statement->commands) =
                (struct cluster_command){text_or(report->context, ""), diagnostic->command};
    }
}

static void add_finding(struct sorter *sorter, const struct cluster_report *report,
                        const struct finding *finding)
{
    struct arena *arena = sorter->arena;
    const struct diagnostics *diagnostics = &finding->diagnostics;
    const char *title = text_or(finding->install->component->name, "The account");
    const char *name = install_short_name(arena, finding->install);

    if (finding->verdict == VERDICT_OK && !diagnostics_have(diagnostics, DIAGNOSTIC_KIND_WARNING) &&
        !diagnostics_have(diagnostics, DIAGNOSTIC_KIND_HEADS_UP))
        return;
    if (sorter->output->is_fleet)
        name = finding_has_twin(report, finding)
                   ? arena_printf(arena, "%s (%s)", report->context, name)
                   : report->context;
    if (finding->is_what_if)
        title = arena_printf(arena, "%s, %s", title, finding_supposition(arena, finding));
    struct group model = {.title = title,
                          .verdict = finding->verdict,
                          .is_of_findings = true,
                          .is_supposed = finding_is_supposed(finding)};
    join(sorter, group_for(sorter, model, diagnostics), report, name, diagnostics);
}

static void add_cluster(struct sorter *sorter, const struct cluster_report *report)
{
    struct group model = {.title = source_heading(report), .verdict = ci_search_verdict(report)};
    struct diagnostics diagnostics = report->diagnostics;

    if (report->error) {
        diagnostics = (struct diagnostics){0};
        diagnostic_add(sorter->arena, &diagnostics, DIAGNOSTIC_NO_ANSWER, "%s",
                       error_text(sorter->arena, report->error));
    }
    if (diagnostics.count > 0)
        join(sorter, group_for(sorter, model, &diagnostics), report, text_or(report->context, ""),
             &diagnostics);
}

/* A gap of today comes before one that a change would open, and the way to recover comes last. */
static size_t rank_of(const struct diagnostic *diagnostic)
{
    if (diagnostic->id == DIAGNOSTIC_RECOVERY)
        return (size_t)DIAGNOSTIC_ID_COUNT * 2;
    return (size_t)diagnostic->id * 2 + diagnostic->is_supposed;
}

static void sort_statements(struct arena *arena, struct group *group)
{
    const struct group unsorted = *group;

    group->statements.items = NULL;
    group->statements.count = group->statements.capacity = 0;
    for (size_t rank = 0; group->statements.count < unsorted.statements.count; rank++)
        for (size_t i = 0; i < unsorted.statements.count; i++)
            if (rank_of(unsorted.statements.items[i]->diagnostic) == rank)
                *VEC_PUSH(arena, &group->statements) = unsorted.statements.items[i];
}

static int gravity_of(const struct group *group)
{
    return ((int)group->verdict * 2) + !group->is_supposed;
}

struct groups groups_of(struct arena *arena, const struct check_output *output)
{
    const struct cluster_reports *reports = &output->reports;
    struct sorter sorter = {.arena = arena, .output = output};
    struct groups sorted = {0};

    for (size_t i = 0; i < reports->count; i++) {
        VEC_EACH (const struct finding, finding, &reports->items[i]->findings)
            add_finding(&sorter, reports->items[i], finding);
        add_cluster(&sorter, reports->items[i]);
    }
    for (int gravity = (VERDICT_UNKNOWN * 2) + 1; gravity >= 0; gravity--)
        for (size_t i = 0; i < sorter.groups.count; i++) {
            struct group *group = sorter.groups.items[i];
            if (gravity_of(group) != gravity)
                continue;
            group->is_everywhere &= reports->count > 1 && group->names.count == reports->count;
            sort_statements(arena, group);
            *VEC_PUSH(arena, &sorted) = group;
        }
    return sorted;
}

static size_t count_brief_names(const struct strings *names)
{
    size_t count = 1;

    for (size_t bytes = strlen(names->items[0]); count < names->count; count++) {
        bytes += strlen(", ") + strlen(names->items[count]);
        if (bytes > BRIEF_NAMES_BYTES)
            break;
    }
    return count;
}

const char *names_briefly(struct arena *arena, const struct strings *names)
{
    const struct strings first = {names->items, count_brief_names(names), 0};

    return first.count < names->count
               ? arena_printf(arena, "%s and %zu more", strings_join(arena, &first, ", "),
                              names->count - first.count)
               : strings_in_prose(arena, names);
}

const char *group_names_briefly(struct arena *arena, const struct group *group)
{
    return group->is_everywhere ? arena_printf(arena, "all %zu", group->names.count)
           : count_brief_names(&group->names) == group->names.count
               ? strings_join(arena, &group->names, ", ")
               : names_briefly(arena, &group->names);
}

static void write_statement(struct page *page, const struct group *group,
                            const struct statement *statement)
{
    if (statement->is_error)
        page_paragraph(page, TONE_DOUBT, "Error", statement->diagnostic->message);
    else
        write_diagnostic(page, statement->diagnostic);
    if (statement->names.count < group->names.count)
        page_paragraph(page, TONE_PLAIN, "",
                       arena_printf(page->arena, "Only in %s.",
                                    strings_in_prose(page->arena, &statement->names)));
    write_cluster_commands(page, PAGE_MARGIN + PAGE_INDENT, &statement->commands);
}

/* What decides a verdict, or warns, is no detail, and is never left out. */
static bool is_detail(const struct diagnostic *diagnostic)
{
    enum diagnostic_kind kind = diagnostic_kind(diagnostic);
    return kind > DIAGNOSTIC_KIND_EFFECT && kind != DIAGNOSTIC_KIND_WARNING &&
           kind != DIAGNOSTIC_KIND_HEADS_UP;
}

static void write_statements(struct page *page, const struct group *group, const struct told *told)
{
    size_t variants = 0;

    for (size_t i = 0; i < group->statements.count; i++) {
        const struct diagnostic *diagnostic = group->statements.items[i]->diagnostic;
        if (!told_has(told, diagnostic) && (!is_detail(diagnostic) || ++variants <= MOST_VARIANTS))
            write_statement(page, group, group->statements.items[i]);
        if (i + 1 < group->statements.count &&
            group->statements.items[i + 1]->diagnostic->id == diagnostic->id)
            continue;
        if (variants > MOST_VARIANTS)
            page_paragraph(page, TONE_PLAIN, "",
                           arena_printf(page->arena, "-o wide shows %zu more like this.",
                                        variants - MOST_VARIANTS));
        variants = 0;
    }
}

static void write_group(struct page *page, const struct group *group, const struct told *told)
{
    size_t at_end = 0;

    for (size_t i = 0; i < group->statements.count; i++)
        at_end += told_has(told, group->statements.items[i]->diagnostic);
    if (at_end == group->statements.count &&
        (group->is_everywhere || count_brief_names(&group->names) == group->names.count))
        return;
    page_separate(page);
    page_phrase(page, TONE_STRONG, group->title);
    if (group->is_of_findings || group->verdict != VERDICT_OK)
        page_phrase(page, verdict_tone(group->verdict), verdict_word(group->verdict));
    page_newline(page);
    page_paragraph(page, TONE_PLAIN, "In",
                   group->is_everywhere ? group_names_briefly(page->arena, group)
                                        : strings_join(page->arena, &group->names, ", "));
    if (at_end > 0)
        page_paragraph(page, TONE_PLAIN, "Why", "See the end of this report.");
    write_statements(page, group, told);
}

void write_groups(struct page *page, const struct groups *groups, const struct told *told)
{
    for (size_t i = groups->count; i > 0; i--)
        write_group(page, groups->items[i - 1], told);
}
