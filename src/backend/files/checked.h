/* What one check is about, so that other input can be told to bear on it or not. */
#ifndef DRARBAC_BACKEND_CHECKED_H
#define DRARBAC_BACKEND_CHECKED_H

#include "store.h"

/* It covers every version of every object. Its maps are sets. */
struct checked {
    struct arena *arena;
    struct manifests *manifests;
    const struct search *search;
    struct map accounts;      /* NS/NAME of those that a checked workload runs as */
    struct map names;         /* of the checked workloads, their accounts, bindings and roles */
    struct map role_keys;     /* of the roles that those accounts are bound to */
    struct map workload_keys; /* of those that run a checked component in some version */
    bool has_subject;         /* there is an account to check */
    bool has_aggregated_role; /* one of those roles aggregates others */
};

struct checked checked_find(struct arena *arena, struct manifests *manifests,
                            const struct search *search);

bool search_covers(const struct search *search, const struct component *component);
/* The first checked component that the workload runs or seems to run, or NULL. */
const struct component *search_component_of(const struct manifests *manifests,
                                            const struct search *search, const cJSON *workload);
/* The same for a workload's entry, whose tree is then parsed. */
const struct component *checked_component_of(const struct checked *checked, struct entry *entry);

/* Whether the text mentions a checked component. */
bool checked_component_is_in(const struct checked *checked, const char *text);
/* Whether it mentions one of `names`, or a group that service accounts are in. */
bool checked_subject_is_in(const struct checked *checked, const char *text);
/* Whether the input at fault may change the verdict. docs/files.md has the rules. */
bool checked_is_touched_by(const struct checked *checked, const struct fault *fault);

#endif
