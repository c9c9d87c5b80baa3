/* Writing a patch to a live cluster: the only code that changes anything. */
#ifndef DRARBAC_BACKEND_APPLY_H
#define DRARBAC_BACKEND_APPLY_H

#include "drarbac/backend/cluster.h"
#include "drarbac/plan/plan.h"

struct apply_progress {
    size_t done;         /* how many of the changes were made */
    bool next_is_unsure; /* the one after was sent, and no answer came */
};

/*
 * Applies the role, then the binding, by server-side apply. It refuses if either has changed since
 * the check that made the patch. `progress` is set on failure too.
 */
MUST_CHECK bool apply_patch(struct cluster *cluster, const struct patch *patch,
                            struct apply_progress *progress, struct error *error);
/* Proves that apply_patch() would succeed, and stores nothing. */
MUST_CHECK bool apply_rehearse(struct cluster *cluster, const struct patch *patch,
                               struct error *error);
/* Reviews the patch's gaps until all are allowed, for a few seconds at most. */
MUST_CHECK bool apply_confirm(struct cluster *cluster, const struct patch *patch,
                              struct error *error);

#endif
