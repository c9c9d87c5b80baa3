#include "drarbac/logs/files.h"

#include "drarbac/base/interrupt.h"
#include "tally.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum { CHUNK_BYTES = 64 << 10 };

/* An archive or UTF-16 would show no denial, and so look like a healthy log. */
static bool require_text(const char *bytes, size_t length, struct error *error)
{
    if (!memchr(bytes, '\0', length))
        return true;
    error_set(error,
              "it holds NUL bytes, so it is compressed, binary or UTF-16, and not UTF-8 text");
    return FAIL_HINT(error, "unpack it with zcat, or convert it with iconv -f UTF-16 -t UTF-8, and "
                            "pipe that to --log-file -");
}

static bool feed_all(int descriptor, struct log_tally *tally, struct log_reader *reader,
                     struct error *error)
{
    char chunk[CHUNK_BYTES];
    bool is_empty = true;
    while (interrupt_await_input(descriptor)) {
        ssize_t count = read(descriptor, chunk, CHUNK_BYTES);
        if (count == 0 && is_empty) {
            tally_begin_record(tally, NULL);
            tally_add_failure(tally, FAILURE_EMPTY_FILE, NULL);
        }
        if (count == 0)
            return log_reader_finish(reader, error);
        if (count < 0 && errno == EINTR)
            continue;
        if (count < 0)
            return FAIL(error, "%s", strerror(errno));
        is_empty = false;
        if (!require_text(chunk, (size_t)count, error) ||
            !log_reader_feed(reader, chunk, (size_t)count, error))
            return false;
    }
    return FAIL(error, "interrupted");
}

static bool read_file(struct log_tally *tally, const char *path, struct error *error)
{
    bool is_stdin = text_equal(path, "-");
    int descriptor = is_stdin ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return FAIL(error, "%s", strerror(errno));
    struct log_reader *reader = log_reader_open(tally);
    bool complete = feed_all(descriptor, tally, reader, error);
    log_reader_close(reader);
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
