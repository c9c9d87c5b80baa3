/* Who manages an object, as its labels, annotations and field managers tell. */
#ifndef DRARBAC_API_OWNER_H
#define DRARBAC_API_OWNER_H

#include "drarbac/api/object.h"

enum owner_kind {
    OWNER_TERRAFORM_RELEASE,
    OWNER_TERRAFORM,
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
    OWNER_REFERENCE, /* in files: the HelmRelease or Application whose chart was rendered */
    OWNER_RENDERED_CHART,
};

struct owner {
    enum owner_kind kind;
    const char *text; /* such as "Helm release kube-system/scaler" */
};

/* Marks an object that was read from a plan with the address of its resource. */
void owner_mark_terraform(cJSON *object, const char *address);
/* Marks an object of a rendered chart with the title of the reference that installs it. */
void owner_mark_reference(cJSON *object, const char *title);

/* What `helm template` calls a release that is given no name. */
#define UNNAMED_RELEASE "release-name"
/* On the objects of a chart that was rendered with no reference to name it. It holds the folder. */
#define UNNAMED_RELEASE_ANNOTATION "kubectl-drarbac/unnamed-release-of"
/* Reads the marks on an object, which may be NULL. False if it bears none. */
MUST_CHECK bool owner_of(struct arena *arena, const cJSON *object, struct owner *owner);
/* Who edited a role's rules or a binding's subjects by hand, as a field manager; or NULL. */
const char *owner_hand_edit(struct arena *arena, const cJSON *object);

#endif
