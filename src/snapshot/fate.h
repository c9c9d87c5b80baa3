/* For a snapshot over a baseline: what the change does to each of the cluster's objects. */
#ifndef DRARBAC_SNAPSHOT_FATE_H
#define DRARBAC_SNAPSHOT_FATE_H

#include "store.h"
#include "today.h"

enum fate {
    FATE_STAYS, /* or stays absent */
    FATE_REPLACED,
    FATE_REMOVED,
};

/* Notes what the batches destroy, and which keepers they speak for. */
void fate_survey(struct snapshot *snapshot, const struct batches *batches);
/*
 * Of the object of that identity. `keepers` are those that hold it today. With `decides`
 * a verdict rests on it, so whatever could change its fate becomes of interest.
 */
enum fate fate_of(struct snapshot *snapshot, enum kind kind, const char *namespace,
                  const char *name, struct strings keepers, bool decides);
/* Whether the change removes an object that it does not replace. `kind` is a kind's name. */
bool fate_is_removal(const struct snapshot *snapshot, const char *kind, const char *namespace,
                     const char *name, struct strings keepers);
/* Whether the entry gives one of the cluster's bindings another role, which an update cannot do. */
bool fate_is_rebinding(const struct snapshot *snapshot, const struct entry *entry);
/* Adds a doubt if the entry's namespace is only a guess. `likely` is the one to suggest. */
void fate_doubt_namespace(struct snapshot *snapshot, const struct entry *entry, const char *likely);

#endif
