#include "drarbac/explain/owner_advice.h"

static const struct {
    enum diagnostic_id id;
    bool may_use_chart;
    const char *place; /* where a lasting change goes */
} owners[] = {
    [OWNER_TERRAFORM_RELEASE] = {DIAGNOSTIC_OWNER_TERRAFORM, true,
                                 "in that resource's version or values"},
    [OWNER_TERRAFORM] = {DIAGNOSTIC_OWNER_TERRAFORM, false,
                         "a rule in its role's resource, or the resources that fix --dry-run -o "
                         "terraform prints"},
    [OWNER_FLUX_HELM_RELEASE] = {DIAGNOSTIC_OWNER_FLUX_HELM_RELEASE, true,
                                 "in git, in the HelmRelease's spec.values or chart version"},
    [OWNER_FLUX_KUSTOMIZATION] = {DIAGNOSTIC_OWNER_FLUX_KUSTOMIZATION, true,
                                  "in git, as Flux reverts edits"},
    [OWNER_ARGO_CD] = {DIAGNOSTIC_OWNER_ARGO_CD, true, "in git, as the next sync reverts edits"},
    [OWNER_RANCHER] = {DIAGNOSTIC_OWNER_RANCHER, true, "in the chart or manifest that it deploys"},
    [OWNER_KOPS] = {DIAGNOSTIC_OWNER_KOPS, false,
                    "in kops itself, as its next update undoes edits"},
    [OWNER_GARDENER] = {DIAGNOSTIC_OWNER_GARDENER, false, "in a newer Gardener"},
    [OWNER_OPENSHIFT] = {DIAGNOSTIC_OWNER_OPENSHIFT, false, "in a platform update"},
    [OWNER_ADDON_MANAGER] = {DIAGNOSTIC_OWNER_ADDON_MANAGER, false, "in the addon's file"},
    [OWNER_OPERATOR] = {DIAGNOSTIC_OWNER_OPERATOR, false, "in the operator's resource or version"},
    [OWNER_HELM] = {DIAGNOSTIC_OWNER_HELM, true,
                    "in the chart or its values, as an edit to the role breaks the next upgrade"},
    [OWNER_REFERENCE] = {DIAGNOSTIC_OWNER_RENDERED_CHART, true, "in its chart version or values"},
    [OWNER_RENDERED_CHART] = {DIAGNOSTIC_OWNER_RENDERED_CHART, true,
                              "in the chart or values that it is rendered from"},
};

enum diagnostic_id owner_diagnostic(enum owner_kind kind)
{
    return owners[kind].id;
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

struct version rules_first_shipped(const struct accesses *accesses,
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
    struct version in_kops = rules_first_shipped(accesses, permissions, false);
    const char *how = "";

    if (owners[owner.kind].may_use_chart)
        how = chart_advice(arena, origin, rules_first_shipped(accesses, permissions, true),
                           permissions);
    else if (owner.kind == OWNER_KOPS && in_kops.known)
        how = arena_printf(arena, ": kops ships the rule from %s", version_text(arena, in_kops));
    return arena_printf(arena, "The lasting fix is %s%s.", owners[owner.kind].place, how);
}
