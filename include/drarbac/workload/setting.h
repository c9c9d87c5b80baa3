/* Where a switch stands, read as the program itself would read it. */
#ifndef DRARBAC_WORKLOAD_SETTING_H
#define DRARBAC_WORKLOAD_SETTING_H

#include "drarbac/workload/launch.h"

enum state { STATE_OFF, STATE_ON, STATE_UNKNOWN };

struct setting {
    const struct toggle *toggle;
    enum state state;
    bool given;         /* a flag or variable sets it, or may */
    const char *reason; /* a phrase, such as "by default" or "IGNORE_DRA_REQUESTS=false" */
    const char *fatal;  /* a flag on which this release exits, and why; or NULL */
};

struct setting setting_read(struct arena *arena, const struct component *component,
                            const struct toggle *toggle, const struct launch *launch,
                            struct version release);
/* Whether the release has it on, whatever is set. */
bool toggle_is_locked(const struct toggle *toggle, struct version release);
/* How a user turns it on: "--flag", "NAME=false" or "feature gate NAME". */
const char *toggle_text(struct arena *arena, const struct toggle *toggle);
/* "on", "off" or "unknown". */
const char *state_name(enum state state);

#endif
