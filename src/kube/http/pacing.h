/* How many requests may be in flight, and when a failed one is sent again. It does no I/O. */
#ifndef DRARBAC_KUBE_PACING_H
#define DRARBAC_KUBE_PACING_H

#include "response.h"

/* A zeroed one lets a single request go. */
struct pacing {
    bool answered;   /* a request has had its final answer */
    size_t ceiling;  /* what the protocol allows */
    size_t throttle; /* what 429s have left of that; 0 before the first */
    size_t credit;   /* answers since the throttle last moved */
    size_t answers;  /* final ones, in all */
    size_t shrinks;
};

/* One request's history. Zeroed before its first attempt. */
struct attempts {
    int failures;
    size_t answers_before; /* the pacing's counts when the latest attempt began */
    size_t shrinks_before;
};

size_t pacing_window(const struct pacing *pacing);
void pacing_note_start(const struct pacing *pacing, struct attempts *attempts);
/*
 * Takes in how an attempt ended; `retry_after_ms` is the server's wish, or -1. Returns how long to
 * wait before another, or -1 if this one is final, as it is when the wait would use `left_ms` up.
 */
int64_t pacing_note_end(struct pacing *pacing, struct attempts *attempts,
                        const struct response *response, int64_t retry_after_ms, int64_t left_ms);

#endif
