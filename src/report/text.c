#include "writers.h"

#include "drarbac/report/text.h"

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

static struct table_cell cell_look(const struct finding *finding, const struct access *access)
{
    const struct question *question = access->question;
    bool certain = !access_is_conditional(access);

    if (access_is_unneeded(finding, access))
        return (struct table_cell){.text = "unneeded"};
    if (question->decision == DECISION_ALLOWED)
        return (struct table_cell){
            .text = "yes", .tone = (access->level == NEED_REQUIRED) ? TONE_GOOD : TONE_PLAIN};
    if (!(access->level == NEED_REQUIRED))
        return (struct table_cell){.text = question->decision == DECISION_UNKNOWN ? "?" : "no"};
    if (question->decision == DECISION_UNKNOWN)
        return (struct table_cell){.text = "UNKNOWN", .tone = TONE_DOUBT};
    if (!certain)
        return (struct table_cell){.text = "MISSING?", .tone = TONE_DOUBT};
    return (struct table_cell){.text = question->decision == DECISION_DENIED ? "DENIED" : "MISSING",
                               .tone = TONE_BAD};
}

static const struct access *find_access(const struct finding *finding, struct permission permission)
{
    VEC_EACH (const struct access, access, &finding->accesses)
        if (permission_equal(access->question->permission, permission))
            return access;
    return NULL;
}

static const char *resource_label(struct arena *arena, struct resource resource)
{
    if (resource_is_dra(resource) || !*resource.group)
        return resource_path(arena, resource);
    return arena_printf(arena, "%s.%s", resource.name, resource.group);
}

/* The other reads are many, so only those that need attention get a row. */
static bool has_row(const struct page *page, const struct access *access)
{
    struct permission permission = access->question->permission;
    return !permission.namespace && !permission.name &&
           (resource_is_dra(permission.resource) || page->style.wide || access_is_gap(access));
}

