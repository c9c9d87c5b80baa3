/* One container of a Deployment, StatefulSet, DaemonSet or CronJob. */
#ifndef DRARBAC_WORKLOAD_WORKLOAD_H
#define DRARBAC_WORKLOAD_WORKLOAD_H

#include "drarbac/api/location.h"
#include "drarbac/api/object.h"

/* A zeroed workload is none. The strings and the container point into `object`. */
struct workload {
    enum kind kind;
    const char *namespace;
    const char *name;
    const cJSON *object;
    const cJSON *container;
    struct location location;
};

#endif
