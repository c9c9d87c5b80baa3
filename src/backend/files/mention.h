/* Whether text that could not be used speaks of something that is being checked. */
#ifndef DRARBAC_BACKEND_MENTION_H
#define DRARBAC_BACKEND_MENTION_H

#include "drarbac/base/map.h"
#include "drarbac/catalog/catalog.h"

/* In all of these, case does not count, and the cost is linear in the text. */

/*
 * Whether it has the component's name, image, executable or marker variable. The prefix of a label
 * or an annotation, as in karpenter.sh/nodepool, does not count: other software uses those.
 */
bool mentions_component(const char *text, const struct component *component);
/* Adds a name to those that mentions_name() looks for. */
void mention_add_name(struct arena *arena, struct map *names, const char *name);
/* Whether one of the names is a whole word of it. */
bool mentions_name(const char *text, const struct map *names);

#endif
