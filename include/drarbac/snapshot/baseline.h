/*
 * A cluster as it is today, for snapshots to be laid over. Whatever they ask of it is read once and
 * kept, so that all their checks see the same cluster. It only reads.
 */
#ifndef DRARBAC_SNAPSHOT_BASELINE_H
#define DRARBAC_SNAPSHOT_BASELINE_H

#include "drarbac/check/source.h"

struct baseline;

/*
 * Sends nothing yet. `cluster` must prove absence, and last as long as `arena`. `namespace` is
 * where kubectl would put an object that has none. The first check decides where workloads are
 * looked for, and must come before any snapshot with objects of its own is made.
 */
struct baseline *baseline_new(struct arena *arena, struct source cluster,
                              const struct catalog *catalog, const char *namespace);

#endif
