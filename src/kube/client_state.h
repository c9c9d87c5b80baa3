/* What client.c, which opens a client and queues requests, shares with client_wait.c. */
#ifndef DRARBAC_KUBE_CLIENT_STATE_H
#define DRARBAC_KUBE_CLIENT_STATE_H

#include "auth/login.h"
#include "http/pacing.h"
#include "http/trace.h"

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
    bool renewed;      /* it has been sent again after a 401 */
    bool follows_loss; /* as in `struct reply` */
    int64_t sent_at;
    int64_t send_at;
    int64_t deadline; /* set when it is first sent */
};

struct client {
    struct arena *arena;
    struct profile profile;
    struct strings impersonation; /* header lines */
    struct endpoint endpoint;
    struct connection_flags flags;
    struct login login;
    bool renewal_due;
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

/* Obtains a new credential. It also drops the connection, which a client certificate belongs to. */
MUST_CHECK bool client_log_in(struct client *client, struct error *error);
void pending_free(struct pending *pending);

#endif
