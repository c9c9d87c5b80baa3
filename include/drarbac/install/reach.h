/* Follows links, to find whether a part may install something that a check asks about. */
#ifndef DRARBAC_INSTALL_REACH_H
#define DRARBAC_INSTALL_REACH_H

#include "drarbac/install/recipe.h"

/*
 * Calls `visit` once for each part that `start` links to at any depth, itself included, also by
 * way of the references among its objects. `visit` returns false to leave out what is below.
 */
void reach_each(struct graph *graph, struct part *start, bool (*visit)(void *, struct part *),
                void *context);
/*
 * Whether `start`, or a part below it, bears on the interest. Answers are cached, so every call in
 * a run must pass the same interest, which may grow in between.
 */
bool reach_leads(struct graph *graph, struct part *start, const struct interest *interest);
/* Sets `gist` and `always_bears` of `unread`, from `start` and all the parts below it. */
void reach_describe(struct graph *graph, struct arena *arena, struct part *start,
                    struct unread *unread);

/* What must be at hand to render a recipe. */
struct selection {
    struct parts parts;  /* from the recipe's `whole` on, each once */
    struct map left_out; /* the links that are not needed */
    size_t left_out_count;
};

/*
 * Selects the parts of the recipe, without following references. It leaves out those bases and URLs
 * of a kustomization that do not bear on `interest`. With a NULL interest it keeps them all.
 */
struct selection reach_select(struct graph *graph, struct arena *arena, const struct recipe *recipe,
                              const struct interest *interest);
bool selection_has(const struct selection *selection, const struct link *link);

#endif
