/* What an account's patches have to do with its finding. */
#ifndef DRARBAC_EXPLAIN_PATCHES_H
#define DRARBAC_EXPLAIN_PATCHES_H

#include "context.h"

#include "drarbac/patch/lasting.h"

/* Says so if a pass rests on a patch. `own` is NULL if the roles were not read. */
void patches_note_reliance(struct arena *arena, const struct finding *finding,
                           const struct account_rbac *own, struct diagnostics *said);
/*
 * Says which patches are no longer needed. Returns what the remaining patches grant and the
 * install's own roles do not.
 */
struct permissions patches_explain(const struct explain_context *context,
                                   const struct finding *finding, const struct account_rbac *own,
                                   struct diagnostics *said);

#endif
