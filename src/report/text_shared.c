/* The findings of many clusters, each told once with the names of those that share it. */
#include "text_parts.h"

#include "drarbac/base/map.h"

/* Of diagnostics that only differ in their details, such as the name of a role. */
enum { MOST_VARIANTS = 2 };

/* One diagnostic, and all who have it. */
struct statement {
    const struct diagnostic *diagnostic;
    struct strings names;
    struct cluster_commands commands;
};

/* Findings, or clusters, with the same verdict for the same reasons. */
struct group {
    const char *title;
    enum verdict verdict;
    bool shows_verdict;
    const char *error;
    struct strings names; /* a context, or a context and an install if that has several */
    bool names_installs;
    VEC(struct statement *) statements;
    struct map by_text;
};

struct groups {
    VEC(struct group *) list;
    struct map by_key;
};

static const char *diagnostic_text(struct arena *arena, const struct diagnostic *diagnostic)
{
    return arena_printf(arena, "%d %s %s", (int)diagnostic->id, diagnostic->message,
                        permissions_in_prose(arena, &diagnostic->permissions));
}

/* The group that is like `model`, and has the same diagnostics where they decide the verdict. */
static struct group *group_for(struct arena *arena, struct groups *groups, struct group model,
                               const struct diagnostics *diagnostics)
{
    struct buf text = {0};

    buf_printf(&text, "%s\n%d\n%s", model.title, (int)model.verdict, text_or(model.error, ""));
    VEC_EACH (const struct diagnostic, diagnostic, diagnostics)
        if (diagnostic_kind(diagnostic) <= DIAGNOSTIC_KIND_EFFECT)
            buf_printf(&text, "\n%s", diagnostic_text(arena, diagnostic));

    const char *key = buf_take(&text, arena);
    struct group *group = map_get(&groups->by_key, key);
    if (!group) {
        group = *VEC_PUSH(arena, &groups->list) = arena_alloc(arena, sizeof *group);
        *group = model;
        map_put(arena, &groups->by_key, key, group);
    }
    return group;
}

static void join(struct arena *arena, struct group *group, const char *context, const char *name,
                 const struct diagnostics *diagnostics)
{
    strings_add(arena, &group->names, name);
    VEC_EACH (const struct diagnostic, diagnostic, diagnostics) {
        /* The rows say what a pass covers, and the last commands grant what is withheld. */
        if (diagnostic->id == DIAGNOSTIC_COVERAGE || diagnostic->id == DIAGNOSTIC_WITHHELD)
            continue;
        const char *text = diagnostic_text(arena, diagnostic);
        struct statement *statement = map_get(&group->by_text, text);
        if (!statement) {
            statement = *VEC_PUSH(arena, &group->statements) =
                arena_alloc(arena, sizeof *statement);
            statement->diagnostic = diagnostic;
            map_put(arena, &group->by_text, text, statement);
        }
        strings_add(arena, &statement->names, name);
        if (diagnostic->command)
            *VEC_PUSH(arena, &statement->commands) =
                (struct cluster_command){context, diagnostic->command};
    }
}

static void add_finding(struct arena *arena, struct groups *groups,
                        const struct cluster_report *report, const struct finding *finding)
{
    const struct diagnostics *diagnostics = &finding->diagnostics;
    const char *title = text_or(finding->install->component->name, "The account");
    const char *name = finding_has_twin(report, finding)
                           ? arena_printf(arena, "%s (%s)", report->context,
                                          install_short_name(arena, finding->install))
                           : report->context;

    if (finding->verdict == VERDICT_OK && !diagnostics_have(diagnostics, DIAGNOSTIC_KIND_WARNING) &&
        !diagnostics_have(diagnostics, DIAGNOSTIC_KIND_HEADS_UP))
        return;
    if (finding->is_what_if)
        title = arena_printf(arena, "%s, %s", title, finding_supposition(arena, finding));
    struct group model = {.title = title, .verdict = finding->verdict, .shows_verdict = true};
    struct group *group = group_for(arena, groups, model, diagnostics);
    group->names_installs |= name != report->context;
    join(arena, group, report->context, name, diagnostics);
}

