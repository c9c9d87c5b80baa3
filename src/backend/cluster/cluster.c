/* Puts the parts of the live backend behind the two seams. */
#include "live.h"

void cluster_fail(struct cluster *cluster, const struct error *error)
{
    if (!cluster->failure.message[0])
        cluster->failure = *error;
}

static const struct discovery *discovery(void *self)
{
    return discover_wait(self);
}

struct identity {
    struct arena *arena;
    const char *user;
};

static void take_identity(void *context, const struct reply *reply)
{
    struct identity *identity = context;
    if (reply->ok)
        identity->user =
            arena_strdup(identity->arena, json_string(reply->json, "status.userInfo.username"));
}

static const char *caller(void *self)
{
    struct cluster *cluster = self;
    struct identity identity = {.arena = cluster->arena};

    discover_start(cluster);
    client_submit(cluster->client,
                  &(struct request){.method = "POST",
                                    .path = "/apis/authentication.k8s.io/v1/selfsubjectreviews",
                                    .body = "{}",
                                    .done = take_identity,
                                    .context = &identity});
    client_wait(cluster->client);
    return identity.user;
}

static const struct error *failure(void *self)
{
    const struct cluster *cluster = self;
    const struct error *broken = client_failure(cluster->client);
    return broken ? broken : cluster->failure.message[0] ? &cluster->failure : NULL;
}

struct cluster *cluster_new(struct arena *arena, struct client *client,
                            const struct catalog *catalog)
{
    struct cluster *cluster = arena_alloc(arena, sizeof *cluster);
    *cluster = (struct cluster){.arena = arena, .client = client, .catalog = catalog};
    return cluster;
}

struct source cluster_source(struct cluster *cluster)
{
    return (struct source){.self = cluster,
                           .abilities = {.proves_absence = true, .accepts_changes = true},
                           .search = search_run,
                           .fetch = cluster_fetch,
                           .discovery = discovery,
                           .read_rbac = bindings_read,
                           .caller = caller,
                           .failure = failure};
}

struct authorizer cluster_authorizer(struct cluster *cluster, bool from_rbac)
{
    (void)from_rbac;
    return (struct authorizer){.self = cluster, .ask = review_ask};
}
