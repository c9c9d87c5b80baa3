/* Tables that fit a page. */
#include "text_parts.h"

#include <string.h>

enum { GUTTER = 3, NARROW_GUTTER = 2, MOST_COLUMNS = 32, LEAST_LAST_WIDTH = 20 };

struct layout {
    size_t widths[MOST_COLUMNS];
    size_t count;
    size_t gutter;
};

static size_t next_column(size_t column, const struct table_cell *cell)
{
    return cell->ends_row ? 0 : column + (column + 1 < MOST_COLUMNS);
}

static size_t cell_width(const struct table_cell *cell)
{
    return page_width_of(cell->text, strlen(cell->text));
}

static struct layout measure(const struct table *table)
{
    struct layout layout = {.gutter = GUTTER};
    size_t column = 0;

    VEC_EACH (const struct table_cell, cell, &table->cells) {
        if (column >= layout.count)
            layout.count = column + 1;
        /* The last cell of a short row runs on, so it sets no width. */
        if ((!cell->ends_row || column + 1 == layout.count) &&
            cell_width(cell) > layout.widths[column])
            layout.widths[column] = cell_width(cell);
        column = next_column(column, cell);
    }
    return layout;
}

/* By how many columns the table is too wide. */
static size_t excess(const struct page *page, const char *indent, const struct layout *layout)
{
    size_t total = strlen(indent);

    for (size_t i = 0; i < layout->count; i++)
        total += layout->widths[i] + (i > 0 ? layout->gutter : 0);
    return page->style.width > 0 && total > page->style.width ? total - page->style.width : 0;
}

static void shrink(size_t *width, size_t by, size_t least)
{
    if (*width > least)
        *width = *width - least > by ? *width - by : least;
}

bool page_fits_table(const struct page *page, const char *indent, const struct table *table)
{
    struct layout layout = measure(table);
    layout.gutter = NARROW_GUTTER;
    return excess(page, indent, &layout) == 0;
}

void page_table(struct page *page, const char *indent, const struct table *table)
{
    struct layout layout = measure(table);
    size_t column = 0;
    size_t start = strlen(indent);

    if (excess(page, indent, &layout) > 0) {
        layout.gutter = NARROW_GUTTER;
        shrink(&layout.widths[layout.count - 1], excess(page, indent, &layout), LEAST_LAST_WIDTH);
        shrink(&layout.widths[0], excess(page, indent, &layout), 0);
    }
    VEC_EACH (const struct table_cell, cell, &table->cells) {
        if (column > 0 && page->column + layout.gutter > start)
            page_newline(page);
        page_pad(page, start);
        page_flow(page, cell->tone, start, cell->text);
        if (cell->ends_row)
            page_newline(page);
        start = cell->ends_row ? strlen(indent) : start + layout.widths[column] + layout.gutter;
        column = next_column(column, cell);
    }
}

void table_add(struct page *page, struct table *table, enum tone tone, const char *text)
{
    *VEC_PUSH(page->arena, &table->cells) =
        (struct table_cell){text_escape(page->arena, text), tone, false};
}

void table_end_row(struct table *table)
{
    if (table->cells.count > 0)
        table->cells.items[table->cells.count - 1].ends_row = true;
}

void table_add_headings(struct page *page, struct table *table, const char *headings)
{
    struct strings words = text_split(page->arena, headings, ' ');
    VEC_EACH (const char *const, word, &words)
        table_add(page, table, TONE_PLAIN, *word);
    table_end_row(table);
}
