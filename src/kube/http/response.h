/* What came back for one attempt at a request, and what it means. */
#ifndef DRARBAC_KUBE_RESPONSE_H
#define DRARBAC_KUBE_RESPONSE_H

#include "drarbac/base/encoding.h"
#include "drarbac/kube/client.h"

/* A parsed value takes up to 150 bytes however short its text, so bytes alone are no limit. */
enum { RESPONSE_MAX_VALUES = 2000000 };

enum outcome {
    OUTCOME_ANSWERED,    /* whole, with any status */
    OUTCOME_LOST,        /* the connection or the stream broke */
    OUTCOME_UNREACHABLE, /* no connection was made */
    OUTCOME_PERMANENT,   /* another attempt would end the same way */
};

struct header {
    const char *name;
    const char *value; /* without the white space around it */
};

struct response {
    enum outcome outcome;
    struct error error; /* unless answered */
    int status;
    bool multiplexed;
    VEC(struct header) headers;
    struct bytes body;
    bool streamed; /* the body, or the part that came, went to the request's take_bytes() */
};

/* The texts of its warnings with code 299. */
struct strings response_warnings(struct arena *arena, const struct response *response);
/* What Retry-After asks for, or -1 unless it is a number of seconds. */
int64_t response_retry_after_ms(const struct response *response);

/* The reply for a caller, from the server at `address`. Its errors show none of `secrets`. */
struct reply response_to_reply(struct arena *arena, const struct response *response,
                               const char *address, const struct strings *secrets);

#endif
