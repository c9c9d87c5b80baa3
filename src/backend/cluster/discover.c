/* What the cluster serves: one aggregated request or, from older servers, one for each version. */
#include "live.h"

#include <string.h>

#define AGGREGATED(version) \
    "application/json;g=apidiscovery.k8s.io;v=" version ";as=APIGroupDiscoveryList,"

struct group_version {
    struct cluster *cluster;
    const char *group;
    const char *version;
};

static void give_up(struct cluster *cluster, const struct reply *reply)
{
    cluster->discovery.problem = reply && !reply->ok
                                     ? error_text(cluster->arena, &reply->error)
                                     : "the server's list of APIs is malformed or out of date";
}

static void add_resource(const struct group_version *where, const char *name,
                         const char *subresource, const cJSON *entry)
{
    struct arena *arena = where->cluster->arena;

    if (!name || !subresource || (json_member(entry, "verbs") && !json_array(entry, "verbs"))) {
        give_up(where->cluster, NULL);
        return;
    }
    *VEC_PUSH(arena, &where->cluster->discovery.resources) = (struct served_resource){
        {where->group, arena_strdup(arena, name), arena_strdup(arena, subresource)},
        where->version,
        json_strings(arena, entry, "verbs")};
}

static void add_aggregated(const struct group_version *where, const cJSON *version)
{
    const cJSON *resources = json_array(version, "resources");
    const cJSON *resource;

    if (text_equal(json_string(version, "freshness"), "Stale") ||
        (!resources && json_member(version, "resources")))
        give_up(where->cluster, NULL);
    cJSON_ArrayForEach (resource, resources) {
        const char *name = json_string(resource, "resource");
        const cJSON *subresources = json_array(resource, "subresources");
        const cJSON *subresource;
        add_resource(where, name, "", resource);
        cJSON_ArrayForEach (subresource, subresources)
            add_resource(where, name, json_string(subresource, "subresource"), subresource);
    }
}

static void take_version(void *context, const struct reply *reply)
{
    const struct group_version *where = context;
    const cJSON *resources = reply->ok ? json_array(reply->json, "resources") : NULL;
    const cJSON *resource;

    if (!resources)
        give_up(where->cluster, reply);
    cJSON_ArrayForEach (resource, resources) {
        const char *path = json_string(resource, "name");
        struct resource parsed = resource_parse(where->cluster->arena, text_or(path, ""));
        add_resource(where, path ? parsed.name : NULL, parsed.subresource, resource);
    }
}

static void add_group(struct cluster *cluster, const char *name, const cJSON *group,
                      bool aggregated)
{
    struct arena *arena = cluster->arena;
    const cJSON *versions = json_array(group, "versions");
    const cJSON *version;

    if (!versions)
        give_up(cluster, NULL);
    cJSON_ArrayForEach (version, versions) {
        struct group_version *where = arena_alloc(arena, sizeof *where);
        *where = (struct group_version){cluster, arena_strdup(arena, name),
                                        arena_strdup(arena, json_string(version, "version"))};
        if (!where->version)
            give_up(cluster, NULL);
        else if (aggregated)
            add_aggregated(where, version);
        else
            client_submit(
                cluster->client,
                &(struct request){.path = arena_printf(arena, "/apis/%s/%s", name,
                                                       client_escape(arena, where->version)),
                                  .done = take_version,
                                  .context = where});
    }
}

static void take_groups(void *context, const struct reply *reply)
{
    struct cluster *cluster = context;
    struct strings wanted = catalog_groups(cluster->arena, cluster->catalog);
    bool aggregated = text_equal(json_string(reply->json, "kind"), "APIGroupDiscoveryList");
    const cJSON *groups =
        reply->ok ? json_array(reply->json, aggregated ? "items" : "groups") : NULL;
    const cJSON *group;

    /* No server is without groups. */
    if (!groups || !groups->child)
        give_up(cluster, reply);
    cJSON_ArrayForEach (group, groups) {
        const char *name = json_string(group, aggregated ? "metadata.name" : "name");
        if (!name)
            give_up(cluster, NULL);
        else if (strings_have(&wanted, name))
            add_group(cluster, name, group, aggregated);
    }
}

void discover_start(struct cluster *cluster)
{
    if (cluster->discovery_started)
        return;
    cluster->discovery_started = true;
    client_submit(cluster->client, &(struct request){.path = "/apis",
                                                     .accept = AGGREGATED("v2")
                                                         AGGREGATED("v2beta1") "application/json",
                                                     .done = take_groups,
                                                     .context = cluster});
}
