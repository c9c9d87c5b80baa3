/* The words that all formats for people share, so that they cannot disagree. Nothing is escaped. */
#ifndef DRARBAC_REPORT_WORDING_H
#define DRARBAC_REPORT_WORDING_H

#include "drarbac/report/format.h"

/* In place of OK, for a finding in a cluster that could not be checked in full. */
#define NO_GAP_FOUND "no gap found"

/* Such as "GAPS". */
const char *verdict_word(enum verdict verdict);
/* Such as "2 warnings". */
const char *counted(struct arena *arena, size_t count, const char *noun);
/*
 * If it is too long: its first sentence, "...", and its last if that fits too, as that is often the
 * next step. A first sentence that is too long loses its middle.
 */
const char *shortened(struct arena *arena, const char *text, size_t most_bytes);
/* Whether its message is the effect of lacking its permissions. */
bool diagnostic_tells_of_missing(const struct diagnostic *diagnostic);
/* Such as "Missing" or "Cause". */
const char *diagnostic_label(const struct diagnostic *diagnostic);
/* Whether its verdict holds only after a change that has not been made. */
bool finding_is_supposed(const struct finding *finding);
/* Such as "with release 1.35", or "today, and with DRA on". NULL if no change is supposed. */
const char *finding_supposition(struct arena *arena, const struct finding *finding);
/* Whether it passes, but what was not read of its cluster may change that. */
bool finding_passes_in_doubt(const struct cluster_report *report, const struct finding *finding);
/* "cluster" or "environment". */
const char *source_noun(const struct check_output *output);
/* "The cluster" or "The files": the heading of what concerns no one finding. */
const char *source_heading(const struct cluster_report *report);
/* A sentence that ends in a colon, to stand before the report's `fix` command. */
const char *fix_invitation(const struct check_output *output, const struct cluster_report *report);

#endif
