#include "drarbac/api/object.h"

#include "drarbac/api/resource.h"
#include "drarbac/base/shape.h"

#define POD_TEMPLATE "spec.template"
#define JOB_POD_TEMPLATE "spec.jobTemplate.spec.template"

static const struct shape metadata_shapes[] = {
    {"metadata.name", SHAPE_REQUIRED_STRING},
    {"metadata.namespace", SHAPE_STRING},
    {0},
};
static const struct shape workload_shapes[] = {
    {POD_TEMPLATE ".spec.serviceAccountName", SHAPE_STRING},
    {POD_TEMPLATE ".spec.serviceAccount", SHAPE_STRING},
    {POD_TEMPLATE ".spec.containers[].image", SHAPE_STRING},
    {POD_TEMPLATE ".spec.containers[].name", SHAPE_STRING},
    {0},
};
static const struct shape cron_job_shapes[] = {
    {JOB_POD_TEMPLATE ".spec.serviceAccountName", SHAPE_STRING},
    {JOB_POD_TEMPLATE ".spec.serviceAccount", SHAPE_STRING},
    {JOB_POD_TEMPLATE ".spec.containers[].image", SHAPE_STRING},
    {JOB_POD_TEMPLATE ".spec.containers[].name", SHAPE_STRING},
    {0},
};
static const struct shape container_shapes[] = {
    {"command[]", SHAPE_STRING},
    {"args[]", SHAPE_STRING},
    {"env[].name", SHAPE_REQUIRED_STRING},
    {"env[].value", SHAPE_STRING},
    {"env[].valueFrom.configMapKeyRef.name", SHAPE_REQUIRED_STRING},
    {"env[].valueFrom.configMapKeyRef.key", SHAPE_REQUIRED_STRING},
    {"envFrom[].prefix", SHAPE_STRING},
    {"envFrom[].configMapRef.name", SHAPE_REQUIRED_STRING},
    {0},
};
static const struct shape config_map_shapes[] = {
    {"data.*", SHAPE_STRING},
    {0},
};
static const struct shape role_shapes[] = {
    {"metadata.labels.*", SHAPE_STRING},
    {"rules[].apiGroups[]", SHAPE_STRING},
    {"rules[].resources[]", SHAPE_STRING},
    {"rules[].verbs[]", SHAPE_STRING},
    {"rules[].resourceNames[]", SHAPE_STRING},
    {"aggregationRule.clusterRoleSelectors[].matchLabels.*", SHAPE_STRING},
    {"aggregationRule.clusterRoleSelectors[].matchExpressions[].key", SHAPE_REQUIRED_STRING},
    {"aggregationRule.clusterRoleSelectors[].matchExpressions[].operator", SHAPE_REQUIRED_STRING},
    {"aggregationRule.clusterRoleSelectors[].matchExpressions[].values[]", SHAPE_STRING},
    {0},
};
static const struct shape binding_shapes[] = {
    {"roleRef.kind", SHAPE_REQUIRED_STRING},    {"roleRef.name", SHAPE_REQUIRED_STRING},
    {"subjects[].kind", SHAPE_REQUIRED_STRING}, {"subjects[].name", SHAPE_REQUIRED_STRING},
    {"subjects[].namespace", SHAPE_STRING},     {0},
};

