/* Requests to one API server, overlapped on one connection. A client belongs to one thread. */
#ifndef DRARBAC_KUBE_CLIENT_H
#define DRARBAC_KUBE_CLIENT_H

#include "drarbac/base/json.h"
#include "drarbac/kube/flags.h"
#include "drarbac/kube/kubeconfig.h"

struct client;

/* Takes one line, not yet escaped: a server's warning or a trace. Called on the client's thread. */
struct client_log {
    void (*write)(void *context, const char *line);
    void *context;
};

/* Valid only during the callback that receives it. */
struct reply {
    bool ok;            /* a 2xx whose body is a JSON object, or was streamed */
    int status;         /* the HTTP status; 0 if no whole answer came */
    const cJSON *json;  /* the body if it is a JSON object, as a failure's Status is; else NULL */
    struct error error; /* unless ok: the cause and the next step */
    bool follows_loss;  /* an earlier attempt had no answer or a 5xx, so it may have taken effect */
};

/* client_submit() copies the strings. */
struct request {
    const char *method;       /* NULL for GET */
    const char *path;         /* from "/api" on, with its query, percent-encoded */
    const char *accept;       /* NULL for JSON */
    const char *content_type; /* NULL for JSON */
    const char *body;
    const char *impersonate; /* a user to act as, with no groups; or NULL */
    /*
     * If this is set, the body of a 2xx goes to it piece by piece, after decompression, and is
     * neither kept nor parsed; the reply then has no `json`. The client puts no limit on its size,
     * so this function must. Returning false ends the request as a success. Only the reply's `ok`
     * says that the body was whole. Any content type is streamed, except that an HTML page is a
     * sign-in page, and a failure. It may submit further requests.
     */
    bool (*take_bytes)(void *context, const char *bytes, size_t length);
    /*
     * Called when the connection broke after take_bytes() had part of a body, and the request will
     * be sent again: forget those bytes, for the next ones begin a new body. If this is NULL, such
     * a request is not sent again, and fails.
     */
    void (*restart)(void *context);
    /* However an optional request fails, it fails alone: client_failure() stays NULL. */
    bool optional;
    int64_t timeout_ms; /* its deadline, where that is shorter than --request-timeout; or 0 */
    /* Called exactly once, from client_wait(). It may submit more. */
    void (*done)(void *context, const struct reply *reply);
    void *context;
};

/* Brackets all use of clients. Call both while the process has one thread. */
void client_library_start(void);
void client_library_stop(void);

/*
 * Resolves the context and its credentials, running an exec plugin if there is one, and sends
 * nothing. Threads may call it at once, each with a `turn` in its flags. The client ends
 * with `arena`. NULL on failure.
 */
MUST_CHECK struct client *client_open(struct arena *arena, const struct kubeconfig *config,
                                      const struct connection_flags *flags, struct client_log log,
                                      struct error *error);

/* The server's address, without credentials. */
const char *client_server(const struct client *client);
/* The context's namespace, the pod's, or "default". */
const char *client_namespace(const struct client *client);
/* Whether the kubeconfig or --as already impersonates someone. */
bool client_impersonates(const struct client *client);

/*
 * Queues a request. Each must be safe to send twice, as reads, reviews and server-side applies
 * are. The first goes alone; the rest follow, in order, once it has proved the connection.
 */
void client_submit(struct client *client, const struct request *request);
/* Runs until every request, also those that callbacks add, has had its callback. */
void client_wait(struct client *client);
/*
 * What broke the client, or NULL: no connection, a first answer that is not an API server's, a
 * refused login, a deadline, an oversized reply, an interrupt. From then on every request fails at
 * once with that error, so a dead cluster costs one timeout.
 */
const struct error *client_failure(const struct client *client);

/* A copy of a server's `text` in which this client's credentials are hidden. NULL gives NULL. */
const char *client_redact(const struct client *client, struct arena *arena, const char *text);

/* Percent-encodes one path segment or query value. */
const char *client_escape(struct arena *arena, const char *text);

#endif
