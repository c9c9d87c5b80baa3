#include "typed.h"

#include "drarbac/api/object.h"
#include "drarbac/api/resource.h"
#include "drarbac/base/buf.h"
#include "drarbac/input/stand_in.h"

#include <ctype.h>
#include <string.h>

/* By what follows "kubernetes_", less a version. */
static const struct {
    const char *type;
    const char *api_version;
    const char *kind;
} types[] = {
    {"deployment", "apps/v1", "Deployment"},
    {"stateful_set", "apps/v1", "StatefulSet"},
    {"daemonset", "apps/v1", "DaemonSet"},
    {"daemon_set", "apps/v1", "DaemonSet"},
    {"cron_job", "batch/v1", "CronJob"},
    {"job", "batch/v1", "Job"},
    {"pod", "v1", "Pod"},
    {"replication_controller", "v1", "ReplicationController"},
    {"namespace", "v1", "Namespace"},
    {"service_account", "v1", "ServiceAccount"},
    {"default_service_account", "v1", "ServiceAccount"},
    {"config_map", "v1", "ConfigMap"},
    {"role", RBAC_GROUP "/v1", "Role"},
    {"cluster_role", RBAC_GROUP "/v1", "ClusterRole"},
    {"role_binding", RBAC_GROUP "/v1", "RoleBinding"},
    {"cluster_role_binding", RBAC_GROUP "/v1", "ClusterRoleBinding"},
};

/* The blocks that may be repeated. Any other is a list of one in a plan, and a map in the object.
 */
static const struct {
    const char *block;
    const char *field;
} lists[] = {
    {"rule", "rules"},
    {"subject", "subjects"},
    {"cluster_role_selectors", "clusterRoleSelectors"},
    {"match_expressions", "matchExpressions"},
    {"container", "containers"},
    {"init_container", "initContainers"},
    {"env", "env"},
    {"env_from", "envFrom"},
    {"port", "ports"},
    {"volume", "volumes"},
    {"volume_mount", "volumeMounts"},
    {"items", "items"},
    {"sources", "sources"},
    {"toleration", "tolerations"},
    {"topology_spread_constraint", "topologySpreadConstraints"},
    {"non_resource_urls", "nonResourceURLs"},
};

static const char *field_of_list(const char *block)
{
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        if (text_equal(block, lists[i].block))
            return lists[i].field;
    return NULL;
}

static const char *camel_case(struct arena *arena, const char *name)
{
    struct buf camel = {0};

    for (; *name; name++)
        buf_add_char(&camel,
                     (char)(*name == '_' && name[1] ? toupper((unsigned char)*++name) : *name));
    return buf_take(&camel, arena);
}

static bool is_unset(const cJSON *attribute)
{
    return cJSON_IsNull(attribute) || text_equal(cJSON_GetStringValue(attribute), "") ||
           (cJSON_IsArray(attribute) && !attribute->child);
}

static void add_block(struct arena *arena, cJSON *object, const cJSON *block)
{
    for (const cJSON *each = cJSON_IsObject(block) ? block->child : NULL; each; each = each->next) {
        const char *list = field_of_list(each->string);
        const char *field = list ? list : camel_case(arena, each->string);
        if (is_unset(each))
            continue;
        if (!cJSON_IsArray(each) || !cJSON_IsObject(each->child)) {
            json_add_copy(object, field, each);
        } else if (!list) {
            add_block(arena, json_add_object(object, field), each->child);
        } else {
            cJSON *items = json_add_array(object, field);
            for (const cJSON *item = each->child; item; item = item->next)
                if (cJSON_IsObject(item))
                    add_block(arena, json_add_object(items, NULL), item);
                else
                    json_add_copy(items, NULL, item);
        }
    }
}

/* What the server fills in shows as unknown in the plan that creates the object. */
static void drop_computed(cJSON *object)
{
    cJSON *subjects = json_array(object, "subjects");
    cJSON *subject;

    cJSON_ArrayForEach (subject, subjects)
        if (stand_in_within(json_string(subject, "apiGroup")))
            json_remove(subject, "apiGroup");
    if (json_member(object, "aggregationRule") && json_string(object, "rules"))
        json_remove(object, "rules");
}

cJSON *typed_object(struct arena *arena, const char *type, const cJSON *attributes)
{
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        const char *name = arena_printf(arena, "kubernetes_%s", types[i].type);
        if (!text_starts_with(type, name) ||
            (type[strlen(name)] && !text_equal(type + strlen(name), "_v1")))
            continue;
        cJSON *object = json_new_object(arena);
        json_add_string(object, "apiVersion", types[i].api_version);
        json_add_string(object, "kind", types[i].kind);
        add_block(arena, object, attributes);
        drop_computed(object);
        return object;
    }
    return NULL;
}
