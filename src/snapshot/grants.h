/* The RBAC of a snapshot. A role or binding becomes a tree only when a question may lead to it. */
#ifndef DRARBAC_SNAPSHOT_GRANTS_H
#define DRARBAC_SNAPSHOT_GRANTS_H

#include "store.h"

/* Learns which resources the roles and the definitions name. */
void grants_survey(struct snapshot *snapshot);
/* These two are seams, whose `self` is the snapshot. */
void grants_ask(void *self, struct review *const *reviews, size_t count);
const struct rbac *grants_read(void *self, bool (*wanted)(void *, const struct binding *),
                               void *context);
/* Adds a doubt for each role or binding that may grant an account more, by a variable's value. */
void grants_doubt_placeholders(struct snapshot *snapshot);

#endif
