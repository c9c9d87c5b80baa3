/* Many contexts, checked side by side. */
#ifndef DRARBAC_CLI_FLEET_H
#define DRARBAC_CLI_FLEET_H

#include "settings.h"

/*
 * Gives a report for each chosen context, sorted by name; they end with `arena`. It fails only if
 * the contexts cannot be chosen: a cluster's failure is in its report.
 */
MUST_CHECK bool fleet_check(struct arena *arena, const struct settings *settings,
                            struct cluster_reports *reports, struct error *error);

#endif
