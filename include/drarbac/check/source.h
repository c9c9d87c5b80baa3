/*
 * The two seams of a check: where objects come from, and who answers questions of permission. A
 * live cluster and a set of files each provide both. Results live in the provider's arena.
 */
#ifndef DRARBAC_CHECK_SOURCE_H
#define DRARBAC_CHECK_SOURCE_H

#include "drarbac/needs/discovery.h"
#include "drarbac/api/object.h"
#include "drarbac/rbac/role.h"

enum lookup_outcome {
    LOOKUP_FAILED,
    LOOKUP_FOUND,
    LOOKUP_ABSENT,
    LOOKUP_UNSEEN, /* the caller may not read it, or it is not in the files */
};

struct lookup {
    enum kind kind;
    const char *namespace; /* NULL for a cluster-scoped kind */
    const char *name;

    enum lookup_outcome outcome;
    const cJSON *object; /* if found; it has passed object_fault() */
    const char *problem; /* if not: a clause that says why */
};

struct lookups {
    struct lookup **items;
    size_t count;
    size_t capacity;
};

struct search {
    struct strings namespaces; /* where a cluster is searched; none means all */
    /* Gets every workload that may be an autoscaler, perhaps twice. It must copy what it keeps. */
    void (*visit)(void *context, enum kind kind, const cJSON *workload);
    /* Whether enough was found for a cheap search to stand. If not, the full one runs. */
    bool (*satisfied)(void *context);
    void *context;

    struct strings sifted; /* the kinds of which only likely objects were read whole */
    struct strings missed; /* what could not be searched, and why */
};

struct source {
    void *self;
    bool live;
    void (*search)(void *self, struct search *search);
    void (*fetch)(void *self, const struct lookups *lookups);
    const struct discovery *(*discovery)(void *self);
    /* At least the bindings for which `wanted` holds, with their roles. */
    const struct rbac *(*read_rbac)(void *self, bool (*wanted)(void *, const struct binding *),
                                    void *context);
    /* The caller's user name, or NULL if it cannot be learnt. */
    const char *(*caller)(void *self);
    /* What made the source useless, or NULL. */
    const struct error *(*failure)(void *self);
};

struct question {
    struct permission permission;

    enum decision decision;
    const char *reason;     /* the authorizer's, or why there is no answer; may be NULL */
    const char *granted_by; /* one ClusterRole that allows it, if that is known */
};

/* The questions about one account, or about the caller. */
struct review {
    bool of_caller;
    struct account account;
    const char *uid; /* NULL if not known */
    VEC(struct question *) questions;

    const char *asked_by; /* NULL if nothing could be asked */
    const char *refusal;  /* then: why, and what to ask for */
};

struct authorizer {
    void *self;
    /* Answers all the questions of all the reviews, overlapping them where it can. */
    void (*ask)(void *self, struct review *const *reviews, size_t count);
};

/* Adds a lookup to `list`, unless it is there, and returns it. Names are borrowed. */
struct lookup *lookups_add(struct arena *arena, struct lookups *list, enum kind kind,
                           const char *namespace, const char *name);
/* NULL if the list does not have it. */
struct lookup *lookups_find(const struct lookups *list, enum kind kind, const char *namespace,
                            const char *name);
/* Whether the answer is a definite no, of either kind. */
bool question_is_refused(const struct question *question);
/* The review's question about `permission`, added if it is new. */
struct question *review_question(struct arena *arena, struct review *review,
                                 struct permission permission);

#endif
