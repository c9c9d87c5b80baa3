/* Whether a part may lead to what a check is interested in, and by way of which other parts. */
#ifndef DRARBAC_INSTALL_REACH_H
#define DRARBAC_INSTALL_REACH_H

#include "drarbac/install/recipe.h"

/*
 * Calls `visit` once for each part that `start` links to at any depth, itself included, also by
 * way of the references among its objects. `visit` returns false to leave out what is below.
 */
void reach_each(struct graph *graph, struct part *start, bool (*visit)(void *, struct part *),
                void *context);
/* Answers are kept, so every call in a run must give the same interest, which may grow. */
bool reach_leads(struct graph *graph, struct part *start, const struct interest *interest);
/* Sets the gist of `unread`, and whether it always bears, from all that `start` leads to. */
void reach_describe(struct graph *graph, struct arena *arena, struct part *start,
                    struct unread *unread);

/* What must be at hand to render a recipe. */
struct selection {
    struct parts parts;  /* from the recipe's `whole` on, each once */
    struct map left_out; /* the links that are not needed */
    size_t left_out_count;
};

/*
 * Selects what the recipe is made of, without following references. With an interest, it leaves
 * out the bases and URLs of a kustomization that cannot lead to that; with NULL, nothing.
 */
struct selection reach_select(struct graph *graph, struct arena *arena, const struct recipe *recipe,
                              const struct interest *interest);
bool selection_has(const struct selection *selection, const struct link *link);

#endif
