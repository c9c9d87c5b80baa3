#include "console.h"

#include "commands.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

/* Longer lines of prose are hard to read, and in shorter ones a label leaves no room. */
enum { LEAST_WIDTH = 40, MOST_WIDTH = 120 };

/* The values to mask in all output. It is global because stdout and stderr are. */
static const struct sensitive *withheld;

static void forget_withheld(void *unused)
{
    (void)unused;
    withheld = NULL;
}

void console_withhold(struct arena *arena, const struct sensitive *sensitive)
{
    withheld = sensitive;
    arena_defer(arena, forget_withheld, NULL);
}

bool console_would_mask(const char *text)
{
    struct arena scratch = {0};
    bool masks = sensitive_hide(&scratch, withheld, text) != text;
    arena_free(&scratch);
    return masks;
}

/* Logs and pipes get 0: they keep each message on one line, for grep. */
static size_t width_of(FILE *stream)
{
    struct winsize size = {0};

    if (!isatty(fileno(stream)))
        return 0;
    if (ioctl(fileno(stream), TIOCGWINSZ, &size) != 0 || size.ws_col == 0)
        return CONSOLE_USUAL_WIDTH;
    if (size.ws_col < LEAST_WIDTH)
        return LEAST_WIDTH;
    return size.ws_col < MOST_WIDTH ? size.ws_col : MOST_WIDTH;
}

struct style console_style(const struct arguments *arguments, FILE *stream)
{
    bool terminal = isatty(fileno(stream));
    bool capable =
        terminal && text_is_empty(getenv("NO_COLOR")) && !text_equal(getenv("TERM"), "dumb");
    const char *when = text_or(arguments->color, "auto");

    return (struct style){.color =
                              text_equal(when, "always") || (text_equal(when, "auto") && capable),
                          .width = width_of(stream)};
}

struct page console_page(struct arena *arena, const struct arguments *arguments, FILE *stream)
{
    return (struct page){.arena = arena, .style = console_style(arguments, stream)};
}

void console_write(FILE *stream, const char *text)
{
    bool failed_before = ferror(stream);
    struct arena scratch = {0};
    bool written =
        fputs(sensitive_hide(&scratch, withheld, text), stream) != EOF && fflush(stream) == 0;

    /* A reader that has left, as `head` does, wants no complaint. */
    if (!written && !failed_before && stream == stdout && errno != EPIPE && errno != EINTR)
        console_say("error: cannot write the output: %s", strerror(errno));
    arena_free(&scratch);
}

void console_write_objects(struct arena *arena, const char *text)
{
    struct page page = {.arena = arena, .style.width = width_of(stdout)};
    bool is_json = *text == '{';

    if (page.style.width > 0 && !is_json) {
        page_block(&page, "", text);
        text = page_take(&page);
    }
    console_write(stdout, text);
}

void console_say(const char *format, ...)
{
    struct arena scratch = {0};
    va_list arguments;

    va_start(arguments, format);
    const char *line =
        sensitive_hide(&scratch, withheld, arena_vprintf(&scratch, format, arguments));
    va_end(arguments);
    struct page page = {.arena = &scratch, .style.width = width_of(stderr)};
    size_t indent = strspn(line, " ");
    if (indent > 0 && text_starts_with(line + indent, "kubectl ")) {
        page_command(&page, indent, line + indent);
    } else {
        page_write(&page, TONE_PLAIN, line);
        page_newline(&page);
    }
    (void)fputs(page_take(&page), stderr);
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
