/* Who manages an install, and which fix that manager will not undo. */
#ifndef DRARBAC_CHECK_OWNER_H
#define DRARBAC_CHECK_OWNER_H

#include "drarbac/check/result.h"

enum owner_kind {
    OWNER_FLUX_HELM_RELEASE,
    OWNER_FLUX_KUSTOMIZATION,
    OWNER_ARGO_CD,
    OWNER_RANCHER,
    OWNER_KOPS,
    OWNER_GARDENER,
    OWNER_OPENSHIFT,
    OWNER_ADDON_MANAGER,
    OWNER_OPERATOR,
    OWNER_HELM,
    OWNER_RENDERED_CHART,
};

struct owner {
    enum owner_kind kind;
    const char *text; /* such as "Helm release kube-system/scaler" */
};

/* Reads the marks on an object, which may be NULL. False if it bears none. */
MUST_CHECK bool owner_of(struct arena *arena, const cJSON *object, struct owner *owner);
/* The diagnostic that names such an owner. */
enum diagnostic_id owner_diagnostic(enum owner_kind kind);
/* The field manager that holds a role's rules or a binding's subjects after a hand edit; or NULL.
 */
const char *owner_hand_edit(struct arena *arena, const cJSON *object);
/* The chart that the object's labels name. */
struct chart_origin chart_origin_of(struct arena *arena, const struct install *install,
                                    const cJSON *object);

/* Sentences on how to get `permissions`, which are among `accesses`, into the install itself. */
const char *owner_advice(struct arena *arena, struct owner owner, const struct chart_origin *origin,
                         const struct accesses *accesses, const struct permissions *permissions);
/* The values key that takes extra cluster-wide rules; NULL, with an error, if the chart has none.
 */
MUST_CHECK const char *chart_rules_key(struct arena *arena, const struct chart_origin *origin,
                                       struct error *error);

#endif
