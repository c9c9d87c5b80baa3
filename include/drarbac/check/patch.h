/* The ClusterRole and ClusterRoleBinding that this tool keeps for an account. */
#ifndef DRARBAC_CHECK_PATCH_H
#define DRARBAC_CHECK_PATCH_H

#include "drarbac/check/report.h"

/* The name of both objects. No two accounts share one, and it never changes between releases. */
const char *patch_name(struct arena *arena, struct account account);
/* Whether the object, which may be NULL, bears our label. */
bool patch_is_ours(const cJSON *object);

/*
 * Why the objects that already have the holder's patch name must not be replaced, as a clause; or
 * NULL. In that case `held` is what the role grants today, as far as it could be read.
 */
const char *patch_conflict(struct arena *arena, const struct holder *holder,
                           struct permissions *held);

/* Adds `permissions` to `rules` as RBAC rules, sorted, one for each group and set of verbs. */
void patch_add_rules(struct arena *arena, cJSON *rules, const struct permissions *permissions);
/* Adds the permission and, as upstream's roles do, `get` beside a DRA read. */
void patch_grant(struct arena *arena, struct permissions *grants, struct permission permission);
/* Sets the patch's `role` and `binding` from its other members. */
void patch_build(struct arena *arena, struct patch *patch);

/* The kubectl command that deletes both objects. `scope` holds this run's connection flags. */
const char *patch_undo_command(struct arena *arena, const char *name, const struct strings *scope);

#endif
