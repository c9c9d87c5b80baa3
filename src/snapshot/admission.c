#include "admission.h"

#include "drarbac/api/resource.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

enum { LONGEST_LABEL = 63 };

static bool has_placeholder(const char *text)
{
    return strpbrk(text, "${<") != NULL;
}

static bool is_path_segment(const char *name)
{
    return *name && !text_equal(name, ".") && !text_equal(name, "..") &&
           (!strpbrk(name, "/%") || has_placeholder(name));
}

static bool is_label_value(const char *text)
{
    size_t length = strlen(text);

    if (length == 0 || has_placeholder(text))
        return true;
    for (const char *at = text; *at; at++)
        if (!isalnum((unsigned char)*at) && !strchr("-_.", *at))
            return false;
    return length <= LONGEST_LABEL && isalnum((unsigned char)text[0]) &&
           isalnum((unsigned char)text[length - 1]);
}

static bool is_label_key(struct arena *arena, const char *key)
{
    const char *slash = strchr(key, '/');
    const char *name = slash ? slash + 1 : key;

    return has_placeholder(key) ||
           (*name && is_label_value(name) &&
            (!slash || name_is_subdomain(arena_strndup(arena, key, (size_t)(slash - key)))));
}

static bool is_text(const cJSON *node)
{
    return cJSON_IsString(node) || cJSON_IsNull(node);
}

static const char *labels_problem(struct arena *arena, const cJSON *labels)
{
    const cJSON *label;

    if (labels && !cJSON_IsObject(labels))
        return "its labels are not a map";
    cJSON_ArrayForEach (label, labels)
        if (!is_label_key(arena, label->string) || !is_text(label) ||
            !is_label_value(text_or(cJSON_GetStringValue(label), "")))
            return arena_printf(arena, "the label %s is not valid", label->string);
    return NULL;
}

static const char *metadata_problem(struct arena *arena, const cJSON *object)
{
    const cJSON *annotations = json_at(object, "metadata.annotations");
    const cJSON *annotation;

    if (!is_path_segment(object_name(object)))
        return "its name is not valid";
    if (annotations && !cJSON_IsObject(annotations))
        return "its annotations are not a map";
    cJSON_ArrayForEach (annotation, annotations) {
        char *key = arena_strdup(arena, annotation->string);
        for (char *at = key; *at; at++)
            *at = (char)tolower((unsigned char)*at);
        if (!is_label_key(arena, key) || !is_text(annotation))
            return arena_printf(arena, "the annotation %s is not valid", annotation->string);
    }
    return labels_problem(arena, json_at(object, "metadata.labels"));
}

static bool has_items(const cJSON *object, const char *key)
{
    const cJSON *list = json_array(object, key);
    return list && list->child;
}

static const char *rule_problem(enum kind kind, const cJSON *rule)
{
    const cJSON *urls = json_member(rule, "nonResourceURLs");

    if (!has_items(rule, "verbs"))
        return "a rule has no verbs";
    if (urls && !cJSON_IsArray(urls))
        return "nonResourceURLs is not a list";
    if (!urls || !urls->child)
        return !has_items(rule, "apiGroups")   ? "a rule has no apiGroups"
               : !has_items(rule, "resources") ? "a rule has no resources"
                                               : NULL;
    if (kind == KIND_ROLE)
        return "a Role cannot have nonResourceURLs";
    if (has_items(rule, "apiGroups") || has_items(rule, "resources") ||
        has_items(rule, "resourceNames"))
        return "a rule has both resources and nonResourceURLs";
    return NULL;
}

static const char *selector_problem(struct arena *arena, const cJSON *selector)
{
    const cJSON *expressions = json_array(selector, "matchExpressions");
    const cJSON *expression;

    cJSON_ArrayForEach (expression, expressions) {
        const char *test = json_string(expression, "operator");
        bool is_valid = has_items(expression, "values")
                            ? text_equal(test, "In") || text_equal(test, "NotIn")
                            : text_equal(test, "Exists") || text_equal(test, "DoesNotExist");
        if (!is_valid || !is_label_key(arena, text_or(json_string(expression, "key"), "")))
            return "an expression of its aggregationRule is not valid";
    }
    return labels_problem(arena, json_member(selector, "matchLabels"));
}

static const char *role_problem(struct arena *arena, enum kind kind, const cJSON *role)
{
    const cJSON *rules = json_array(role, "rules");
    const cJSON *aggregation =
        kind == KIND_CLUSTER_ROLE ? json_member(role, "aggregationRule") : NULL;
    const cJSON *selectors = json_array(aggregation, "clusterRoleSelectors");
    const char *problem = NULL;
    const cJSON *item;

    if (aggregation && !has_items(aggregation, "clusterRoleSelectors"))
        return "its aggregationRule has no selector";
    cJSON_ArrayForEach (item, rules)
        problem = problem ? problem : rule_problem(kind, item);
    cJSON_ArrayForEach (item, selectors)
        problem = problem ? problem : selector_problem(arena, item);
    return problem;
}

/* The server fills in an apiGroup that is left out. */
static bool has_api_group(const cJSON *reference, const char *wanted)
{
    const cJSON *group = json_member(reference, "apiGroup");
    return !group ||
           (cJSON_IsString(group) && text_equal(text_or(group->valuestring, wanted), wanted));
}