static void add_cluster(struct arena *arena, struct groups *groups,
                        const struct cluster_report *report)
{
    bool is_unknown =
        report->error || diagnostics_have(&report->diagnostics, DIAGNOSTIC_KIND_UNKNOWN);
    struct group model = {.title = source_heading(report),
                          .verdict = is_unknown ? VERDICT_UNKNOWN : VERDICT_OK,
                          .shows_verdict = is_unknown};

    if (report->error)
        model.error = error_text(arena, report->error);
    if (report->error || report->diagnostics.count > 0)
        join(arena, group_for(arena, groups, model, &report->diagnostics), report->context,
             report->context, &report->diagnostics);
}

static void write_statements(struct page *page, const struct group *group, enum diagnostic_id id)
{
    size_t variants = 0;
    /* What decides a verdict, or warns, is never cut short. */
    enum diagnostic_kind kind = diagnostic_info(id)->kind;
    bool is_detail = kind > DIAGNOSTIC_KIND_EFFECT && kind != DIAGNOSTIC_KIND_WARNING &&
                     kind != DIAGNOSTIC_KIND_HEADS_UP;

    for (size_t i = 0; i < group->statements.count; i++) {
        const struct statement *statement = group->statements.items[i];
        if (statement->diagnostic->id != id || (is_detail && ++variants > MOST_VARIANTS))
            continue;
        write_diagnostic(page, statement->diagnostic);
        if (statement->names.count < group->names.count)
            page_paragraph(page, TONE_PLAIN, "",
                           arena_printf(page->arena, "Only in %s.",
                                        strings_in_prose(page->arena, &statement->names)));
        write_cluster_commands(page, PAGE_MARGIN + PAGE_INDENT, &statement->commands);
    }
    if (variants > MOST_VARIANTS)
        page_paragraph(page, TONE_PLAIN, "",
                       arena_printf(page->arena, "-o wide shows %zu more like this.",
                                    variants - MOST_VARIANTS));
}

static void write_group(struct page *page, const struct group *group, size_t cluster_count)
{
    struct arena *arena = page->arena;
    bool is_everywhere =
        group->names.count == cluster_count && cluster_count > 1 && !group->names_installs;

    page_separate(page);
    page_phrase(page, TONE_STRONG, group->title);
    if (group->shows_verdict)
        page_phrase(page, verdict_tone(group->verdict), verdict_word(group->verdict));
    page_newline(page);
    page_paragraph(page, TONE_PLAIN, "In",
                   is_everywhere ? arena_printf(arena, "all %zu", cluster_count)
                                 : strings_join(arena, &group->names, ", "));
    if (group->error)
        page_paragraph(page, TONE_DOUBT, "Error", group->error);
    for (int id = 0; id < DIAGNOSTIC_ID_COUNT; id++)
        if (id != DIAGNOSTIC_RECOVERY)
            write_statements(page, group, (enum diagnostic_id)id);
    write_statements(page, group, DIAGNOSTIC_RECOVERY);
}

void write_shared_findings(struct page *page, const struct cluster_reports *reports)
{
    struct groups groups = {0};

    for (size_t i = 0; i < reports->count; i++) {
        VEC_EACH (const struct finding, finding, &reports->items[i]->findings)
            add_finding(page->arena, &groups, reports->items[i], finding);
        add_cluster(page->arena, &groups, reports->items[i]);
    }
    /* The worst comes last, where it stays on the screen. */
    for (int verdict = VERDICT_OK; verdict <= VERDICT_UNKNOWN; verdict++)
        for (size_t i = 0; i < groups.list.count; i++)
            if ((int)groups.list.items[i]->verdict == verdict)
                write_group(page, groups.list.items[i], reports->count);
}
