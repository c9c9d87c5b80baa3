/* Transfers to one endpoint, side by side. It knows no retries, deadlines or Kubernetes. */
#ifndef DRARBAC_KUBE_HTTP_H
#define DRARBAC_KUBE_HTTP_H

#include "credential.h"
#include "endpoint.h"
#include "response.h"

enum {
    /* What the API server allows on one HTTP/2 connection. */
    HTTP_MAX_STREAMS = 100,
    /* Without HTTP/2, each request in flight takes a connection. */
    HTTP_MAX_CONNECTIONS = 8,
    /* For all replies in flight together, after decompression. */
    HTTP_MAX_REPLY_BYTES = 64 << 20,
};

struct http;

struct http_request {
    const char *method;
    const char *path;
    struct strings headers; /* lines "Name: value"; Authorization is added */
    const char *body;       /* or NULL; borrowed until the transfer ends */
    /*
     * If set, it gets a 2xx body, other than an HTML page, in place of the response. False ends the
     * transfer as answered.
     */
    bool (*take_bytes)(void *context, const char *bytes, size_t length);
    void *context;
    bool optional; /* it counts against a reply limit of its own, so it cannot fail the others */
};

void http_library_start(void);
void http_library_stop(void);

/* Connects with the first request. Both arguments must stay unchanged until http_close(). */
struct http *http_open(const struct endpoint *endpoint, const struct credential *credential);
/* Drops the transfers in flight. Takes NULL. */
void http_close(struct http *http);

/* `request` is borrowed until http_take() has returned `owner`, or until http_cancel(). */
void http_start(struct http *http, const struct http_request *request, void *owner);
/* Drops the transfer of `owner`, which http_take() then never returns. */
void http_cancel(struct http *http, const void *owner);
/* Moves the transfers on, and waits up to `wait_ms` for the network if none has ended. */
void http_advance(struct http *http, int wait_ms);
/*
 * The owner of a transfer that has ended, or NULL. What `response` points to is valid until the
 * next call of this function or http_close().
 */
void *http_take(struct http *http, struct response *response);

#endif
