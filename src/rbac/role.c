#include "drarbac/rbac/role.h"

#include "selector.h"

#include <stdlib.h>
#include <string.h>

struct role role_parse(struct arena *arena, enum kind kind, const cJSON *object)
{
    struct role role = {.kind = kind, .name = object_name(object), .object = object};
    const cJSON *rules = json_array(object, "rules");
    const cJSON *rule;

    if (kind == KIND_CLUSTER_ROLE) {
        role.labels = json_at(object, "metadata.labels");
        role.selectors = json_array(object, "aggregationRule.clusterRoleSelectors");
    }
    cJSON_ArrayForEach (rule, rules)
        *VEC_PUSH(arena, &role.rules) = (struct rule){
            .groups = json_strings(arena, rule, "apiGroups"),
            .resources = json_strings(arena, rule, "resources"),
            .verbs = json_strings(arena, rule, "verbs"),
            .names = json_strings(arena, rule, "resourceNames"),
        };
    return role;
}

static const char *copy_member(struct arena *arena, const cJSON *object, const char *path)
{
    return arena_strdup(arena, text_or(json_string(object, path), ""));
}

struct binding binding_parse(struct arena *arena, enum kind kind, const char *namespace,
                             const cJSON *object)
{
    struct binding binding = {
        .kind = kind,
        .namespace = kind == KIND_ROLE_BINDING ? arena_strdup(arena, text_or(namespace, "")) : NULL,
        .name = copy_member(arena, object, "metadata.name"),
        .role_kind = text_equal(json_string(object, "roleRef.kind"), "ClusterRole")
                         ? KIND_CLUSTER_ROLE
                         : KIND_ROLE,
        .role_name = copy_member(arena, object, "roleRef.name"),
    };
    const cJSON *subjects = json_array(object, "subjects");
    const cJSON *subject;

    cJSON_ArrayForEach (subject, subjects)
        *VEC_PUSH(arena, &binding.subjects) = (struct subject){
            .kind = copy_member(arena, subject, "kind"),
            .namespace = copy_member(arena, subject, "namespace"),
            .name = copy_member(arena, subject, "name"),
        };
    return binding;
}

static struct map *roles_in(struct arena *arena, struct rbac *rbac, const char *namespace)
{
    struct map *roles = map_get(&rbac->namespace_index, namespace);
    if (!roles) {
        roles = arena_alloc(arena, sizeof *roles);
        map_put(arena, &rbac->namespace_index, arena_strdup(arena, namespace), roles);
    }
    return roles;
}

void rbac_add_role(struct arena *arena, struct rbac *rbac, const char *namespace, struct role role)
{
    struct role *kept = arena_alloc(arena, sizeof *kept);
    struct map *index =
        role.kind == KIND_ROLE ? roles_in(arena, rbac, text_or(namespace, "")) : &rbac->role_index;
    *kept = role;
    kept->namespace = role.kind == KIND_ROLE ? namespace : NULL;
    *VEC_PUSH(arena, &rbac->roles) = kept;
    map_put(arena, index, arena_strdup(arena, text_or(role.name, "")), kept);
}

static const char *subject_key(struct arena *arena, const struct binding *binding,
                               const struct subject *subject)
{
    if (!text_equal(subject->kind, "ServiceAccount"))
        return arena_printf(arena, "%s %s", subject->kind, subject->name);
    return arena_printf(arena, "User " ACCOUNT_USER_PREFIX "%s:%s",
                        text_or(subject->namespace, text_or(binding->namespace, "")),
                        subject->name);
}

void rbac_add_binding(struct arena *arena, struct rbac *rbac, struct binding binding)
{
    struct binding *kept = arena_alloc(arena, sizeof *kept);
    *kept = binding;
    *VEC_PUSH(arena, &rbac->bindings) = kept;
    VEC_EACH (const struct subject, subject, &kept->subjects) {
        const char *key = subject_key(arena, kept, subject);
        struct bindings *naming = map_get(&rbac->subject_index, key);
        if (!naming)
            map_put(arena, &rbac->subject_index, key, naming = arena_alloc(arena, sizeof *naming));
        *VEC_PUSH(arena, naming) = kept;
    }
}

static int compare_bindings(const void *left_pointer, const void *right_pointer)
{
    const struct binding *left = *(const struct binding *const *)left_pointer;
    const struct binding *right = *(const struct binding *const *)right_pointer;
    int order = strcmp(text_or(left->namespace, ""), text_or(right->namespace, ""));
    return order ? order : strcmp(left->name, right->name);
}

struct bindings rbac_bindings_of(struct arena *arena, const struct rbac *rbac,
                                 struct account account)
{
    struct strings groups = account_groups(arena, account);
    struct bindings all = {0};
    struct bindings distinct = {0};

