/* What is done to each rendered object: the variables and commonMetadata of Flux, and our mark. */
#ifndef DRARBAC_RENDER_POST_BUILD_H
#define DRARBAC_RENDER_POST_BUILD_H

#include "workspace.h"

/* An `edit` of struct parsing, whose context is the job. */
const char *post_build(void *job, struct arena *scratch, cJSON *object);
/* Whether post_build() would change any object of this recipe. */
bool post_build_is_needed(const struct recipe *recipe);

#endif
