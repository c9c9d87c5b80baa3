/*
 * A keeper is an installer that deletes the objects that it no longer renders: a Helm release, or a
 * Flux Kustomization or Argo CD Application that prunes. Each has a one-word name, such as
 * "helm/kube-system/scaler". If a verdict depends on one of its objects, the snapshot adds that
 * word to its interest, in TOPIC_RBAC.
 */
#ifndef DRARBAC_SNAPSHOT_KEEPER_H
#define DRARBAC_SNAPSHOT_KEEPER_H

#include "drarbac/install/recipe.h"

const char *keeper_of_release(struct arena *arena, const char *namespace, const char *name);
/* The reference's name as a keeper; NULL if it deletes nothing. `namespace` is its own. */
const char *keeper_of_reference(struct arena *arena, const struct document *reference,
                                const char *namespace, const struct recipe *recipe);
/*
 * The keepers that the object's labels and annotations name, except those that it tells not to
 * delete it, as helm.sh/resource-policy does. `object` may be NULL.
 */
struct strings keepers_of_object(struct arena *arena, const cJSON *object);

#endif
