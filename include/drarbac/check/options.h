/* What the user asked a check to do. Threads may share one. */
#ifndef DRARBAC_CHECK_OPTIONS_H
#define DRARBAC_CHECK_OPTIONS_H

#include "drarbac/catalog/catalog.h"
#include "drarbac/diagnostic/invocation.h"
#include "drarbac/logs/evidence.h"
#include "drarbac/needs/needs.h"

struct target {
    const struct component *component; /* NULL if the flag names none */
    struct version version;
};

struct check_options {
    const struct catalog *catalog;

    const char *namespace; /* NULL for all */
    struct accounts accounts;
    const struct component *component; /* NULL for any */
    const struct vendor *vendor;       /* the build, where no workload shows it; or NULL */
    bool all_components;
    bool self;

    /* With `self`: the variables of this process that a program reads, as a pod may share them. */
    struct environment own_environment;
    bool has_program_flags; /* "--" was given, even with nothing after it */
    struct strings program_flags;
    VEC(struct target) targets;
    struct version kubernetes; /* none for the cluster as it is */
    struct version upgrade_to; /* components move with this Kubernetes; it sets `kubernetes` too */
    bool enable_dra;

    struct need_filter filter;
    bool allow_partial;
    bool ignore_not_found;
    bool ignore_other_identity;
    bool allow_writes;
    bool patch_is_values; /* it is printed as Helm values, which name no account */
    bool pod_logs;
    const struct evidence *log_files; /* what --log-file showed; NULL if it was not given */

    /* The same as a `check` command, on which suggested ones are built. */
    struct invocation invocation;
};

/* Whether the component is checked wherever it is found, and not only under a named account. */
bool check_selects(const struct check_options *options, const struct component *component);
/* The one component that --component or a sole --target-version names, or NULL. */
const struct component *check_named_component(const struct check_options *options);
bool check_reads_logs(const struct check_options *options);
/* Whether the target names the component or, if it names none, can mean it. */
bool target_is_for(const struct check_options *options, const struct target *target,
                   const struct component *component);
/* Refuses a target older than the catalog or of a later major: probably another thing's version. */
MUST_CHECK bool target_check(struct arena *arena, const struct component *component,
                             struct version version, struct error *error);

#endif
