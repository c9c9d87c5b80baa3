/* Writing to a live cluster: the only code that changes anything. */
#ifndef DRARBAC_BACKEND_APPLY_H
#define DRARBAC_BACKEND_APPLY_H

#include "drarbac/backend/cluster.h"
#include "drarbac/plan/plan.h"

/* What became of the first change that is not known to be made. */
enum apply_stop {
    APPLY_NOT_MADE, /* another run may well succeed */
    APPLY_REFUSED,  /* the server would refuse it again */
    APPLY_UNSURE,   /* it was sent, and neither an answer nor a look shows what came of it */
};

struct apply_progress {
    size_t done; /* how many of the changes hold */
    enum apply_stop stop;
};

/* Proves that the caller can make all of the changes, and stores nothing. */
MUST_CHECK bool apply_rehearse(struct cluster *cluster, const struct changes *changes,
                               struct error *error);
/*
 * Makes the changes in order. The server refuses each unless its object is still as it was seen.
 * One that fails counts as made if the object is then as it shall be. `progress` is always set.
 */
MUST_CHECK bool apply_changes(struct cluster *cluster, const struct changes *changes,
                              struct apply_progress *progress, struct error *error);
/* Reviews the patch's gaps until all are allowed, for a few seconds at most. */
MUST_CHECK bool apply_confirm(struct cluster *cluster, const struct patch *patch,
                              struct error *error);

#endif
