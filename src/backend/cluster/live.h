/* What the parts of the live backend share. */
#ifndef DRARBAC_BACKEND_LIVE_H
#define DRARBAC_BACKEND_LIVE_H

#include "drarbac/backend/cluster.h"

struct cluster {
    struct arena *arena;
    struct client *client;
    const struct catalog *catalog;
    struct discovery discovery;
    struct group_versions *group_versions; /* NULL until discovery starts */
    size_t discovery_requests;             /* those that have not ended */
    struct question *may_review;           /* NULL until it is asked */
    struct error failure;                  /* an answer that nothing can be built on; else empty */
};

/* objects.c */
/* Whether the API server itself, not a proxy, answered with this status. */
bool reply_is(const struct reply *reply, int status);
/* A collection's path or, with a name, an object's. A NULL namespace means all, or none. */
const char *kind_path(struct arena *arena, enum kind kind, const char *namespace, const char *name);
const char *collection_path(struct arena *arena, struct resource resource, const char *version,
                            const char *namespace);
/* Whether the object has no fault. If it has, `error` blames the server's answer. */
MUST_CHECK bool object_is_sound(enum kind kind, const cJSON *object, struct error *error);
/* Whether a page is a list of that kind, of objects without fault. */
MUST_CHECK bool page_is_sound(enum kind kind, const cJSON *page, struct error *error);

/* cluster.c: records the first failure. */
void cluster_fail(struct cluster *cluster, const struct error *error);

/* fetch.c */
void cluster_fetch(void *self, const struct lookups *lookups,
                   const struct object_listings *listings);

/* bindings.c */
const struct rbac *bindings_read(void *self, bool (*wanted)(void *, const struct binding *),
                                 void *context);

/* discover.c */
/* Queues the requests that fill `discovery`, once. */
void discover_start(struct cluster *cluster);
/* Gives `discovery` filled in. It waits for the client only if that is not yet so. */
const struct discovery *discover_wait(struct cluster *cluster);

/* search.c */
void search_run(void *self, struct search *search);

/* review.c */
/* Queues, once, the question whether the caller may create SubjectAccessReviews. */
void review_prepare(struct cluster *cluster);
/* Queues a question about the caller. `namespace` and `name` may be NULL. */
struct question *review_caller(struct cluster *cluster, struct permission permission,
                               const char *namespace, const char *name);
void review_ask(void *self, struct review *const *reviews, size_t count);

#endif
