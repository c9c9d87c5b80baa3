/* The table at the top of the Markdown report. All that is returned is Markdown. */
#ifndef DRARBAC_REPORT_MARKDOWN_TABLE_H
#define DRARBAC_REPORT_MARKDOWN_TABLE_H

#include "drarbac/report/format.h"

/* A row for each finding, worst first. Those beyond `most_bytes` are only counted. */
const char *markdown_table(struct arena *arena, const struct check_output *output,
                           size_t most_bytes);
/* Such as "GAPS with release 1.35". */
const char *markdown_verdict(struct arena *arena, const struct cluster_report *report,
                             const struct finding *finding);
/* Such as "5 more rows (2 GAPS, 3 OK)", from a count for each verdict. */
const char *markdown_counts(struct arena *arena, const size_t *by_verdict, const char *noun);

#endif
