/*
 * A keeper deletes an object of its own once it no longer makes it: a Helm release, or a Flux
 * Kustomization or Argo CD Application that prunes. It is named by one word, which a snapshot adds
 * to its interest, in TOPIC_RBAC, if a verdict rests on one of its objects.
 */
#ifndef DRARBAC_SNAPSHOT_KEEPER_H
#define DRARBAC_SNAPSHOT_KEEPER_H

#include "drarbac/install/recipe.h"

const char *keeper_of_release(struct arena *arena, const char *namespace, const char *name);
/* The one that the reference is, or NULL. `namespace` is the reference's own. */
const char *keeper_of_reference(struct arena *arena, const struct document *reference,
                                const char *namespace, const struct recipe *recipe);
/* Those whose marks the object bears, less those that it tells to spare it. It may be NULL. */
struct strings keepers_of_object(struct arena *arena, const cJSON *object);

#endif
