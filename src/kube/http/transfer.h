/* Receives the reply to one request, within the limits. */
#ifndef DRARBAC_KUBE_TRANSFER_H
#define DRARBAC_KUBE_TRANSFER_H

#include "drarbac/base/buf.h"
#include "http_curl.h"

/* Its handle is set up once, and serves one request after another. */
struct transfer {
    struct transfer *next;
    const struct endpoint *endpoint;
    CURL *handle;
    void *owner; /* NULL while idle */
    const struct http_request *request;
    size_t *reply_bytes; /* the total that its reply counts against */
    size_t header_bytes;
    size_t header_lines;
    struct arena arena; /* the headers of its request and its reply */
    struct buf body;
    bool too_large;
    bool streamed; /* take_bytes() has been called */
    bool stopped;  /* and has asked for no more */
    char detail[CURL_ERROR_SIZE];
};

/* An idle transfer that receives what comes for `handle`. It borrows `handle` and `endpoint`. */
struct transfer *transfer_new(struct arena *arena, CURL *handle, const struct endpoint *endpoint);
/* Describes how it ended. What `response` points to is valid until transfer_make_idle(). */
void transfer_read(struct transfer *transfer, CURLcode result, struct response *response);
/* Frees the reply, so that the transfer can serve another request. */
void transfer_make_idle(struct transfer *transfer);

#endif
