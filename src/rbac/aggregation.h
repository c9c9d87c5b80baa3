/* The work of the controller that fills in aggregated ClusterRoles. */
#ifndef DRARBAC_RBAC_AGGREGATION_H
#define DRARBAC_RBAC_AGGREGATION_H

#include "drarbac/rbac/role.h"

/*
 * Gives each aggregated role that a binding names the rules of all the roles that it reaches, each
 * rule once. Roles with the same selectors share their rules. A role is marked incomplete if it
 * reaches one that is, or one that selects nothing; and also if a signal or the limit of
 * AGGREGATION_MOST_MIB ends the work early. A role that no binding names stays as it was written.
 */
void aggregation_gather(struct arena *arena, struct rbac *rbac);

/* The most memory for selections and gathered rules, which can grow as the square of the roles. */
enum { AGGREGATION_MOST_MIB = 64 };

#endif
