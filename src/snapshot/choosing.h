/* Gathering some of a snapshot's bindings with their roles, in the versions that are in force. */
#ifndef DRARBAC_SNAPSHOT_CHOOSING_H
#define DRARBAC_SNAPSHOT_CHOOSING_H

#include "store.h"

struct choosing {
    struct snapshot *snapshot;
    struct arena *arena;
    bool decides; /* a verdict rests on it */
    struct map taken;
    struct map selected_keys; /* the label keys that aggregated roles select by */
    bool selects_unlabelled;  /* a selector may match a role that has none of them */
    struct rbac rbac;
};

struct choosing *choosing_new(struct snapshot *snapshot, bool decides);
/* Adds the binding and its role, unless it will not be in the cluster. */
void choose_binding(struct choosing *choosing, const struct entry *entry);
/* Adds the binding's role, if the files have it. */
void choose_role_of(struct choosing *choosing, const struct binding *binding);
/* Adds the files' ClusterRoles that an aggregated one may gather. */
void choose_gathered_roles(struct choosing *choosing);
/* For files alone: adds what every cluster has, and does the work of its controllers. */
const struct rbac *choosing_finish(struct choosing *choosing);

/* Warns of an entry that will not be in the cluster, if a verdict would have rested on it. */
void choosing_warn_if_void(struct choosing *choosing, const struct entry *entry);
/* `role` may be NULL. */
void choosing_note_selectors(struct choosing *choosing, const cJSON *role);
/* Whether any selector was noted, and whether one of them may match the role. */
bool choosing_aggregates(const struct choosing *choosing);
bool choosing_may_gather(const struct choosing *choosing, const cJSON *role);

#endif
