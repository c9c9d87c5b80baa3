/* Sends a client's queued requests, with their retries and deadlines, and calls their callbacks. */
#include "client_state.h"
#include "drarbac/base/clock.h"
#include "drarbac/base/interrupt.h"

#include <time.h>

#define NEVER INT64_MAX

/* A signal wakes one thread at most, so the others check for it this often. */
enum { INTERRUPT_POLL_MS = 100 };

static void finish(struct client *client, struct pending *pending, const struct reply *reply)
{
    struct pending **link = &client->first;
    while (*link != pending)
        link = &(*link)->next;
    *link = pending->next;
    if (!pending->next)
        client->end = link;
    pending->done(pending->context, reply);
    pending_free(pending);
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
    if (!pending->renewed && login_is_worth_renewing(&client->login)) {
        client->renewal_due = true;
        pending->renewed = true;
        return true;
    }
    login_explain_refusal(&client->login, &reply->error);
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
    pending->follows_loss |= response->outcome == OUTCOME_LOST || response->status >= 500;
    if (response->streamed)
        pending->restart(pending->context);
    return true;
}

static void settle(struct client *client, struct pending *pending, const struct response *response)
{
    int64_t now = clock_now_ms();
    bool is_first = !client->pacing.answered;
    pending->in_flight = false;
    client->in_flight--;
    trace_attempt(&client->trace, &pending->request, response, now - pending->sent_at);
    if (schedule_retry(client, pending, response, now))
        return;

    struct reply reply = response_to_reply(&pending->arena, response, client->endpoint.address,
                                           &client->trace.secrets);
    reply.follows_loss = pending->follows_loss;
    bool from_api_server = reply.ok || reply.json;
    /* Once an API server has answered, a request that keeps failing may be the only one to. */
    bool may_be_alone = response->outcome == OUTCOME_ANSWERED || response->outcome == OUTCOME_LOST;
    if (pending->request.optional) {
        /* It may not break the client, so the next request has to test the connection again. */
        if (is_first && (!from_api_server || reply.status == 401))
            client->pacing.answered = false;
    } else if (reply.status == 401) {
        if (handle_refusal(client, pending, &reply))
            return;
    } else if (!from_api_server && (is_first || !may_be_alone)) {
        give_up(client, &reply.error);
    }
    if (reply.ok || reply.status == 403)
        login_note_accepted(&client->login);
    finish(client, pending, &reply);
}

/* Waits until nothing is in flight, since a plugin may keep this thread for minutes. */
static void renew_if_due(struct client *client)
{
    int64_t expires = client->login.credential.expires;
    if (expires && expires <= time(NULL))
        client->renewal_due = true;
    if (!client->renewal_due || client->in_flight)
        return;

    struct error error;
    if (!client_log_in(client, &error))
        give_up(client, &error);
    for (struct pending *pending = client->first; pending && pending->deadline;
         pending = pending->next)
        pending->deadline = deadline_from(pending, clock_now_ms());
}

static void time_out(struct client *client, struct pending *pending, int64_t now)
{
    struct response response = {.outcome = OUTCOME_PERMANENT};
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
    if (pending->timeout_ms != client->flags.request_timeout_ms)
        response.error.hint[0] = '\0';
    finish(client, pending, &(struct reply){.error = response.error});
}

static void send_attempt(struct client *client, struct pending *pending, int64_t now)
{
    if (!pending->deadline)
        pending->deadline = deadline_from(pending, now);
    pending->sent_at = now;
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
            (!has_room || (!client->pacing.answered && pending != client->first)))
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
