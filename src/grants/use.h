/* What a grant is good for, and what harm it can do. */
#ifndef DRARBAC_GRANTS_USE_H
#define DRARBAC_GRANTS_USE_H

#include "drarbac/grants/grants.h"

/* Sets `use` and `covers_need` from the grant's permission. */
void grant_classify(struct arena *arena, const struct finding *finding, struct grant *grant);
/* How the permission leads to more rights, as a phrase; or NULL. */
const char *grant_danger(struct permission permission);

#endif
