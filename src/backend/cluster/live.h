/* What the parts of the live backend share. */
#ifndef DRARBAC_BACKEND_LIVE_H
#define DRARBAC_BACKEND_LIVE_H

#include "drarbac/backend/cluster.h"

#define ASK_FOR_REVIEWS                                                               \
    "Ask for create on subjectaccessreviews.authorization.k8s.io, which ClusterRole " \
    "system:auth-delegator gives."
#define TRY_FROM_RBAC "Or add --from-rbac, if you may read roles and bindings."

/* How long to wait for an answer that most checks can do without. */
enum { SHORT_TIMEOUT_MS = 5000 };

struct cluster {
    struct arena *arena;
    struct client *client;
    const struct catalog *catalog;
    bool from_rbac;       /* no review about an account is to be sent */
    struct error failure; /* an answer that nothing can be built on; else empty */
    struct map texts;     /* see cluster_share() */

    struct discovery discovery;
    struct group_versions *group_versions; /* NULL until discovery starts */
    size_t discovery_requests;             /* those that have not ended */

    struct question *may_review;         /* NULL until it is asked */
    struct map impersonations;           /* from an account's user name to what came of trying */
    struct binding_store *binding_store; /* with `from_rbac`, what was read; else NULL */
};

/* cluster.c */
/* Records the first failure. */
void cluster_fail(struct cluster *cluster, const struct error *error);
/* A copy of `text` that lasts as long as the cluster. Equal texts get one copy. */
const char *cluster_share(struct cluster *cluster, const char *text);

/* objects.c */
/* Whether the API server itself, not a proxy, answered with this status. */
bool reply_is(const struct reply *reply, int status);
/* A collection's path or, with a name, an object's. A NULL namespace means all, or none. */
const char *kind_path(struct arena *arena, enum kind kind, const char *namespace, const char *name);
const char *collection_path(struct arena *arena, struct resource resource, const char *version,
                            const char *namespace);
/* Whether the object has no fault. If it has, `error` blames the server's answer. */
MUST_CHECK bool object_is_sound(enum kind kind, const cJSON *object, struct error *error);

/* fetch.c */
void cluster_fetch(void *self, const struct lookups *lookups,
                   const struct object_listings *listings);
/*
 * The same in steps, so that other requests share its round trips. No listing may need discovery.
 * fetch_added() queues the lookups added since. fetch_finish() waits for the client, and frees.
 */
struct fetch *fetch_begin(struct cluster *cluster, const struct lookups *lookups,
                          const struct object_listings *listings);
void fetch_added(struct fetch *fetch);
void fetch_finish(struct fetch *fetch);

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
/*
 * Puts the questions to the cluster's own authorizer. With `from_rbac`, those about accounts are
 * worked out from a new reading of the bindings instead, so that they show what was written since.
 */
void review_ask(void *self, struct review *const *reviews, size_t count);

/* answer.c: replaces the question's decision by what the reply to its review says. */
void answer_read(struct cluster *cluster, const struct reply *reply, struct question *question);

/* identity.c */
/* Asks who the caller is, and reads its pod if its token is bound to one. */
struct caller identity_of_caller(void *self);
/*
 * Sets `refusal` in each review about an account for which impersonation is not allowed, or does
 * not make the server take the caller for exactly that account.
 */
void identity_confirm(struct cluster *cluster, struct review *const *reviews, size_t count);

/* from_rbac.c: works the answers out from the cluster's roles and bindings. */
void from_rbac_ask(void *self, struct review *const *reviews, size_t count);

#endif
