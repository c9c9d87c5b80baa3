/* The check itself: from objects and answers to a report with its patches. It does no I/O. */
#ifndef DRARBAC_CHECK_CHECK_H
#define DRARBAC_CHECK_CHECK_H

#include "drarbac/check/report.h"

struct target {
    const struct component *component; /* NULL for whichever one is in play */
    struct version version;
};

struct check_options {
    const struct catalog *catalog;
    const char *namespace; /* NULL for all */
    VEC(struct account) accounts;
    const struct component *component; /* NULL for any */
    bool self;
    /* With `self`: the switches in this process's own environment, which a pod may share. */
    struct environment own_environment;
    VEC(struct target) targets;
    struct version kubernetes; /* none for the cluster as it is */
    bool enable_dra;
    bool dra_only;
    bool ignore_not_found;
    /* For suggested commands: the flags that select this cluster or these files, quoted. */
    struct strings scope;
};

/* Refuses a target older than the catalog or of a later major: probably another thing's version. */
MUST_CHECK bool target_check(struct arena *arena, const struct component *component,
                             struct version version, struct error *error);

/* Fills a report of which only `context` and `server` may be set. A failure is in the report. */
void check_run(struct arena *arena, const struct check_options *options,
               const struct source *source, const struct authorizer *authorizer,
               struct cluster_report *report);

#endif
