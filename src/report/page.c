#include "drarbac/report/page.h"

#include <string.h>

enum { LABEL_WIDTH = 10, INDENT = 2, GUTTER = 3, MOST_COLUMNS = 32 };

static size_t width_of(const char *text, size_t length)
{
    size_t width = 0;
    for (size_t i = 0; i < length; i++)
        width += ((unsigned char)text[i] & 0xc0) != 0x80;
    return width;
}

static void pad(struct page *page, size_t count)
{
    buf_printf(&page->text, "%*s", (int)count, "");
}

static void write_escaped(struct page *page, enum tone tone, const char *text)
{
    static const char *const codes[] = {
        [TONE_GOOD] = "32", [TONE_BAD] = "1;31", [TONE_DOUBT] = "1;33", [TONE_STRONG] = "1"};
    if (page->style.color && tone != TONE_PLAIN)
        buf_printf(&page->text, "\033[%sm%s\033[0m", codes[tone], text);
    else
        buf_add(&page->text, text);
}

void page_write(struct page *page, enum tone tone, const char *text)
{
    write_escaped(page, tone, text_escape(page->arena, text));
}

void page_newline(struct page *page)
{
    buf_add_char(&page->text, '\n');
}

static void write_label(struct page *page, enum tone tone, const char *label)
{
    pad(page, INDENT);
    page_write(page, tone, label);
    pad(page, strlen(label) < LABEL_WIDTH ? LABEL_WIDTH - strlen(label) : 1);
}

void page_paragraph(struct page *page, enum tone tone, const char *label, const char *text)
{
    const size_t margin = INDENT + LABEL_WIDTH;
    size_t column = margin;

    write_label(page, tone, label);
    for (const char *word = text_escape(page->arena, text); *word;) {
        size_t length = strcspn(word, " ");
        size_t width = width_of(word, length);
        if (column > margin && page->style.width > 0 && column + 1 + width > page->style.width) {
            page_newline(page);
            pad(page, column = margin);
        } else if (column > margin) {
            pad(page, 1);
            column++;
        }
        buf_append(&page->text, word, length);
        column += width;
        word += length + (word[length] == ' ');
    }
    page_newline(page);
}

void page_line(struct page *page, const char *label, const char *text)
{
    write_label(page, TONE_PLAIN, label);
    page_write(page, TONE_PLAIN, text);
    page_newline(page);
}

void page_block(struct page *page, const char *indent, const char *lines)
{
    struct strings parts = text_split(page->arena, lines, '\n');
    VEC_EACH (const char *const, line, &parts)
        if (**line)
            buf_printf(&page->text, "%s%s\n", indent, *line);
}

void page_table(struct page *page, const char *indent, const struct table *table)
{
    size_t widths[MOST_COLUMNS] = {0};
    size_t column = 0;

    /* A row's last cell may run on, so it sets no width. */
    VEC_EACH (const struct table_cell, cell, &table->cells) {
        size_t width = width_of(cell->text, strlen(cell->text));
        if (!cell->ends_row && width > widths[column])
            widths[column] = width;
        column = cell->ends_row ? 0 : column + (column + 1 < MOST_COLUMNS);
    }
    VEC_EACH (const struct table_cell, cell, &table->cells) {
        if (column == 0)
            buf_add(&page->text, indent);
        write_escaped(page, cell->tone, cell->text);
        if (cell->ends_row)
            page_newline(page);
        else
            pad(page, widths[column] + GUTTER - width_of(cell->text, strlen(cell->text)));
        column = cell->ends_row ? 0 : column + (column + 1 < MOST_COLUMNS);
    }
}

const char *page_take(struct page *page)
{
    return buf_take(&page->text, page->arena);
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
