/* The words that all formats for people share, so that they cannot disagree. Nothing is escaped. */
#ifndef DRARBAC_REPORT_WORDING_H
#define DRARBAC_REPORT_WORDING_H

#include "drarbac/report/format.h"

/* Such as "GAPS". */
const char *verdict_word(enum verdict verdict);
/* Such as "2 warnings". */
const char *counted(struct arena *arena, size_t count, const char *noun);
/* Whether its message is the effect of lacking its permissions. */
bool diagnostic_tells_of_missing(const struct diagnostic *diagnostic);
/* Such as "Missing" or "Cause". */
const char *diagnostic_label(const struct diagnostic *diagnostic);
/* Such as "with release 1.35". NULL if the finding is about the present. */
const char *finding_supposition(struct arena *arena, const struct finding *finding);
/* "The cluster" or "The files": the heading of what concerns no one finding. */
const char *source_heading(const struct cluster_report *report);
/* A sentence that ends in a colon, to stand before the report's `fix` command. */
const char *fix_invitation(const struct check_output *output, const struct cluster_report *report);

#endif
