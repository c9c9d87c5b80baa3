/* Who manages an install, and which fix that manager will not undo. */
#ifndef DRARBAC_CHECK_OWNER_H
#define DRARBAC_CHECK_OWNER_H

#include "drarbac/check/report.h"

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
/* The remark's code. */
const char *owner_code(enum owner_kind kind);
/* The kubectl manager that holds a role's rules after an edit by hand, or NULL. */
const char *owner_hand_edit(const cJSON *role);
/* The chart that the object's labels name. */
struct origin origin_of(struct arena *arena, const struct finding *finding, const cJSON *object);

/* Sentences on how to get `permissions` into the install itself. Uses the finding's origin. */
const char *owner_advice(struct arena *arena, struct owner owner, const struct finding *finding,
                         const struct permissions *permissions);
/* The values key that takes extra rules; NULL, with an error, if the finding's chart has none. */
MUST_CHECK const char *origin_rules_key(struct arena *arena, const struct origin *origin,
                                        struct error *error);

#endif
