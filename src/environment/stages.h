/*
 * The stages of a load, in the order in which environment.c takes them:
 *   starts.c   the arguments -> starts: each file, kustomization and chart that they hold
 *   expand.c   starts -> units: the starts that nothing else includes, with all that they deliver
 *   split.c    units -> groups: what goes to one cluster
 *   judge.c    a group -> a snapshot, tried until it is known what a check asks of it
 *   tell.c     what was not read, and bears on that
 * From expand.c on they are one round. If the checks have asked for something that was left
 * unrendered, another round follows.
 */
#ifndef DRARBAC_ENVIRONMENT_STAGES_H
#define DRARBAC_ENVIRONMENT_STAGES_H

#include "drarbac/check/result.h"
#include "drarbac/environment/environment.h"
#include "drarbac/render/render.h"
#include "drarbac/snapshot/snapshot.h"

struct loader {
    struct input input;
    struct graph graph;
    struct renderer renderer;
    struct interest interest;  /* of all checks so far */
    struct baseline *baseline; /* the cluster that the input changes, or NULL */
};

struct start {
    struct part *part;     /* NULL for what could not be opened */
    struct unreads unread; /* of a start that is only noticed; see start_notice() */
    bool is_noticed;
    size_t argument;  /* counted from 1 */
    const char *path; /* from the argument's folder; "" for the argument itself */
    const char *shown;
    bool is_named;        /* it is the argument itself */
    bool must_build;      /* by -k */
    const char *left_out; /* why the walk would not have read it, as a sentence; or NULL */
    enum step left_out_step;

    /* Of the round in progress. */
    struct unit *unit;
    VEC(struct unit *) claimers; /* the other units that include it */
};

struct starts {
    VEC(struct start *) all; /* whatever includes another comes before it, where that is known */
    size_t first_tier;       /* how many of them nothing else seems to include */
    struct map by_file;      /* from a real path */
    size_t excluded;         /* how many paths --exclude left out */
    struct strings links_passed;
};

/* The objects that one file or one recipe brings to one cluster. */
struct delivery {
    struct batch batch;
    struct unit *unit;
    struct piece *piece;
    const struct recipe *recipe;       /* NULL for a file as it stands */
    const struct rendering *rendering; /* NULL unless the recipe was rendered */
    struct unreads unread;
    /* What --allow-partial accepts, of it and of the recipes that led to it. */
    struct unreads doubts;
    bool is_leftover; /* what it may install is told of elsewhere than in its own environment */
    const struct batch *grants; /* judge.c's: its roles and bindings alone */
    struct gist grants_gist;
};

struct deliveries {
    struct delivery **items;
    size_t count;
    size_t capacity;
};

/* An object that a reference took from another unit. */
struct loan {
    const struct delivery *lender;
    const struct document *document;
    const struct recipe *recipe;
};

struct unit {
    const struct start *start;
    const char *shown; /* its name, were it an environment */
    const char
        *pool; /* units of different pools never share the cluster that is meant by default */
    struct deliveries deliveries;
    VEC(struct loan) loans;
    bool installs_itself; /* as the folder that Flux is bootstrapped from does */
    bool is_dropped;      /* another one turned out to include it */
};

/* A recipe, and how much of it was rendered. */
struct extent {
    const struct recipe *recipe;
    size_t size;
};

/* The deliveries of one unit to one cluster. */
struct piece {
    struct unit *unit;
    const char *cluster;
    struct deliveries deliveries;
    struct strings claims; /* what no second piece for the same cluster could have too */
    struct strings components;
    bool has_workload;
    bool has_named_account;
    bool is_blocked;     /* something in it that may install a component was not rendered */
    bool is_shared;      /* by an argument of its own, with every environment */
    struct group *group; /* NULL if it is in none, or in all */
};

struct group {
    const char *name;
    const char *cluster;
    const char *path; /* from the argument, if all of it is below one; else NULL */
    struct deliveries deliveries;
    struct deliveries leftovers; /* only what these may install is told of */
    struct strings components;
    bool has_workload;
    bool has_references;
    bool has_root; /* a kustomization or a chart is the whole of it */
    bool installs_itself;
};

struct round {
    struct arena *arena;
    struct loader *loader;
    const struct check_options *options;
    const struct invocation *invocation;
    struct starts *starts;
    VEC(struct unit *) units;
    VEC(struct extent) extents;
    VEC(struct piece *) pieces;
    VEC(struct group *) groups;
};

/* starts.c */

MUST_CHECK bool starts_find(struct loader *loader, const struct invocation *invocation,
                            struct starts *starts, struct error *error);

/* notice.c */

/* What is to be said of a start that is neither applied as it stands nor rendered. */
const struct unreads *start_notice(struct loader *loader, const struct starts *starts,
                                   struct start *start);
/* Whether the file's name shows that it is no manifest, whatever it ends in. */
bool path_is_of_other_tool(const char *path);

/* expand.c */

/* Sets the round's units and extents. It fails if -k cannot be built. */
MUST_CHECK bool expand_all(struct round *round, struct error *error);

/* split.c */

/* Sets the round's pieces and groups, of which there is at least one. */
void split_all(struct round *round);

/* judge.c */

/* Makes the snapshot, with all that must be said of it, and adds to the loader's interest. */
struct snapshot *judge_group(struct round *round, const struct group *group);

/* tell.c */

struct telling {
    struct round *round;
    const struct group *group;
    struct snapshot *snapshot;
    const struct interest *interest;
    enum verdict verdict;     /* on its components, whatever is in doubt */
    struct deliveries strays; /* that may go to its cluster too */
};

void tell_all(const struct telling *telling);

#endif
