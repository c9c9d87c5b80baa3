/* From a program to its requirements, as the catalog gives them. It reads nothing itself. */
#ifndef DRARBAC_NEEDS_NEEDS_H
#define DRARBAC_NEEDS_NEEDS_H

#include "drarbac/needs/node_groups.h"
#include "drarbac/needs/requirement.h"

/* What the user asked to leave out. A zeroed one leaves out nothing. */
struct need_filter {
    bool dra_only;
    bool reads_only;
};

struct needs {
    /* Those of its pod's account, in the catalog's order. */
    struct requirements requirements;
    /* The needs for which no resource that matches `resourcesLike` could be found. */
    VEC(const struct need *) unmatched;
};

/* What a later release, or DRA switched on, would change. */
struct upgrade {
    bool enables_dra; /* else the release is a later one */
    struct version release;
    struct requirements added; /* certain then, and not now or at another API version */
    struct strings fatal;      /* the flags on which it would exit */
};

struct upgrades {
    struct upgrade *items;
    size_t count;
    size_t capacity;
};

bool need_filter_keeps(struct need_filter filter, struct permission permission,
                       enum need_level level);

/* `states` are the program's own. */
struct needs needs_derive(struct arena *arena, const struct program *program,
                          const struct switch_states *states, const struct node_groups *groups,
                          struct need_filter filter);
/*
 * Looks ahead from `now`, the program's requirements: to each later release that changes anything,
 * if `later_releases`, and to switching DRA on.
 */
struct upgrades needs_foresee(struct arena *arena, const struct program *program,
                              const struct switch_states *states, const struct node_groups *groups,
                              struct need_filter filter, const struct requirements *now,
                              bool later_releases);

#endif
