/* Puts the parts of the live backend behind the two seams. */
#include "bindings.h"
#include "live.h"
#include "logs.h"

void cluster_fail(struct cluster *cluster, const struct error *error)
{
    if (!cluster->failure.message[0])
        cluster->failure = *error;
}

const char *cluster_share(struct cluster *cluster, const char *text)
{
    char *copy = map_get(&cluster->texts, text);
    if (!copy) {
        copy = arena_strdup(cluster->arena, text);
        map_put(cluster->arena, &cluster->texts, copy, copy);
    }
    return copy;
}

static const struct discovery *discovery(void *self)
{
    return discover_wait(self);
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
                           .read_logs = cluster_read_logs,
                           .read_caller = identity_of_caller,
                           .failure = failure};
}

struct source cluster_source_for_reading(struct cluster *cluster)
{
    cluster->from_rbac = true;
    return cluster_source(cluster);
}

struct authorizer cluster_authorizer(struct cluster *cluster, bool from_rbac)
{
    cluster->from_rbac = from_rbac;
    return (struct authorizer){.self = cluster,
                               .ask = from_rbac ? from_rbac_ask : review_ask,
                               .hears_only_rbac = from_rbac};
}
