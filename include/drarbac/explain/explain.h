/* What stands behind a check's answers: causes, owners, and grants that will not last. */
#ifndef DRARBAC_EXPLAIN_EXPLAIN_H
#define DRARBAC_EXPLAIN_EXPLAIN_H

#include "drarbac/check/options.h"
#include "drarbac/check/result.h"
#include "drarbac/check/source.h"

/*
 * Adds to each finding what its roles and bindings tell, which it reads from the source of the
 * check. It never changes a verdict, and a source that fails now only leaves causes unknown.
 */
void explain_result(struct arena *arena, const struct check_options *options,
                    const struct source *source, struct check_result *result);

#endif
