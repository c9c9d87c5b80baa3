/* From the permissions that an account shall gain to changes of its patch objects. */
#ifndef DRARBAC_PLAN_OBJECTS_H
#define DRARBAC_PLAN_OBJECTS_H

#include "drarbac/plan/plan.h"

/*
 * Sets the patch's name and changes from its other members, keeping all that its objects grant
 * today. Returns NULL or, if that cannot be done safely, why not, as a clause.
 */
const char *patch_plan_changes(struct arena *arena, const struct check_result *result,
                               struct source_abilities abilities, struct patch *patch);

#endif
