/* What a change does to a cluster, told from a check of it today and a check of it afterwards. */
#ifndef DRARBAC_EXPLAIN_CHANGE_H
#define DRARBAC_EXPLAIN_CHANGE_H

#include "drarbac/check/result.h"

/*
 * Says of each gap and blocker in `after` whether the change brings it, notes what the change mends
 * or removes, and sets `fails_today`. It changes no verdict.
 */
void explain_change(struct arena *arena, const struct check_result *today,
                    struct check_result *after);

#endif
