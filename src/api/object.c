#include "drarbac/api/object.h"

#include "drarbac/api/resource.h"

#include <string.h>

/*
 * A shape is a dotted path to a string. "[]" after a step means each item of that list, the step
 * "*" each value of a map, and a final "!" that the last member must be there.
 */
static const char *const metadata_shapes[] = {"metadata.name!", "metadata.namespace", NULL};
static const char *const workload_shapes[] = {
    "spec.template.spec.serviceAccountName", "spec.template.spec.serviceAccount",
    "spec.template.spec.containers[].image", "spec.template.spec.containers[].name", NULL};
static const char *const container_shapes[] = {"command[]",
                                               "args[]",
                                               "env[].name!",
                                               "env[].value",
                                               "env[].valueFrom.configMapKeyRef.name!",
                                               "env[].valueFrom.configMapKeyRef.key!",
                                               "envFrom[].prefix",
                                               "envFrom[].configMapRef.name!",
                                               NULL};
static const char *const config_map_shapes[] = {"data.*", NULL};
static const char *const role_shapes[] = {
    "metadata.labels.*",
    "rules[].apiGroups[]",
    "rules[].resources[]",
    "rules[].verbs[]",
    "rules[].resourceNames[]",
    "aggregationRule.clusterRoleSelectors[].matchLabels.*",
    "aggregationRule.clusterRoleSelectors[].matchExpressions[].key!",
    "aggregationRule.clusterRoleSelectors[].matchExpressions[].operator!",
    "aggregationRule.clusterRoleSelectors[].matchExpressions[].values[]",
    NULL};
static const char *const binding_shapes[] = {"roleRef.kind!",        "roleRef.name!",
                                             "subjects[].kind!",     "subjects[].name!",
                                             "subjects[].namespace", NULL};

static const struct {
    struct kind_info info;
    const char *const *shapes;
} kinds[KIND_COUNT] = {
    [KIND_DEPLOYMENT] = {{"Deployment", "apps", "deployments", true}, workload_shapes},
    [KIND_STATEFUL_SET] = {{"StatefulSet", "apps", "statefulsets", true}, workload_shapes},
    [KIND_DAEMON_SET] = {{"DaemonSet", "apps", "daemonsets", true}, workload_shapes},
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
    return kind <= KIND_DAEMON_SET;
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

const cJSON *object_containers(const cJSON *workload)
{
    return json_array(workload, "spec.template.spec.containers");
}

static const cJSON *fault(const cJSON *node, const char *shape, const char *rest,
                          const char *problem, struct error *error)
{
    int length = (int)(rest - shape);
    error_set(error, "%.*s %s", length > 0 ? length : (int)strlen("it"), length > 0 ? shape : "it",
              problem);
    return node;
}

/* Checks `node`, to which `shape` has led as far as `rest`. */
static const cJSON *walk(const cJSON *node, const char *shape, const char *rest,
                         struct error *error)
{
    if (!node || cJSON_IsNull(node))
        return NULL;
    if (!*rest || *rest == '!') {
        const char *problem = node->child ? "must be a string" : "must be a string: quote it";
        return cJSON_IsString(node) ? NULL : fault(node, shape, rest, problem, error);
    }
    bool is_list = *rest == '[';
    if (is_list ? !cJSON_IsArray(node) : !cJSON_IsObject(node))
        return fault(node, shape, rest, is_list ? "must be a list" : "must be a map", error);

    if (is_list || text_starts_with(rest, ".*")) {
        const cJSON *found = NULL;
        for (const cJSON *child = node->child; child && !found; child = child->next)
            found = walk(child, shape, rest + 2, error);
        return found;
    }

    char key[32] = {0};
    rest += *rest == '.';
    size_t length = strcspn(rest, ".[!");
    memcpy(key, rest, length);
    const cJSON *member = json_member(node, key);
    if (!member && rest[length] == '!')
        return fault(node, shape, rest + length, "is missing", error);
    return walk(member, shape, rest + length, error);
}

static const cJSON *first_fault(const cJSON *node, const char *const *shapes, struct error *error)
{
    const cJSON *found = NULL;
    for (; *shapes && !found; shapes++)
        found = walk(node, *shapes, *shapes, error);
    return found;
}

const cJSON *object_fault(enum kind kind, const cJSON *object, struct error *error)
{
    const cJSON *found = first_fault(object, metadata_shapes, error);
    found = found ? found : first_fault(object, kinds[kind].shapes, error);
    if (found)
        return found;
    /* A shape says nothing of a member whose parent is missing. */
    if (!object_name(object))
        error_set(error, "metadata.name is missing");
    else if (kind_is_workload(kind) && !object_containers(object))
        error_set(error, "spec.template.spec.containers is missing");
    else
        return NULL;
    return object;
}

const cJSON *container_fault(const cJSON *container, struct error *error)
{
    return first_fault(container, container_shapes, error);
}
