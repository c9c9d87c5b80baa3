/* Why an account lacks a permission, as far as its bindings and roles tell. */
#ifndef DRARBAC_CHECK_CAUSE_H
#define DRARBAC_CHECK_CAUSE_H

#include "stages.h"

/* Whether the binding bears on the account: it names it, or seems meant to. */
bool cause_concerns(const struct binding *binding, struct account account);
/* The ClusterRole that the install itself binds to the account, or NULL. */
const struct role *cause_main_role(const struct rbac *rbac, struct account account,
                                   const char *own_name);
/* Adds the causes of `missing` to the finding's remarks. */
void cause_explain(struct check *check, struct finding *finding, const struct rbac *rbac,
                   const struct permissions *missing);

#endif
