/* The check of what -f and -k give. */
#ifndef DRARBAC_CLI_INSPECT_FILES_H
#define DRARBAC_CLI_INSPECT_FILES_H

#include "settings.h"

/*
 * Gives one report for each environment, whose name is its `context` if there are several. With
 * --each, no two arguments share one. With --with-cluster there is one report, of that cluster. Any
 * failure is in a report. Everything lives in `arena`.
 */
struct cluster_reports inspect_files(struct arena *arena, const struct settings *settings);
/* For a patch, which is for one cluster: the only environment, or the only one that is not ok. */
const struct cluster_report *inspect_one_environment(struct arena *arena,
                                                     const struct settings *settings);

#endif
