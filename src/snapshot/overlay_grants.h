/* The cluster's share in the RBAC of a snapshot that lies over a baseline. */
#ifndef DRARBAC_SNAPSHOT_OVERLAY_GRANTS_H
#define DRARBAC_SNAPSHOT_OVERLAY_GRANTS_H

#include "choosing.h"

/* Reads the bindings that the questions may depend on. Call it before any binding is chosen. */
void overlay_read_bindings(struct snapshot *snapshot, struct review *const *reviews, size_t count);
/*
 * In place of choosing_finish(): adds the cluster's bindings that stay and are wanted, and its
 * roles wherever the files have none. A NULL `wanted` wants all.
 */
const struct rbac *overlay_finish_choosing(struct choosing *choosing,
                                           bool (*wanted)(void *, const struct binding *),
                                           void *context);
/* Answers the review, or says which rights the caller lacks for that. */
void overlay_answer(struct snapshot *snapshot, const struct rbac *rbac, struct review *review);

#endif
