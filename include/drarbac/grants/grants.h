/* What an account holds, beside what the catalog knows its component to need. */
#ifndef DRARBAC_GRANTS_GRANTS_H
#define DRARBAC_GRANTS_GRANTS_H

#include "drarbac/check/result.h"
#include "drarbac/check/source.h"

/* The catalog knows what a program needs, not all that it may do. So there is no "unused". */
enum grant_use {
    GRANT_NOT_IN_CATALOG,
    GRANT_OPTIONAL, /* recommended, or for another release or switch */
    GRANT_NEEDED,
};

struct grant {
    struct permission permission; /* as a rule spells it: a wildcard stays "*" */
    const struct role *role;      /* one that gives it */
    enum grant_use use;
    bool covers_need;   /* something required rests on it; also for a wildcard */
    const char *danger; /* how it leads to more rights, as a phrase; or NULL */
};

/* Sorted by group, resource, namespace, name and verb. No two have the same permission. */
struct grants {
    struct grant *items;
    size_t count;
    size_t capacity;
};

/*
 * Reads the roles of each finding's account, and returns one list for each finding. It rewrites the
 * verdicts and diagnostics of `result`, which then tell only whether the lists are whole: ok or
 * unknown. Everything lives in `arena` and the source's.
 */
const struct grants *grants_list(struct arena *arena, const struct source *source,
                                 struct check_result *result);
/* The name in JSON. */
const char *grant_use_name(enum grant_use use);

#endif
