#include "trace.h"

#include "redact.h"

#include <limits.h>
#include <string.h>
#include <strings.h>

enum { LEVEL_REQUESTS = 6, LEVEL_HEADERS = 7, LEVEL_BODIES = 8, MAX_WARNINGS = 100 };

static void hide_password(struct trace *trace, const struct url *url)
{
    if (!url->user)
        return;
    const char *pair = arena_printf(trace->arena, "%s:%s", url->user, url->password);
    strings_add_once(trace->arena, &trace->secrets, url->password);
    strings_add_once(trace->arena, &trace->secrets, base64_encode(trace->arena, bytes_of(pair)));
}

void trace_hide(struct trace *trace, const struct endpoint *endpoint,
                const struct credential *credential)
{
    hide_password(trace, &endpoint->server);
    hide_password(trace, &endpoint->proxy);
    if (credential->secret)
        strings_add_once(trace->arena, &trace->secrets,
                         text_trim(trace->arena, credential->secret));
}

static void emit(const struct trace *trace, struct arena *scratch, const char *line)
{
    trace->log.write(trace->log.context, redact(scratch, line, &trace->secrets));
}

/* Gateways put sessions in headers of any name, so only those known to be harmless are shown. */
static bool is_harmless(const char *header)
{
    static const char *const starts[] = {
        "audit-id:", "cache-control:", "content-", "date:",    "retry-after:",
        "server:",   "via:",           "vary:",    "warning:", "x-kubernetes-pf-",
    };
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (strncasecmp(header, starts[i], strlen(starts[i])) == 0)
            return true;
    return false;
}

static void emit_headers(const struct trace *trace, struct arena *scratch,
                         const struct http_request *request, const struct response *response)
{
    for (size_t i = 0; i < request->headers.count; i++)
        emit(trace, scratch, arena_printf(scratch, "  > %s", request->headers.items[i]));

    VEC_EACH (const struct header, header, &response->headers) {
        const char *start = arena_printf(scratch, "%s:", header->name);
        emit(trace, scratch,
             arena_printf(scratch, "  < %s %s", start,
                          is_harmless(start) ? header->value : REDACTED));
    }
}

static void emit_body(const struct trace *trace, struct arena *scratch, char direction,
                      const char *body)
{
    int limit = trace->verbosity == LEVEL_BODIES       ? 1024
                : trace->verbosity == LEVEL_BODIES + 1 ? 10240
                                                       : INT_MAX;
    const char *clean = text_trim(scratch, redact(scratch, body, &trace->secrets));
    emit(trace, scratch,
         arena_printf(scratch, "  %c %.*s%s", direction, limit, clean,
                      strlen(clean) > (size_t)limit ? " [cut]" : ""));
}

static void emit_bodies(const struct trace *trace, struct arena *scratch,
                        const struct http_request *request, const struct response *response)
{
    if (request->body)
        emit_body(trace, scratch, '>', request->body);
    if (!response->body.length)
        return;
    /* What is read from a cluster can hold other people's credentials, in a pod's variables say. */
    if (response->status >= 400 || (request->body && response->status < 300))
        emit_body(trace, scratch, '<', response->body.data);
    else
        emit(trace, scratch, arena_printf(scratch, "  < [%zu bytes]", response->body.length));
}

static void emit_new_warnings(struct trace *trace, struct arena *scratch,
                              const struct response *response)
{
    struct strings warnings = response_warnings(scratch, response);
    for (size_t i = 0; i < warnings.count && trace->warned.count < MAX_WARNINGS; i++) {
        if (map_get(&trace->warned, warnings.items[i]))
            continue;
        char *text = arena_strdup(trace->arena, warnings.items[i]);
        map_put(trace->arena, &trace->warned, text, text);
        emit(trace, scratch, arena_printf(scratch, "Warning: %s", text));
    }
}

void trace_attempt(struct trace *trace, const struct http_request *request,
                   const struct response *response, int64_t elapsed_ms)
{
    if (!trace->log.write)
        return;

    struct arena scratch = {0};
    if (trace->verbosity >= LEVEL_REQUESTS) {
        const char *result = response->outcome == OUTCOME_ANSWERED
                                 ? arena_printf(&scratch, "%d", response->status)
                                 : arena_printf(&scratch, "failed (%s)", response->error.message);
        emit(trace, &scratch,
             arena_printf(&scratch, "%s %s%s %s in %lld ms", request->method, trace->address,
                          request->path, result, (long long)elapsed_ms));
    }
    if (trace->verbosity >= LEVEL_HEADERS)
        emit_headers(trace, &scratch, request, response);
    if (trace->verbosity >= LEVEL_BODIES)
        emit_bodies(trace, &scratch, request, response);
    emit_new_warnings(trace, &scratch, response);
    arena_free(&scratch);
}
