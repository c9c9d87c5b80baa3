/* What logs and audit events show. It holds parsed fields only, and never a line of a log. */
#ifndef DRARBAC_LOGS_EVIDENCE_H
#define DRARBAC_LOGS_EVIDENCE_H

#include "drarbac/rbac/permission.h"

#include <stdint.h>

/* One request that an authorizer refused, as often as it was logged. */
struct denial {
    const char *user; /* NULL if the line names none: it is then the writer of the log */
    struct permission permission;
    size_t count;
    const char *last_time; /* for people; NULL if no line had a time */
    int64_t recency;       /* greater for a later `last_time` */
};

/* Failures of one sort that look like denials, and that name no permission to grant. */
struct other_failure {
    const char *what;    /* a fixed phrase of ours, such as "a quota refused a request" */
    const char *user;    /* as in a denial; only an audit event names one */
    bool may_be_rbac;    /* a grant may mend it, but the line does not tell which */
    bool is_about_owner; /* it lacks update on the finalizers of some object's owner */
    size_t count;
    const char *last_time;
};

/* A zeroed one is empty. Both lists are in the order of first appearance, with no repeats. */
struct evidence {
    VEC(struct denial) denials;
    VEC(struct other_failure) other_failures;
};

#endif
