/*
 * A log is read from its start, where a program fills its caches. If that does not reach the end,
 * a second request asks for the last lines. The kubelet's timestamps make each line unique, so the
 * last line of the start shows where the two overlap.
 */
#include "drarbac/base/buf.h"
#include "drarbac/base/clock.h"
#include "logs.h"

#include <string.h>

enum {
    START_BYTES = 16 << 20, /* a kubelet rotates a log at 10 MiB, unless it is told otherwise */
    END_LINES = 5000,
    END_BYTES = 4 << 20,
    REQUEST_MS = 10000,
    TOTAL_MS = 30000,
    LOGS_AT_ONCE = 8,
    LINE_ID_BYTES = 96,
};

struct queue {
    struct cluster *cluster;
    const struct container_log *logs;
    size_t count;
    size_t next;
    int64_t deadline;
};

/* The first bytes of a line, which hold its timestamp. */
struct line_id {
    char bytes[LINE_ID_BYTES];
    size_t length;
};

struct reading {
    struct queue *queue;
    const struct container_log *log;
    struct log_reader *reader;
    size_t start_bytes;
    struct line_id open_line;
    struct line_id last_whole_line;
    struct buf end;
    const char *refusal; /* the reader's, after which nothing more is read */
};

static void start_next(struct queue *queue);

static void add_problem(const struct reading *reading, const char *problem)
{
    struct arena *arena = reading->queue->cluster->arena;
    strings_add_once(arena, &reading->log->request->problems,
                     arena_printf(arena, "the %slog of pod %s %s",
                                  reading->log->previous ? "previous " : "", reading->log->pod,
                                  problem));
}

static void add_failure(const struct reading *reading, const struct reply *reply)
{
    struct arena *arena = reading->queue->cluster->arena;
    struct log_request *request = reading->log->request;
    /* A kubelet's own refusal of the API server is a 403 that mentions pods/log too. */
    if (reply_is(reply, 403) &&
        strstr(text_or(json_string(reply->json, "message"), ""), "resource \"pods/log\""))
        strings_add_once(arena, &request->problems,
                         arena_printf(arena, "you may not get pods/log in the namespace %s",
                                      object_namespace(request->workload)));
    else
        add_problem(reading,
                    arena_printf(arena, "could not be read%s: %s",
                                 reading->start_bytes > 0 ? " whole" : "", reply->error.message));
}

static void feed(struct reading *reading, const char *bytes, size_t length, bool is_last)
{
    struct error error;
    if (!reading->refusal && (!log_reader_feed(reading->reader, bytes, length, &error) ||
                              (is_last && !log_reader_finish(reading->reader, &error))))
        reading->refusal = arena_printf(reading->queue->cluster->arena,
                                        "was read only in part, because %s", error.message);
}

static void finish(struct reading *reading)
{
    if (reading->refusal)
        add_problem(reading, reading->refusal);
    log_reader_close(reading->reader);
    buf_free(&reading->end);
    start_next(reading->queue);
}

static void submit(struct reading *reading, const char *limits, struct request request)
{
    struct arena *arena = reading->queue->cluster->arena;
    const struct container_log *log = reading->log;
    int64_t left = reading->queue->deadline - clock_now_ms();
    request.path =
        arena_printf(arena, "%s/%s/log?container=%s%s&timestamps=true&%s",
                     collection_path(arena, (struct resource){"", "pods", ""}, "v1",
                                     object_namespace(log->request->workload)),
                     client_escape(arena, log->pod), client_escape(arena, log->request->container),
                     log->previous ? "&previous=true" : "", limits);
    request.accept = "application/json, */*";
    request.optional = true;
    request.timeout_ms = left > REQUEST_MS ? REQUEST_MS : left > 1000 ? left : 1000;
    request.context = reading;
    client_submit(reading->queue->cluster->client, &request);
}

static bool take_end(void *context, const char *bytes, size_t length)
{
    struct reading *reading = context;
    size_t room = END_BYTES - reading->end.length;
    buf_append(&reading->end, bytes, length < room ? length : room);
    return length < room;
}

