/*
 * The objects of one environment, as an API server would hold them. A check reads them through the
 * same source and authorizer as a live cluster. The snapshot records the names that it asks about.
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
    const char *cluster;   /* NULL for the default cluster */
    enum applier applier;
    bool passes_kustomize;
    const char *keeper; /* the installer of these objects, if it prunes (keeper.h); else NULL */
    /*
     * Where the documents came from. Of two objects with the same kind, namespace and name, the one
     * from the later argument wins, as does the later one in the same stream. Otherwise they are
     * rival versions, and the cluster may get either.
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
 * Why the object will not be in the cluster once the batch is applied, as with a Helm hook that is
 * deleted: a clause, or NULL if it will be there.
 */
const char *admission_absence(struct arena *arena, const cJSON *object, const struct batch *batch);

struct snapshot;

/* It borrows the focus and the batches, and lives in `arena`. `kubernetes` may be none. */
struct snapshot *snapshot_new(struct arena *arena, const struct focus *focus,
                              struct version kubernetes, const struct batches *batches);
/*
 * The same, as a change to the baseline's cluster; `baseline` may be NULL. The batches' objects
 * replace the cluster's. The cluster loses what the batches remove, and what their keepers
 * installed earlier and no longer render.
 */
struct snapshot *snapshot_over(struct baseline *baseline, struct arena *arena,
                               const struct focus *focus, struct version kubernetes,
                               const struct batches *batches);
/* Gives the source and the authorizer for a check. What they return lives in `results`. */
void snapshot_open(struct snapshot *snapshot, struct arena *results, struct source *source,
                   struct authorizer *authorizer);

/* What checks have asked about so far. */
const struct interest *snapshot_interest(const struct snapshot *snapshot);
/* Call it when a check did not pass: any input that may grant its accounts more then matters. */
void snapshot_miss_grants(struct snapshot *snapshot);
/* What is unclear in the objects themselves. As with any unread, unread_decides() weighs each. */
const struct unreads *snapshot_doubts(const struct snapshot *snapshot);
/* What every later check must say; the caller may add to it, in the snapshot's arena. */
struct diagnostics *snapshot_diagnostics(struct snapshot *snapshot);
/* Makes every later check fail. The error is borrowed. */
void snapshot_fail(struct snapshot *snapshot, const struct error *error);

/*
 * Whether a check has met a binding whose roleRef differs from that of the cluster's binding of the
 * same name, and if so which. The API server refuses such an update. Checks assume that the old
 * binding is deleted first.
 */
bool snapshot_rebinds(const struct snapshot *snapshot, const char **title, struct location *place);
/* With true, later checks assume instead that the cluster keeps each such binding as it is. */
void snapshot_keep_role_refs(struct snapshot *snapshot, bool keeps);

/* Two rival versions of an object that a check has asked about; see struct batch. */
struct rivalry {
    const char *title;
    struct location first;
    struct location other;
};

/*
 * Makes later checks see the next combination of rival versions, and says what changed. After the
 * last one it returns false, and goes back to the first.
 */
bool snapshot_next_versions(struct snapshot *snapshot, struct rivalry *changed);
void snapshot_first_versions(struct snapshot *snapshot);

#endif
