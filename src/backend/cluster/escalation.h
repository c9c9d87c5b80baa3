/* Kubernetes lets a caller grant only what RBAC gives them, unless they may escalate and bind. */
#ifndef DRARBAC_BACKEND_ESCALATION_H
#define DRARBAC_BACKEND_ESCALATION_H

#include "drarbac/plan/change.h"
#include "live.h"

#define HAND_OVER "hand the patch to an admin: add --dry-run to print it for kubectl apply -f -"

/* Says what the caller lacks, for a change that the server refused as an escalation. */
void escalation_explain(struct cluster *cluster, const struct change *change, struct error *error);
/*
 * Whether the caller can write a binding once its role, whose dry run has passed, is written. The
 * binding's own dry run does not tell: it is judged against the role as that is stored, and if
 * there is none yet, it may end before the right to create is looked at (`may_not_create`).
 */
MUST_CHECK bool escalation_check_binding(struct cluster *cluster, const struct change *binding,
                                         bool may_not_create, struct error *error);

#endif
