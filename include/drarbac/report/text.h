/* The part of the text report that `fix` shows too. */
#ifndef DRARBAC_REPORT_TEXT_H
#define DRARBAC_REPORT_TEXT_H

#include "drarbac/report/page.h"
#include "drarbac/report/report.h"

/* Writes each finding without its table and notes, and no patch. */
void report_write_brief(struct page *page, const struct cluster_report *report);

#endif
