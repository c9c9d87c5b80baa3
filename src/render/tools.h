/* helm and kustomize. Each returns what the tool printed, or NULL with the job's error set. */
#ifndef DRARBAC_RENDER_TOOLS_H
#define DRARBAC_RENDER_TOOLS_H

#include "workspace.h"

/* helm.c */

/* Why the recipe's names cannot be given to helm, as a clause; or NULL. */
const char *helm_obstacle(struct arena *arena, const struct recipe *recipe);
/* Whether a chart's other dependencies may matter too, and not only those of a component. */
bool helm_needs_all(const struct recipe *recipe, const struct interest *interest);
const char *helm_template(struct job *job);

/* kustomize.c */

/* Builds the recipe's source from a copy of the selected parts. */
const char *kustomize_build(struct job *job, const struct selection *selection);
/* Builds `manifests` under a kustomization that has the fields of `edits`. */
const char *kustomize_edit(struct job *job, const char *manifests, const cJSON *edits);

#endif
