/*
 * The objects of one environment, as an API server would hold them, behind the two seams of a
 * check. It records what checks ask it for.
 */
#ifndef DRARBAC_SNAPSHOT_SNAPSHOT_H
#define DRARBAC_SNAPSHOT_SNAPSHOT_H

#include "drarbac/check/source.h"
#include "drarbac/install/recipe.h"
#include "drarbac/snapshot/baseline.h"

/* Documents that are applied together. */
struct batch {
    const struct contents *contents;
    const char *namespace; /* for objects that have none; NULL if nothing says */
    const char *cluster;   /* NULL for the one that is meant by default */
    enum applier applier;
    bool passes_kustomize;
    const char
        *keeper; /* that makes these, and deletes what else it holds; see keeper.h. Or NULL */
    /*
     * An object replaces one of its identity from an earlier argument, or from earlier in the same
     * stream. Any others are versions of it, of which the cluster may get either.
     */
    size_t argument;
    const void *stream;
};

struct batches {
    const struct batch **items;
    size_t count;
    size_t capacity;
};

/*
 * Why the tool that applies the batch will not leave the object there, as with a hook that is
 * deleted: a clause, or NULL.
 */
const char *admission_absence(struct arena *arena, const cJSON *object, const struct batch *batch);

struct snapshot;

/* It borrows the focus and the batches, and lives in `arena`. `kubernetes` may be none. */
struct snapshot *snapshot_new(struct arena *arena, const struct focus *focus,
                              struct version kubernetes, const struct batches *batches);
/*
 * The same, as a change to the baseline's cluster, which may be NULL. The batches' objects replace
 * the cluster's. What they remove is gone, and so is all else that their keepers hold.
 */
struct snapshot *snapshot_over(struct baseline *baseline, struct arena *arena,
                               const struct focus *focus, struct version kubernetes,
                               const struct batches *batches);
/* The seams, whose results from here on go into `results`. */
void snapshot_open(struct snapshot *snapshot, struct arena *results, struct source *source,
                   struct authorizer *authorizer);

/* What checks have asked about so far. */
const struct interest *snapshot_interest(const struct snapshot *snapshot);
/* Says that a check did not pass, so whatever could grant its accounts more is of interest too. */
void snapshot_miss_grants(struct snapshot *snapshot);
/* The doubts that arise from the objects themselves. They too decide only if they bear. */
const struct unreads *snapshot_doubts(const struct snapshot *snapshot);
/* What every later check must say; the caller may add to it, in the snapshot's arena. */
struct diagnostics *snapshot_diagnostics(struct snapshot *snapshot);
/* Makes every later check fail. The error is borrowed. */
void snapshot_fail(struct snapshot *snapshot, const struct error *error);

/*
 * Whether a check has met a binding that gives the cluster's another role, and if so which. The API
 * server takes that only once the old one is deleted, as checks assume.
 */
bool snapshot_rebinds(const struct snapshot *snapshot, const char **title, struct location *place);
/* With true, later checks assume instead that the cluster keeps each such binding as it is. */
void snapshot_keep_role_refs(struct snapshot *snapshot, bool keeps);

/* Two versions of an object that a check has asked about. */
struct rivalry {
    const char *title;
    struct location first;
    struct location other;
};

/*
 * Puts the next combination of such versions in force, and says what changed. After the last it
 * returns false, and the first is in force again.
 */
bool snapshot_next_versions(struct snapshot *snapshot, struct rivalry *changed);
void snapshot_first_versions(struct snapshot *snapshot);

#endif
