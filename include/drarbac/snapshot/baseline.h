/*
 * For --with-cluster: the live cluster, as the base that the files change. Each object is read once
 * and kept, so that every check sees the same cluster. Nothing is written.
 */
#ifndef DRARBAC_SNAPSHOT_BASELINE_H
#define DRARBAC_SNAPSHOT_BASELINE_H

#include "drarbac/check/source.h"

struct baseline;

/*
 * Sends no request yet. `cluster` must be a source that can tell that an object does not exist, and
 * must last as long as `arena`. `namespace` is where kubectl would put an object that has none.
 * First check a snapshot with no objects of its own: that check decides in which namespaces
 * workloads are looked for.
 */
struct baseline *baseline_new(struct arena *arena, struct source cluster,
                              const struct catalog *catalog, const char *namespace);

#endif
