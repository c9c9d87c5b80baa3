/* Whether what a chart makes depends on values that a Terraform plan does not know yet. */
#ifndef DRARBAC_RENDER_UNKNOWN_VALUES_H
#define DRARBAC_RENDER_UNKNOWN_VALUES_H

#include "workspace.h"

/* Renders the same chart with other values, which are JSON. NULL if it refuses them. */
struct rerun {
    const char *(*render)(struct job *job, const void *context, const char *values);
    const void *context;
};

/*
 * A stand-in reads as true, so one rendering cannot clear a switch. The chart must make the same
 * grants and run the same programs when each is left empty, and when it is any word that the
 * templates compare something with. Where it lands is judged when the objects are read. Fails with
 * the job's error set.
 */
MUST_CHECK bool unknown_values_are_only_text(struct job *job, const char *values,
                                             const struct outcome *output, struct rerun rerun);

#endif
