#include "drarbac/kube/client.h"

#include "auth/impersonation.h"
#include "auth/login.h"
#include "drarbac/base/clock.h"
#include "drarbac/base/interrupt.h"
#include "http/pacing.h"
#include "http/redact.h"
#include "http/trace.h"

#include <stdlib.h>
#include <time.h>

#define POD_FOLDER "/var/run/secrets/kubernetes.io/serviceaccount"
#define NEVER INT64_MAX

/* A signal wakes one thread at most; the others look this often. */
enum { INTERRUPT_POLL_MS = 100 };

/* A request, from its submission to its callback. */
struct pending {
    struct pending *next;
    struct arena arena;
    struct http_request request;
    void (*done)(void *context, const struct reply *reply);
    void (*restart)(void *context);
    void *context;
    int64_t timeout_ms; /* 0 for no limit */
    struct attempts attempts;
    bool in_flight;
    bool renewed; /* a 401 has already earned it a new credential */
    int64_t sent_at;
    int64_t send_at;
    int64_t deadline; /* set when it is first sent */
};

struct client {
    struct arena *arena;
    struct profile profile;
    struct strings impersonation; /* header lines */
    struct endpoint endpoint;
    struct credential credential;
    bool credential_worked;
    bool renewal_due;
    int64_t timeout_ms;
    struct http *http;
    struct trace trace;
    struct pacing pacing;
    /* In the order of submission, which is also that of first attempts. */
    struct pending *first;
    struct pending **end;
    size_t in_flight;
    bool broken;
    struct error failure;
};

void client_library_start(void)
{
    http_library_start();
}

void client_library_stop(void)
{
    http_library_stop();
}

/* Drops the connection with the old credential, as a client certificate belongs to it. */
static bool log_in(struct client *client, struct error *error)
{
    struct credential *credential = &client->credential;

    http_close(client->http);
    client->http = NULL;
    if (!login_obtain(client->arena, &client->profile, &client->endpoint, client->timeout_ms,
                      credential, error))
        return false;
    /* One that is born expired is for the server to judge: another run would give the same. */
    if (credential->expires <= time(NULL))
        credential->expires = 0;
    client->credential_worked = false;
    client->renewal_due = false;
    trace_hide(&client->trace, &client->endpoint, credential);
    client->http = http_open(&client->endpoint, credential);
    return true;
}

static void free_pending(struct pending *pending)
{
    arena_free(&pending->arena);
    free(pending);
}

static void close_client(void *pointer)
{
    struct client *client = pointer;
    http_close(client->http);
    for (struct pending *pending; (pending = client->first); free_pending(pending))
        client->first = pending->next;
}

struct client *client_open(struct arena *arena, const struct kubeconfig *config,
                           const struct connection_flags *flags, struct client_log log,
                           struct error *error)
{
    struct client *client = arena_alloc(arena, sizeof *client);
    client->arena = arena;
    client->timeout_ms = flags->request_timeout_ms;
    client->end = &client->first;
    if (!profile_resolve(arena, config, flags, POD_FOLDER, &client->profile, error) ||
        !impersonation_headers(arena, client->profile.user.fields, flags, &client->impersonation,
                               error) ||
        !endpoint_resolve(arena, &client->profile.cluster, &client->endpoint, error))
        return NULL;

    client->trace = (struct trace){.arena = arena,
                                   .log = log,
                                   .verbosity = flags->verbosity,
                                   .address = client->endpoint.address};
    arena_defer(arena, close_client, client);
    return log_in(client, error) ? client : NULL;
}

const char *client_server(const struct client *client)
{
    return client->endpoint.address;
}

const char *client_namespace(const struct client *client)
{
    return text_or(client->profile.namespace, "default");
}

bool client_impersonates(const struct client *client)
{
    return client->impersonation.count > 0;
}

const struct error *client_failure(const struct client *client)
{
    return client->broken ? &client->failure : NULL;
}

const char *client_redact(const struct client *client, struct arena *arena, const char *text)
{
    return text ? redact(arena, text, &client->trace.secrets) : NULL;
}

const char *client_escape(struct arena *arena, const char *text)
{
    return url_escape(arena, text);
}

