/* The table of what an account may do in resource.k8s.io. */
#include "text_parts.h"

#include <ctype.h>

static const char *in_capitals(struct arena *arena, const char *text)
{
    char *copy = arena_strdup(arena, text);
    for (char *at = copy; *at; at++)
        *at = (char)toupper((unsigned char)*at);
    return copy;
}

static struct table_cell cell_of(const struct finding *finding, const struct access *access)
{
    if (!access)
        return (struct table_cell){.text = "-"};

    enum decision decision = access->question->decision;
    bool is_required = access->level == NEED_REQUIRED;
    if (access_is_unneeded(finding, access))
        return (struct table_cell){.text = "unneeded"};
    if (decision == DECISION_ALLOWED)
        return (struct table_cell){.text = "yes", .tone = is_required ? TONE_GOOD : TONE_PLAIN};
    if (!is_required)
        return (struct table_cell){.text = decision == DECISION_UNKNOWN ? "?" : "no"};
    if (decision == DECISION_UNKNOWN)
        return (struct table_cell){.text = "UNKNOWN", .tone = TONE_DOUBT};
    if (access_is_conditional(access))
        return (struct table_cell){.text = "MISSING?", .tone = TONE_DOUBT};
    return (struct table_cell){.text = decision == DECISION_DENIED ? "DENIED" : "MISSING",
                               .tone = TONE_BAD};
}

static bool is_in_matrix(const struct access *access)
{
    struct permission permission = access->question->permission;
    return resource_is_dra(permission.resource) && !permission.namespace && !permission.name;
}

static const struct access *find_access(const struct finding *finding, struct permission permission)
{
    VEC_EACH (const struct access, access, &finding->accesses)
        if (permission_equal(access->question->permission, permission))
            return access;
    return NULL;
}

/* A subresource gets a row only if something in it is needed or allowed. */
static struct resources rows_of(const struct page *page, const struct finding *finding)
{
    struct resources rows = {0};
    struct strings paths = {0};

    VEC_EACH (const struct access, access, &finding->accesses) {
        struct resource resource = access->question->permission.resource;
        if (!is_in_matrix(access) ||
            (*resource.subresource && !page->style.wide && access->level != NEED_REQUIRED &&
             access->question->decision != DECISION_ALLOWED))
            continue;
        strings_add_once(page->arena, &paths, resource_path(page->arena, resource));
        if (paths.count > rows.count)
            *VEC_PUSH(page->arena, &rows) = resource;
    }
    return rows;
}

/* Those of `writes` whose cell would read `text`. */
static struct strings writes_shown_as(struct arena *arena, const struct finding *finding,
                                      struct resource resource, const struct strings *writes,
                                      const char *text)
{
    struct strings verbs = {0};
    VEC_EACH (const char *const, verb, writes)
        if (text_equal(cell_of(finding, find_access(finding, permission_of(resource, *verb))).text,
                       text))
            strings_add(arena, &verbs, *verb);
    return verbs;
}

/* All the write verbs in one cell, which tells the worst that holds for any. */
static struct table_cell writes_cell(struct arena *arena, const struct finding *finding,
                                     struct resource resource, const struct strings *writes)
{
    static const struct table_cell looks[] = {
        {.text = "DENIED", .tone = TONE_BAD},
        {.text = "MISSING", .tone = TONE_BAD},
        {.text = "UNKNOWN", .tone = TONE_DOUBT},
        {.text = "MISSING?", .tone = TONE_DOUBT},
        {.text = "unneeded"},
        {.text = "yes"},
    };

    for (size_t i = 0; i < COUNT_OF(looks); i++) {
        struct strings verbs = writes_shown_as(arena, finding, resource, writes, looks[i].text);
        if (verbs.count > 0)
            return (struct table_cell){
                .text = arena_printf(arena, "%s: %s", looks[i].text,
                                     verbs.count == writes->count && verbs.count > 2
                                         ? "all"
                                         : strings_join(arena, &verbs, ", ")),
                .tone = looks[i].tone};
    }
    bool is_open = writes_shown_as(arena, finding, resource, writes, "?").count > 0;
    return (struct table_cell){.text = is_open ? "?" : "none"};
}

/* A column for each of `verbs`, and one for all of `writes` unless that is NULL. */
static struct table table_of(struct page *page, const struct finding *finding,
                             const struct strings *verbs, const struct strings *writes)
{
    struct arena *arena = page->arena;
    struct resources rows = rows_of(page, finding);
    struct table table = {0};

    table_add(page, &table, TONE_PLAIN, "DRA RESOURCE");
    VEC_EACH (const char *const, verb, verbs)
        table_add(page, &table, TONE_PLAIN, in_capitals(arena, *verb));
    if (writes)
        table_add(page, &table, TONE_PLAIN, "WRITES");
    table_end_row(&table);
    VEC_EACH (const struct resource, resource, &rows) {
        table_add(page, &table, TONE_PLAIN, resource_path(arena, *resource));
        VEC_EACH (const char *const, verb, verbs) {
            struct table_cell cell =
                cell_of(finding, find_access(finding, permission_of(*resource, *verb)));
            table_add(page, &table, cell.tone, cell.text);
        }
        if (writes) {
            struct table_cell cell = writes_cell(arena, finding, *resource, writes);
            table_add(page, &table, cell.tone, cell.text);
        }
        table_end_row(&table);
    }
    return table;
}

static void write_table(struct page *page, struct table table)
{
    page_separate(page);
    page_table(page, "  ", &table);
    page_newline(page);
}

void write_matrix(struct page *page, const struct finding *finding)
{
    struct arena *arena = page->arena;
    struct strings reads = text_split(arena, "get list watch", ' ');
    struct strings verbs = text_split(arena, "get list watch", ' ');

    if (rows_of(page, finding).count == 0)
        return;
    VEC_EACH (const struct access, access, &finding->accesses)
        if (is_in_matrix(access))
            strings_add_once(arena, &verbs, access->question->permission.verb);

    const struct strings writes = {verbs.items + reads.count, verbs.count - reads.count, 0};
    struct table table = page->style.wide ? table_of(page, finding, &verbs, NULL)
                                          : table_of(page, finding, &reads, &writes);
    if (!page->style.wide || writes.count == 0 || page_fits_table(page, "  ", &table)) {
        write_table(page, table);
        return;
    }
    write_table(page, table_of(page, finding, &reads, NULL));
    write_table(page, table_of(page, finding, &writes, NULL));
}
