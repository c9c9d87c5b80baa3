/* Getting a chart into the private folder. */
#ifndef DRARBAC_RENDER_CHART_COPY_H
#define DRARBAC_RENDER_CHART_COPY_H

#include "workspace.h"

/*
 * Fetches a chart, once for each `variant`, and returns its folder, which lasts for the run; NULL
 * on failure. Whoever changes that folder names the change in `variant`.
 */
const char *chart_pull(struct job *job, const struct remote_chart *chart, const char *variant);
/* Copies a chart's source to `to`, as it is. */
MUST_CHECK bool chart_copy(struct job *job, struct part *chart, const char *to);
/*
 * The same, with each dependency that is not in its charts/ folder. With `only_components`, those
 * that would have to be fetched are left out, unless their name or values may lead to a component.
 */
MUST_CHECK bool chart_copy_whole(struct job *job, struct part *chart, const char *to,
                                 bool only_components);
/* Whether the text is one plain word, so that helm cannot take it for a flag or a path. */
bool is_plain_name(const char *text, const char *marks);
/* Why the chart's names cannot be given to helm, as a clause; or NULL. */
const char *chart_obstacle(const struct remote_chart *chart);

#endif