    for (size_t i = 0; i <= groups.count; i++) {
        const struct bindings *naming = map_get(
            &rbac->subject_index,
            i < groups.count ? arena_printf(arena, "Group %s", groups.items[i])
                             : arena_printf(arena, "User %s", account_user(arena, account)));
        for (size_t j = 0; naming && j < naming->count; j++)
            *VEC_PUSH(arena, &all) = naming->items[j];
    }
    if (all.count > 1)
        qsort(all.items, all.count, VEC_ITEM_SIZE(&all), compare_bindings);
    for (size_t i = 0; i < all.count; i++)
        if (i == 0 || all.items[i] != all.items[i - 1])
            *VEC_PUSH(arena, &distinct) = all.items[i];
    return distinct;
}

const struct role *rbac_role_named(const struct rbac *rbac, enum kind kind, const char *namespace,
                                   const char *name)
{
    const struct map *index = kind == KIND_ROLE
                                  ? map_get(&rbac->namespace_index, text_or(namespace, ""))
                                  : &rbac->role_index;
    return index ? map_get(index, name) : NULL;
}

const struct role *rbac_role_of(const struct rbac *rbac, const struct binding *binding)
{
    return rbac_role_named(rbac, binding->role_kind, binding->namespace, binding->role_name);
}

/* What follows `prefix` in `text`, or NULL. Takes NULL for `text`, so that calls chain. */
static const char *after(const char *text, const char *prefix)
{
    return text_starts_with(text, prefix) ? text + strlen(prefix) : NULL;
}

static bool resource_matches(const char *pattern, struct resource resource)
{
    if (text_equal(pattern, "*"))
        return true;
    if (!*resource.subresource)
        return text_equal(pattern, resource.name);
    return text_equal(after(pattern, "*/"), resource.subresource) ||
           text_equal(after(after(pattern, resource.name), "/"), resource.subresource);
}

bool rule_covers(const struct rule *rule, struct resource resource)
{
    if (!strings_have(&rule->groups, resource.group) && !strings_have(&rule->groups, "*"))
        return false;
    VEC_EACH (const char *const, pattern, &rule->resources)
        if (resource_matches(*pattern, resource))
            return true;
    return false;
}

bool rule_has_verb(const struct rule *rule, const char *verb)
{
    return strings_have(&rule->verbs, verb) || strings_have(&rule->verbs, "*");
}

bool rule_has_name(const struct rule *rule, const char *name)
{
    /* The server compares resourceNames with the request's name, be that "". */
    return rule->names.count == 0 || strings_have(&rule->names, text_or(name, ""));
}

bool role_allows(const struct role *role, struct permission permission)
{
    if (!role)
        return false;
    VEC_EACH (const struct rule, rule, &role->rules)
        if (rule_covers(rule, permission.resource) && rule_has_verb(rule, permission.verb) &&
            rule_has_name(rule, permission.name))
            return true;
    return false;
}

static bool subject_includes(const struct subject *subject, const char *default_namespace,
                             struct account account)
{
    const char *name = subject->name;
    if (text_equal(subject->kind, "ServiceAccount"))
        return account_equal(
            account, (struct account){text_or(subject->namespace, default_namespace), name});
    if (text_equal(subject->kind, "User"))
        return text_equal(
            after(after(after(name, "system:serviceaccount:"), account.namespace), ":"),
            account.name);
    return text_equal(subject->kind, "Group") &&
           (text_equal(name, "system:authenticated") ||
            text_equal(name, "system:serviceaccounts") ||
            text_equal(after(name, "system:serviceaccounts:"), account.namespace));
}

bool binding_includes(const struct binding *binding, struct account account)
{
    VEC_EACH (const struct subject, subject, &binding->subjects)
        if (subject_includes(subject, binding->namespace, account))
            return true;
    return false;
}

bool binding_reaches(const struct binding *binding, const char *namespace)
{
    return !binding->namespace || text_equal(binding->namespace, namespace);
}

const struct role *rbac_role_held(const struct rbac *rbac, const struct binding *binding,
                                  struct account account)
{
    return binding->kind == KIND_CLUSTER_ROLE_BINDING && binding_includes(binding, account)
               ? rbac_role_of(rbac, binding)
               : NULL;
}

const char *role_text(struct arena *arena, const struct role *role)
{
    return arena_printf(arena, "%s %s%s%s", kind_info(role->kind)->name,
                        text_or(role->namespace, ""), role->namespace ? "/" : "", role->name);
}

const char *binding_text(struct arena *arena, const struct binding *binding)
{
    return arena_printf(arena, "%s %s%s%s", kind_info(binding->kind)->name,
                        text_or(binding->namespace, ""), binding->namespace ? "/" : "",
                        binding->name);
}

bool role_selects(const struct role *role, const cJSON *labels)
{
    const cJSON *selector;
    cJSON_ArrayForEach (selector, role->selectors)
        if (selector_matches(selector, labels))
            return true;
    return false;
}
