#include "drarbac/report/report.h"

#include <ctype.h>
#include <string.h>

static const char *upper(struct arena *arena, const char *text)
{
    char *copy = arena_strdup(arena, text);
    for (char *at = copy; *at; at++)
        *at = (char)toupper((unsigned char)*at);
    return copy;
}

static enum tone verdict_tone(enum verdict verdict)
{
    return verdict == VERDICT_OK ? TONE_GOOD : verdict == VERDICT_UNKNOWN ? TONE_DOUBT : TONE_BAD;
}

static struct table_cell cell_look(const struct cell *cell)
{
    const struct question *question = cell->question;
    bool certain = cell->demand && !cell->demand->condition;

    if (question->decision == DECISION_ALLOWED && !verb_is_read(question->permission.verb))
        return (struct table_cell){.text = "unneeded"};
    if (question->decision == DECISION_ALLOWED)
        return (struct table_cell){.text = "yes", .tone = cell->demand ? TONE_GOOD : TONE_PLAIN};
    if (!cell->demand)
        return (struct table_cell){.text = question->decision == DECISION_UNKNOWN ? "?" : "no"};
    if (question->decision == DECISION_UNKNOWN)
        return (struct table_cell){.text = "UNKNOWN", .tone = TONE_DOUBT};
    if (!certain)
        return (struct table_cell){.text = "MISSING?", .tone = TONE_DOUBT};
    return (struct table_cell){.text = question->decision == DECISION_DENIED ? "DENIED" : "MISSING",
                               .tone = TONE_BAD};
}

static const struct cell *find_cell(const struct finding *finding, struct permission permission)
{
    VEC_EACH (const struct cell, cell, &finding->cells)
        if (permission_equal(cell->question->permission, permission))
            return cell;
    return NULL;
}

static const char *resource_label(struct arena *arena, struct resource resource)
{
    if (resource_is_dra(resource) || !*resource.group)
        return resource_path(arena, resource);
    return arena_printf(arena, "%s.%s", resource.name, resource.group);
}

/* The other reads are many, so only those that need attention get a row. */
static bool has_row(const struct page *page, const struct cell *cell)
{
    return resource_is_dra(cell->question->permission.resource) || page->style.wide ||
           cell->question->decision != DECISION_ALLOWED;
}

static void add_row(struct page *page, struct table *table, const struct finding *finding,
                    struct resource resource, const struct strings *verbs)
{
    table_add(page, table, TONE_PLAIN, resource_label(page->arena, resource));
    VEC_EACH (const char *const, verb, verbs) {
        const struct cell *cell = find_cell(finding, permission_of(resource, *verb));
        struct table_cell look = cell ? cell_look(cell) : (struct table_cell){.text = "-"};
        table_add(page, table, look.tone, look.text);
    }
    table_end_row(table);
}

static void write_matrix(struct page *page, const struct finding *finding)
{
    struct arena *arena = page->arena;
    struct strings verbs = text_split(arena, "get list watch", ' ');
    struct strings rows = {0};
    struct table table = {0};
    size_t others = 0;
    size_t others_shown = 0;

    VEC_EACH (const struct cell, cell, &finding->cells)
        strings_add_once(arena, &verbs, cell->question->permission.verb);
    table_add_headings(
        page, &table,
        upper(arena, arena_printf(arena, "resource %s", strings_join(arena, &verbs, " "))));
    VEC_EACH (const struct cell, cell, &finding->cells) {
        struct resource resource = cell->question->permission.resource;
        const char *key =
            arena_printf(arena, "%s %s", resource_path(arena, resource), resource.group);
        others += !resource_is_dra(resource);
        if (!has_row(page, cell) || strings_have(&rows, key))
            continue;
        strings_add(arena, &rows, key);
        add_row(page, &table, finding, resource, &verbs);
        others_shown += !resource_is_dra(resource);
    }
    if (others > 0 && !page->style.wide) {
        table_add(page, &table, TONE_PLAIN, "Other reads");
        table_add(page, &table, TONE_PLAIN,
                  others_shown > 0 ? "the rest are granted" : "all granted");
        table_end_row(&table);
    }
    page_newline(page);
    page_table(page, "  ", &table);
}

static void write_reasons(struct page *page, const struct finding *finding)
{
    struct strings reasons = {0};

    VEC_EACH (const struct cell, cell, &finding->cells)
        if (cell->demand && cell->question->reason)
            strings_add_once(page->arena, &reasons, cell->question->reason);
    VEC_EACH (const char *const, reason, &reasons) {
        struct permissions permissions = {0};
        VEC_EACH (const struct cell, cell, &finding->cells)
            if (cell->demand && text_equal(cell->question->reason, *reason))
                *VEC_PUSH(page->arena, &permissions) = cell->question->permission;
        page_paragraph(page, TONE_PLAIN, "Reason",
                       arena_printf(page->arena, "%s: %s", *reason,
                                    permissions_in_prose(page->arena, &permissions)));
    }
}

