#include "pacing.h"

#include "http.h"

enum {
    /* As kubectl, when the server says that it is busy. */
    MAX_RETRIES_WHEN_BUSY = 10,
    MAX_RETRIES = 4,
    FIRST_BACKOFF_MS = 50,
    LONGEST_BACKOFF_MS = 1000,
};

size_t pacing_window(const struct pacing *pacing)
{
    if (!pacing->answered)
        return 1;
    return pacing->throttle && pacing->throttle < pacing->ceiling ? pacing->throttle
                                                                  : pacing->ceiling;
}

void pacing_note_start(const struct pacing *pacing, struct attempts *attempts)
{
    attempts->answers_before = pacing->answers;
    attempts->shrinks_before = pacing->shrinks;
}

/* Halves the window, once for all the requests that were sent under the old one. */
static void shrink(struct pacing *pacing, const struct attempts *attempts)
{
    if (!pacing->answered || attempts->shrinks_before != pacing->shrinks)
        return;
    pacing->throttle = (pacing_window(pacing) + 1) / 2;
    pacing->credit = 0;
    pacing->shrinks++;
}

static void note_answer(struct pacing *pacing, const struct response *response)
{
    pacing->answered = true;
    pacing->ceiling = response->multiplexed ? HTTP_MAX_STREAMS : HTTP_MAX_CONNECTIONS;
    pacing->answers++;
    if (pacing->throttle && response->status != 429 && ++pacing->credit >= pacing->throttle) {
        pacing->throttle++;
        pacing->credit = 0;
    }
}

static int retries_allowed(const struct pacing *pacing, const struct response *response,
                           bool asked_to_wait)
{
    int status = response->status;
    switch (response->outcome) {
    case OUTCOME_ANSWERED:
        if (status == 429 || (status >= 500 && asked_to_wait))
            return MAX_RETRIES_WHEN_BUSY;
        return status == 500 || (status >= 502 && status <= 504) ? MAX_RETRIES : 0;
    case OUTCOME_LOST:
        return MAX_RETRIES;
    case OUTCOME_UNREACHABLE:
        /* A server that has answered may be restarting; one that never has is just not there. */
        return pacing->answered ? MAX_RETRIES : 0;
    case OUTCOME_PERMANENT:
        return 0;
    }
    return 0;
}

static int64_t backoff_ms(int failures)
{
    int64_t delay = (int64_t)FIRST_BACKOFF_MS << (failures < 8 ? failures : 8);
    return delay < LONGEST_BACKOFF_MS ? delay : LONGEST_BACKOFF_MS;
}

int64_t pacing_note_end(struct pacing *pacing, struct attempts *attempts,
                        const struct response *response, int64_t retry_after_ms, int64_t left_ms)
{
    if (response->status == 429)
        shrink(pacing, attempts);
    /* A server that ends each connection after a few requests is getting through them. */
    if (response->outcome == OUTCOME_LOST && attempts->answers_before != pacing->answers)
        attempts->failures = 0;

    int64_t delay = retry_after_ms >= 0 ? retry_after_ms : backoff_ms(attempts->failures);
    if (attempts->failures < retries_allowed(pacing, response, retry_after_ms >= 0) &&
        delay < left_ms) {
        attempts->failures++;
        return delay;
    }
    if (response->outcome == OUTCOME_ANSWERED)
        note_answer(pacing, response);
    return -1;
}
