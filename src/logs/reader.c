#include "drarbac/base/buf.h"
#include "gather.h"
#include "marker.h"
#include "message.h"

#include <stdlib.h>
#include <string.h>

/* Bytes are taken in slices of this size, so only a line that spans slices can be too long. */
enum { SLICE_BYTES = 256 << 10 };

struct log_reader {
    struct log_tally *tally;
    struct buf unfinished; /* the start of a line whose end has not come yet */
    struct buf line;       /* the line being parsed */
    struct buf parts[2];   /* a long line that the container runtime split, for stdout and stderr */
    struct gatherer entry;
    struct audit_history audit_history;
    struct marker_index markers;
};

struct log_reader *log_reader_open(struct log_tally *tally)
{
    struct log_reader *reader = must_allocate(calloc(1, sizeof *reader));
    reader->tally = tally;
    marker_index_build(&reader->markers);
    return reader;
}

void log_reader_close(struct log_reader *reader)
{
    buf_free(&reader->unfinished);
    buf_free(&reader->line);
    buf_free(&reader->parts[0]);
    buf_free(&reader->parts[1]);
    buf_free(&reader->entry.text);
    free(reader);
}

static bool is_within_limit(size_t length, struct error *error)
{
    if (length <= LOG_MAX_LINE_BYTES)
        return true;
    error_set(error, "a line is longer than the limit of %d MiB", LOG_MAX_LINE_BYTES >> 20);
    return FAIL_HINT(error, "give a log with one message or audit event on each line");
}

static bool append_within_limit(struct buf *line, const char *bytes, size_t length,
                                struct error *error)
{
    if (!is_within_limit(line->length + length, error))
        return false;
    buf_append(line, bytes, length);
    return true;
}

/* The length of the terminal's control sequence at `text`, such as a colour; or 0. */
static size_t control_length(const char *text)
{
    if (text[0] != '\x1B' || text[1] != '[')
        return 0;
    size_t length = 2 + strspn(text + 2, "0123456789;");
    return text[length] == 'm' || text[length] == 'K' ? length + 1 : 0;
}

/* Undoes what grep's colours, a web page or a chat did to a line, and makes spaces of NULs. */
static void make_plain(struct buf *line)
{
    if (strcspn(line->data, "\x1B\xC2\xE2") == line->length)
        return;
    char *out = line->data;
    for (const char *at = line->data; at < line->data + line->length;) {
        size_t control = control_length(at);
        if (control > 0) {
            at += control;
        } else if (text_starts_with(at, "\u201C") || text_starts_with(at, "\u201D")) {
            *out++ = '"';
            at += strlen("\u201C");
        } else if (!*at || text_starts_with(at, "\u00A0")) {
            at += *at ? strlen("\u00A0") : 1;
            *out++ = ' ';
        } else {
            *out++ = *at++;
        }
    }
    *out = '\0';
}

static void read_record(struct log_reader *reader, const char *text)
{
    if (audit_read(reader->tally, &reader->audit_history, text))
        return;
    tally_begin_record(reader->tally, text);
    if (!denials_read(reader->tally, text, NULL))
        (void)other_failures_read(reader->tally, text, NULL);
}

/* Parses the line and empties it. */
static bool parse(struct log_reader *reader, struct buf *line, struct error *error)
{
    if (line->length == 0)
        return true;
    make_plain(line);
    read_record(reader, line->data);
    line->length = 0;
    if (!tally_overflowed(reader->tally))
        return true;
    error_set(error, "there are more distinct denials than the limit of %d",
              LOG_MAX_DISTINCT_DENIALS);
    return FAIL_HINT(error, "keep only the lines that name the service account, as with grep");
}

/* Where the message begins in "TIME STREAM TAG MESSAGE", a container runtime's line; or NULL. */
static const char *runtime_message(const char *start, const char *end, size_t *stream,
                                   bool *partial)
{
    enum { MAX_TIME_BYTES = 40, FIELDS_BYTES = sizeof " stdout F " - 1 };
    size_t length = (size_t)(end - start);
    const char *fields = memchr(start, ' ', length < MAX_TIME_BYTES ? length : MAX_TIME_BYTES);
    if (!fields || end - fields < FIELDS_BYTES ||
        (memcmp(fields, " stdout ", 8) != 0 && memcmp(fields, " stderr ", 8) != 0))
        return NULL;
    *stream = fields[4] == 'e';
    *partial = fields[8] == 'P';
    return fields + FIELDS_BYTES;
}

