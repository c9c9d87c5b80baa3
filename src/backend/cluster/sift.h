/*
 * The cheap search of a large collection: its table and a few label queries pick candidates, and
 * only those are read whole.
 */
#ifndef DRARBAC_BACKEND_SIFT_H
#define DRARBAC_BACKEND_SIFT_H

#include "live.h"

struct sift;

/* Queues the first requests. A NULL namespace means all. */
struct sift *sift_start(struct cluster *cluster, enum kind kind, const char *namespace);
/*
 * After client_wait(): adds the candidates to `lookups`. False if the sift cannot vouch for its
 * result, so that the collection must be listed in full.
 */
MUST_CHECK bool sift_candidates(const struct sift *sift, struct lookups *lookups);

#endif
