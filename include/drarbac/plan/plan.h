/* From a check's result to the changes that mend it. Planning reads and asks nothing. */
#ifndef DRARBAC_PLAN_PLAN_H
#define DRARBAC_PLAN_PLAN_H

#include "drarbac/check/options.h"
#include "drarbac/check/result.h"
#include "drarbac/check/source.h"
#include "drarbac/patch/installed.h"
#include "drarbac/plan/change.h"

/* What is granted to one account. */
struct patch {
    const struct principal *principal;
    const struct review *review; /* the check's, which knows the account's UID */
    const char *name;
    bool may_write;            /* the user has agreed to writes for this account */
    struct permissions mends;  /* what is refused now, and will be allowed */
    struct permissions grants; /* those, and the reads that belong with them */
    /* A role and then its binding, cluster-wide and then in each namespace that has a gap. */
    struct changes changes;
};

/* It lives in the arena that it was made in. A zeroed plan changes nothing, and leaves all well. */
struct plan {
    VEC(struct patch) patches;
    /* For each finding of the result, in its order: what is not granted, and why. */
    const struct diagnostics *of_findings;
    /* The command that grants all that it can to the accounts that are vouched for; or NULL. */
    const char *command;
    bool withholds;             /* that command grants more than `patches` */
    enum verdict verdict_after; /* once the patches are applied */
};

struct plan plan_fix(struct arena *arena, const struct check_options *options,
                     struct source_abilities abilities, const struct check_result *result);
/* The deletes that remove a patch. There are none unless it is orphaned or superseded. */
struct changes plan_prune(struct arena *arena, const struct installed_patch *patch);

/* Adds the permission and, as upstream's autoscaler roles do, `get` beside a DRA cache's read. */
void plan_add_grant(struct arena *arena, struct permissions *grants,
                    const struct component *component, struct permission permission);

#endif
