/*
 * The two seams of a check: where objects come from, and who answers questions of permission. A
 * cluster and a set of files each provide both. Results live in the provider's arena. Every call
 * takes a batch, so that a cluster can overlap its requests, and an empty batch costs nothing.
 */
#ifndef DRARBAC_CHECK_SOURCE_H
#define DRARBAC_CHECK_SOURCE_H

#include "drarbac/api/discovery.h"
#include "drarbac/api/lookup.h"
#include "drarbac/catalog/catalog.h"
#include "drarbac/diagnostic/diagnostic.h"
#include "drarbac/logs/evidence.h"
#include "drarbac/rbac/review.h"
#include "drarbac/rbac/role.h"

struct search {
    struct strings namespaces; /* where a cluster is searched; none means all */
    /* The components that are being checked. What concerns only others must not fail a check. */
    VEC(const struct component *) components;
    /* No word tells an own build of one of those, so `visit` must get every workload. */
    bool wants_all;
    /* Gets every workload that may be of the catalog, perhaps twice. It must copy what it keeps. */
    void (*visit)(void *context, enum kind kind, const cJSON *workload, struct location location);
    void *context;
    /*
     * What will be fetched next. A source may read it meanwhile, which saves a round trip. `visit`
     * may add to the lookups, and the listings are all of an `enum kind`.
     */
    const struct lookups *lookups;
    const struct object_listings *listings;

    struct strings missed; /* what could not be searched, each as a phrase with its reason */
    /* What else the report must say of this source. One of kind unknown decides the verdict. */
    struct diagnostics diagnostics;
};

/* The logs of one container, in all the pods of a workload. */
struct log_request {
    const cJSON *workload;
    const char *container;

    struct evidence evidence;
    size_t logs_read;        /* an empty one does not count */
    struct strings problems; /* a clause for each reason why some log was not read whole */
};

/* Whom the server takes the caller for. */
struct caller {
    const char *user;    /* NULL if it cannot be learnt */
    const cJSON *pod;    /* the pod to which its token is bound, if there is one and it was read */
    const char *problem; /* if there may be one that was not read: a phrase, with the reason */
};

/* What a source can do, so that nothing above it asks which one it is. */
struct source_abilities {
    bool proves_absence;  /* an object that it does not have does not exist */
    bool accepts_changes; /* a patch can be applied to it */
};

struct source {
    void *self;
    struct source_abilities abilities;
    void (*search)(void *self, struct search *search);
    /* Fills in the lookups and the listings that are still pending. */
    void (*fetch)(void *self, const struct lookups *lookups,
                  const struct object_listings *listings);
    const struct discovery *(*discovery)(void *self);
    /* Gives at least the bindings for which `wanted` holds, with their roles. */
    const struct rbac *(*read_rbac)(void *self, bool (*wanted)(void *, const struct binding *),
                                    void *context);
    /* NULL if the source has no logs. A failure here never makes the source useless. */
    void (*read_logs)(void *self, struct log_request *requests, size_t count);
    /* For --self, which only a cluster takes. */
    struct caller (*read_caller)(void *self);
    /* What made the source useless, or NULL. */
    const struct error *(*failure)(void *self);
};

struct authorizer {
    void *self;
    /* Answers all the questions of all the reviews, overlapping them where it can. */
    void (*ask)(void *self, struct review *const *reviews, size_t count);
    /* It answers from RBAC objects alone, without the cluster's other authorizers. */
    bool hears_only_rbac;
};

#endif
