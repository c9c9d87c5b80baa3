#include "drarbac/rbac/objects.h"

#include <stdlib.h>
#include <string.h>

#define MOST_PERMISSIONS 10000

/* A resource, perhaps with a name, and all its verbs. */
struct target {
    struct permission permission;
    struct strings verbs;
    const char *joined_verbs;
    const char *path;
};

static int compare_rules(const struct target *left, const struct target *right)
{
    int order = strcmp(left->permission.resource.group, right->permission.resource.group);
    order = order ? order : strcmp(left->joined_verbs, right->joined_verbs);
    return order ? order
                 : strcmp(text_or(left->permission.name, ""), text_or(right->permission.name, ""));
}

static int compare_targets(const void *left_pointer, const void *right_pointer)
{
    const struct target *left = left_pointer;
    const struct target *right = right_pointer;
    int order = compare_rules(left, right);
    return order ? order : strcmp(left->path, right->path);
}

static bool is_covered_by_unnamed(const struct permissions *all, struct permission permission)
{
    struct permission unnamed = permission;
    unnamed.name = NULL;
    return permission.name && permissions_have(all, unnamed);
}

static void add_rule(struct arena *arena, cJSON *rules, const struct target *targets, size_t count)
{
    cJSON *rule = json_add_object(rules, NULL);
    struct strings paths = {0};

    for (size_t i = 0; i < count; i++)
        strings_add(arena, &paths, targets[i].path);
    json_add_string(json_add_array(rule, "apiGroups"), NULL, targets->permission.resource.group);
    json_add_strings(rule, "resources", &paths);
    if (targets->permission.name)
        json_add_string(json_add_array(rule, "resourceNames"), NULL, targets->permission.name);
    json_add_strings(rule, "verbs", &targets->verbs);
}

void rules_add(struct arena *arena, cJSON *rules, const struct permissions *permissions)
{
    VEC(struct target) targets = {0};

    VEC_EACH (const struct permission, permission, permissions) {
        struct target *found = NULL;
        if (is_covered_by_unnamed(permissions, *permission))
            continue;
        VEC_EACH (struct target, target, &targets)
            if (resource_equal(target->permission.resource, permission->resource) &&
                text_equal(target->permission.name, permission->name))
                found = target;
        if (!found)
            *(found = VEC_PUSH(arena, &targets)) = (struct target){
                .permission = *permission, .path = resource_path(arena, permission->resource)};
        strings_add_once(arena, &found->verbs, permission->verb);
    }
    VEC_EACH (struct target, target, &targets) {
        strings_sort(&target->verbs);
        target->joined_verbs = strings_join(arena, &target->verbs, " ");
    }
    if (targets.count > 1)
        qsort(targets.items, targets.count, sizeof *targets.items, compare_targets);
    for (size_t first = 0, end = 0; first < targets.count; first = end) {
        while (end < targets.count &&
               compare_rules(&targets.items[first], &targets.items[end]) == 0)
            end++;
        add_rule(arena, rules, &targets.items[first], end - first);
    }
}

static cJSON *new_object(struct arena *arena, enum kind kind, const char *namespace,
                         const char *name)
{
    cJSON *object = json_new_object(arena);
    json_add_string(object, "apiVersion", RBAC_GROUP "/v1");
    json_add_string(object, "kind", kind_info(kind)->name);
    cJSON *metadata = json_add_object(object, "metadata");
    json_add_string(metadata, "name", name);
    if (namespace)
        json_add_string(metadata, "namespace", namespace);
    return object;
}

cJSON *role_object(struct arena *arena, const char *namespace, const char *name,
                   const struct permissions *permissions)
{
    cJSON *role = new_object(arena, namespace ? KIND_ROLE : KIND_CLUSTER_ROLE, namespace, name);
    rules_add(arena, json_add_array(role, "rules"), permissions);
    return role;
}

cJSON *binding_object(struct arena *arena, const char *namespace, const char *name,
                      struct account account)
{
    cJSON *binding = new_object(arena, namespace ? KIND_ROLE_BINDING : KIND_CLUSTER_ROLE_BINDING,
                                namespace, name);
    cJSON *reference = json_add_object(binding, "roleRef");
    json_add_string(reference, "apiGroup", RBAC_GROUP);
    json_add_string(reference, "kind", namespace ? "Role" : "ClusterRole");
    json_add_string(reference, "name", name);
    cJSON *subject = json_add_object(json_add_array(binding, "subjects"), NULL);
    json_add_string(subject, "kind", "ServiceAccount");
    json_add_string(subject, "name", account.name);
    json_add_string(subject, "namespace", account.namespace);
    return binding;
}

struct strings permissions_scopes(struct arena *arena, const struct permissions *permissions)
{
    struct strings scopes = {0};

    VEC_EACH (const struct permission, permission, permissions)
        strings_add_once(arena, &scopes, text_or(permission->namespace, ""));
    strings_sort(&scopes);
    if (scopes.count > 0)
        scopes.items[0] = text_or(scopes.items[0], NULL);
    return scopes;
}

struct permissions permissions_in_scope(struct arena *arena, const struct permissions *permissions,
                                        const char *namespace)
{
    struct permissions kept = {0};
    VEC_EACH (const struct permission, permission, permissions)
        if (text_equal(permission->namespace, namespace))
            *VEC_PUSH(arena, &kept) = *permission;
    return kept;
}

static void add_resource(struct arena *arena, const struct rule *rule, struct permission permission,
                         struct permissions *permissions)
{
    VEC_EACH (const char *const, verb, &rule->verbs) {
        permission.verb = *verb;
        for (size_t i = 0; i == 0 || i < rule->names.count; i++) {
            permission.name = rule->names.count > 0 ? rule->names.items[i] : NULL;
            *VEC_PUSH(arena, permissions) = permission;
        }
    }
}

bool role_permissions(struct arena *arena, const struct role *role, const char *namespace,
                      struct permissions *permissions)
{
    VEC_EACH (const struct rule, rule, &role->rules) {
        double size = (double)rule->groups.count * (double)rule->resources.count *
                      (double)rule->verbs.count * (double)(rule->names.count + 1);
        if (rule->resources.count == 0 || size + (double)permissions->count > MOST_PERMISSIONS)
            return false;
        VEC_EACH (const char *const, path, &rule->resources) {
            const char *slash = strchr(*path, '/');
            const char *name = slash ? arena_strndup(arena, *path, (size_t)(slash - *path)) : *path;
            VEC_EACH (const char *const, group, &rule->groups)
                add_resource(arena, rule,
                             (struct permission){.resource = {*group, name, slash ? slash + 1 : ""},
                                                 .namespace = namespace},
                             permissions);
        }
    }
    return !json_member(role->object, "aggregationRule");
}
