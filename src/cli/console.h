/* The standard streams. */
#ifndef DRARBAC_CLI_CONSOLE_H
#define DRARBAC_CLI_CONSOLE_H

#include "drarbac/base/sensitive.h"
#include "drarbac/cli/options.h"
#include "drarbac/report/page.h"

#include <stdio.h>

enum { CONSOLE_USUAL_WIDTH = 80 };

/* Masks these values in all that is printed, for as long as `arena` lives. */
void console_withhold(struct arena *arena, const struct sensitive *sensitive);
/* Whether some of this text would be masked. */
bool console_would_mask(const char *text);
/* The style that suits `stream`, and an empty page in it. */
struct style console_style(const struct arguments *arguments, FILE *stream);
struct page console_page(struct arena *arena, const struct arguments *arguments, FILE *stream);
/* Writes and flushes. A failure on stdout is reported by console_finish(). */
void console_write(FILE *stream, const char *text);
/* Writes objects or rules to stdout. On a terminal, YAML's long lists and comments are broken. */
void console_write_objects(struct arena *arena, const char *text);
/*
 * Prints an escaped line on stderr, wrapped to the terminal. An indented kubectl command stays one
 * command that can be pasted.
 */
void console_say(const char *format, ...) PRINTF_LIKE(1, 2);
/* Prints the error on stderr, and returns the exit status for it. */
int console_fail(const struct error *error);
/* The exit status to end with: `status`, unless output was lost. */
int console_finish(int status);

#endif