static const char *subject_problem(enum kind kind, const cJSON *subject)
{
    const char *subject_kind = json_string(subject, "kind");
    const char *name = json_string(subject, "name");

    if (text_is_empty(name))
        return "a subject has no name";
    if (text_equal(subject_kind, "User") || text_equal(subject_kind, "Group"))
        return has_api_group(subject, RBAC_GROUP)
                   ? NULL
                   : "the apiGroup of a User or Group must be " RBAC_GROUP;
    if (!text_equal(subject_kind, "ServiceAccount"))
        return "a subject's kind must be ServiceAccount, User or Group";
    if (!has_api_group(subject, ""))
        return "a ServiceAccount subject must have no apiGroup";
    if (!name_is_subdomain(name) && !has_placeholder(name))
        return "a subject's name is not valid for a ServiceAccount";
    if (kind == KIND_CLUSTER_ROLE_BINDING && text_is_empty(json_string(subject, "namespace")))
        return "a ServiceAccount subject has no namespace";
    return NULL;
}

static const char *binding_problem(enum kind kind, const cJSON *binding)
{
    const cJSON *reference = json_member(binding, "roleRef");
    const char *role_kind = json_string(reference, "kind");
    const cJSON *subjects = json_array(binding, "subjects");
    const char *problem = NULL;
    const cJSON *subject;

    if (!reference)
        return "it has no roleRef";
    if (!has_api_group(reference, RBAC_GROUP))
        return "roleRef.apiGroup must be " RBAC_GROUP;
    if (kind == KIND_CLUSTER_ROLE_BINDING && !text_equal(role_kind, "ClusterRole"))
        return "roleRef.kind must be ClusterRole";
    if (!text_equal(role_kind, "ClusterRole") && !text_equal(role_kind, "Role"))
        return "roleRef.kind must be Role or ClusterRole";
    if (!is_path_segment(json_string(reference, "name")))
        return "roleRef.name is not valid";
    cJSON_ArrayForEach (subject, subjects)
        problem = problem ? problem : subject_problem(kind, subject);
    return problem;
}

/* Whether a word of the annotation's comma-separated list is one of `words`, in any case. */
static bool lists_any(struct arena *arena, const char *annotation, const char *words)
{
    struct strings listed = text_split(arena, text_or(annotation, ""), ',');
    struct strings wanted = text_split(arena, words, ' ');

    VEC_EACH (const char *const, item, &listed) {
        char *word = text_trim(arena, *item);
        for (char *at = word; *at; at++)
            *at = (char)tolower((unsigned char)*at);
        if (strings_have(&wanted, word))
            return true;
    }
    return false;
}

static const char *passing_hook(struct arena *arena, const cJSON *object, enum applier applier)
{
    const char *helm = object_annotation(object, "helm.sh/hook");
    const char *argo =
        applier == APPLIER_HELM ? NULL : object_annotation(object, "argocd.argoproj.io/hook");
    /* An object from a dump is in the cluster, whichever event made it. */
    bool exists = json_string(object, "metadata.uid") != NULL;

    if (applier == APPLIER_FLUX || (!helm && !argo))
        return NULL;
    /* Argo CD joins the policies of both tools. Of their hooks, its own wins. */
    if (lists_any(arena, object_annotation(object, "helm.sh/hook-delete-policy"),
                  "hook-succeeded") ||
        (applier != APPLIER_HELM &&
         lists_any(arena, object_annotation(object, "argocd.argoproj.io/hook-delete-policy"),
                   "hooksucceeded")))
        return "it is a hook, which is deleted after it has run";
    bool is_created =
        argo ? lists_any(arena, argo, "presync sync postsync") && !lists_any(arena, argo, "skip")
             : lists_any(arena, helm,
                         applier == APPLIER_ARGO_CD
                             ? "pre-install post-install pre-upgrade post-upgrade"
                             : "pre-install post-install");
    return exists || is_created
               ? NULL
               : arena_printf(arena, "it is a %s hook, which %s does not create at an install",
                              text_or(argo, helm), argo ? "Argo CD" : "Helm");
}

static bool has_flux_mark(const cJSON *object, const struct batch *batch, const char *key,
                          const char *value)
{
    return (batch->applier == APPLIER_FLUX || batch->applier == APPLIER_UNKNOWN) &&
           !json_string(object, "metadata.uid") &&
           (strcasecmp(text_or(object_annotation(object, key), ""), value) == 0 ||
            strcasecmp(text_or(object_label(object, key), ""), value) == 0);
}

const char *admission_absence(struct arena *arena, const cJSON *object, const struct batch *batch)
{
    const char *local = object_annotation(object, "config.kubernetes.io/local-config");

    if (batch->passes_kustomize && local && !text_equal(local, "false"))
        return "it is marked local-config, so kustomize drops it";
    if (has_flux_mark(object, batch, "kustomize.toolkit.fluxcd.io/ssa", "ignore") ||
        has_flux_mark(object, batch, "kustomize.toolkit.fluxcd.io/reconcile", "disabled"))
        return "it is marked so that Flux does not apply it";
    return passing_hook(arena, object, batch->applier);
}

bool admission_is_never_updated(const cJSON *object, const struct batch *batch)
{
    return has_flux_mark(object, batch, "kustomize.toolkit.fluxcd.io/ssa", "ifnotpresent");
}

const char *admission_rejection(struct arena *arena, enum kind kind, const cJSON *object)
{
    const char *problem = metadata_problem(arena, object);

    if (!problem)
        problem = kind == KIND_ROLE || kind == KIND_CLUSTER_ROLE ? role_problem(arena, kind, object)
                                                                 : binding_problem(kind, object);
    return problem ? arena_printf(arena, "the API server rejects it, because %s", problem) : NULL;
}
