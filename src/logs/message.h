/* The parsers of one line. Each adds what it finds to the tally's current record. */
#ifndef DRARBAC_LOGS_MESSAGE_H
#define DRARBAC_LOGS_MESSAGE_H

#include "audit_event.h"
#include "tally.h"

/*
 * denial.c: finds an authorizer's refusals in any text, whatever surrounds or escapes them.
 * `writer` is the user to whom the text was said, or NULL. False if it shows no sign of one.
 */
bool denials_read(struct log_tally *tally, const char *text, const char *writer);

/* other_failure.c: finds the failures that resemble a denial. False if there is none. */
bool other_failures_read(struct log_tally *tally, const char *text, const char *writer);

/* audit.c */
enum { AUDIT_RECENT_WATCHES = 64 };

/* A refused watch is audited at two stages. This remembers the first, so that it counts once. */
struct audit_history {
    char started[AUDIT_RECENT_WATCHES][AUDIT_ID_BYTES];
    size_t next;
};

/* Reads the audit events in a line, each as a record of its own. False if it holds none. */
bool audit_read(struct log_tally *tally, struct audit_history *history, const char *line);

#endif
