/* Whether a role or a binding in the files will be in the cluster while the autoscaler runs. */
#ifndef DRARBAC_SNAPSHOT_ADMISSION_H
#define DRARBAC_SNAPSHOT_ADMISSION_H

#include "drarbac/snapshot/snapshot.h"

/* All take an object that has passed object_fault(). A reason is a clause, or NULL for none. */

/* Why the API server rejects it. A placeholder is no fault. */
const char *admission_rejection(struct arena *arena, enum kind kind, const cJSON *object);
/* Whether Flux creates it, and never brings it up to date. */
bool admission_is_never_updated(const cJSON *object, const struct batch *batch);

#endif
