/* The findings of a report, sorted into groups that can each be told once. */
#ifndef DRARBAC_REPORT_TEXT_GROUPS_H
#define DRARBAC_REPORT_TEXT_GROUPS_H

#include "text_parts.h"

/* One diagnostic, and all who have it. */
struct statement {
    const struct diagnostic *diagnostic;
    bool is_error; /* it stands for a check that failed */
    struct strings names;
    struct cluster_commands commands;
    VEC(const struct diagnostic *) copies; /* one for each name */
};

/* Findings, or clusters, with the same verdict for the same reasons. */
struct group {
    const char *title;
    enum verdict verdict;
    bool is_of_findings;
    bool is_supposed; /* its verdict holds only after a change that has not been made */
    /* In a fleet a context, with the install if it has several; otherwise an install. */
    struct strings names;
    bool is_everywhere;                 /* it has every cluster of a fleet of several */
    VEC(struct statement *) statements; /* in the order in which they are told */
};

struct groups {
    struct group **items;
    size_t count;
    size_t capacity;
};

/*
 * Worst first, and today's faults before those of a what-if. A pass is left out unless it has a
 * warning or a heads-up.
 */
struct groups groups_of(struct arena *arena, const struct check_output *output);

/* Its names, of which only the first are given if all would take more than a line or two. */
const char *group_names_briefly(struct arena *arena, const struct group *group);
const char *names_briefly(struct arena *arena, const struct strings *names);

/* Writes all that the ending does not tell, with the worst last. */
void write_groups(struct page *page, const struct groups *groups, const struct told *told);

/* text_ending.c: chooses what the last screen tells, and notes that in `told`. */
const struct ending *ending_plan(struct page *page, const struct check_output *output,
                                 const struct groups *groups, struct told *told);
void write_ending(struct page *page, const struct ending *ending);

#endif
