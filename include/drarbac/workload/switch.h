/* Where a switch stands, read as the program itself would read it. */
#ifndef DRARBAC_WORKLOAD_SWITCH_H
#define DRARBAC_WORKLOAD_SWITCH_H

#include "drarbac/workload/launch.h"

enum state { STATE_OFF, STATE_ON, STATE_UNKNOWN };

struct switch_state {
    const struct catalog_switch *which;
    enum state state;
    bool given; /* a flag, a variable or a file sets it, or may */
    /* It is unknown only because something unseen could set anything, and nothing names it. */
    bool merely_possible;
    const char *reason; /* a phrase, such as "by default" or "IGNORE_DRA_REQUESTS=false" */
    const char *fatal;  /* a flag on which this release exits, and why; or NULL */
};

struct switch_state switch_read(struct arena *arena, const struct component *component,
                                const struct catalog_switch *which, const struct launch *launch,
                                struct version release);
/* Gives "on", "off" or "unknown". */
const char *state_name(enum state state);

#endif
