#include "drarbac/api/owner.h"

#include <string.h>

#define ADDRESS_ANNOTATION "kubectl-drarbac/terraform-address"
#define REFERENCE_ANNOTATION "kubectl-drarbac/installed-by"

static void annotate(cJSON *object, const char *key, const char *value)
{
    cJSON *metadata = json_member(object, "metadata");
    cJSON *annotations = json_member(metadata, "annotations");

    if (cJSON_IsObject(metadata) && (!annotations || cJSON_IsObject(annotations)))
        json_add_string(annotations ? annotations : json_add_object(metadata, "annotations"), key,
                        value);
}

void owner_mark_terraform(cJSON *object, const char *address)
{
    annotate(object, ADDRESS_ANNOTATION, address);
}

void owner_mark_reference(cJSON *object, const char *title)
{
    annotate(object, REFERENCE_ANNOTATION, title);
}

static bool has_manager(const cJSON *object, const char *manager)
{
    const cJSON *entries = json_array(object, "metadata.managedFields");
    const cJSON *entry;
    cJSON_ArrayForEach (entry, entries)
        if (text_equal(json_string(entry, "manager"), manager))
            return true;
    return false;
}

/* The first `wanted` field manager of a role's rules or a binding's subjects, or NULL. */
static const char *grants_manager(const cJSON *object, bool (*wanted)(const char *manager))
{
    const cJSON *entries = json_array(object, "metadata.managedFields");
    const cJSON *entry;
    cJSON_ArrayForEach (entry, entries) {
        const char *manager = json_string(entry, "manager");
        if (manager &&
            (json_at(entry, "fieldsV1.f:rules") || json_at(entry, "fieldsV1.f:subjects")) &&
            wanted(manager))
            return manager;
    }
    return NULL;
}

static bool is_hand(const char *manager)
{
    return text_equal(manager, "kubectl-edit") || text_equal(manager, "kubectl-patch") ||
           text_equal(manager, "kubectl-replace") || text_equal(manager, "kubectl-set");
}

static bool is_operator(const char *manager)
{
    return strstr(manager, "operator") != NULL;
}

static bool is_kubectl(const char *manager)
{
    return text_starts_with(manager, "kubectl");
}

static bool is_kops(const char *manager)
{
    return text_equal(manager, "kops");
}

static bool is_anyone(const char *manager)
{
    return *manager;
}

static const char *qualified(struct arena *arena, const char *what, const char *namespace,
                             const char *name)
{
    if (!name)
        return NULL;
    return arena_printf(arena, "%s %s%s%s", what, text_or(namespace, ""),
                        text_is_empty(namespace) ? "" : "/", name);
}

static const char *terraform(struct arena *arena, const cJSON *object)
{
    return qualified(arena, "Terraform's", NULL, object_annotation(object, ADDRESS_ANNOTATION));
}

static const char *terraform_release(struct arena *arena, const cJSON *object)
{
    const char *text = terraform(arena, object);
    return text && (strstr(text, " helm_release.") || strstr(text, ".helm_release.")) ? text : NULL;
}

static const char *flux_helm_release(struct arena *arena, const cJSON *object)
{
    return qualified(arena, "Flux HelmRelease",
                     object_label(object, "helm.toolkit.fluxcd.io/namespace"),
                     object_label(object, "helm.toolkit.fluxcd.io/name"));
}

static const char *flux_kustomization(struct arena *arena, const cJSON *object)
{
    return qualified(arena, "Flux Kustomization",
                     object_label(object, "kustomize.toolkit.fluxcd.io/namespace"),
                     object_label(object, "kustomize.toolkit.fluxcd.io/name"));
}

static const char *argo_cd(struct arena *arena, const cJSON *object)
{
    /* APP:GROUP/KIND:NAMESPACE/NAME. One copied from another object tracks nothing. */
    const char *id = object_annotation(object, "argocd.argoproj.io/tracking-id");
    if (id && text_equal(text_base_name(id), object_name(object)))
        return qualified(arena, "Argo CD application", NULL, text_split(arena, id, ':').items[0]);
    if (object_label(object, "argocd.argoproj.io/instance") ||
        has_manager(object, "argocd-controller"))
        return "Argo CD";
    return NULL;
}

static const char *rancher(struct arena *arena, const cJSON *object)
{
    (void)arena;
    return object_label(object, "objectset.rio.cattle.io/hash") ? "Rancher or k3s" : NULL;
}

