#include "drarbac/logs/files.h"

#include "drarbac/base/interrupt.h"
#include "drarbac/base/json.h"
#include "drarbac/base/utf16.h"
#include "tally.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum { CHUNK_BYTES = 64 << 10, SHORT_FILE_BYTES = 4 << 10 };

struct log_file {
    struct log_reader *reader;
    bool has_begun;
    struct buf start;  /* from its first visible character, until it is past SHORT_FILE_BYTES */
    const char *utf16; /* its encoding; NULL for UTF-8 */
    char chunk[CHUNK_BYTES];
    size_t length; /* of what waits in `chunk` */
};

static bool feed_utf8(struct log_file *file, const char *bytes, size_t length, struct error *error)
{
    static const char BLANK[] = " \t\r\n\xEF\xBB\xBF";
    /* An archive would show no denial, and so look like a healthy log. */
    if (memchr(bytes, '\0', length)) {
        error_set(error, "it holds NUL bytes, so it is compressed, binary or damaged");
        return FAIL_HINT(error, "unpack it with zcat, or drop them with tr -d '\\0', and pipe that "
                                "to --log-file -");
    }
    for (size_t i = 0; i < length && file->start.length <= SHORT_FILE_BYTES; i++)
        if (file->start.length > 0 || !strchr(BLANK, bytes[i]))
            buf_add_char(&file->start, bytes[i]);
    return log_reader_feed(file->reader, bytes, length, error);
}

/* Leaves a character that the read has cut in the chunk. */
static bool feed_utf16(struct log_file *file, struct error *error)
{
    struct buf text = {0};
    size_t left;
    bool fed = utf16_convert(file->utf16, file->chunk, file->length, &text, &left);

    if (fed) {
        memmove(file->chunk, file->chunk + file->length - left, left);
        file->length = left;
        fed = feed_utf8(file, buf_text(&text), text.length, error);
    } else {
        error_set(error, "it begins as UTF-16, but cannot be read as that");
        error_set_hint(error, "save it again as UTF-8");
    }
    buf_free(&text);
    return fed;
}

static bool feed_chunk(struct log_file *file, struct error *error)
{
    if (!file->has_begun)
        file->utf16 = utf16_encoding(file->chunk, file->length);
    file->has_begun = true;
    if (file->utf16)
        return feed_utf16(file, error);
    size_t length = file->length;
    file->length = 0;
    return feed_utf8(file, file->chunk, length, error);
}

static bool feed_all(int descriptor, struct log_file *file, struct error *error)
{
    while (interrupt_await_input(descriptor)) {
        ssize_t count = read(descriptor, file->chunk + file->length, CHUNK_BYTES - file->length);
        if (count == 0)
            return feed_chunk(file, error) && log_reader_finish(file->reader, error);
        if (count < 0 && errno == EINTR)
            continue;
        if (count < 0)
            return FAIL(error, "%s", strerror(errno));
        file->length += (size_t)count;
        if ((file->has_begun || file->length >= UTF16_MARK_BYTES) && !feed_chunk(file, error))
            return false;
    }
    return FAIL(error, "interrupted");
}

/* What `kubectl logs ... 2>&1` leaves when it fails. A pasted denial of an account is evidence. */
static bool is_word_from_kubectl(const char *line)
{
    static const char *const starts[] = {"Error from server",
                                         "error: ",
                                         "No resources found",
                                         "Defaulted container",
                                         "Unable to connect to the server",
                                         "The connection to the server",
                                         "Found "};

    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (text_starts_with(line, starts[i]))
            return !strstr(line, "system:serviceaccount:") || strstr(line, "\"pods/log\"");
    return !line[strspn(line, " \t\r")];
}

/* What gcloud, aws and az print for a query that matched nothing. */
static bool is_empty_export(struct arena *arena, const char *text)
{
    static const char *const lists[] = {"entries", "events", "items", "results", "rows"};
    const cJSON *export = json_adopt(arena, cJSON_ParseWithOpts(text, NULL, true));
    const cJSON *tables = json_array(export, "tables");

    export = tables ? tables->child : export;
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        if (json_array(export, lists[i]))
            return !json_array(export, lists[i])->child;
    return (cJSON_IsArray(export) || cJSON_IsObject(export)) && !export->child;
}

static bool holds_no_log(const struct buf *start)
{
    if (start->length > SHORT_FILE_BYTES)
        return false;
    struct arena scratch = {0};
    struct strings lines = text_split(&scratch, buf_text(start), '\n');
    bool is_all_kubectl = true;
    VEC_EACH (const char *const, line, &lines)
        is_all_kubectl = is_all_kubectl && is_word_from_kubectl(*line);
    bool is_empty = is_all_kubectl || is_empty_export(&scratch, buf_text(start));
    arena_free(&scratch);
    return is_empty;
}

static bool read_file(struct log_tally *tally, const char *path, struct error *error)
{
    bool is_stdin = text_equal(path, "-");
    int descriptor = is_stdin ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return FAIL(error, "%s", strerror(errno));
    struct log_file file = {.reader = log_reader_open(tally)};
    bool complete = feed_all(descriptor, &file, error);
    if (holds_no_log(&file.start)) {
        tally_begin_record(tally, NULL);
        tally_add_failure(tally, FAILURE_EMPTY_FILE, NULL);
    }
    buf_free(&file.start);
    log_reader_close(file.reader);
    if (!is_stdin)
        close(descriptor);
    return complete;
}

bool evidence_read_files(struct arena *arena, const struct strings *paths,
                         struct evidence *evidence, struct error *error)
{
    struct log_tally *tally = log_tally_open(arena);
    struct strings distinct = {0};
    VEC_EACH (const char *, path, paths)
        strings_add_once(arena, &distinct, *path);
    VEC_EACH (const char *, path, &distinct)
        if (!read_file(tally, *path, error)) {
            error_prefix(error, "cannot read the log %s",
                         text_equal(*path, "-") ? "on stdin" : *path);
            return false;
        }
    *evidence = log_tally_evidence(tally);
    return true;
}