static void add_header(struct pending *pending, const char *name, const char *value)
{
    strings_add(&pending->arena, &pending->request.headers,
                arena_printf(&pending->arena, "%s: %s", name, value));
}

void client_submit(struct client *client, const struct request *request)
{
    const struct strings *impersonation = &client->impersonation;
    struct pending *pending = must_allocate(calloc(1, sizeof *pending));

    pending->request.method = arena_strdup(&pending->arena, text_or(request->method, "GET"));
    pending->request.path = arena_strdup(&pending->arena, request->path);
    pending->request.body = arena_strdup(&pending->arena, request->body);
    add_header(pending, "Accept", text_or(request->accept, "application/json"));
    if (request->body)
        add_header(pending, "Content-Type", text_or(request->content_type, "application/json"));
    /* Escaped, a name from a cluster cannot start a header of its own. */
    if (request->impersonate)
        add_header(pending, "Impersonate-User", text_escape(&pending->arena, request->impersonate));
    for (size_t i = 0; !request->impersonate && i < impersonation->count; i++)
        strings_add(&pending->arena, &pending->request.headers, impersonation->items[i]);

    pending->request.take_bytes = request->take_bytes;
    pending->request.context = request->context;
    pending->request.optional = request->optional;
    pending->timeout_ms = client->timeout_ms;
    if (request->timeout_ms && (!client->timeout_ms || request->timeout_ms < client->timeout_ms))
        pending->timeout_ms = request->timeout_ms;
    pending->restart = request->restart;
    pending->done = request->done;
    pending->context = request->context;
    *client->end = pending;
    client->end = &pending->next;
}

static void finish(struct client *client, struct pending *pending, const struct reply *reply)
{
    struct pending **link = &client->first;
    while (*link != pending)
        link = &(*link)->next;
    *link = pending->next;
    if (!pending->next)
        client->end = link;
    pending->done(pending->context, reply);
    free_pending(pending);
}

static void give_up(struct client *client, const struct error *error)
{
    client->broken = true;
    client->failure = *error;
}

static int64_t deadline_from(const struct pending *pending, int64_t now)
{
    int64_t timeout_ms = pending->timeout_ms;
    return timeout_ms && timeout_ms < NEVER - now ? now + timeout_ms : NEVER;
}

/* Whether the request is to go again with a new credential. */
static bool handle_refusal(struct client *client, struct pending *pending, struct reply *reply)
{
    if (client->credential_worked && !pending->renewed &&
        login_is_renewable(&client->profile.user)) {
        client->renewal_due = true;
        pending->renewed = true;
        return true;
    }
    login_explain_refusal(&pending->arena, &client->profile.user, &client->endpoint,
                          &client->credential, &reply->error);
    give_up(client, &reply->error);
    return false;
}

/* Whether the request is to be sent again, in which case it has been given a time. */
static bool schedule_retry(struct client *client, struct pending *pending,
                           const struct response *response, int64_t now)
{
    bool can_repeat = !response->streamed || pending->restart;
    int64_t delay = pacing_note_end(&client->pacing, &pending->attempts, response,
                                    response_retry_after_ms(response),
                                    can_repeat ? pending->deadline - now : 0);
    if (delay < 0)
        return false;
    pending->send_at = now + delay;
    if (response->streamed)
        pending->restart(pending->context);
    return true;
}

static void settle(struct client *client, struct pending *pending, const struct response *response)
{
    int64_t now = clock_now_ms();
    bool is_first = !client->pacing.proved;
    pending->in_flight = false;
    client->in_flight--;
    trace_attempt(&client->trace, &pending->request, response, now - pending->sent_at);
    if (schedule_retry(client, pending, response, now))
        return;

    struct reply reply = response_to_reply(&pending->arena, response, client->endpoint.address,
                                           &client->trace.secrets);
    bool from_api_server = reply.ok || reply.json;
    /* Once an API server has answered, a request that keeps failing may be the only one to. */
    bool may_be_alone = response->outcome == OUTCOME_ANSWERED || response->outcome == OUTCOME_LOST;
    if (pending->request.optional) {
        /* It may not break the client, so the next request has to test the connection again. */
        if (is_first && (!from_api_server || reply.status == 401))
            client->pacing.proved = false;
    } else if (reply.status == 401) {
        if (handle_refusal(client, pending, &reply))
            return;
    } else if (!from_api_server && (is_first || !may_be_alone)) {
        give_up(client, &reply.error);
    }
    client->credential_worked |= reply.ok || reply.status == 403;
    finish(client, pending, &reply);
}

