#include "drarbac/kube/client.h"

#include "drarbac/base/clock.h"
#include "drarbac/base/interrupt.h"
#include "login.h"
#include "pacing.h"
#include "trace.h"

#include <stdlib.h>
#include <time.h>

#define POD_FOLDER "/var/run/secrets/kubernetes.io/serviceaccount"
#define NEVER INT64_MAX

/* A signal wakes one thread at most; the others look this often. */
enum { INTERRUPT_POLL_MS = 100 };

struct job {
    struct job *next;
    struct arena arena;
    struct http_request request;
    void (*done)(void *context, const struct reply *reply);
    void *context;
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
    struct endpoint endpoint;
    struct credential credential;
    bool credential_worked;
    bool renewal_due;
    int64_t timeout_ms;
    struct http *http;
    struct trace trace;
    struct pacing pacing;
    /* In the order of submission, which is also that of first attempts. */
    struct job *first;
    struct job **end;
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

static void free_job(struct job *job)
{
    arena_free(&job->arena);
    free(job);
}

static void close_client(void *pointer)
{
    struct client *client = pointer;
    http_close(client->http);
    for (struct job *job; (job = client->first); free_job(job))
        client->first = job->next;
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
    return client->profile.impersonation.count > 0;
}

const struct error *client_failure(const struct client *client)
{
    return client->broken ? &client->failure : NULL;
}

const char *client_escape(struct arena *arena, const char *text)
{
    return percent_encode(arena, text);
}

static void add_header(struct job *job, const char *name, const char *value)
{
    strings_add(&job->arena, &job->request.headers,
                arena_printf(&job->arena, "%s: %s", name, value));
}

void client_submit(struct client *client, const struct request *request)
{
    const struct strings *impersonation = &client->profile.impersonation;
    struct job *job = must_allocate(calloc(1, sizeof *job));

    job->request.method = arena_strdup(&job->arena, text_or(request->method, "GET"));
    job->request.path = arena_strdup(&job->arena, request->path);
    job->request.body = arena_strdup(&job->arena, request->body);
    add_header(job, "Accept", text_or(request->accept, "application/json"));
    if (request->body)
        add_header(job, "Content-Type", text_or(request->content_type, "application/json"));
    /* Escaped, a name from a cluster cannot start a header of its own. */
    if (request->impersonate)
        add_header(job, "Impersonate-User", text_escape(&job->arena, request->impersonate));
    for (size_t i = 0; !request->impersonate && i < impersonation->count; i++)
        strings_add(&job->arena, &job->request.headers, impersonation->items[i]);

    job->done = request->done;
    job->context = request->context;
    *client->end = job;
    client->end = &job->next;
}

static void finish(struct client *client, struct job *job, const struct reply *reply)
{
    struct job **link = &client->first;
    while (*link != job)
        link = &(*link)->next;
    *link = job->next;
    if (!job->next)
        client->end = link;
    job->done(job->context, reply);
    free_job(job);
}

static void give_up(struct client *client, const struct error *error)
{
    client->broken = true;
    client->failure = *error;
}

static int64_t deadline_from(const struct client *client, int64_t now)
{
    return client->timeout_ms && client->timeout_ms < NEVER - now ? now + client->timeout_ms
                                                                  : NEVER;
}

/* Whether the job is to go again with a new credential. */
static bool handle_refusal(struct client *client, struct job *job, struct reply *reply)
{
    if (client->credential_worked && !job->renewed && login_is_renewable(&client->profile.user)) {
        client->renewal_due = true;
        job->renewed = true;
        return true;
    }
    login_explain_refusal(&job->arena, &client->profile.user, &client->endpoint,
                          &client->credential, &reply->error);
    give_up(client, &reply->error);
    return false;
}

static void settle(struct client *client, struct job *job, const struct response *response)
{
    int64_t now = clock_now_ms();
    bool is_first = !client->pacing.proved;
    job->in_flight = false;
    client->in_flight--;
    trace_attempt(&client->trace, &job->request, response, now - job->sent_at);

    int64_t delay =
        pacing_note_end(&client->pacing, &job->attempts, response,
                        response_retry_after_ms(&job->arena, response), job->deadline - now);
    if (delay >= 0) {
        job->send_at = now + delay;
        return;
    }

    struct reply reply =
        response_to_reply(&job->arena, response, client->endpoint.address, &client->trace.secrets);
    if (reply.status == 401 && handle_refusal(client, job, &reply))
        return;
    /* Once an API server has answered, a request that keeps failing may be the only one to. */
    bool may_be_alone = response->outcome == OUTCOME_ANSWERED || response->outcome == OUTCOME_LOST;
    if (!client->broken && !reply.json && (is_first || !may_be_alone))
        give_up(client, &reply.error);
    client->credential_worked |= reply.ok || reply.status == 403;
    finish(client, job, &reply);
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
    for (struct job *job = client->first; job && job->deadline; job = job->next)
        job->deadline = deadline_from(client, clock_now_ms());
}

static void time_out(struct client *client, const struct job *job, int64_t now)
{
    struct response response = {.outcome = OUTCOME_HOPELESS};
    error_set(&response.error, "timed out: %s gave no whole answer within %gs",
              client->endpoint.address, (double)client->timeout_ms / 1000);
    error_set_hint(&response.error, "check the network, and any VPN or proxy that the cluster "
                                    "needs, or raise --request-timeout");
    trace_attempt(&client->trace, &job->request, &response, now - job->sent_at);
    give_up(client, &response.error);
}

static void send_job(struct client *client, struct job *job, int64_t now)
{
    if (!job->deadline)
        job->deadline = deadline_from(client, now);
    job->sent_at = now;
    job->in_flight = true;
    client->in_flight++;
    pacing_note_start(&client->pacing, &job->attempts);
    http_start(client->http, &job->request, job);
}

/* Sends what may go, and returns when there will next be something to do. */
static int64_t send_due(struct client *client, int64_t now)
{
    size_t window = client->renewal_due ? 0 : pacing_window(&client->pacing);
    int64_t wake = now + INTERRUPT_POLL_MS;

    for (struct job *job = client->first; job; job = job->next) {
        bool has_room = client->in_flight < window;
        if (!job->deadline && (!has_room || (!client->pacing.proved && job != client->first)))
            break;
        if (!job->in_flight && has_room && job->send_at <= now)
            send_job(client, job, now);
        if (job->send_at > now && job->send_at < wake)
            wake = job->send_at;
        if (job->deadline < wake)
            wake = job->deadline;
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
    for (struct job *job; !client->broken && (job = http_take(client->http, &response));)
        settle(client, job, &response);

    /* The oldest job has the earliest deadline. */
    const struct job *oldest = client->first;
    if (!client->broken && oldest && oldest->deadline && oldest->deadline <= now)
        time_out(client, oldest, now);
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