static const struct {
    struct kind_info info;
    const struct shape *shapes;
} kinds[] = {
    [KIND_POD] = {{"Pod", "", "pods", true}, metadata_shapes},
    [KIND_DEPLOYMENT] = {{"Deployment", "apps", "deployments", true}, workload_shapes},
    [KIND_STATEFUL_SET] = {{"StatefulSet", "apps", "statefulsets", true}, workload_shapes},
    [KIND_DAEMON_SET] = {{"DaemonSet", "apps", "daemonsets", true}, workload_shapes},
    [KIND_CRON_JOB] = {{"CronJob", "batch", "cronjobs", true}, cron_job_shapes},
    [KIND_SERVICE_ACCOUNT] = {{"ServiceAccount", "", "serviceaccounts", true}, metadata_shapes},
    [KIND_CONFIG_MAP] = {{"ConfigMap", "", "configmaps", true}, config_map_shapes},
    [KIND_LEASE] = {{"Lease", "coordination.k8s.io", "leases", true}, metadata_shapes},
    [KIND_ROLE] = {{"Role", RBAC_GROUP, "roles", true}, role_shapes},
    [KIND_CLUSTER_ROLE] = {{"ClusterRole", RBAC_GROUP, "clusterroles", false}, role_shapes},
    [KIND_ROLE_BINDING] = {{"RoleBinding", RBAC_GROUP, "rolebindings", true}, binding_shapes},
    [KIND_CLUSTER_ROLE_BINDING] = {{"ClusterRoleBinding", RBAC_GROUP, "clusterrolebindings", false},
                                   binding_shapes},
};

const struct kind_info *kind_info(enum kind kind)
{
    return &kinds[kind].info;
}

bool kind_is_workload(enum kind kind)
{
    return (int)kind < WORKLOAD_KIND_COUNT;
}

const char *object_name(const cJSON *object)
{
    return json_string(object, "metadata.name");
}

const char *object_namespace(const cJSON *object)
{
    return json_string(object, "metadata.namespace");
}

const char *object_label(const cJSON *object, const char *key)
{
    return cJSON_GetStringValue(json_member(json_at(object, "metadata.labels"), key));
}

const char *object_annotation(const cJSON *object, const char *key)
{
    return cJSON_GetStringValue(json_member(json_at(object, "metadata.annotations"), key));
}

const cJSON *object_pod_template(const cJSON *workload)
{
    /* The items of a list have no `kind`, so the shape tells. */
    const cJSON *of_jobs = json_at(workload, JOB_POD_TEMPLATE);
    return of_jobs ? of_jobs : json_at(workload, POD_TEMPLATE);
}

const cJSON *object_pod_spec(const cJSON *workload)
{
    return json_member(object_pod_template(workload), "spec");
}

const cJSON *object_volume(const cJSON *workload, const char *name)
{
    const cJSON *volumes = json_array(object_pod_spec(workload), "volumes");
    const cJSON *volume;
    cJSON_ArrayForEach (volume, volumes)
        if (name && text_equal(json_string(volume, "name"), name))
            return volume;
    return NULL;
}

const cJSON *object_containers(const cJSON *workload)
{
    return json_array(object_pod_spec(workload), "containers");
}

static struct container_cursor settle_cursor(struct container_cursor cursor)
{
    if (!cursor.at && !cursor.is_sidecar && cursor.inits) {
        cursor.at = cursor.inits->child;
        cursor.is_sidecar = true;
    }
    while (cursor.is_sidecar && cursor.at &&
           !text_equal(json_string(cursor.at, "restartPolicy"), "Always"))
        cursor.at = cursor.at->next;
    return cursor;
}

struct container_cursor containers_first(const cJSON *workload)
{
    const cJSON *containers = object_containers(workload);
    return settle_cursor((struct container_cursor){
        .at = containers ? containers->child : NULL,
        .inits = json_array(object_pod_spec(workload), "initContainers")});
}

struct container_cursor containers_next(struct container_cursor cursor)
{
    cursor.at = cursor.at->next;
    return settle_cursor(cursor);
}

const cJSON *object_fault(enum kind kind, const cJSON *object, struct error *error)
{
    const cJSON *found = shape_fault(object, metadata_shapes, error);
    found = found ? found : shape_fault(object, kinds[kind].shapes, error);
    if (found)
        return found;
    /* A shape says nothing of a member whose parent is missing. */
    if (!object_name(object))
        error_set(error, "metadata.name is missing");
    else if (kind_is_workload(kind) && !object_containers(object))
        error_set(error, "%s.spec.containers is missing",
                  kind == KIND_CRON_JOB ? JOB_POD_TEMPLATE : POD_TEMPLATE);
    else
        return NULL;
    return object;
}

const cJSON *container_fault(const cJSON *container, struct error *error)
{
    return shape_fault(container, container_shapes, error);
}
