/* Streamed and optional requests, against a loopback server that follows a script. */
#include "../../src/kube/config/kubeconfig_entry.h"
#include "drarbac/base/buf.h"
#include "drarbac/kube/client.h"
#include "support.h"

#include <netinet/in.h>
#include <pthread.h>
#include <signal.h>
#include <sys/socket.h>
#include <unistd.h>

#define ANSWER(status, type, length, body)                              \
    "HTTP/1.1 " status " -\r\nConnection: close\r\nContent-Type: " type \
    "\r\nContent-Length: " length "\r\n\r\n" body
#define OBJECT ANSWER("200", "application/json", "2", "{}")
#define TEXT ANSWER("200", "text/plain", "6", "abcdef")
#define HALF_OF_TEXT ANSWER("200", "text/plain", "6", "abc")
#define PAGE ANSWER("200", "text/html", "6", "<html>")
#define SILENCE ""

/* Gives each connection the next answer of `script`, which ends with NULL. */
struct server {
    int listener;
    const char *const *script;
    pthread_t thread;
};

struct result {
    struct buf bytes;
    bool wants_no_more;
    int restarts;
    struct reply reply; /* without its `json` */
};

static void *serve(void *context)
{
    struct server *server = context;
    for (const char *const *answer = server->script; *answer; answer++) {
        char request[4096];
        int connection = accept(server->listener, NULL, NULL);
        if (connection < 0)
            break;
        if (read(connection, request, sizeof request) > 0 && **answer &&
            write(connection, *answer, strlen(*answer)) > 0)
            shutdown(connection, SHUT_WR);
        while (read(connection, request, sizeof request) > 0)
            continue;
        close(connection);
    }
    close(server->listener);
    return NULL;
}

static void join_server(void *server)
{
    pthread_join(((struct server *)server)->thread, NULL);
}

/* The test ends only once the whole script has been asked for. */
static struct client *connect_to(struct arena *arena, const char *const *script)
{
    struct server *server = arena_alloc(arena, sizeof *server);
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(0x7f000001)};
    socklen_t length = sizeof address;
    *server = (struct server){.listener = socket(AF_INET, SOCK_STREAM, 0), .script = script};
    if (server->listener < 0 || bind(server->listener, (struct sockaddr *)&address, length) != 0 ||
        listen(server->listener, 8) != 0 ||
        getsockname(server->listener, (struct sockaddr *)&address, &length) != 0 ||
        pthread_create(&server->thread, NULL, serve, server) != 0)
        abort();
    arena_defer(arena, join_server, server);

    struct error error;
    struct connection_flags flags = {
        .server = arena_printf(arena, "http://me:password@127.0.0.1:%d", ntohs(address.sin_port)),
        .request_timeout_ms = 60000};
    return must_allocate(
        client_open(arena, kubeconfig_new(arena), &flags, (struct client_log){0}, &error));
}

static bool take_bytes(void *context, const char *bytes, size_t length)
{
    struct result *result = context;
    buf_append(&result->bytes, bytes, length);
    return !result->wants_no_more;
}

static void restart(void *context)
{
    struct result *result = context;
    buf_free(&result->bytes);
    result->restarts++;
}

static void done(void *context, const struct reply *reply)
{
    ((struct result *)context)->reply = *reply;
}

/* Returns the bytes that were streamed. */
static const char *fetch(struct arena *arena, struct client *client, struct request request,
                         struct result *result)
{
    request.path = "/api";
    request.done = done;
    request.context = result;
    client_submit(client, &request);
    client_wait(client);
    return buf_take(&result->bytes, arena);
}

static const struct request streamed = {.take_bytes = take_bytes};

static void only_a_success_is_streamed(void **state)
{
    static const char *const script[] = {TEXT, ANSWER("404", "application/json", "2", "{}"), NULL};
    struct client *client = connect_to(*state, script);
    struct result result = {0};
    assert_string_equal(fetch(*state, client, streamed, &result), "abcdef");
    assert_true(result.reply.ok && !result.reply.json);
    assert_string_equal(fetch(*state, client, streamed, &result), "");
    assert_true(!result.reply.ok && result.reply.status == 404);
    assert_null(client_failure(client));
}

