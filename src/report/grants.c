/* What `grants` prints. docs/json.md lists the fields of its document. */
#include "text_parts.h"
#include "writers.h"

#include "drarbac/base/product.h"
#include "drarbac/base/yaml.h"

/* Charts still name long-gone groups. Without its group, daemonsets.extensions would mislead. */
static const char *prose_with_groups(struct arena *arena, struct permissions *permissions)
{
    VEC_EACH (struct permission, permission, permissions)
        permission->resource =
            (struct resource){"", resource_text(arena, permission->resource), ""};
    return permissions_in_prose(arena, permissions);
}

static void write_dangers(struct page *page, const struct grants *grants)
{
    static const char *const uses[] = {[GRANT_NOT_IN_CATALOG] = "not in the catalog",
                                       [GRANT_OPTIONAL] = "optional",
                                       [GRANT_NEEDED] = "needed"};
    struct arena *arena = page->arena;
    struct strings dangers = {0};

    VEC_EACH (const struct grant, grant, grants)
        if (grant->danger)
            strings_add_once(arena, &dangers, grant->danger);
    for (enum grant_use use = GRANT_NOT_IN_CATALOG; use <= GRANT_NEEDED; use++) {
        VEC_EACH (const char *const, danger, &dangers) {
            struct permissions held = {0};
            bool covers_need = false;
            VEC_EACH (const struct grant, grant, grants) {
                if (grant->use != use || !text_equal(grant->danger, *danger))
                    continue;
                *VEC_PUSH(arena, &held) = grant->permission;
                covers_need |= grant->covers_need && use != GRANT_NEEDED;
            }
            if (held.count > 0)
                page_paragraph(page, TONE_BAD, "Dangerous",
                               arena_printf(arena, "%s (%s; %s%s)", prose_with_groups(arena, &held),
                                            *danger, uses[use],
                                            covers_need ? ", but it covers needs" : ""));
        }
    }
}

static void write_summary(struct page *page, const struct grants *grants)
{
    struct arena *arena = page->arena;
    struct permissions unexplained = {0};
    size_t counts[GRANT_NEEDED + 1] = {0};

    VEC_EACH (const struct grant, grant, grants) {
        counts[grant->use]++;
        if (grant->use == GRANT_NOT_IN_CATALOG && !grant->danger)
            *VEC_PUSH(arena, &unexplained) = grant->permission;
    }
    if (unexplained.count > 0 && !page->style.wide)
        page_paragraph(
            page, TONE_DOUBT, "Beyond",
            arena_printf(arena, "%s (not in the catalog)", prose_with_groups(arena, &unexplained)));
    page_paragraph(page, TONE_PLAIN, "Holds",
                   arena_printf(arena, "%s: %zu needed, %zu optional, %zu not in the catalog",
                                counted(arena, grants->count, "permission"), counts[GRANT_NEEDED],
                                counts[GRANT_OPTIONAL], counts[GRANT_NOT_IN_CATALOG]));
}

static void add_row(struct page *page, struct table *table, const struct grant *grant)
{
    struct permission permission = grant->permission;

    table_add(page, table, grant->danger ? TONE_BAD : TONE_PLAIN,
              arena_printf(page->arena, "%s%s", grant_use_name(grant->use),
                           grant->danger ? ",dangerous" : ""));
    table_add(page, table, TONE_PLAIN, permission.verb);
    table_add(page, table, TONE_PLAIN, resource_text(page->arena, permission.resource));
    table_add(page, table, TONE_PLAIN, text_or(permission.namespace, "-"));
    table_add(page, table, TONE_PLAIN, text_or(permission.name, "-"));
    table_add(page, table, TONE_PLAIN, role_text(page->arena, grant->role));
    table_end_row(table);
}

static void write_table(struct page *page, const struct grants *grants)
{
    struct table table = {0};

    table_add_headings(page, &table, "USE VERB RESOURCE NAMESPACE NAME ROLE");
    VEC_EACH (const struct grant, grant, grants)
        if (grant->danger)
            add_row(page, &table, grant);
    for (enum grant_use use = GRANT_NOT_IN_CATALOG; use <= GRANT_NEEDED; use++)
        VEC_EACH (const struct grant, grant, grants)
            if (!grant->danger && grant->use == use)
                add_row(page, &table, grant);
    page_table(page, "  ", &table);
}

