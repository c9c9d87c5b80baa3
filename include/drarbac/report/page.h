/* Text for people: aligned tables, labelled paragraphs and colour. All content is escaped here. */
#ifndef DRARBAC_REPORT_PAGE_H
#define DRARBAC_REPORT_PAGE_H

#include "drarbac/base/buf.h"
#include "drarbac/base/text.h"

enum tone { TONE_PLAIN, TONE_GOOD, TONE_BAD, TONE_DOUBT, TONE_STRONG };

struct style {
    bool color;
    size_t width; /* at which paragraphs wrap; 0 for never */
    bool wide;    /* -o wide */
};

/* Set `arena` and `style`, zero the rest, and end with page_take(). */
struct page {
    struct arena *arena;
    struct style style;
    struct buf text;
};

struct table_cell {
    const char *text;
    enum tone tone;
    bool ends_row;
};

/* A zeroed table is empty. */
struct table {
    VEC(struct table_cell) cells;
};

void page_write(struct page *page, enum tone tone, const char *text);
void page_newline(struct page *page);
/* "  LABEL      text", with later lines indented to match. */
void page_paragraph(struct page *page, enum tone tone, const char *label, const char *text);
/* The same, never wrapped, so that it can be copied. */
void page_line(struct page *page, const char *label, const char *text);
/* Lines that are already safe, each after `indent`. */
void page_block(struct page *page, const char *indent, const char *lines);
void page_table(struct page *page, const char *indent, const struct table *table);
const char *page_take(struct page *page);

void table_add(struct page *page, struct table *table, enum tone tone, const char *text);
void table_end_row(struct table *table);
/* A whole row of headings, separated by spaces. */
void table_add_headings(struct page *page, struct table *table, const char *headings);

#endif
