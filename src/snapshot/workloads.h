/* What follows from a snapshot's workloads before any check. */
#ifndef DRARBAC_SNAPSHOT_WORKLOADS_H
#define DRARBAC_SNAPSHOT_WORKLOADS_H

#include "store.h"

/*
 * The namespace for objects that have none, where their batch does not say either. A chart often
 * names its release's namespace only in its bindings. If they allow several, that is a doubt.
 */
const char *workloads_namespace(struct snapshot *snapshot, const struct batches *batches);
/* Adds a doubt for each component in a kind that cannot be judged. The store must be sorted. */
void workloads_doubt_others(struct snapshot *snapshot);

#endif
