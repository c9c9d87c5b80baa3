/* Why an account lacks a permission, as far as its bindings and roles tell. */
#ifndef DRARBAC_EXPLAIN_CAUSE_H
#define DRARBAC_EXPLAIN_CAUSE_H

#include "slips.h"

/* The ClusterRole that the install itself binds to the account, or NULL. */
const struct role *cause_main_role(struct arena *arena, const struct rbac *rbac,
                                   struct account account);
/* Gives the causes of `missing`. */
struct diagnostics cause_explain(const struct explain_context *context,
                                 const struct install *install, const struct rbac *rbac,
                                 const struct suspects *suspects,
                                 const struct permissions *missing);

#endif
