/* The time of a line, in the spellings of klog, zap, container runtimes and log shippers. */
#ifndef DRARBAC_LOGS_TIMESTAMP_H
#define DRARBAC_LOGS_TIMESTAMP_H

#include "drarbac/base/arena.h"

#include <stdint.h>

/* From the least to the most complete. */
enum timestamp_form { TIMESTAMP_NONE, TIMESTAMP_NO_YEAR, TIMESTAMP_NO_ZONE, TIMESTAMP_UTC };

/* A zeroed one is no time. */
struct timestamp {
    enum timestamp_form form;
    int64_t seconds; /* since 1970; a time with no year is put in a leap year */
};

/* The time at which the line was written, and never one that its message only mentions. */
struct timestamp timestamp_of_line(const char *line);
/* The later one or, where their forms differ, the more complete one. */
struct timestamp timestamp_latest(struct timestamp left, struct timestamp right);
/* A number that sorts timestamps by form, and then by time. */
int64_t timestamp_rank(struct timestamp timestamp);
/* As "2026-03-01T08:00:00Z", "2026-03-01 08:00:00" or "Mar 01 08:00:00". NULL for no time. */
const char *timestamp_text(struct arena *arena, struct timestamp timestamp);

#endif
