#include "console.h"

#include "commands.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { TERMINAL_WIDTH = 100 };

struct style console_style(const struct arguments *arguments, FILE *stream)
{
    bool terminal = isatty(fileno(stream));
    bool capable =
        terminal && text_is_empty(getenv("NO_COLOR")) && !text_equal(getenv("TERM"), "dumb");
    const char *when = text_or(arguments->color, "auto");

    return (struct style){.color =
                              text_equal(when, "always") || (text_equal(when, "auto") && capable),
                          /* Logs and pipes keep each message on one line, for grep. */
                          .width = terminal ? TERMINAL_WIDTH : 0};
}

struct page console_page(struct arena *arena, const struct arguments *arguments, FILE *stream)
{
    return (struct page){.arena = arena, .style = console_style(arguments, stream)};
}

void console_write(FILE *stream, const char *text)
{
    bool failed_before = ferror(stream);
    bool written = fputs(text, stream) != EOF && fflush(stream) == 0;

    /* A reader that has left, as `head` does, wants no complaint. */
    if (!written && !failed_before && stream == stdout && errno != EPIPE && errno != EINTR)
        console_say("error: cannot write the output: %s", strerror(errno));
}

void console_say(const char *format, ...)
{
    struct arena scratch = {0};
    va_list arguments;

    va_start(arguments, format);
    const char *line = arena_vprintf(&scratch, format, arguments);
    va_end(arguments);
    (void)fputs(arena_printf(&scratch, "%s\n", text_escape(&scratch, line)), stderr);
    arena_free(&scratch);
}

int console_fail(const struct error *error)
{
    console_say("error: %s", error->message);
    if (error->hint[0])
        console_say("  %s", error->hint);
    return EXIT_UNKNOWN;
}

int console_finish(int status)
{
    return ferror(stdout) ? EXIT_UNKNOWN : status;
}