static void write_remarks(struct page *page, const struct remarks *remarks, enum remark_kind last)
{
    static const struct {
        const char *label;
        enum tone tone;
    } looks[] = {
        [REMARK_UNKNOWN] = {"Unknown", TONE_DOUBT}, [REMARK_BLOCKER] = {"Blocked", TONE_BAD},
        [REMARK_EFFECT] = {"Effect", TONE_PLAIN},   [REMARK_EVIDENCE] = {"Evidence", TONE_PLAIN},
        [REMARK_CAUSE] = {"Cause", TONE_PLAIN},     [REMARK_OWNER] = {"Owner", TONE_PLAIN},
        [REMARK_WARNING] = {"Warning", TONE_DOUBT}, [REMARK_HEADS_UP] = {"Heads-up", TONE_DOUBT},
        [REMARK_NOTE] = {"Note", TONE_PLAIN},
    };
    VEC_EACH (const struct remark, remark, remarks) {
        if (remark->kind > last)
            continue;
        page_paragraph(page, looks[remark->kind].tone, looks[remark->kind].label, remark->message);
        if (remark->command)
            page_line(page, "", arena_printf(page->arena, "  %s", remark->command));
    }
}

static const char *version_label(struct arena *arena, const struct finding *finding)
{
    const char *version = version_text(arena, finding->release.version);
    const char *judged = version_text(arena, finding->scenario.release);

    if (!judged || (text_equal(version, judged) && !finding->target.known))
        return version;
    return version ? arena_printf(arena, "%s as %s", version, judged)
                   : arena_printf(arena, "as %s", judged);
}

static void write_heading(struct page *page, const struct finding *finding)
{
    struct arena *arena = page->arena;
    char *subject = arena_strdup(arena, finding_text(arena, finding));

    for (char *at = subject; *at && *at != ' '; at++)
        *at = (char)tolower((unsigned char)*at);
    if (finding->component->name)
        page_write(page, TONE_STRONG,
                   arena_printf(arena, "%s %s   ", finding->component->name,
                                version_label(arena, finding)));
    page_write(page, TONE_PLAIN, arena_printf(arena, "%s   ", subject));
    page_write(page, verdict_tone(finding->verdict), upper(arena, verdict_name(finding->verdict)));
    page_newline(page);
}

static void write_finding(struct page *page, const struct finding *finding)
{
    struct arena *arena = page->arena;
    const struct setting *dra = scenario_setting(&finding->scenario, DRA_SWITCH);
    const struct review *review = &finding->holder->review;
    const char *image = json_string(finding->workload.container, "image");

    write_heading(page, finding);
    if (finding->workload.object)
        page_line(page, "Account", account_text(arena, review->account));
    if (dra)
        page_paragraph(page, TONE_PLAIN, "DRA",
                       arena_printf(arena, "%s: %s", state_name(dra->state), dra->reason));
    if (page->style.wide && image)
        page_line(page, "Image", image);
    if (page->style.wide && review->asked_by && !finding->other_identity)
        page_line(page, "Asked by", review->asked_by);
    if (finding->cells.count > 0 && !review->refusal)
        write_matrix(page, finding);
    page_newline(page);
    write_remarks(page, &finding->remarks, REMARK_NOTE);
    if (page->style.wide)
        write_reasons(page, finding);
}

static void separate(struct page *page)
{
    if (page->text.length > 0 && !text_ends_with(buf_text(&page->text), "\n\n"))
        page_newline(page);
}

static void write_cluster_remarks(struct page *page, const struct cluster_report *report)
{
    bool unknown = remarks_have(&report->remarks, REMARK_UNKNOWN);

    if (report->remarks.count == 0)
        return;
    separate(page);
    page_write(page, TONE_STRONG, report->findings.count == 0 ? "No autoscaler found" : "Search");
    if (unknown || report->findings.count == 0) {
        page_write(page, TONE_PLAIN, "   ");
        page_write(page, verdict_tone(report->verdict), unknown ? "UNKNOWN" : "OK");
    }
    page_newline(page);
    write_remarks(page, &report->remarks, REMARK_NOTE);
}

