/* How to change an install so that its owner will not undo it. */
#ifndef DRARBAC_EXPLAIN_OWNER_ADVICE_H
#define DRARBAC_EXPLAIN_OWNER_ADVICE_H

#include "drarbac/api/owner.h"
#include "drarbac/check/result.h"

/* The diagnostic that names such an owner. */
enum diagnostic_id owner_diagnostic(enum owner_kind kind);

/* Sentences on how to get `permissions`, which are among `accesses`, into the install itself. */
const char *owner_advice(struct arena *arena, struct owner owner, const struct chart_origin *origin,
                         const struct accesses *accesses, const struct permissions *permissions);
/* The first release of the chart, or else of kops, known to ship all of `permissions`; or none. */
struct version rules_first_shipped(const struct accesses *accesses,
                                   const struct permissions *permissions, bool in_chart);
/* The values key that takes extra cluster-wide rules; NULL, with an error, if there is none. */
MUST_CHECK const char *chart_rules_key(struct arena *arena, const struct chart_origin *origin,
                                       struct error *error);

#endif
