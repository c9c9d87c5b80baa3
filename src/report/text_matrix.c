/* The table of grants and gaps: all of resource.k8s.io, and whatever is missing outside it. */
#include "text_parts.h"

#include <ctype.h>

/* A resource, in one namespace or in all. */
struct row {
    const char *label;
    VEC(const struct access *) accesses;
};

struct matrix {
    VEC(struct row) rows;
    bool has_other_groups;
};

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

static bool is_of_dra(const struct access *access)
{
    struct permission permission = access->question->permission;
    return resource_is_dra(permission.resource) && !permission.namespace && !permission.name;
}

static bool is_unmet(const struct access *access)
{
    return access->level == NEED_REQUIRED && access->question->decision != DECISION_ALLOWED;
}

/* For a program that needs and holds nothing there, the rows would all say "no". */
static bool shows_dra(const struct page *page, const struct finding *finding)
{
    VEC_EACH (const struct access, access, &finding->accesses)
        if (is_of_dra(access) &&
            (access->level != NEED_NONE || access->question->decision == DECISION_ALLOWED))
            return true;
    return page->style.wide;
}

/* A subresource of DRA gets a row only if something in it is needed or allowed. */
static bool earns_row(const struct page *page, const struct access *access, bool with_dra)
{
    if (!is_of_dra(access))
        return is_unmet(access);
    return with_dra &&
           (!*access->question->permission.resource.subresource || page->style.wide ||
            access->level == NEED_REQUIRED || access->question->decision == DECISION_ALLOWED);
}

static const char *label_of(struct arena *arena, const struct access *access)
{
    struct permission permission = access->question->permission;

    if (is_of_dra(access))
        return resource_path(arena, permission.resource);
    return arena_printf(arena, "%s%s%s", resource_text(arena, permission.resource),
                        permission.namespace ? " in " : "", text_or(permission.namespace, ""));
}

static struct row *row_labelled(const struct matrix *matrix, const char *label)
{
    VEC_EACH (struct row, row, &matrix->rows)
        if (text_equal(row->label, label))
            return row;
    return NULL;
}

static struct matrix matrix_of(const struct page *page, const struct finding *finding)
{
    struct arena *arena = page->arena;
    const bool with_dra = shows_dra(page, finding);
    struct matrix matrix = {0};

    VEC_EACH (const struct access, access, &finding->accesses) {
        if (!earns_row(page, access, with_dra) || row_labelled(&matrix, label_of(arena, access)))
            continue;
        *VEC_PUSH(arena, &matrix.rows) = (struct row){.label = label_of(arena, access)};
        matrix.has_other_groups |= !is_of_dra(access);
    }
    VEC_EACH (const struct access, access, &finding->accesses) {
        struct row *row = row_labelled(&matrix, label_of(arena, access));
        if (row)
            *VEC_PUSH(arena, &row->accesses) = access;
    }
    return matrix;
}

/* A verb may have been asked for several names. If one is not met, the cell shows that. */
static const struct access *find_access(const struct row *row, const char *verb)
{
    const struct access *found = NULL;

    for (size_t i = 0; i < row->accesses.count; i++)
        if (text_equal(row->accesses.items[i]->question->permission.verb, verb) &&
            !(found && is_unmet(found)))
            found = row->accesses.items[i];
    return found;
}

/* Those of `writes` whose cell would read `text`. */
static struct strings writes_shown_as(struct arena *arena, const struct finding *finding,
                                      const struct row *row, const struct strings *writes,
                                      const char *text)
{
    struct strings verbs = {0};
    VEC_EACH (const char *const, verb, writes)
        if (text_equal(cell_of(finding, find_access(row, *verb)).text, text))
            strings_add(arena, &verbs, *verb);
    return verbs;
}

/* All the write verbs in one cell, which tells the worst that holds for any. */
static struct table_cell writes_cell(struct arena *arena, const struct finding *finding,
                                     const struct row *row, const struct strings *writes)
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
        struct strings verbs = writes_shown_as(arena, finding, row, writes, looks[i].text);
        if (verbs.count > 0)
            return (struct table_cell){
                .text = arena_printf(arena, "%s: %s", looks[i].text,
                                     verbs.count == writes->count && verbs.count > 2 &&
                                             is_of_dra(row->accesses.items[0])
                                         ? "all"
                                         : strings_join(arena, &verbs, ", ")),
                .tone = looks[i].tone};
    }
    bool is_open = writes_shown_as(arena, finding, row, writes, "?").count > 0;
    return (struct table_cell){.text = is_open                             ? "?"
                                       : is_of_dra(row->accesses.items[0]) ? "none"
                                                                           : "-"};
}

/* A column for each of `verbs`, and one for all of `writes` unless that is NULL. */
static struct table table_of(struct page *page, const struct finding *finding,
                             const struct matrix *matrix, const struct strings *verbs,
                             const struct strings *writes)
{
    struct arena *arena = page->arena;
    struct table table = {0};

    table_add(page, &table, TONE_PLAIN, matrix->has_other_groups ? "RESOURCE" : "DRA RESOURCE");
    VEC_EACH (const char *const, verb, verbs)
        table_add(page, &table, TONE_PLAIN, in_capitals(arena, *verb));
    if (writes)
        table_add(page, &table, TONE_PLAIN, "WRITES");
    table_end_row(&table);
    VEC_EACH (const struct row, row, &matrix->rows) {
        table_add(page, &table, TONE_PLAIN, row->label);
        VEC_EACH (const char *const, verb, verbs) {
            struct table_cell cell = cell_of(finding, find_access(row, *verb));
            table_add(page, &table, cell.tone, cell.text);
        }
        if (writes) {
            struct table_cell cell = writes_cell(arena, finding, row, writes);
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
    const struct matrix matrix = matrix_of(page, finding);

    if (matrix.rows.count == 0)
        return;
    VEC_EACH (const struct row, row, &matrix.rows)
        for (size_t i = 0; i < row->accesses.count; i++)
            strings_add_once(arena, &verbs, row->accesses.items[i]->question->permission.verb);

    const struct strings writes = {verbs.items + reads.count, verbs.count - reads.count, 0};
    struct table table = page->style.wide ? table_of(page, finding, &matrix, &verbs, NULL)
                                          : table_of(page, finding, &matrix, &reads, &writes);
    if (!page->style.wide || writes.count == 0 || page_fits_table(page, "  ", &table)) {
        write_table(page, table);
        return;
    }
    write_table(page, table_of(page, finding, &matrix, &reads, NULL));
    write_table(page, table_of(page, finding, &matrix, &writes, NULL));
}