static void write_cluster(struct page *page, const struct cluster_report *report, bool with_passes)
{
    VEC_EACH (const struct finding, finding, &report->findings) {
        if (finding->verdict == VERDICT_OK && !with_passes)
            continue;
        separate(page);
        write_finding(page, finding);
    }
    write_cluster_remarks(page, report);
    if (report->patches.count == 0)
        return;
    separate(page);
    page_write(page, TONE_STRONG, "Patch");
    page_write(page, TONE_PLAIN,
               arena_printf(page->arena, " (%s it with: %s)", report->server ? "apply" : "print",
                            report->fix_command));
    page_newline(page);
    page_block(page, "  ", patches_yaml(page->arena, report));
}

void report_write(struct page *page, const struct cluster_report *report)
{
    write_cluster(page, report, true);
}

void report_write_brief(struct page *page, const struct cluster_report *report)
{
    VEC_EACH (const struct finding, finding, &report->findings) {
        struct permissions gaps = finding_gaps(page->arena, finding);
        separate(page);
        write_heading(page, finding);
        if (gaps.count > 0)
            page_paragraph(page, TONE_BAD, "Missing", permissions_in_prose(page->arena, &gaps));
        write_remarks(page, &finding->remarks, REMARK_HEADS_UP);
    }
    write_cluster_remarks(page, report);
}

/* The gist of a finding, for its row in a fleet. */
static const char *summary(struct arena *arena, const struct finding *finding)
{
    struct permissions gaps = finding_gaps(arena, finding);
    struct strings parts = {0};

    VEC_EACH (const struct permission, gap, &gaps)
        strings_add_once(arena, &parts, gap->resource.name);
    if (parts.count > 4) {
        parts.items[3] = arena_printf(arena, "%zu more", parts.count - 3);
        parts.count = 4;
    }
    VEC_EACH (const struct remark, remark, &finding->remarks) {
        if (remark->kind == REMARK_HEADS_UP)
            strings_add_once(arena, &parts, arena_printf(arena, "heads-up: %s", remark->code));
        else if (remark->kind <= REMARK_BLOCKER || remark->kind == REMARK_WARNING)
            strings_add_once(arena, &parts, remark->code);
    }
    return text_or(strings_join(arena, &parts, ", "), "-");
}

static void add_fleet_row(struct page *page, struct table *table, const char *context,
                          const struct finding *finding, enum verdict verdict, const char *detail)
{
    struct arena *arena = page->arena;
    const char *cells[] = {context, "-", "-", "-"};

    if (finding) {
        cells[1] = text_or(finding->component->name, "-");
        cells[2] = text_or(version_label(arena, finding), "-");
        cells[3] = finding->holder->has_account
                       ? account_text(arena, finding->holder->review.account)
                       : text_or(finding->holder->user, "-");
    }
    for (size_t i = 0; i < COUNT_OF(cells); i++)
        table_add(page, table, TONE_PLAIN, cells[i]);
    table_add(page, table, verdict_tone(verdict), upper(arena, verdict_name(verdict)));
    table_add(page, table, TONE_PLAIN, detail);
    table_end_row(table);
}

static void add_fleet_rows(struct page *page, struct table *table,
                           const struct cluster_report *report)
{
    VEC_EACH (const struct finding, finding, &report->findings)
        add_fleet_row(page, table, report->context, finding, finding->verdict,
                      summary(page->arena, finding));
    if (report->error)
        add_fleet_row(page, table, report->context, NULL, VERDICT_UNKNOWN, report->error->message);
    else if (remarks_have(&report->remarks, REMARK_UNKNOWN))
        add_fleet_row(page, table, report->context, NULL, VERDICT_UNKNOWN,
                      report->remarks.items[0].code);
    else if (report->findings.count == 0)
        add_fleet_row(page, table, report->context, NULL, report->verdict, "none-found");
}

void report_write_fleet(struct page *page, const struct cluster_report *const *reports,
                        size_t count)
{
    struct table table = {0};

    table_add_headings(page, &table, "CONTEXT COMPONENT VERSION ACCOUNT VERDICT DETAIL");
    for (size_t i = 0; i < count; i++)
        add_fleet_rows(page, &table, reports[i]);
    page_table(page, "", &table);

    for (size_t i = 0; i < count; i++) {
        const struct cluster_report *report = reports[i];
        if (report->verdict == VERDICT_OK && !page->style.wide)
            continue;
        separate(page);
        page_write(page, TONE_STRONG, arena_printf(page->arena, "== Context %s", report->context));
        page_newline(page);
        if (report->error)
            page_paragraph(page, TONE_DOUBT, "Error", error_text(page->arena, report->error));
        write_cluster(page, report, page->style.wide);
    }
}
