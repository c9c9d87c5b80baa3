/* What the SARIF, JUnit and Markdown writers say alike. Nothing here is escaped for any of them. */
#ifndef DRARBAC_REPORT_CI_H
#define DRARBAC_REPORT_CI_H

#include "wording.h"

#include "drarbac/base/map.h"

/* The context, or the argument that was judged alone; else a word for what was read. */
const char *ci_source_name(const struct check_output *output, const struct cluster_report *report);
/* The verdict of a report apart from its findings: that of the search, and of any error. */
enum verdict ci_search_verdict(const struct cluster_report *report);

/* Such as "karpenter, Deployment NS/NAME". It has no version, so an upgrade does not change it. */
const char *ci_subject(struct arena *arena, const struct finding *finding);
/* Such as "1.33.0, checked as 1.35". NULL if it has no version. */
const char *ci_version(struct arena *arena, const struct finding *finding);
/* Whether the report's `fix` command would grant something that this finding lacks. */
bool ci_is_mended(const struct cluster_report *report, const struct finding *finding);

/* Its message, after the permissions that are missing if it tells the effect of that. */
const char *ci_message(struct arena *arena, const struct diagnostic *diagnostic);

/* `path` as seen from the working directory, with no "." step and ".." only at its start. */
const char *ci_relative_path(struct arena *arena, const struct check_output *output,
                             const char *path);
/* Counts `key`, which must outlive `seen`, and returns 1 the first time, 2 the next, and so on. */
size_t ci_occurrence(struct arena *arena, struct map *seen, const char *key);

#endif
