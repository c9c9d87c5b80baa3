#include "drarbac/plan/policy.h"

#include <string.h>

#define WHY_AWS_AUTH "access to aws-auth, which says who may use the cluster"

/* Whether `word` is among the words of `list`, each of which stands between spaces. */
static bool is_among(const char *word, const char *list)
{
    size_t length = strlen(word);
    for (const char *at = list; length > 0 && (at = strstr(at + 1, word));)
        if (at[-1] == ' ' && at[length] == ' ')
            return true;
    return false;
}

static bool runs_containers(struct resource resource)
{
    return is_among(resource.name, " pods replicationcontrollers deployments daemonsets "
                                   "statefulsets replicasets jobs cronjobs ") &&
           (!*resource.subresource || text_equal(resource.subresource, "ephemeralcontainers"));
}

static bool is_config_map(struct resource resource)
{
    return text_equal(resource.name, "configmaps");
}

/* On EKS it maps cloud identities to users, so whoever can write it can become anyone. */
static bool is_aws_auth(struct resource resource, const char *name)
{
    return is_config_map(resource) && text_equal(name, "aws-auth");
}

const char *policy_forbids(struct permission permission)
{
    struct resource resource = permission.resource;
    bool changes = is_among(permission.verb, " create update patch ");

    if (!resource_is_plain(resource) || strchr(permission.verb, '*') ||
        (permission.namespace && !name_is_label(permission.namespace)) ||
        (permission.name && (!*permission.name || strpbrk(permission.name, "$ {}%/*"))))
        return "a wildcard or an invalid name";
    if (!*resource.group && text_equal(resource.name, "secrets"))
        return "access to Secrets";
    if (text_equal(resource.subresource, "token") ||
        is_among(resource.group, " authentication.k8s.io oauth.openshift.io "))
        return "access to tokens";
    if (is_among(resource.group,
                 " " RBAC_GROUP " admissionregistration.k8s.io certificates.k8s.io "))
        return "access to RBAC, admission or certificate objects";
    if (is_among(permission.verb, " escalate bind ") ||
        text_starts_with(permission.verb, "impersonate"))
        return "a way to gain other rights";
    if (is_among(resource.subresource, " exec attach portforward proxy "))
        return "a way into pods or nodes";
    if (changes && runs_containers(resource))
        return "a way to run any container";
    if (is_aws_auth(resource, permission.name))
        return WHY_AWS_AUTH;
    return NULL;
}

enum consent policy_consent(const struct finding *finding, const struct access *access,
                            const char **why)
{
    const struct requirement *requirement = access->requirement;
    struct permission permission = access->question->permission;
    bool is_read = verb_is_read(permission.verb);

    *why = policy_forbids(permission);
    /* A rule for `create` has no name, so the permission does not show what it is for. */
    if (!*why && is_aws_auth(permission.resource, requirement->object_name))
        *why = WHY_AWS_AUTH;
    if (!*why && !is_read && requirement->origin == ORIGIN_LOG)
        *why = "a write that only a log knows of";
    if (!*why && requirement->origin == ORIGIN_LOG && *permission.resource.subresource)
        *why = "a read of a subresource that only a log knows of";
    if (!*why && requirement->origin == ORIGIN_LOG && is_config_map(permission.resource) &&
        !permission.name)
        *why = "a read of all ConfigMaps that only a log knows of";
    if (!*why && requirement->name_is_chosen &&
        !text_equal(permission.namespace, finding->install->principal->account.namespace))
        *why = "for a name that the workload chose outside its own namespace";
    if (*why)
        return CONSENT_NEVER;
    if (!is_read || access->level != NEED_REQUIRED)
        return CONSENT_WRITES;
    /* Whoever can list nodes was given cluster-wide reads by an admin before. */
    return permission_is_cluster_wide_read(permission) && requirement->origin == ORIGIN_CATALOG &&
                   finding->should_list_nodes && finding->lists_nodes
               ? CONSENT_NONE
               : CONSENT_NAME;
}

static bool need_names(const struct need *need, struct permission permission)
{
    VEC_EACH (const struct resource, resource, &need->resources)
        if (text_equal(resource->name, permission.resource.name) &&
            text_equal(resource->subresource, permission.resource.subresource))
            return strings_have(&need->verbs, permission.verb);
    return false;
}

bool policy_catalog_names(const struct component *component, struct permission permission)
{
    VEC_EACH (const struct need, need, &component->needs)
        if (need_names(need, permission))
            return true;
    return false;
}

bool policy_may_have_granted(const struct component *component, struct permission permission)
{
    /* The first release granted any such read that a catalog named, also of RBAC objects. */
    if (permission_is_cluster_wide_read(permission) && resource_is_plain(permission.resource) &&
        *permission.resource.group)
        return true;
    if (policy_forbids(permission))
        return false;
    /* An account of no known component may have been patched as any. */
    return policy_catalog_names(component, permission) || verb_is_read(permission.verb) ||
           !component->name;
}