static void stopping_early_is_a_success(void **state)
{
    static const char *const script[] = {HALF_OF_TEXT, NULL};
    struct result result = {.wants_no_more = true};
    assert_string_equal(fetch(*state, connect_to(*state, script), streamed, &result), "abc");
    assert_true(result.reply.ok);
}

static void half_a_body_is_fetched_again_only_with_a_restart(void **state)
{
    static const char *const script[] = {HALF_OF_TEXT, TEXT, HALF_OF_TEXT, OBJECT, NULL};
    struct client *client = connect_to(*state, script);
    struct request repeatable = {.take_bytes = take_bytes, .restart = restart};
    struct result result = {0};
    assert_string_equal(fetch(*state, client, repeatable, &result), "abcdef");
    assert_true(result.reply.ok && result.restarts == 1);
    assert_string_equal(fetch(*state, client, streamed, &result), "abc");
    assert_false(result.reply.ok);
    assert_string_equal(fetch(*state, client, streamed, &result), "{}");
}

static void a_sign_in_page_is_not_streamed(void **state)
{
    static const char *const script[] = {PAGE, NULL};
    struct client *client = connect_to(*state, script);
    struct result result = {0};
    assert_string_equal(fetch(*state, client, streamed, &result), "");
    assert_holds(client_failure(client)->message, "HTML page");
}

static void an_optional_request_fails_alone(void **state)
{
    static const char *const script[] = {PAGE, ANSWER("401", "application/json", "2", "{}"),
                                         SILENCE, PAGE, NULL};
    struct client *client = connect_to(*state, script);
    struct result result = {0};
    fetch(*state, client, (struct request){.optional = true}, &result);
    assert_holds(result.reply.error.message, "HTML page");
    fetch(*state, client, (struct request){.optional = true}, &result);
    assert_int_equal(result.reply.status, 401);
    fetch(*state, client, (struct request){.optional = true, .timeout_ms = 200}, &result);
    assert_holds(result.reply.error.message, "within 0.2s");
    assert_null(client_failure(client));

    /* None of those has shown that this is an API server. */
    fetch(*state, client, (struct request){0}, &result);
    assert_non_null(client_failure(client));
}

static void too_many_headers_are_refused(void **state)
{
    struct buf answer = {0};
    buf_add(&answer, "HTTP/1.1 200 -\r\n");
    for (int i = 0; i < 1000; i++)
        buf_add(&answer, "a: b\r\n");
    buf_add(&answer, "\r\n{}");
    const char **script = arena_alloc(*state, 2 * sizeof *script);
    script[0] = buf_take(&answer, *state);

    struct result result = {0};
    fetch(*state, connect_to(*state, script), (struct request){0}, &result);
    assert_holds(result.reply.error.message, "1000 lines of headers");
}

static void a_callers_text_can_be_redacted(void **state)
{
    static const char *const script[] = {NULL};
    const struct client *client = connect_to(*state, script);
    assert_string_equal(client_redact(client, *state, "got bWU6cGFzc3dvcmQ=."), "got <hidden>.");
    assert_null(client_redact(client, *state, NULL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(only_a_success_is_streamed),
        ARENA_TEST(stopping_early_is_a_success),
        ARENA_TEST(half_a_body_is_fetched_again_only_with_a_restart),
        ARENA_TEST(a_sign_in_page_is_not_streamed),
        ARENA_TEST(an_optional_request_fails_alone),
        ARENA_TEST(too_many_headers_are_refused),
        ARENA_TEST(a_callers_text_can_be_redacted),
    };
    (void)signal(SIGPIPE, SIG_IGN);
    /* A failed test would otherwise leave its server waiting for ever. */
    alarm(120);
    client_library_start();
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    client_library_stop();
    return failures;
}
