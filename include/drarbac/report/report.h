/* A check and its plan, as the plain data that every format is written from. */
#ifndef DRARBAC_REPORT_REPORT_H
#define DRARBAC_REPORT_REPORT_H

#include "drarbac/grants/grants.h"
#include "drarbac/plan/plan.h"

/* One cluster, or one set of files. It lives in the arena of its check. */
struct cluster_report {
    const char *context;       /* NULL for files, unless each argument is judged alone */
    const char *server;        /* NULL for files */
    const struct error *error; /* NULL unless the check failed */
    enum verdict verdict;
    struct version kubernetes; /* the cluster's release, or none */
    struct findings findings;  /* with the plan's diagnostics among their own */
    struct diagnostics diagnostics;
    struct plan plan;
    const struct grants *grants; /* for `grants`, in place of a plan: a list for each finding */
};

struct cluster_reports {
    const struct cluster_report **items;
    size_t count;
    size_t capacity;
};

/* Drops the commands that could not help. Leaves `context` and `server` for the caller to set. */
struct cluster_report report_make(struct arena *arena, const struct check_result *result,
                                  struct plan plan);
/* Marks the report as failed, with a copy of `error`. */
void report_fail(struct arena *arena, struct cluster_report *report, const struct error *error);

/* Whether a patch can grant something that it lacks, and nothing blocks it. */
bool finding_is_mendable(const struct finding *finding);
/* The `fix` command to suggest, or NULL if none would help. */
const char *report_fix_command(const struct cluster_report *report);

enum verdict reports_verdict(const struct cluster_reports *reports);
/* Whether a change is supposed, and nothing fails already without it. */
bool reports_are_what_if(const struct cluster_reports *reports);
/* Whether any cluster or finding has a diagnostic of kind warning. */
bool reports_have_warning(const struct cluster_reports *reports);

#endif