static bool end_entry(struct log_reader *reader, struct error *error)
{
    gatherer_end(&reader->entry);
    return parse(reader, &reader->entry.text, error);
}

static bool read_line(struct log_reader *reader, const char *start, const char *end,
                      struct error *error)
{
    if (end - start >= 3 && memcmp(start, "\xEF\xBB\xBF", 3) == 0)
        start += 3;
    const char *text = start;
    while (text < end && (*text == ' ' || *text == '\t'))
        text++;
    const struct log_line whole = {(size_t)(text - start), text, (size_t)(end - text)};

    if (gatherer_ends_before(&reader->entry, whole) && !end_entry(reader, error))
        return false;
    if (gatherer_take(&reader->entry, whole))
        return is_within_limit(reader->entry.text.length, error);

    size_t stream = 0;
    bool partial = false;
    const char *message = runtime_message(start, end, &stream, &partial);
    struct buf *line = message ? &reader->parts[stream] : &reader->line;
    if (message && line->length > 0)
        start = message;
    return append_within_limit(line, start, (size_t)(end - start), error) &&
           (partial || parse(reader, line, error));
}

/* Carriage returns end a line too, with a line feed or without. */
static bool read_to_line_feed(struct log_reader *reader, const char *start, const char *end,
                              struct error *error)
{
    while (end > start && end[-1] == '\r')
        end--;
    for (const char *at; (at = memchr(start, '\r', (size_t)(end - start))); start = at + 1)
        if (!read_line(reader, start, at, error))
            return false;
    return read_line(reader, start, end, error);
}

/* `end` follows a line break, or is the end of a single line. */
static bool read_lines(struct log_reader *reader, const char *start, const char *end,
                       struct error *error)
{
    while (start < end) {
        bool awaits_part = reader->parts[0].length > 0 || reader->parts[1].length > 0 ||
                           gatherer_is_busy(&reader->entry);
        const char *marker = awaits_part ? start : marker_find(&reader->markers, start, end);
        if (!marker)
            break;
        const char *line_end = memchr(start, '\n', (size_t)(end - start));
        if (line_end && line_end < marker) {
            for (start = marker; start[-1] != '\n';)
                start--;
            line_end = memchr(marker, '\n', (size_t)(end - marker));
        }
        if (!read_to_line_feed(reader, start, line_end ? line_end : end, error))
            return false;
        start = line_end ? line_end + 1 : end;
    }
    return true;
}

static bool read_unfinished(struct log_reader *reader, struct error *error)
{
    const char *start = buf_text(&reader->unfinished);
    size_t length = reader->unfinished.length;
    reader->unfinished.length = 0;
    return read_lines(reader, start, start + length, error);
}

static bool read_slice(struct log_reader *reader, const char *start, const char *end,
                       struct error *error)
{
    const char *first_break = memchr(start, '\n', (size_t)(end - start));
    if (!append_within_limit(&reader->unfinished, start,
                             (size_t)((first_break ? first_break : end) - start), error))
        return false;
    if (!first_break)
        return true;
    const char *rest = end;
    while (rest[-1] != '\n')
        rest--;
    return read_unfinished(reader, error) && read_lines(reader, first_break + 1, rest, error) &&
           append_within_limit(&reader->unfinished, rest, (size_t)(end - rest), error);
}

bool log_reader_feed(struct log_reader *reader, const char *bytes, size_t length,
                     struct error *error)
{
    for (size_t done = 0; done < length; done += SLICE_BYTES) {
        size_t size = length - done < SLICE_BYTES ? length - done : SLICE_BYTES;
        if (!read_slice(reader, bytes + done, bytes + done + size, error))
            return false;
    }
    return true;
}

bool log_reader_finish(struct log_reader *reader, struct error *error)
{
    return read_unfinished(reader, error) && end_entry(reader, error) &&
           parse(reader, &reader->parts[0], error) && parse(reader, &reader->parts[1], error);
}
