/* Whether a role or a binding in the files will be in the cluster while the autoscaler runs. */
#ifndef DRARBAC_BACKEND_ADMISSION_H
#define DRARBAC_BACKEND_ADMISSION_H

#include "drarbac/api/object.h"

/*
 * Returns NULL if it will, and else a clause that says why not: the API server rejects it, or it
 * is a hook that does not stay. The object has passed object_fault(). A placeholder is no fault.
 */
const char *admission_problem(struct arena *arena, enum kind kind, const cJSON *object);

#endif
