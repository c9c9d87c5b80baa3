/* What a baseline holds. All that these functions give lives as long as the baseline. */
#ifndef DRARBAC_SNAPSHOT_TODAY_H
#define DRARBAC_SNAPSHOT_TODAY_H

#include "drarbac/snapshot/baseline.h"
#include "drarbac/snapshot/keeper.h"

/* One of the cluster's objects, as compact JSON. */
struct held_object {
    enum kind kind; /* set only for a workload */
    const char *namespace;
    const char *name;
    struct strings keepers;
    const char *text;
};

struct held_objects {
    struct held_object *items;
    size_t count;
    size_t capacity;
};

struct held_listing {
    struct baseline *baseline;
    struct object_listing listing;
    struct held_objects objects;
};

struct held_binding {
    struct binding binding;
    struct strings keepers;
};

struct baseline {
    struct arena *arena;
    struct source cluster;
    const struct catalog *catalog;
    const char *namespace;

    bool is_searched;
    struct search search;
    struct held_objects workloads; /* those that may be of the catalog */
    struct lookups lookups;
    struct map listings;
    struct object_listings pending;

    VEC(struct held_binding *) bindings;
    struct map binding_index;
    struct map binding_listings; /* by kind and namespace */
};

/* Tells objects apart. `kind` is a kind's name, and `namespace` is NULL where there is none. */
const char *identity_key(struct arena *arena, const char *kind, const char *namespace,
                         const char *name);
cJSON *held_tree(struct arena *arena, const struct held_object *held);

/* Fills `workloads`, and the results of `search`, unless that is done. */
void today_search(struct baseline *baseline, const struct search *wanted);
/* These two give what is pending until today_fetch(), unless it was asked for before. */
const struct lookup *today_look_up(struct baseline *baseline, enum kind kind, const char *namespace,
                                   const char *name);
const struct held_listing *today_list(struct baseline *baseline,
                                      const struct object_listing *wanted);
void today_fetch(struct baseline *baseline);
const struct discovery *today_discovery(struct baseline *baseline);
const struct error *today_failure(struct baseline *baseline);

/* Adds to `bindings`: all of them or, for a caller who may not list all, those of `namespaces`. */
void today_read_bindings(struct baseline *baseline, const struct strings *namespaces);
/* Why bindings of that kind may be missing in `namespace`, or with NULL anywhere; else NULL. */
const char *today_unseen_bindings(const struct baseline *baseline, enum kind kind,
                                  const char *namespace);
const struct held_binding *today_binding(const struct baseline *baseline, enum kind kind,
                                         const char *namespace, const char *name);

#endif