static void add_row(struct page *page, struct table *table, const struct finding *finding,
                    struct resource resource, const struct strings *verbs)
{
    table_add(page, table, TONE_PLAIN, resource_label(page->arena, resource));
    VEC_EACH (const char *const, verb, verbs) {
        const struct access *access = find_access(finding, permission_of(resource, *verb));
        struct table_cell look =
            access ? cell_look(finding, access) : (struct table_cell){.text = "-"};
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

    VEC_EACH (const struct access, access, &finding->accesses)
        strings_add_once(arena, &verbs, access->question->permission.verb);
    table_add_headings(
        page, &table,
        upper(arena, arena_printf(arena, "resource %s", strings_join(arena, &verbs, " "))));
    VEC_EACH (const struct access, access, &finding->accesses) {
        struct resource resource = access->question->permission.resource;
        const char *key =
            arena_printf(arena, "%s %s", resource_path(arena, resource), resource.group);
        others += !resource_is_dra(resource);
        if (!has_row(page, access) || strings_have(&rows, key))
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

    VEC_EACH (const struct access, access, &finding->accesses)
        if ((access->level == NEED_REQUIRED) && access->question->reason)
            strings_add_once(page->arena, &reasons, access->question->reason);
    VEC_EACH (const char *const, reason, &reasons) {
        struct permissions permissions = {0};
        VEC_EACH (const struct access, access, &finding->accesses)
            if ((access->level == NEED_REQUIRED) && text_equal(access->question->reason, *reason))
                *VEC_PUSH(page->arena, &permissions) = access->question->permission;
        page_paragraph(page, TONE_PLAIN, "Reason",
                       arena_printf(page->arena, "%s: %s", *reason,
                                    permissions_in_prose(page->arena, &permissions)));
    }
}

static void write_diagnostics(struct page *page, const struct diagnostics *diagnostics,
                              enum diagnostic_kind last)
{
    static const struct {
        const char *label;
        enum tone tone;
    } looks[] = {
        [DIAGNOSTIC_KIND_UNKNOWN] = {"Unknown", TONE_DOUBT},
        [DIAGNOSTIC_KIND_BLOCKER] = {"Blocked", TONE_BAD},
        [DIAGNOSTIC_KIND_EFFECT] = {"Effect", TONE_PLAIN},
        [DIAGNOSTIC_KIND_EVIDENCE] = {"Evidence", TONE_PLAIN},
        [DIAGNOSTIC_KIND_CAUSE] = {"Cause", TONE_PLAIN},
        [DIAGNOSTIC_KIND_OWNER] = {"Owner", TONE_PLAIN},
        [DIAGNOSTIC_KIND_WARNING] = {"Warning", TONE_DOUBT},
        [DIAGNOSTIC_KIND_HEADS_UP] = {"Heads-up", TONE_DOUBT},
        [DIAGNOSTIC_KIND_NOTE] = {"Note", TONE_PLAIN},
    };
    VEC_EACH (const struct diagnostic, diagnostic, diagnostics) {
        if (diagnostic_kind(diagnostic) > last)
            continue;
        if (diagnostic_kind(diagnostic) == DIAGNOSTIC_KIND_EFFECT &&
            diagnostic->permissions.count > 0)
            page_paragraph(page, TONE_BAD, "Missing",
                           permissions_in_prose(page->arena, &diagnostic->permissions));
        page_paragraph(page, looks[diagnostic_kind(diagnostic)].tone,
                       looks[diagnostic_kind(diagnostic)].label, diagnostic->message);
        if (diagnostic->command)
            page_line(page, "", arena_printf(page->arena, "  %s", diagnostic->command));
    }
}

static const char *version_label(struct arena *arena, const struct finding *finding)
{
    const char *version = version_text(arena, finding->install->release.version);
    const char *judged = version_text(arena, finding->judged_release);

    if (!judged || (text_equal(version, judged) && !finding->install->target.known))
        return version;
    return version ? arena_printf(arena, "%s as %s", version, judged)
                   : arena_printf(arena, "as %s", judged);
}

static void write_heading(struct page *page, const struct finding *finding)
{
    struct arena *arena = page->arena;
    char *subject = arena_strdup(arena, install_text(arena, finding->install));

    for (char *at = subject; *at && *at != ' '; at++)
        *at = (char)tolower((unsigned char)*at);
    if (finding->install->component->name)
        page_write(page, TONE_STRONG,
                   arena_printf(arena, "%s %s   ", finding->install->component->name,
                                version_label(arena, finding)));
    page_write(page, TONE_PLAIN, arena_printf(arena, "%s   ", subject));
    page_write(page, verdict_tone(finding->verdict), upper(arena, verdict_name(finding->verdict)));
    page_newline(page);
}

static void write_finding(struct page *page, const struct finding *finding)
{
    struct arena *arena = page->arena;
    const struct switch_state *dra = finding->dra;
    const struct review *review = finding->review;
    const char *image = json_string(finding->install->workload.container, "image");

    write_heading(page, finding);
    if (finding->install->workload.object)
        page_line(page, "Account", account_text(arena, finding->install->principal->account));
    if (dra)
        page_paragraph(page, TONE_PLAIN, "DRA",
                       arena_printf(arena, "%s: %s", state_name(dra->state), dra->reason));
    if (page->style.wide && image)
        page_line(page, "Image", image);
    if (page->style.wide && review && review->asked_by)
        page_line(page, "Asked by", review->asked_by);
    if (finding->accesses.count > 0 && !review->refusal)
        write_matrix(page, finding);
    page_newline(page);
    write_diagnostics(page, &finding->diagnostics, DIAGNOSTIC_KIND_NOTE);
    if (page->style.wide)
        write_reasons(page, finding);
}

static void separate(struct page *page)
{
    if (page->text.length > 0 && !text_ends_with(buf_text(&page->text), "\n\n"))
        page_newline(page);
}

static void write_cluster_diagnostics(struct page *page, const struct cluster_report *report)
{
    bool unknown = diagnostics_have(&report->diagnostics, DIAGNOSTIC_KIND_UNKNOWN);

    if (report->diagnostics.count == 0)
        return;
    separate(page);
    page_write(page, TONE_STRONG, report->findings.count == 0 ? "No autoscaler found" : "Search");
    if (unknown || report->findings.count == 0) {
        page_write(page, TONE_PLAIN, "   ");
        page_write(page, verdict_tone(report->verdict), unknown ? "UNKNOWN" : "OK");
    }
    page_newline(page);
    write_diagnostics(page, &report->diagnostics, DIAGNOSTIC_KIND_NOTE);
}

static void write_cluster(struct page *page, const struct cluster_report *report, bool with_passes)
{
    VEC_EACH (const struct finding, finding, &report->findings) {
        if (finding->verdict == VERDICT_OK && !with_passes)
            continue;
        separate(page);
        write_finding(page, finding);
    }
    write_cluster_diagnostics(page, report);
    if (report->plan.patches.count == 0)
        return;
    separate(page);
    page_write(page, TONE_STRONG, "Patch");
    page_write(page, TONE_PLAIN,
               arena_printf(page->arena, " (%s it with: %s)", report->server ? "apply" : "print",
                            report->plan.command));
    page_newline(page);
    page_block(page, "  ", patch_as_yaml(page->arena, report, NULL));
}

void report_write_brief(struct page *page, const struct cluster_report *report)
{
    VEC_EACH (const struct finding, finding, &report->findings) {
        separate(page);
        write_heading(page, finding);
        write_diagnostics(page, &finding->diagnostics, DIAGNOSTIC_KIND_HEADS_UP);
    }
    write_cluster_diagnostics(page, report);
}

/* The gist of a finding, for its row in a fleet. */
static const char *summary(struct arena *arena, const struct finding *finding)
{
    struct permissions gaps = accesses_gaps(arena, &finding->accesses);
    struct strings parts = {0};

    VEC_EACH (const struct permission, gap, &gaps)
        strings_add_once(arena, &parts, gap->resource.name);
    if (parts.count > 4) {
        parts.items[3] = arena_printf(arena, "%zu more", parts.count - 3);
        parts.count = 4;
    }
    VEC_EACH (const struct diagnostic, diagnostic, &finding->diagnostics) {
        if (diagnostic_kind(diagnostic) == DIAGNOSTIC_KIND_HEADS_UP)
            strings_add_once(
                arena, &parts,
                arena_printf(arena, "heads-up: %s", diagnostic_info(diagnostic->id)->code));
        else if (diagnostic_kind(diagnostic) <= DIAGNOSTIC_KIND_BLOCKER ||
                 diagnostic_kind(diagnostic) == DIAGNOSTIC_KIND_WARNING)
            strings_add_once(arena, &parts, diagnostic_info(diagnostic->id)->code);
    }
    return text_or(strings_join(arena, &parts, ", "), "-");
}

static void add_fleet_row(struct page *page, struct table *table, const char *context,
                          const struct finding *finding, enum verdict verdict, const char *detail)
{
    struct arena *arena = page->arena;
    const char *cells[] = {context, "-", "-", "-"};

    if (finding) {
        cells[1] = text_or(finding->install->component->name, "-");
        cells[2] = text_or(version_label(arena, finding), "-");
        cells[3] = finding->install->principal->has_account
                       ? account_text(arena, finding->install->principal->account)
                       : text_or(finding->install->principal->user, "-");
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
    else if (diagnostics_have(&report->diagnostics, DIAGNOSTIC_KIND_UNKNOWN))
        add_fleet_row(page, table, report->context, NULL, VERDICT_UNKNOWN,
                      report->diagnostics.items[0].message);
    else if (report->findings.count == 0)
        add_fleet_row(page, table, report->context, NULL, report->verdict, "none-found");
}

static void write_fleet(struct page *page, const struct cluster_report *const *reports,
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

const char *check_as_text(struct arena *arena, struct style style,
                          const struct check_output *output)
{
    struct page page = {.arena = arena, .style = style};

    if (output->is_fleet)
        write_fleet(&page, output->reports.items, output->reports.count);
    else
        write_cluster(&page, output->reports.items[0], true);
    return page_take(&page);
}

const char *check_as_wide_text(struct arena *arena, struct style style,
                               const struct check_output *output)
{
    style.wide = true;
    return check_as_text(arena, style, output);
}
