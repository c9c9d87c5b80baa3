/* The check of what -f and -k give. */
#ifndef DRARBAC_CLI_INSPECT_FILES_H
#define DRARBAC_CLI_INSPECT_FILES_H

#include "settings.h"

/*
 * Gives one report for all the input or, with --each, one for each argument, which is then its
 * `context`. Any failure is in its report. Everything lives in `arena`.
 */
struct cluster_reports inspect_files(struct arena *arena, const struct settings *settings);

#endif
