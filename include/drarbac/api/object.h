/* The kinds of Kubernetes object that are read, and the shape that each must have. */
#ifndef DRARBAC_API_OBJECT_H
#define DRARBAC_API_OBJECT_H

#include "drarbac/base/error.h"
#include "drarbac/base/json.h"

enum kind {
    KIND_DEPLOYMENT,
    KIND_STATEFUL_SET,
    KIND_DAEMON_SET,
    KIND_CRON_JOB,
    KIND_SERVICE_ACCOUNT,
    KIND_CONFIG_MAP,
    KIND_LEASE,
    KIND_ROLE,
    KIND_CLUSTER_ROLE,
    KIND_ROLE_BINDING,
    KIND_CLUSTER_ROLE_BINDING,
    KIND_COUNT,
    KIND_POD /* read only by --self, so it is not among the kinds that are counted */
};

/* The kinds below this number are workloads. */
enum { WORKLOAD_KIND_COUNT = KIND_CRON_JOB + 1 };

struct kind_info {
    const char *name;
    const char *group;
    const char *plural;
    bool namespaced;
};

const struct kind_info *kind_info(enum kind kind);
bool kind_is_workload(enum kind kind);

/* NULL if it has none. */
const char *object_name(const cJSON *object);
const char *object_namespace(const cJSON *object);
const char *object_label(const cJSON *object, const char *key);
const char *object_annotation(const cJSON *object, const char *key);
/* The template of a workload's pods, or NULL. A CronJob keeps it in the template of its Jobs. */
const cJSON *object_pod_template(const cJSON *workload);
/* That template's `spec`, or NULL. */
const cJSON *object_pod_spec(const cJSON *workload);
/* That spec's volume of this name, or NULL. */
const cJSON *object_volume(const cJSON *workload, const char *name);
/* A workload's containers, or NULL. */
const cJSON *object_containers(const cJSON *workload);

/* A place among a pod's containers and then its sidecars: init containers that restart Always. */
struct container_cursor {
    const cJSON *at;    /* NULL after the last */
    const cJSON *inits; /* the list of init containers, or NULL */
    bool is_sidecar;
};
struct container_cursor containers_first(const cJSON *workload);
struct container_cursor containers_next(struct container_cursor cursor);
#define CONTAINERS_EACH(cursor, workload)                                        \
    for (struct container_cursor cursor = containers_first(workload); cursor.at; \
         cursor = containers_next(cursor))

/*
 * Checks the types of the fields that verdicts rest on, so that `verbs: list` or `value: false`
 * is never read as absent. Returns the node at fault, with `error` set, or NULL if all is well.
 * Of a workload's containers only the image is checked: see container_fault().
 */
const cJSON *object_fault(enum kind kind, const cJSON *object, struct error *error);
/* The same for the command line and the environment of one container. */
const cJSON *container_fault(const cJSON *container, struct error *error);

#endif
