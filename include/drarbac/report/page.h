/* Text for people: aligned tables, labelled paragraphs and colour. All content is escaped here. */
#ifndef DRARBAC_REPORT_PAGE_H
#define DRARBAC_REPORT_PAGE_H

#include "drarbac/base/buf.h"
#include "drarbac/base/text.h"

enum tone { TONE_PLAIN, TONE_GOOD, TONE_BAD, TONE_DOUBT, TONE_STRONG };

struct style {
    bool color;
    size_t width; /* at which lines are broken; 0 for never */
    bool wide;    /* -o wide */
};

/* Set `arena` and `style`, zero the rest, and end with page_take(). */
struct page {
    struct arena *arena;
    struct style style;
    struct buf text;
    size_t column; /* how much of the last line is filled */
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

/* Goes on with the line. Like all below, it breaks a line that is too long, but never a word. */
void page_write(struct page *page, enum tone tone, const char *text);
/* The same, with later lines indented to `margin`. */
void page_flow(struct page *page, enum tone tone, size_t margin, const char *text);
/* Goes on with a paragraph that has no margin, after a space. */
void page_sentence(struct page *page, const char *text);
/* One part of a heading. It moves to the next line whole if it does not fit on this one. */
void page_phrase(struct page *page, enum tone tone, const char *text);
/* Fills the line with spaces up to `column`. */
void page_pad(struct page *page, size_t column);
void page_newline(struct page *page);
/* Leaves one empty line after whatever the page holds. */
void page_separate(struct page *page);
/* "  LABEL     text", with later lines indented to match. The tone is the label's. */
void page_paragraph(struct page *page, enum tone tone, const char *label, const char *text);
/* The same for a name or a command, which a shell must still take when it is copied. */
void page_line(struct page *page, const char *label, const char *text);
/* A command that is quoted for a shell, on lines of its own, broken with backslashes. */
void page_command(struct page *page, size_t indent, const char *command);
/* YAML that is already safe, each line after `indent`. Long lists and comments are broken. */
void page_block(struct page *page, const char *indent, const char *lines);
/* If it is too wide, a long first cell gets a line of its own, and the last cells are broken. */
void page_table(struct page *page, const char *indent, const struct table *table);
/* Whether page_table() would give each row one line. */
bool page_fits_table(const struct page *page, const char *indent, const struct table *table);
const char *page_take(struct page *page);

void table_add(struct page *page, struct table *table, enum tone tone, const char *text);
void table_end_row(struct table *table);
/* A whole row of headings, separated by spaces. */
void table_add_headings(struct page *page, struct table *table, const char *headings);

#endif
