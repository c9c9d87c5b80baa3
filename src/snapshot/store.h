/* A snapshot's objects, sorted by identity, and which version of each is in force. */
#ifndef DRARBAC_SNAPSHOT_STORE_H
#define DRARBAC_SNAPSHOT_STORE_H

#include "drarbac/snapshot/snapshot.h"

/* One version of one object. Those of one identity stand together. */
struct entry {
    const struct document *document;
    const struct batch *batch;
    const char *namespace; /* NULL for a cluster-scoped kind */
    unsigned order;        /* in which it was read */
    unsigned versions;     /* on the first of an identity, how many there are; else 0 */
};

struct entries {
    struct entry *items;
    size_t count;
    size_t capacity;
};

/* An identity with several versions that a check has asked about. */
struct choice {
    const struct entry *first;
    unsigned chosen;
};

struct snapshot {
    struct arena *arena;
    struct arena *results;
    const struct focus *focus;
    struct version kubernetes;
    struct entries entries;
    struct entries displaced; /* roles and bindings that are void, and so replace no other */
    VEC(struct choice) choices;
    struct discovery discovery;

    struct interest asked;
    struct accounts accounts;
    struct map accounts_seen;
    struct unreads doubts;
    struct diagnostics diagnostics;
    size_t grants_ignored;
    const struct error *failure;

    /* The rest is for one that lies over a baseline. */
    struct baseline *baseline;
    struct map removed;             /* what is destroyed, by identity_key() */
    struct map keepers;             /* those of which nothing stays that is not in the entries */
    const struct discovery *served; /* NULL until it is asked for */
    bool guesses_namespace;         /* nothing shows where objects with none go, and none said so */
    const struct entry *rebinding;  /* one that a check has met; see fate_is_rebinding() */
    bool keeps_role_refs;
};

/* Sorts the entries, and keeps of each identity the versions that may be in force. */
void store_sort(struct snapshot *snapshot);
/* The entries of one kind, or for any type but DOCUMENT_OBJECT of that type. It borrows them. */
struct entries store_range(const struct snapshot *snapshot, enum document_type type,
                           enum kind kind);
/* The first version of that object, or NULL. */
const struct entry *store_find(const struct snapshot *snapshot, enum kind kind,
                               const char *namespace, const char *name);
/*
 * The version of an object that checks now see, given its first version. Use it where a verdict
 * depends on the answer.
 */
const struct entry *store_consult(struct snapshot *snapshot, const struct entry *first);
/* The object with its namespace, for as long as `arena` lives; NULL if it has no text. */
cJSON *entry_object(struct arena *arena, const struct entry *entry);
const char *entry_title(struct arena *arena, const struct entry *entry);
/* Whether a listing of the resource has it. */
bool document_is_listed_as(const struct document *document, struct resource resource);
/* How much of a resource's name is its kind, if it is made as nearly all plurals are. */
size_t singular_length(const char *plural);
/* Why a role or binding will not be in the cluster, as a clause; or NULL. */
const char *entry_void(struct arena *arena, const struct entry *entry);

#endif