/* Waits until nothing is in flight, since a plugin may keep this thread for minutes. */
static void renew_if_due(struct client *client)
{
    if (client->credential.expires && client->credential.expires <= time(NULL))
        client->renewal_due = true;
    if (!client->renewal_due || client->in_flight)
        return;

    struct error error;
    if (!log_in(client, &error))
        give_up(client, &error);
    for (struct pending *pending = client->first; pending && pending->deadline;
         pending = pending->next)
        pending->deadline = deadline_from(pending, clock_now_ms());
}

static void time_out(struct client *client, struct pending *pending, int64_t now)
{
    struct response response = {.outcome = OUTCOME_HOPELESS};
    error_set(&response.error, "timed out: %s gave no whole answer within %gs",
              client->endpoint.address, (double)pending->timeout_ms / 1000);
    error_set_hint(&response.error, "check the network, and any VPN or proxy that the cluster "
                                    "needs, or raise --request-timeout");
    trace_attempt(&client->trace, &pending->request, &response, now - pending->sent_at);
    if (!pending->request.optional) {
        give_up(client, &response.error);
        return;
    }
    if (pending->in_flight) {
        http_cancel(client->http, pending);
        client->in_flight--;
    }
    if (pending->timeout_ms != client->timeout_ms)
        response.error.hint[0] = '\0';
    finish(client, pending, &(struct reply){.error = response.error});
}

static void send_attempt(struct client *client, struct pending *pending, int64_t now)
{
    if (!pending->deadline)
        pending->deadline = deadline_from(pending, now);
    pending->sent_at = now;
    pending->request.keeps_html = !client->pacing.proved;
    pending->in_flight = true;
    client->in_flight++;
    pacing_note_start(&client->pacing, &pending->attempts);
    http_start(client->http, &pending->request, pending);
}

/* Sends what may go, and returns when there will next be something to do. */
static int64_t send_due(struct client *client, int64_t now)
{
    size_t window = client->renewal_due ? 0 : pacing_window(&client->pacing);
    int64_t wake = now + INTERRUPT_POLL_MS;

    for (struct pending *pending = client->first; pending; pending = pending->next) {
        bool has_room = client->in_flight < window;
        if (!pending->deadline &&
            (!has_room || (!client->pacing.proved && pending != client->first)))
            break;
        if (!pending->in_flight && has_room && pending->send_at <= now)
            send_attempt(client, pending, now);
        if (pending->send_at > now && pending->send_at < wake)
            wake = pending->send_at;
        if (pending->deadline < wake)
            wake = pending->deadline;
    }
    return wake;
}

static void step(struct client *client)
{
    int64_t now = clock_now_ms();
    int64_t wake = send_due(client, now);
    http_advance(client->http, wake > now ? (int)(wake - now) : 0);

    /* Read before the callbacks run, whose time is not the server's fault. */
    now = clock_now_ms();
    struct response response;
    for (struct pending *pending;
         !client->broken && (pending = http_take(client->http, &response));)
        settle(client, pending, &response);

    /* Those that have been sent, and so have a deadline, come first. */
    for (struct pending *pending = client->first, *next;
         !client->broken && pending && pending->deadline; pending = next) {
        next = pending->next;
        if (pending->deadline <= now)
            time_out(client, pending, now);
    }
}

void client_wait(struct client *client)
{
    while (client->first && !client->broken) {
        if (interrupt_signal())
            give_up(client, &(struct error){.message = "interrupted"});
        else
            renew_if_due(client);
        if (!client->broken)
            step(client);
    }
    if (!client->broken)
        return;

    http_close(client->http);
    client->http = NULL;
    while (client->first)
        finish(client, client->first, &(struct reply){.error = client->failure});
}