static const char *kops(struct arena *arena, const cJSON *object)
{
    (void)arena;
    return text_equal(object_label(object, "app.kubernetes.io/managed-by"), "kops") ||
                   object_label(object, "addon.kops.k8s.io/name") || has_manager(object, "kops")
               ? "kops"
               : NULL;
}

static const char *gardener(struct arena *arena, const cJSON *object)
{
    (void)arena;
    return object_annotation(object, "resources.gardener.cloud/origin") ? "Gardener" : NULL;
}

static const char *openshift(struct arena *arena, const cJSON *object)
{
    const cJSON *annotations = json_at(object, "metadata.annotations");
    const cJSON *annotation;
    (void)arena;
    cJSON_ArrayForEach (annotation, annotations)
        if (text_starts_with(annotation->string, "include.release.openshift.io/"))
            return "OpenShift";
    return NULL;
}

static const char *addon_manager(struct arena *arena, const cJSON *object)
{
    const char *mode = object_label(object, "addonmanager.kubernetes.io/mode");
    return mode ? arena_printf(arena, "the addon manager (mode %s)", mode) : NULL;
}

static const char *an_operator(struct arena *arena, const cJSON *object)
{
    const cJSON *references = json_array(object, "metadata.ownerReferences");
    const cJSON *reference;
    cJSON_ArrayForEach (reference, references)
        if (cJSON_IsTrue(json_member(reference, "controller")))
            return arena_printf(arena, "the operator of %s %s",
                                text_or(json_string(reference, "kind"), "resource"),
                                text_or(json_string(reference, "name"), ""));
    return qualified(arena, "the operator", NULL, grants_manager(object, is_operator));
}

static const char *helm(struct arena *arena, const cJSON *object)
{
    return qualified(arena, "Helm release",
                     object_annotation(object, "meta.helm.sh/release-namespace"),
                     object_annotation(object, "meta.helm.sh/release-name"));
}

static const char *a_reference(struct arena *arena, const cJSON *object)
{
    (void)arena;
    return object_annotation(object, REFERENCE_ANNOTATION);
}

static const char *rendered_chart(struct arena *arena, const cJSON *object)
{
    (void)arena;
    return text_equal(object_label(object, "app.kubernetes.io/managed-by"), "Helm")
               ? "a rendered Helm chart"
               : NULL;
}

/* Marks stack, as when Flux drives Helm, so the outermost owners come first. */
static const char *(*const recognisers[])(struct arena *arena, const cJSON *object) = {
    [OWNER_TERRAFORM_RELEASE] = terraform_release,
    [OWNER_TERRAFORM] = terraform,
    [OWNER_FLUX_HELM_RELEASE] = flux_helm_release,
    [OWNER_FLUX_KUSTOMIZATION] = flux_kustomization,
    [OWNER_ARGO_CD] = argo_cd,
    [OWNER_RANCHER] = rancher,
    [OWNER_KOPS] = kops,
    [OWNER_GARDENER] = gardener,
    [OWNER_OPENSHIFT] = openshift,
    [OWNER_ADDON_MANAGER] = addon_manager,
    [OWNER_OPERATOR] = an_operator,
    [OWNER_HELM] = helm,
    [OWNER_REFERENCE] = a_reference,
    [OWNER_RENDERED_CHART] = rendered_chart,
};

bool owner_of(struct arena *arena, const cJSON *object, struct owner *owner)
{
    for (size_t i = 0; i < COUNT_OF(recognisers); i++) {
        const char *text = recognisers[i](arena, object);
        if (text) {
            *owner = (struct owner){(enum owner_kind)i, text};
            return true;
        }
    }
    return false;
}

const char *owner_hand_edit(struct arena *arena, const cJSON *object)
{
    struct owner owner;

    /* kops applies the rules whole, so if they are no longer its own, another tool changed them. */
    if (has_manager(object, "kops"))
        return grants_manager(object, is_kops) ? NULL : grants_manager(object, is_anyone);
    /* These never write through kubectl, so even `kubectl apply` went behind their back. */
    bool writes_itself = owner_of(arena, object, &owner) &&
                         (owner.kind == OWNER_HELM || owner.kind == OWNER_FLUX_HELM_RELEASE ||
                          owner.kind == OWNER_FLUX_KUSTOMIZATION);
    return grants_manager(object, writes_itself && cJSON_GetArraySize(json_array(
                                                       object, "metadata.managedFields")) > 1
                                      ? is_kubectl
                                      : is_hand);
}
