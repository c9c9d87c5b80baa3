/* One finding as text: its heading, its table, and what is said about it. */
#include "text_parts.h"

#include <ctype.h>
#include <stdio.h>

void told_add(struct arena *arena, struct told *told, const struct diagnostic *diagnostic)
{
    map_put(arena, &told->diagnostics, arena_printf(arena, "%p", (const void *)diagnostic), told);
}

bool told_has(const struct told *told, const struct diagnostic *diagnostic)
{
    char address[sizeof "0x" + (2 * sizeof(void *))];

    (void)snprintf(address, sizeof address, "%p", (const void *)diagnostic);
    return told && map_get(&told->diagnostics, address);
}

enum tone verdict_tone(enum verdict verdict)
{
    return verdict == VERDICT_OK ? TONE_GOOD : verdict == VERDICT_UNKNOWN ? TONE_DOUBT : TONE_BAD;
}

const char *finding_version(struct arena *arena, const struct finding *finding)
{
    const struct install *install = finding->install;
    return version_text(arena, install->release.version.known ? install->release.version
                                                              : install->target);
}

enum tone diagnostic_tone(const struct diagnostic *diagnostic)
{
    static const enum tone tones[DIAGNOSTIC_KIND_NOTE + 1] = {
        [DIAGNOSTIC_KIND_UNKNOWN] = TONE_DOUBT,
        [DIAGNOSTIC_KIND_BLOCKER] = TONE_BAD,
        [DIAGNOSTIC_KIND_WARNING] = TONE_DOUBT,
        [DIAGNOSTIC_KIND_HEADS_UP] = TONE_DOUBT,
    };
    return tones[diagnostic_kind(diagnostic)];
}

void write_diagnostic(struct page *page, const struct diagnostic *diagnostic)
{
    const char *label = diagnostic_label(diagnostic);

    if (diagnostic_tells_of_missing(diagnostic)) {
        page_paragraph(page, TONE_BAD, label,
                       permissions_in_prose(page->arena, &diagnostic->permissions));
        label = "Effect";
    }
    page_paragraph(page, diagnostic_tone(diagnostic), label, diagnostic->message);
}

void write_location(struct page *page, const char *label, struct location location)
{
    if (page->style.wide && location.file)
        page_paragraph(page, TONE_PLAIN, label,
                       arena_printf(page->arena, "%s:%d", location.file, location.line));
}

static void write_with_command(struct page *page, const struct diagnostic *diagnostic,
                               const struct told *told)
{
    if (told_has(told, diagnostic))
        return;
    write_diagnostic(page, diagnostic);
    write_location(page, "", diagnostic->location);
    if (diagnostic->command && !(told && text_equal(diagnostic->command, told->command)))
        page_command(page, PAGE_MARGIN + PAGE_INDENT, diagnostic->command);
}

/* The diagnostic that says what a pass covers, or NULL. */
static const struct diagnostic *coverage_of(const struct cluster_report *report,
                                            const struct finding *finding)
{
    return report->verdict == VERDICT_OK
               ? diagnostics_find(&finding->diagnostics, DIAGNOSTIC_COVERAGE)
               : NULL;
}

/* Those up to the kind `last`. How it recovers comes after all that tells how to mend it. */
static void write_diagnostics(struct page *page, const struct cluster_report *report,
                              const struct finding *finding, enum diagnostic_kind last,
                              const struct told *told)
{
    const struct diagnostic *recovery =
        diagnostics_find(&finding->diagnostics, DIAGNOSTIC_RECOVERY);
    const struct diagnostic *coverage = coverage_of(report, finding);

    VEC_EACH (const struct diagnostic, diagnostic, &finding->diagnostics)
        if (diagnostic != recovery && diagnostic != coverage && diagnostic_kind(diagnostic) <= last)
            write_with_command(page, diagnostic, told);
    if (recovery)
        write_with_command(page, recovery, told);
}

void write_finding_title(struct page *page, const struct finding *finding)
{
    struct arena *arena = page->arena;
    const char *component = finding->install->component->name;
    const char *version = finding_version(arena, finding);
    char *subject = arena_strdup(arena, install_text(arena, finding->install));

    for (char *at = subject; *at && *at != ' '; at++)
        *at = (char)tolower((unsigned char)*at);
    page_separate(page);
    if (component)
        page_phrase(page, TONE_STRONG,
                    version ? arena_printf(arena, "%s %s", component, version) : component);
    page_phrase(page, TONE_PLAIN, subject);
}

static void write_heading(struct page *page, const struct cluster_report *report,
                          const struct finding *finding)
{
    const char *verdict = verdict_word(finding->verdict);
    bool is_in_doubt = finding_passes_in_doubt(report, finding);

    if (is_in_doubt)
        verdict = NO_GAP_FOUND;
    else if (finding->verdict == VERDICT_OK && finding->partial)
        verdict = arena_printf(page->arena, "%s (partial: %s)", verdict, finding->partial);
    write_finding_title(page, finding);
    page_phrase(page, is_in_doubt ? TONE_DOUBT : verdict_tone(finding->verdict), verdict);
    page_newline(page);
}

