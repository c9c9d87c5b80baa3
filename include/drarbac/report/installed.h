/* What `fix` and `prune` show before they ask. */
#ifndef DRARBAC_REPORT_INSTALLED_H
#define DRARBAC_REPORT_INSTALLED_H

#include "drarbac/patch/installed.h"
#include "drarbac/plan/plan.h"
#include "drarbac/report/page.h"

/* Which cluster is about to be changed. `context` may be NULL. */
void report_write_context(struct page *page, const char *context, const char *server);
/* What each account would gain, with the writes set apart from the reads. */
void report_write_gains(struct page *page, const struct plan *plan);
/* Each patch in the cluster, with its state, the reason for that, and what it grants. */
void report_write_installed(struct page *page, const struct installed_patches *patches);

#endif
