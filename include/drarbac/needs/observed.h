/* The denials in a program's logs, as a second source of requirements. */
#ifndef DRARBAC_NEEDS_OBSERVED_H
#define DRARBAC_NEEDS_OBSERVED_H

#include "drarbac/logs/evidence.h"
#include "drarbac/needs/needs.h"

enum { MOST_DENIALS_ASKED = 500 };

struct denials {
    const struct denial **items;
    size_t count;
    size_t capacity;
    size_t left_out; /* how many more there were than MOST_DENIALS_ASKED */
    /* Setting blockOwnerDeletion was refused, so this server checks for an owner's finalizers. */
    bool owner_is_checked;
};

/* Adds the count of `denial` to `sum`, which keeps the later of their times. */
void denial_add(struct denial *sum, const struct denial *denial);
/*
 * Gives one denial for each permission. Where a verb was refused on very many names, the rest of
 * them become one denial with no name, so that thousands of nodes do not cost a question each.
 * If too many remain, the first of each verb and resource are kept before any others.
 */
struct denials denials_merge(struct arena *arena, const struct denials *denials);
/* The sum of the denials that `permission` covers and that are not history, or NULL for none. */
const struct denial *denials_covered(struct arena *arena, const struct denials *denials,
                                     const struct review *review, struct permission permission);

/* Adds to the review every question that observed_requirements() may look at. */
void observed_add_questions(struct arena *arena, const struct denials *denials,
                            struct review *review);
/* Whether the answered review allows the logged request now. */
bool denial_is_history(const struct denial *denial, const struct review *review);
/*
 * Gives `known`, with what the denials that are not history add to it or make certain. A denial
 * on one of the `harmless` resources only warns.
 */
struct requirements observed_requirements(struct arena *arena, const struct requirements *known,
                                          const struct denials *denials,
                                          const struct review *review,
                                          const struct resources *harmless,
                                          struct need_filter filter);

#endif
