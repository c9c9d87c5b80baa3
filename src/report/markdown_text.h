/*
 * Any text as Markdown that shows just that text. A backslash would not stop GitHub or GitLab from
 * making links, mentions and emoji of it, but they leave code alone.
 */
#ifndef DRARBAC_REPORT_MARKDOWN_TEXT_H
#define DRARBAC_REPORT_MARKDOWN_TEXT_H

#include "drarbac/base/arena.h"

/* The whole text as one code span. It must not be empty. */
const char *markdown_code(struct arena *arena, const char *text);
/* Sentences, with every word that is not plain as code. They must not begin a line. */
const char *markdown_prose(struct arena *arena, const char *text);
/* What either of those gave, for a cell of a table. */
const char *markdown_cell(struct arena *arena, const char *markdown);
/* A fenced block, with `indent` before each line and a newline at its end. */
const char *markdown_block(struct arena *arena, const char *indent, const char *language,
                           const char *lines);

#endif