static void write_what_if(struct page *page, const struct finding *finding)
{
    const char *supposition = finding_supposition(page->arena, finding);

    if (supposition && finding->fails_today)
        page_paragraph(page, TONE_PLAIN, "When",
                       arena_printf(page->arena, "It fails %s.", supposition));
    else if (supposition)
        page_paragraph(page, TONE_PLAIN, "What if",
                       arena_printf(page->arena, "This is what would happen %s.", supposition));
}

static void write_facts(struct page *page, const struct finding *finding)
{
    struct arena *arena = page->arena;
    const struct install *install = finding->install;
    const char *image = json_string(install->workload.container, "image");

    if (install->workload.object)
        page_paragraph(page, TONE_PLAIN, "Account",
                       account_text(arena, install->principal->account));
    write_what_if(page, finding);
    if (finding->dra)
        page_paragraph(
            page, TONE_PLAIN, "DRA",
            arena_printf(arena, "%s: %s", state_name(finding->dra->state), finding->dra->reason));
    write_location(page, "File", install->workload.location);
    if (page->style.wide && image)
        page_paragraph(page, TONE_PLAIN, "Image", image);
    if (page->style.wide && finding->review && finding->review->asked_by)
        page_paragraph(page, TONE_PLAIN, "Asked by", finding->review->asked_by);
}

/* What it needs and holds, within resource.k8s.io or outside it. */
static void write_granted(struct page *page, const struct finding *finding, bool in_dra)
{
    struct permissions granted = {0};

    VEC_EACH (const struct access, access, &finding->accesses)
        if (access->level != NEED_NONE && access->question->decision == DECISION_ALLOWED &&
            resource_is_dra(access->question->permission.resource) == in_dra)
            *VEC_PUSH(page->arena, &granted) = access->question->permission;
    if (granted.count > 0)
        page_paragraph(page, TONE_PLAIN, "Granted", permissions_in_prose(page->arena, &granted));
}

static void write_reasons(struct page *page, const struct finding *finding)
{
    struct strings reasons = {0};

    VEC_EACH (const struct access, access, &finding->accesses)
        if (access->level == NEED_REQUIRED && access->question->reason)
            strings_add_once(page->arena, &reasons, access->question->reason);
    VEC_EACH (const char *const, reason, &reasons) {
        struct permissions permissions = {0};
        VEC_EACH (const struct access, access, &finding->accesses)
            if (access->level == NEED_REQUIRED && text_equal(access->question->reason, *reason))
                *VEC_PUSH(page->arena, &permissions) = access->question->permission;
        page_paragraph(page, TONE_PLAIN, "Reason",
                       arena_printf(page->arena, "%s: %s", *reason,
                                    permissions_in_prose(page->arena, &permissions)));
    }
}

void write_finding(struct page *page, const struct cluster_report *report,
                   const struct finding *finding, const struct told *told)
{
    const struct diagnostic *coverage = coverage_of(report, finding);
    struct arena *lasting = page->arena;
    struct arena scratch = {0};

    page->arena = &scratch;
    write_heading(page, report, finding);
    write_facts(page, finding);
    if (finding->verdict == VERDICT_OK && !page->style.wide)
        write_granted(page, finding, true);
    else if (finding->review && !finding->review->refusal)
        write_matrix(page, finding);
    if (page->style.wide)
        write_granted(page, finding, false);
    if (coverage)
        page_paragraph(page, TONE_GOOD, "Result", coverage->message);
    write_diagnostics(page, report, finding, DIAGNOSTIC_KIND_NOTE, told);
    if (page->style.wide)
        write_reasons(page, finding);
    page->arena = lasting;
    arena_free(&scratch);
}

void write_finding_briefly(struct page *page, const struct cluster_report *report,
                           const struct finding *finding)
{
    write_heading(page, report, finding);
    write_what_if(page, finding);
    write_diagnostics(page, report, finding, DIAGNOSTIC_KIND_HEADS_UP, NULL);
}

void write_cluster_diagnostics(struct page *page, const struct cluster_report *report,
                               const struct told *told)
{
    const struct diagnostic *first = NULL;

    VEC_EACH (const struct diagnostic, diagnostic, &report->diagnostics)
        if (!first && !told_has(told, diagnostic))
            first = diagnostic;
    if (!first)
        return;
    page_separate(page);
    page_phrase(page, TONE_STRONG, source_heading(report));
    if (diagnostic_kind(first) == DIAGNOSTIC_KIND_UNKNOWN)
        page_phrase(page, TONE_DOUBT, "UNKNOWN");
    page_newline(page);
    VEC_EACH (const struct diagnostic, diagnostic, &report->diagnostics)
        write_with_command(page, diagnostic, told);
}
