/* The cluster's share in the source of a snapshot that lies over a baseline. */
#ifndef DRARBAC_SNAPSHOT_OVERLAY_H
#define DRARBAC_SNAPSHOT_OVERLAY_H

#include "store.h"

/* Puts each partial workload of the files onto the cluster's. The store must be sorted. */
void overlay_complete_workloads(struct snapshot *snapshot);
/* Visits the cluster's workloads that the change leaves as they are. */
void overlay_search(struct snapshot *snapshot, struct search *search);
/* Reads what is pending from the cluster, in one batch. Either list may be NULL. */
void overlay_fetch(struct snapshot *snapshot, const struct lookups *lookups,
                   const struct object_listings *listings);
/* After that: answers the lookup, unless it is the files that have the object. Tells if it did. */
bool overlay_look_up(struct snapshot *snapshot, struct lookup *lookup);
/* After that: visits the cluster's objects that stay, and sets the outcome. */
void overlay_list(struct snapshot *snapshot, struct object_listing *listing);
/* The cluster's APIs, with those that the change defines, and without those that it destroys. */
const struct discovery *overlay_discovery(struct snapshot *snapshot);

#endif
