/* What a client tells its log: the server's warnings and, with -v, the requests. */
#ifndef DRARBAC_KUBE_TRACE_H
#define DRARBAC_KUBE_TRACE_H

#include "drarbac/base/map.h"
#include "http.h"

struct trace {
    struct arena *arena;
    struct client_log log;
    int verbosity;
    const char *address;
    struct strings secrets; /* hidden wherever they turn up */
    struct map warned;
};

/* Adds the secrets of a connection to those that are hidden. */
void trace_hide(struct trace *trace, const struct endpoint *endpoint,
                const struct credential *credential);

/* Logs one attempt and its new warnings. As in kubectl: a line from 6, headers from 7, bodies 8. */
void trace_attempt(struct trace *trace, const struct http_request *request,
                   const struct response *response, int64_t elapsed_ms);

#endif
