/* What Flux does to each object after a build: its variables, then its commonMetadata. */
#ifndef DRARBAC_RENDER_POST_BUILD_H
#define DRARBAC_RENDER_POST_BUILD_H

#include "workspace.h"

/* An `edit` of struct parsing, whose context is the job. */
const char *post_build(void *job, struct arena *scratch, cJSON *object);

#endif
