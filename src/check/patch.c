#include "drarbac/check/patch.h"

#include "drarbac/base/buf.h"
#include "drarbac/base/digest.h"
#include "drarbac/base/product.h"

#include <string.h>

#define MANAGED_BY "app.kubernetes.io/managed-by"

enum { LONGEST_NAME = 253, DIGEST_DIGITS = 32 };

const char *patch_name(struct arena *arena, struct account account)
{
    /* Neither part can hold a colon, and a cut name has one more than any whole one. */
    const char *name = arena_printf(arena, PRODUCT_NAME ":%s:%s", account.namespace, account.name);
    if (strlen(name) <= LONGEST_NAME)
        return name;
    return arena_printf(arena, "%.*s:%.*s", LONGEST_NAME - DIGEST_DIGITS - 1, name, DIGEST_DIGITS,
                        digest_hex(arena, name));
}

bool patch_is_ours(const cJSON *object)
{
    return text_equal(object_label(object, MANAGED_BY), PRODUCT_NAME);
}

/* False if the rule holds anything that a patch could not. */
static bool read_rule(struct arena *arena, const struct rule *rule, struct permissions *held)
{
    VEC_EACH (const char *const, group, &rule->groups) {
        VEC_EACH (const char *const, name, &rule->resources) {
            VEC_EACH (const char *const, verb, &rule->verbs) {
                struct permission permission =
                    permission_of((struct resource){*group, *name, ""}, *verb);
                if (!permission_is_grantable(permission))
                    return false;
                permissions_add_once(arena, held, permission);
            }
        }
    }
    return rule->names.count == 0 && rule->resources.count > 0;
}

static bool read_role(struct arena *arena, const cJSON *object, struct permissions *held)
{
    struct role role = role_parse(arena, KIND_CLUSTER_ROLE, object);
    VEC_EACH (const struct rule, rule, &role.rules)
        if (!read_rule(arena, rule, held))
            return false;
    return !json_member(object, "aggregationRule");
}

static bool binding_is_intact(struct arena *arena, const cJSON *object, struct account account)
{
    struct binding binding = binding_parse(arena, KIND_CLUSTER_ROLE_BINDING, NULL, object);
    VEC_EACH (const struct subject, subject, &binding.subjects)
        if (!text_equal(subject->kind, "ServiceAccount") ||
            !account_equal(account, (struct account){subject->namespace, subject->name}))
            return false;
    return text_equal(binding.role_name, binding.name);
}

const char *patch_conflict(struct arena *arena, const struct holder *holder,
                           struct permissions *held)
{
    const struct lookup *const both[] = {holder->own_role, holder->own_binding};

    *held = (struct permissions){0};
    for (size_t i = 0; i < COUNT_OF(both); i++) {
        const struct lookup *lookup = both[i];
        if (!lookup || !lookup->object)
            continue;
        const char *kind = kind_info(lookup->kind)->name;
        if (!patch_is_ours(lookup->object))
            return arena_printf(arena,
                                "%s %s exists without the label " MANAGED_BY "=" PRODUCT_NAME, kind,
                                lookup->name);
        if (lookup->kind == KIND_CLUSTER_ROLE
                ? !read_role(arena, lookup->object, held)
                : !binding_is_intact(arena, lookup->object, holder->review.account))
            return arena_printf(arena, "%s %s was edited to hold what a patch never does", kind,
                                lookup->name);
    }
    return NULL;
}

void patch_grant(struct arena *arena, struct permissions *grants, struct permission permission)
{
    permissions_add_once(arena, grants, permission);
    if (resource_is_dra(permission.resource))
        permissions_add_once(arena, grants, permission_of(permission.resource, "get"));
}

/* The group and the verbs of the rule in which a resource belongs: "GROUP VERB...". */
static const char *rule_key(struct arena *arena, const struct permissions *permissions,
                            struct resource resource)
{
    struct strings verbs = {0};
    VEC_EACH (const struct permission, permission, permissions)
        if (resource_equal(permission->resource, resource))
            strings_add_once(arena, &verbs, permission->verb);
    strings_sort(&verbs);
    return arena_printf(arena, "%s %s", resource.group, strings_join(arena, &verbs, " "));
}

void patch_add_rules(struct arena *arena, cJSON *rules, const struct permissions *permissions)
{
    struct strings key_of_item = {0};
    struct strings keys = {0};

    VEC_EACH (const struct permission, permission, permissions) {
        const char *key = rule_key(arena, permissions, permission->resource);
        strings_add(arena, &key_of_item, key);
        strings_add_once(arena, &keys, key);
    }
    strings_sort(&keys);
    VEC_EACH (const char *const, key, &keys) {
        struct strings words = text_split(arena, *key, ' ');
        struct strings names = {0};
        for (size_t i = 0; i < key_of_item.count; i++)
            if (text_equal(key_of_item.items[i], *key))
                strings_add_once(arena, &names, permissions->items[i].resource.name);
        strings_sort(&names);

        cJSON *rule = json_add_object(rules, NULL);
        json_add_string(json_add_array(rule, "apiGroups"), NULL, words.items[0]);
        json_add_strings(rule, "resources", &names);
        json_add_strings(rule, "verbs", &(struct strings){words.items + 1, words.count - 1, 0});
    }
}

static cJSON *new_object(struct arena *arena, enum kind kind, const char *name)
{
    cJSON *object = json_new_object(arena);
    json_add_string(object, "apiVersion", RBAC_GROUP "/v1");
    json_add_string(object, "kind", kind_info(kind)->name);
    cJSON *metadata = json_add_object(object, "metadata");
    json_add_string(metadata, "name", name);
    json_add_string(json_add_object(metadata, "labels"), MANAGED_BY, PRODUCT_NAME);
    return object;
}

void patch_build(struct arena *arena, struct patch *patch)
{
    cJSON *role = new_object(arena, KIND_CLUSTER_ROLE, patch->name);
    patch_add_rules(arena, json_add_array(role, "rules"), &patch->grants);

    cJSON *binding = new_object(arena, KIND_CLUSTER_ROLE_BINDING, patch->name);
    cJSON *reference = json_add_object(binding, "roleRef");
    json_add_string(reference, "apiGroup", RBAC_GROUP);
    json_add_string(reference, "kind", "ClusterRole");
    json_add_string(reference, "name", patch->name);
    cJSON *subject = json_add_object(json_add_array(binding, "subjects"), NULL);
    json_add_string(subject, "kind", "ServiceAccount");
    json_add_string(subject, "name", patch->holder->review.account.name);
    json_add_string(subject, "namespace", patch->holder->review.account.namespace);

    patch->role = role;
    patch->binding = binding;
}

const char *patch_undo_command(struct arena *arena, const char *name, const struct strings *scope)
{
    struct buf command = {0};
    buf_printf(&command, "kubectl delete clusterrolebinding,clusterrole %s", name);
    VEC_EACH (const char *const, word, scope)
        if (!text_starts_with(*word, "--catalog"))
            buf_printf(&command, " %s", *word);
    return buf_take(&command, arena);
}
