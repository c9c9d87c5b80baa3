/*
 * How the arguments become environments. environment.c runs these stages in order:
 *   starts.c   finds the starts: every file, kustomization and chart in the arguments
 *   expand.c   makes a unit of each start that no other includes, and renders its references
 *   split.c    sorts what the units install into groups, one for each environment
 *   judge.c    makes a group's snapshot, and runs trial checks to learn which names they ask about
 *   tell.c     reports the input that was not read and mentions one of those names
 *
 * The stages from expand.c on are one round. If the checks asked about something that was not
 * rendered, another round follows.
 *
 * In a Flux repository, clusters/prod/apps.yaml may be a unit. That file is one delivery, the
 * folder that its Kustomization builds is a second, and the chart of a HelmRelease in there is
 * a third.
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

/* A file, kustomization or chart in the arguments, from which an install may begin. */
struct start {
    struct part *part;     /* NULL for what could not be opened */
    struct unreads unread; /* for a start that is not rendered; see start_notice() */
    bool is_noticed;
    size_t argument;  /* counted from 1 */
    const char *path; /* from the argument's folder; "" for the argument itself */
    const char *shown;
    bool is_named;        /* it is the argument itself */
    bool must_build;      /* by -k */
    const char *left_out; /* why it is not read (a sentence), as without -R; or NULL */
    enum step left_out_step;

    /* Of the round in progress. */
    struct unit *unit;
    VEC(struct unit *) claimers; /* the other units that include it */
};

struct starts {
    VEC(struct start *) all; /* a start comes before those that it is known to include */
    size_t first_tier;       /* how many, at the front of `all`, no other seems to include */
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
    /* The doubts (recipe.h) of its recipe, and of the recipes that led to it. */
    struct unreads doubts;
    bool is_leftover; /* it may install a component, but is in no environment; see split.c */
    const struct batch *grants; /* only its roles and bindings; see judge.c */
    struct gist grants_gist;
};

struct deliveries {
    struct delivery **items;
    size_t count;
    size_t capacity;
};

/* A ConfigMap or a source that a reference needed, and found only in another unit. */
struct loan {
    const struct delivery *lender;
    const struct document *document;
    const struct recipe *recipe;
};

/* A start that no other includes, with everything that it installs. */
struct unit {
    const struct start *start;
    const char *shown; /* its name, if it becomes an environment */
    /*
     * Units can share the default cluster only if this is equal. It is the real path of a
     * kustomization, a chart or Flux's bootstrap file. For a loose file it is "", or with a
     * final slash the folder of a kustomization or reference that leaves the file out.
     */
    const char *pool;
    struct deliveries deliveries;
    VEC(struct loan) loans;
    bool installs_itself; /* it includes its own file, as Flux's bootstrap folder does */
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
    struct strings claims; /* titles of objects that one cluster cannot get from two pieces */
    struct strings components;
    bool has_workload;
    bool has_named_account;
    bool is_blocked;     /* something in it that may install a component was not rendered */
    bool is_shared;      /* its argument has no component, so it joins every environment */
    struct group *group; /* NULL if it is in none, or in all */
};

/* One environment: the deliveries that go to one cluster together. */
struct group {
    const char *name;
    const char *cluster;
    const char *path; /* from the argument, if all of it is below one; else NULL */
    struct deliveries deliveries;
    /* In no environment; reported here if they may install a component. */
    struct deliveries leftovers;
    struct strings components;
    bool has_workload;
    bool has_references;
    bool has_root; /* it comes from a kustomization or a chart, not loose files */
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

/* The unread records of a start that is not applied or rendered, such as a script. */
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

/* Makes the group's snapshot, with its diagnostics, and adds to the loader's interest. */
struct snapshot *judge_group(struct round *round, const struct group *group);

/* tell.c */

struct telling {
    struct round *round;
    const struct group *group;
    struct snapshot *snapshot;
    const struct interest *interest;
    enum verdict verdict; /* of its components alone, before unread input is counted */
    /* Deliveries outside the group that may go to its cluster too. */
    struct deliveries strays;
};

void tell_all(const struct telling *telling);

#endif
