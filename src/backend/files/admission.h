/* Whether a role or a binding in the files will be in the cluster while the autoscaler runs. */
#ifndef DRARBAC_BACKEND_ADMISSION_H
#define DRARBAC_BACKEND_ADMISSION_H

#include "drarbac/api/object.h"

/* Both take an object that has passed object_fault(), and give a clause or else NULL. */

/* Why the API server rejects it. A placeholder is no fault. */
const char *store_admission_rejection(struct arena *arena, enum kind kind, const cJSON *object);
/* Why it is a hook that does not stay. */
const char *admission_passing_hook(struct arena *arena, const cJSON *object);

#endif
