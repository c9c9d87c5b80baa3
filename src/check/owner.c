#include "drarbac/check/owner.h"

#include <string.h>

static bool has_manager(const cJSON *object, const char *manager)
{
    const cJSON *entries = json_array(object, "metadata.managedFields");
    const cJSON *entry;
    cJSON_ArrayForEach (entry, entries)
        if (text_equal(json_string(entry, "manager"), manager))
            return true;
    return false;
}

/* The first manager of a role's rules, or a binding's subjects, for which `wanted` holds, or NULL.
 */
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

static const char *rendered_chart(struct arena *arena, const cJSON *object)
{
    (void)arena;
    return text_equal(object_label(object, "app.kubernetes.io/managed-by"), "Helm")
               ? "a rendered Helm chart"
               : NULL;
}

/* Marks stack, as when Flux drives Helm, so the outermost owners come first. */
static const struct {
    enum diagnostic_id id;
    bool may_use_chart;
    const char *(*recognise)(struct arena *arena, const cJSON *object);
    const char *place; /* where a lasting change goes */
} owners[] = {
    [OWNER_FLUX_HELM_RELEASE] = {DIAGNOSTIC_OWNER_FLUX_HELM_RELEASE, true, flux_helm_release,
                                 "in git, in the HelmRelease's spec.values or chart version"},
    [OWNER_FLUX_KUSTOMIZATION] = {DIAGNOSTIC_OWNER_FLUX_KUSTOMIZATION, true, flux_kustomization,
                                  "in git, as Flux reverts edits"},
    [OWNER_ARGO_CD] = {DIAGNOSTIC_OWNER_ARGO_CD, true, argo_cd,
                       "in git, as the next sync reverts edits"},
    [OWNER_RANCHER] = {DIAGNOSTIC_OWNER_RANCHER, true, rancher,
                       "in the chart or manifest that it deploys"},
    [OWNER_KOPS] = {DIAGNOSTIC_OWNER_KOPS, false, kops,
                    "in kops itself, as its next update undoes edits"},
    [OWNER_GARDENER] = {DIAGNOSTIC_OWNER_GARDENER, false, gardener, "in a newer Gardener"},
    [OWNER_OPENSHIFT] = {DIAGNOSTIC_OWNER_OPENSHIFT, false, openshift, "in a platform update"},
    [OWNER_ADDON_MANAGER] = {DIAGNOSTIC_OWNER_ADDON_MANAGER, false, addon_manager,
                             "in the addon's file"},
    [OWNER_OPERATOR] = {DIAGNOSTIC_OWNER_OPERATOR, false, an_operator,
                        "in the operator's resource or version"},
    [OWNER_HELM] = {DIAGNOSTIC_OWNER_HELM, true, helm,
                    "in the chart or its values, as an edit to the role breaks the next upgrade"},
    [OWNER_RENDERED_CHART] = {DIAGNOSTIC_OWNER_RENDERED_CHART, true, rendered_chart,
                              "in the chart or values that it is rendered from"},
};

bool owner_of(struct arena *arena, const cJSON *object, struct owner *owner)
{
    for (size_t i = 0; i < COUNT_OF(owners); i++) {
        const char *text = owners[i].recognise(arena, object);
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

enum diagnostic_id owner_diagnostic(enum owner_kind kind)
{
    return owners[kind].id;
}

struct chart_origin chart_origin_of(struct arena *arena, const struct install *install,
                                    const cJSON *object)
{
    const char *label =
        text_or(object_label(object, "helm.sh/chart"), object_label(object, "chart"));
    const struct vendor *vendor = install->release.vendor;
    struct chart_origin origin = {.chart = label};

    /* NAME-VERSION, where both may hold hyphens. */
    for (const char *at = label; at && !origin.version.known && (at = strchr(at, '-')); at++) {
        origin.version = version_parse(at + 1);
        if (origin.version.known)
            origin.chart = arena_strndup(arena, label, (size_t)(at - label));
    }
    VEC_EACH (const struct chart, chart, &install->component->charts)
        if (text_equal(chart->chart, origin.chart) &&
            (!chart->vendor || (vendor && text_equal(chart->vendor, vendor->name))))
            origin.known = chart;
    return origin;
}

const char *chart_rules_key(struct arena *arena, const struct chart_origin *origin,
                            struct error *error)
{
    const struct chart *chart = origin->known;

    if (!origin->chart)
        error_set(error, "no helm.sh/chart label says which chart it came from");
    else if (!chart)
        error_set(error, "the catalog knows no values key of chart %s", origin->chart);
    else if (!chart->rules_key)
        error_set(error, "its %s chart has no values key for extra rules", origin->chart);
    else if (origin->version.known &&
             !version_within(origin->version, chart->rules_key_from, (struct version){0}))
        error_set(error, "chart %s ignores %s before %s, and this is %s", origin->chart,
                  chart->rules_key, version_text(arena, chart->rules_key_from),
                  version_text(arena, origin->version));
    else if (origin->lacks_cluster_role)
        error_set(error, "the install has no ClusterRole bound for %s to add to", chart->rules_key);
    else
        return chart->rules_key;
    return NULL;
}

/* The first release of the chart, or else of kops, that ships all of them; or none. */
static struct version first_shipped(const struct accesses *accesses,
                                    const struct permissions *permissions, bool in_chart)
{
    struct version first = {0};
    VEC_EACH (const struct access, access, accesses) {
        if (!access->requirement || !permissions_have(permissions, access->question->permission))
            continue;
        const struct need *need = access->requirement->need;
        struct version from = !need      ? (struct version){0}
                              : in_chart ? need->in_chart
                                         : need->in_kops;
        if (!from.known)
            return from;
        if (version_compare(from, first) > 0)
            first = from;
    }
    return first;
}

static const char *chart_advice(struct arena *arena, const struct chart_origin *origin,
                                struct version first, const struct permissions *permissions)
{
    struct strings ways = {0};
    struct error why;
    const char *key = chart_rules_key(arena, origin, &why);
    size_t cluster_wide = 0;

    VEC_EACH (const struct permission, permission, permissions)
        cluster_wide += !permission->namespace;
    if (origin->known && first.known && version_compare(origin->version, first) < 0)
        strings_add(
            arena, &ways,
            arena_printf(arena, "upgrade to chart %s or later", version_text(arena, first)));
    if (key && cluster_wide > 0)
        strings_add(arena, &ways,
                    arena_printf(arena, "append the %srules to %s",
                                 cluster_wide < permissions->count ? "cluster-wide " : "", key));
    if (ways.count > 0)
        return arena_printf(arena, ": %s", strings_join(arena, &ways, ", or "));
    if (!origin->known)
        return "";
    return arena_printf(arena, "; but %s, so keep the patch",
                        key ? arena_printf(arena, "%s takes no rule for one namespace", key)
                            : why.message);
}

const char *owner_advice(struct arena *arena, struct owner owner, const struct chart_origin *origin,
                         const struct accesses *accesses, const struct permissions *permissions)
{
    struct version in_kops = first_shipped(accesses, permissions, false);
    const char *how = "";

    if (owners[owner.kind].may_use_chart)
        how = chart_advice(arena, origin, first_shipped(accesses, permissions, true), permissions);
    else if (owner.kind == OWNER_KOPS && in_kops.known)
        how = arena_printf(arena, ": kops ships the rule from %s", version_text(arena, in_kops));
    return arena_printf(arena, "The lasting fix is %s%s.", owners[owner.kind].place, how);
}
