/* RBAC judged from its objects alone, as the API server and its controllers would judge it. */
#ifndef DRARBAC_RBAC_EVALUATOR_H
#define DRARBAC_RBAC_EVALUATOR_H

#include "drarbac/rbac/built_in.h"
#include "drarbac/rbac/review.h"

/*
 * Does what the cluster would do to `rbac`: adds the built-in roles and bindings of its Kubernetes
 * release, and gathers the rules of each aggregated role that a binding names. Call it once, after
 * the last role and binding are added. It changes nothing if `rbac` proves absence, because the
 * cluster has then done both.
 */
void evaluator_prepare(struct arena *arena, struct rbac *rbac, const struct built_in *built_in);
/*
 * For an `rbac` that proves absence, and has every ClusterRole that could be gathered: does the
 * aggregation controller's work again, as after a change to those roles.
 */
void evaluator_gather(struct arena *arena, struct rbac *rbac);
/*
 * Answers a review, and sets its `asked_by`. An answer that hangs on a role which `rbac` lacks is
 * unknown, and names the role, unless `rbac` proves absence. A built-in role that decided an
 * answer, by a rule or by the lack of one, is added to `assumed_roles`. Once a signal has arrived,
 * every answer is unknown.
 */
void evaluator_answer(struct arena *arena, const struct rbac *rbac, struct review *review);

#endif