/* What follows the last line that begins as `id` does, or NULL if there is no such line. */
static const char *after_line(const struct buf *text, const struct line_id *id)
{
    const char *after = NULL;
    const char *end = buf_text(text) + text->length;
    const char *line_end;
    for (const char *at = buf_text(text); (line_end = memchr(at, '\n', (size_t)(end - at)));
         at = line_end + 1)
        if (id->length > 0 && (size_t)(line_end - at) >= id->length &&
            memcmp(at, id->bytes, id->length) == 0)
            after = line_end + 1;
    return after;
}

static void end_received(void *context, const struct reply *reply)
{
    struct reading *reading = context;
    const char *after = after_line(&reading->end, &reading->last_whole_line);
    const char *unread = after ? after : buf_text(&reading->end);
    bool whole = reply->ok && reading->end.length < END_BYTES;
    feed(reading, unread, reading->end.length - (size_t)(unread - buf_text(&reading->end)), whole);
    if (!reply->ok)
        add_failure(reading, reply);
    else if (!after || !whole)
        add_problem(reading, reading->start_bytes < START_BYTES
                                 ? "came too slowly, so only its start and its end were read"
                                 : "is very long, so only its start and its end were read");
    finish(reading);
}

static void note_lines(struct reading *reading, const char *at, const char *end)
{
    while (at < end) {
        const char *line_end = memchr(at, '\n', (size_t)(end - at));
        struct line_id *id = &reading->open_line;
        size_t length = (size_t)((line_end ? line_end : end) - at);
        size_t kept = length < LINE_ID_BYTES - id->length ? length : LINE_ID_BYTES - id->length;
        memcpy(id->bytes + id->length, at, kept);
        id->length += kept;
        if (!line_end)
            return;
        reading->last_whole_line = *id;
        id->length = 0;
        at = line_end + 1;
    }
}

static bool take_start(void *context, const char *bytes, size_t length)
{
    struct reading *reading = context;
    size_t room = START_BYTES - reading->start_bytes;
    size_t taken = length < room ? length : room;
    reading->start_bytes += taken;
    note_lines(reading, bytes, bytes + taken);
    feed(reading, bytes, taken, false);
    return length < room && !reading->refusal;
}

static void start_received(void *context, const struct reply *reply)
{
    struct reading *reading = context;
    bool whole = reply->ok && reading->start_bytes < START_BYTES;
    if (reading->start_bytes > 0)
        reading->log->request->logs_read++;
    if (whole || reading->refusal) {
        feed(reading, "", 0, true);
        finish(reading);
    } else if (reading->start_bytes == 0) {
        add_failure(reading, reply);
        finish(reading);
    } else {
        /* A new reader forgets the line that the limit cut. */
        log_reader_close(reading->reader);
        reading->reader = log_reader_open(reading->log->tally);
        submit(reading,
               arena_printf(reading->queue->cluster->arena, "tailLines=%d&limitBytes=%d", END_LINES,
                            END_BYTES),
               (struct request){.take_bytes = take_end, .done = end_received});
    }
}

static void start_next(struct queue *queue)
{
    struct arena *arena = queue->cluster->arena;
    for (; queue->next < queue->count && clock_now_ms() >= queue->deadline; queue->next++)
        strings_add_once(arena, &queue->logs[queue->next].request->problems,
                         arena_printf(arena, "some logs were not read within the limit of %d s",
                                      TOTAL_MS / 1000));
    if (queue->next == queue->count)
        return;
    struct reading *reading = arena_alloc(arena, sizeof *reading);
    reading->queue = queue;
    reading->log = &queue->logs[queue->next++];
    reading->reader = log_reader_open(reading->log->tally);
    submit(reading, arena_printf(arena, "limitBytes=%d", START_BYTES),
           (struct request){.take_bytes = take_start, .done = start_received});
}

void container_logs_read(struct cluster *cluster, const struct container_log *logs, size_t count)
{
    struct queue queue = {cluster, logs, count, 0, clock_now_ms() + TOTAL_MS};
    for (int i = 0; i < LOGS_AT_ONCE; i++)
        start_next(&queue);
    client_wait(cluster->client);
}
