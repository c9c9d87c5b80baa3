/* A whole check. Of its stages, only these call a source or an authorizer. */
#ifndef DRARBAC_CHECK_RUN_H
#define DRARBAC_CHECK_RUN_H

#include "drarbac/check/options.h"
#include "drarbac/check/result.h"
#include "drarbac/check/source.h"
#include "drarbac/patch/installed.h"

/* Finds the components and judges them. A failure is in the result, which lives in `arena`. */
struct check_result check_run(struct arena *arena, const struct check_options *options,
                              const struct source *source, const struct authorizer *authorizer);
/*
 * Finds every patch of the accounts and the namespace that `options` name, or all, and works out
 * whether each is still needed. It fails if the patches themselves cannot be listed.
 */
MUST_CHECK bool check_patches(struct arena *arena, const struct check_options *options,
                              const struct source *source, struct installed_patches *patches,
                              struct error *error);

#endif
