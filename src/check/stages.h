/* The stages of a check, in the order in which check_run() takes them. */
#ifndef DRARBAC_CHECK_STAGES_H
#define DRARBAC_CHECK_STAGES_H

#include "drarbac/check/check.h"

struct check {
    struct arena *arena;
    const struct check_options *options;
    const struct source *source;
    const struct authorizer *authorizer;
    const struct discovery *discovery;
    struct cluster_report *report;
    VEC(struct holder *) holders;
    struct lookups lookups; /* what the findings' pods and accounts draw on */
    struct strings missed;  /* what the search could not cover */
};

static inline const struct question *review_question(struct arena *arena, struct review *review,
                                                     struct permission permission)
{
    review_add(arena, review, permission);
    return review_find(review, permission);
}

/* find.c: makes the findings, sorted, each with its workload, holder, release and target. */
MUST_CHECK bool stage_find(struct check *check, struct error *error);
/* coverage.c: says what was searched, if that matters. */
void stage_describe_search(struct check *check);
/* question.c: works out what a finding demands, and adds the questions to its holder's review. */
void stage_question(struct check *check, struct finding *finding);
/* judge.c: turns the answers into a verdict and its reasons. */
void stage_judge(struct check *check, struct finding *finding);
/* heads_up.c: tells a finding that passes what would break it. */
void stage_heads_up(struct check *check, struct finding *finding);
/* explain.c: reads RBAC where needed, for causes, owners and grants that will not last. */
void stage_explain(struct check *check);
/* plan.c: makes the patches. */
void stage_plan(struct check *check);

#endif
