/* Which containers run a component, and as which account. Any JSON is safe to give. */
#ifndef DRARBAC_WORKLOAD_RECOGNISE_H
#define DRARBAC_WORKLOAD_RECOGNISE_H

#include "drarbac/api/object.h"
#include "drarbac/catalog/catalog.h"
#include "drarbac/rbac/account.h"

/* Whether one of a pod's containers runs the component: by image, executable, flag or variable. */
bool container_runs(const struct component *component, const cJSON *containers,
                    const cJSON *container);
/* Whether any of its containers or sidecars does. */
bool workload_runs(const struct component *component, const cJSON *workload);
/* Whether the workload has labels that the catalog says are never the component's. */
bool workload_is_excluded(const struct component *component, const cJSON *workload);
/*
 * If no container is known to run an autoscaler, returns one that seems to: it has the component's
 * very name, or a usual one in a workload that is named and labelled so. Otherwise returns NULL.
 */
const cJSON *workload_suspect(const struct component *component, const cJSON *workload);
/* Whether a check may have anything to say of the workload, under any flags. */
bool workload_is_of_interest(const struct catalog *catalog, const cJSON *workload);
/* The account that its pods run as. The strings point into the workload. */
struct account workload_account(const cJSON *workload);

#endif
