/* How the parsers add to a tally. Nothing enters it that is not a sound Kubernetes name. */
#ifndef DRARBAC_LOGS_TALLY_H
#define DRARBAC_LOGS_TALLY_H

#include "drarbac/logs/reader.h"
#include "timestamp.h"

/* A piece of a line. A zeroed one is empty. */
struct span {
    const char *start;
    size_t length;
};

/* NULL gives an empty span. */
struct span span_of(const char *text);
bool span_is(struct span span, const char *text);

/* A denial as a line spells it. A field that does not apply is empty. */
struct logged_denial {
    struct span user;
    struct span verb;
    struct span group;
    struct span resource;
    struct span subresource;
    struct span namespace;
    struct span name;
};

enum failure_sort {
    FAILURE_QUOTA,
    FAILURE_ADMISSION,
    FAILURE_CREDENTIALS,
    FAILURE_CLOUD,
    FAILURE_NOT_SERVED,
    FAILURE_OWNER_FINALIZERS,
    FAILURE_ESCALATION,
    FAILURE_URL,
    FAILURE_NO_DETAILS,
    FAILURE_DAMAGED_LINE,
    FAILURE_FLAT_TABLE,
    FAILURE_EMPTY_FILE,
};

/*
 * Begins the next line or audit event. Within one, the same finding counts once, since loggers
 * repeat an error in several fields. `dated` is text for timestamp_of_line(), and is borrowed
 * until the next call.
 */
void tally_begin_record(struct log_tally *tally, const char *dated);
/* False, and nothing is counted, if a field is no name that Kubernetes would take. */
MUST_CHECK bool tally_add_denial(struct log_tally *tally, const struct logged_denial *denial);
/* `user` may be NULL. */
void tally_add_failure(struct log_tally *tally, enum failure_sort sort, const char *user);
/* Whether a denial was dropped because there are too many distinct ones. */
bool tally_overflowed(const struct log_tally *tally);

#endif
