/* A server's answer, written as: the status, the headers, an empty line and the body. */
#include "../../src/kube/http/trace.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#define TOKEN "token-of-the-caller"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_hidden(void *unused, const char *line)
{
    (void)unused;
    assert(!strstr(line, TOKEN));
}

static struct response split(struct arena *arena, const uint8_t *data, size_t size)
{
    const char *text = arena_strndup(arena, (const char *)data, size);
    const char *gap = strstr(text, "\n\n");
    size_t body_at = gap ? (size_t)(gap - text) + 2 : size;
    struct response response = {
        .outcome = OUTCOME_ANSWERED,
        .status = 200 + (int)((strtoul(text, NULL, 10) - 200) % 800),
        .body = {text + body_at, size - body_at},
    };
    struct strings lines = text_split(arena, arena_strndup(arena, text, body_at), '\n');
    VEC_EACH (const char *const, line, &lines) {
        const char *colon = strchr(*line, ':');
        if (colon)
            *VEC_PUSH(arena, &response.headers) = (struct header){
                arena_strndup(arena, *line, (size_t)(colon - *line)), text_trim(arena, colon + 1)};
    }
    return response;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    struct response response = split(&arena, data, size);
    struct trace trace = {
        .arena = &arena, .log = {check_hidden, NULL}, .verbosity = 8, .address = "https://api"};

    strings_add(&arena, &trace.secrets, TOKEN);
    trace_attempt(&trace, &(struct http_request){.method = "POST", .path = "/api", .body = "{}"},
                  &response, 1);
    assert(response_retry_after_ms(&response) >= -1);

    struct reply reply = response_to_reply(&arena, &response, trace.address, &trace.secrets);
    assert(reply.ok ? reply.status < 300 && cJSON_IsObject(reply.json) : reply.error.message[0]);
    check_hidden(NULL, reply.error.message);
    arena_free(&arena);
    return 0;
}
