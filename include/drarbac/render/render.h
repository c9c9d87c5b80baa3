/*
 * From a recipe to documents, by way of the user's own helm and kustomize. Those see a private copy
 * of what the recipe names, and a cleaned environment.
 */
#ifndef DRARBAC_RENDER_RENDER_H
#define DRARBAC_RENDER_RENDER_H

#include "drarbac/install/reach.h"

/* For the whole run. What the tools print counts against INPUT_MAX_BYTES. */
enum {
    RENDER_MAX_SECONDS = 600,
    RENDER_MAX_DISK = 1 << 30,
    /* And for one command. */
    TOOL_MAX_SECONDS = 120,
    TOOL_MAX_OUTPUT = 64 << 20,
    TOOL_MAX_MEMORY_MIB = 2048,
};

/* Set the first three members, and zero the rest. The private copy ends with the input's arena. */
struct renderer {
    struct graph *graph;
    struct version kubernetes; /* for helm; none if it is not known */
    /* Called just before each command runs. The text holds no Helm value and no credential. */
    void (*announce)(const char *command);

    const char *folder; /* the private one, made on first use */
    struct strings variables;
    size_t folders_made;
    size_t bytes_on_disk;
    long long milliseconds_used;
    struct map outcomes; /* of the commands so far, so that none is run twice */
};

/* The places that led to a rendering, outermost first. Reports point into them. */
struct trail {
    struct location *items;
    size_t count;
    size_t capacity;
};

struct render_request {
    /* Parts that do not bear on this are not rendered. With NULL, all are. */
    const struct interest *interest;
    bool may_run_kustomize; /* without it, a kustomization may only list its resources */
    bool may_run_helm;
    const struct trail *trail; /* of the reference, if that was rendered itself; else NULL */
};

struct rendering {
    struct contents contents; /* each document has the place of a real file */
    struct selection selection;
    struct strings commands; /* as they may be shown */
    struct trail trail;
};

/* Fills a zeroed rendering in `arena`. On failure the recipe has an obstacle, which says why. */
MUST_CHECK bool render_recipe(struct renderer *renderer, struct arena *arena, struct recipe *recipe,
                              struct render_request request, struct rendering *rendering);
/*
 * How much of the recipe bears on the interest; 0 if none does. If a larger interest changes this
 * number, the recipe must be rendered again.
 */
size_t render_extent(struct graph *graph, const struct recipe *recipe,
                     const struct interest *interest);

#endif