static void write_holder(struct page *page, const struct finding *finding,
                         const struct grants *grants)
{
    struct arena *arena = page->arena;
    const struct install *install = finding->install;
    struct strings roles = {0};

    write_finding_title(page, finding);
    page_newline(page);
    if (install->workload.object)
        page_paragraph(page, TONE_PLAIN, "Account",
                       account_text(arena, install->principal->account));
    write_dangers(page, grants);
    write_summary(page, grants);
    VEC_EACH (const struct grant, grant, grants)
        strings_add_once(arena, &roles, role_text(arena, grant->role));
    strings_sort(&roles);
    if (roles.count > 0)
        page_paragraph(page, TONE_PLAIN, "Roles", strings_join(arena, &roles, ", "));
    VEC_EACH (const struct diagnostic, diagnostic, &finding->diagnostics)
        write_diagnostic(page, diagnostic);
    if (page->style.wide && grants->count > 0)
        write_table(page, grants);
}

const char *grants_as_text(struct arena *arena, struct style style,
                           const struct check_output *output)
{
    struct page page = {.arena = arena, .style = style};
    bool has_holder = false;

    VEC_EACH (const struct cluster_report *, each, &output->reports) {
        const struct cluster_report *report = *each;
        if (output->is_fleet) {
            page_separate(&page);
            page_write(&page, TONE_STRONG, arena_printf(arena, "== %s", report->context));
            page_newline(&page);
        }
        /* The error of a single cluster goes to stderr. */
        if (output->is_fleet && report->error)
            page_paragraph(&page, TONE_DOUBT, "Error", error_text(arena, report->error));
        for (size_t i = 0; i < report->findings.count; i++)
            write_holder(&page, &report->findings.items[i], &report->grants[i]);
        write_cluster_diagnostics(&page, report, NULL);
        has_holder |= report->findings.count > 0;
    }
    if (has_holder) {
        page_separate(&page);
        page_flow(&page, TONE_PLAIN, 0,
                  "The catalog knows what a program needs, not all that it may do. Test before "
                  "you remove a grant.");
        if (!style.wide)
            page_sentence(&page, "-o wide lists each one with its role.");
        page_newline(&page);
    }
    return page_take(&page);
}

const char *grants_as_wide_text(struct arena *arena, struct style style,
                                const struct check_output *output)
{
    style.wide = true;
    return grants_as_text(arena, style, output);
}

static void add_grant(cJSON *list, const struct grant *grant)
{
    cJSON *entry = json_add_object(list, NULL);

    document_add_target(entry, grant->permission);
    json_add_string(entry, "verb", grant->permission.verb);
    json_add_string(entry, "use", grant_use_name(grant->use));
    json_add_bool(entry, "coversNeed", grant->covers_need);
    json_add_bool(entry, "dangerous", grant->danger != NULL);
    json_add_string(entry, "danger", grant->danger);

    cJSON *role = json_add_object(entry, "role");
    json_add_string(role, "kind", kind_info(grant->role->kind)->name);
    json_add_string(role, "namespace", grant->role->namespace);
    json_add_string(role, "name", grant->role->name);
}

static void add_cluster(struct arena *arena, cJSON *list, const struct cluster_report *report)
{
    cJSON *cluster = json_add_object(list, NULL);

    json_add_string(cluster, "context", report->context);
    json_add_string(cluster, "server", report->server);
    json_add_string(cluster, "error", report->error ? error_text(arena, report->error) : NULL);
    document_add_diagnostics(cluster, &report->diagnostics);

    cJSON *holders = json_add_array(cluster, "autoscalers");
    for (size_t i = 0; i < report->findings.count; i++) {
        const struct finding *finding = &report->findings.items[i];
        cJSON *holder = json_add_object(holders, NULL);
        json_add_string(holder, "component", finding->install->component->name);
        json_add_string(holder, "version", version_text(arena, finding->install->release.version));
        document_add_subject(holder, finding);
        document_add_diagnostics(holder, &finding->diagnostics);
        cJSON *rows = json_add_array(holder, "grants");
        VEC_EACH (const struct grant, grant, &report->grants[i])
            add_grant(rows, grant);
    }
}

static const cJSON *grants_document(struct arena *arena, const struct cluster_reports *reports)
{
    cJSON *document = json_new_object(arena);

    json_add_string(document, "apiVersion", PRODUCT_API_VERSION);
    json_add_string(document, "kind", "Grants");
    json_add_bool(document, "complete", reports_verdict(reports) == VERDICT_OK);

    cJSON *clusters = json_add_array(document, "clusters");
    VEC_EACH (const struct cluster_report *, report, reports)
        add_cluster(arena, clusters, *report);
    return document;
}

const char *grants_as_json(struct arena *arena, struct style style,
                           const struct check_output *output)
{
    (void)style;
    return json_pretty(arena, grants_document(arena, &output->reports));
}

const char *grants_as_yaml(struct arena *arena, struct style style,
                           const struct check_output *output)
{
    (void)style;
    return yaml_print(arena, grants_document(arena, &output->reports));
}
