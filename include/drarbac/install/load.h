/* Loading a part: the names that it mentions, and the other parts that it includes. */
#ifndef DRARBAC_INSTALL_LOAD_H
#define DRARBAC_INSTALL_LOAD_H

#include "drarbac/install/part.h"

/* Loads it unless that was done, and returns it. */
struct part *part_load(struct graph *graph, struct part *part);

/* kustomization.c */

/* Fills in a part from its `spec`, which may be NULL for one that is not valid. */
void kustomization_load(struct graph *graph, struct arena *arena, struct part *part);
/* Where a kustomization looks for the chart of an item of its helmCharts, or NULL. */
const char *kustomization_chart_folder(struct arena *arena, const struct part *part,
                                       const cJSON *chart);

/* chart.c */

void chart_load(struct graph *graph, struct part *part);
/* The dependencies of a loaded chart, from Chart.yaml or an old chart's requirements.yaml. */
const cJSON *chart_dependencies(const struct part *chart);
/* The checked component that a dependency is named after, or NULL. */
const struct component *chart_dependency_component(const struct focus *focus,
                                                   const cJSON *dependency);

#endif
