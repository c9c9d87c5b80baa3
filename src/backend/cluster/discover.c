/* What the cluster serves: one aggregated request or, from older servers, one for each version. */
#include "live.h"

#include <fnmatch.h>

#define AGGREGATED(version) \
    "application/json;g=apidiscovery.k8s.io;v=" version ";as=APIGroupDiscoveryList,"
#define MALFORMED "the server's list of APIs is malformed"

/*
 * Without aggregated discovery each version is a request. Up to this many fit in one round trip;
 * if there are more, only the groups that the catalog speaks of are read.
 */
enum { MOST_VERSIONS = 64 };

struct group_version {
    struct cluster *cluster;
    const char *group;
    const char *version;
    VEC(struct served_resource) resources;
};

/* The versions of all groups in the server's order, which has each group's preferred one first. */
struct group_versions {
    struct group_version **items;
    size_t count;
    size_t capacity;
};

/* Records that resources of `group` may be missing from the list, or of any group if it is NULL. */
static void doubt(struct cluster *cluster, const char *group, const char *problem)
{
    struct discovery *discovery = &cluster->discovery;

    if (discovery->problem && discovery->doubtful_groups.count == 0)
        return;
    if (!discovery->problem || !group)
        discovery->problem = problem;
    if (group)
        strings_add_once(cluster->arena, &discovery->doubtful_groups, group);
    else
        discovery->doubtful_groups.count = 0;
}

static void doubt_reply(struct cluster *cluster, const char *group, const struct reply *reply)
{
    doubt(cluster, group, reply->ok ? MALFORMED : error_text(cluster->arena, &reply->error));
}

static void add_resource(struct group_version *where, const char *name, const char *subresource,
                         const cJSON *entry)
{
    struct arena *arena = where->cluster->arena;

    if (!name || !subresource || (json_member(entry, "verbs") && !json_array(entry, "verbs"))) {
        doubt(where->cluster, where->group, MALFORMED);
        return;
    }
    *VEC_PUSH(arena, &where->resources) = (struct served_resource){
        {where->group, arena_strdup(arena, name), arena_strdup(arena, subresource)},
        where->version,
        json_strings(arena, entry, "verbs")};
}

static void add_aggregated(struct group_version *where, const cJSON *version)
{
    const cJSON *resources = json_array(version, "resources");
    const cJSON *resource;

    if (text_equal(json_string(version, "freshness"), "Stale"))
        doubt(where->cluster, where->group, "the server's list of APIs is out of date");
    if (!resources && json_member(version, "resources"))
        doubt(where->cluster, where->group, MALFORMED);
    cJSON_ArrayForEach (resource, resources) {
        const char *name = json_string(resource, "resource");
        const cJSON *subresources = json_array(resource, "subresources");
        const cJSON *subresource;
        add_resource(where, name, "", resource);
        cJSON_ArrayForEach (subresource, subresources)
            add_resource(where, name, json_string(subresource, "subresource"), subresource);
    }
}

/* Once the last request has ended, lists the resources in the server's order, not the replies'. */
static void end_request(struct cluster *cluster)
{
    const struct group_versions *versions = cluster->group_versions;

    if (--cluster->discovery_requests > 0)
        return;
    for (size_t i = 0; i < versions->count; i++)
        VEC_EACH (const struct served_resource, served, &versions->items[i]->resources)
            *VEC_PUSH(cluster->arena, &cluster->discovery.resources) = *served;
}

static void submit(struct cluster *cluster, const struct request *request)
{
    cluster->discovery_requests++;
    client_submit(cluster->client, request);
}

static void take_version(void *context, const struct reply *reply)
{
    struct group_version *where = context;
    const cJSON *resources = reply->ok ? json_array(reply->json, "resources") : NULL;
    const cJSON *resource;

    if (!resources)
        doubt_reply(where->cluster, where->group, reply);
    cJSON_ArrayForEach (resource, resources) {
        const char *path = json_string(resource, "name");
        struct resource parsed = resource_parse(where->cluster->arena, text_or(path, ""));
        add_resource(where, path ? parsed.name : NULL, parsed.subresource, resource);
    }
    end_request(where->cluster);
}

/* A need may also match groups by a glob, or take its group from a parameter's default. A buffer's
 * target may be in any group, and is not worth reading them all. */
static struct strings group_patterns(struct arena *arena, const struct catalog *catalog)
{
    struct strings patterns = catalog_groups(arena, catalog);

    VEC_EACH (const struct component, component, &catalog->components) {
        VEC_EACH (const struct parameter, parameter, &component->parameters)
            if (parameter->fallback)
                strings_add_once(arena, &patterns, parameter->fallback);
        VEC_EACH (const struct need, need, &component->needs)
            VEC_EACH (const struct resource, pattern, &need->resources_like)
                if (need->per != PER_BUFFER_TARGET)
                    strings_add_once(arena, &patterns, pattern->group);
    }
    return patterns;
}

/* A group under one of the catalog's counts too, as Cluster API's providers are. */
static bool concerns_catalog(struct arena *arena, const struct strings *patterns, const char *group)
{
    VEC_EACH (const char *const, pattern, patterns)
        if (fnmatch(*pattern, group, 0) == 0 ||
            fnmatch(arena_printf(arena, "*.%s", *pattern), group, 0) == 0)
            return true;
    return false;
}

static void request_versions(struct cluster *cluster)
{
    const struct group_versions *versions = cluster->group_versions;
    struct arena scratch = {0};
    struct strings patterns = group_patterns(&scratch, cluster->catalog);

    for (size_t i = 0; i < versions->count; i++) {
        struct group_version *where = versions->items[i];
        bool matters = concerns_catalog(&scratch, &patterns, where->group);
        if (!matters && versions->count > MOST_VERSIONS) {
            doubt(cluster, where->group, "the server has too many APIs to read one by one");
            continue;
        }
        submit(cluster,
               &(struct request){.path = arena_printf(&scratch, "/apis/%s/%s",
                                                      client_escape(&scratch, where->group),
                                                      client_escape(&scratch, where->version)),
                                 .optional = true,
                                 .timeout_ms = matters ? 0 : SHORT_TIMEOUT_MS,
                                 .done = take_version,
                                 .context = where});
    }
    arena_free(&scratch);
}

static void add_group(struct cluster *cluster, const char *name, const cJSON *group,
                      bool aggregated)
{
    struct arena *arena = cluster->arena;
    const cJSON *versions = json_array(group, "versions");
    const cJSON *version;

    if (!versions)
        doubt(cluster, name, MALFORMED);
    cJSON_ArrayForEach (version, versions) {
        struct group_version *where = arena_alloc(arena, sizeof *where);
        *where =
            (struct group_version){.cluster = cluster,
                                   .group = name,
                                   .version = arena_strdup(arena, json_string(version, "version"))};
        if (!where->version) {
            doubt(cluster, name, MALFORMED);
            continue;
        }
        *VEC_PUSH(arena, cluster->group_versions) = where;
        if (aggregated)
            add_aggregated(where, version);
    }
}

static void take_groups(void *context, const struct reply *reply)
{
    struct cluster *cluster = context;
    bool aggregated = text_equal(json_string(reply->json, "kind"), "APIGroupDiscoveryList");
    const cJSON *groups =
        reply->ok ? json_array(reply->json, aggregated ? "items" : "groups") : NULL;
    const cJSON *group;

    /* No server is without groups. */
    if (!groups || !groups->child)
        doubt_reply(cluster, NULL, reply);
    cJSON_ArrayForEach (group, groups) {
        const char *name = json_string(group, aggregated ? "metadata.name" : "name");
        if (text_is_empty(name))
            doubt(cluster, NULL, MALFORMED);
        else
            add_group(cluster, arena_strdup(cluster->arena, name), group, aggregated);
    }
    if (!aggregated)
        request_versions(cluster);
    end_request(cluster);
}

static void take_release(void *context, const struct reply *reply)
{
    struct cluster *cluster = context;
    struct version release = version_parse(json_string(reply->json, "gitVersion"));

    /* A server that was built without its release number says v0.0.0. */
    if (reply->ok && release.major > 0)
        cluster->discovery.kubernetes = release;
    end_request(cluster);
}

void discover_start(struct cluster *cluster)
{
    if (cluster->group_versions)
        return;
    cluster->group_versions = arena_alloc(cluster->arena, sizeof *cluster->group_versions);
    submit(cluster,
           &(struct request){.path = "/apis",
                             .accept = AGGREGATED("v2") AGGREGATED("v2beta1") "application/json",
                             .done = take_groups,
                             .context = cluster});
    submit(cluster, &(struct request){.path = "/version",
                                      .optional = true,
                                      .timeout_ms = SHORT_TIMEOUT_MS,
                                      .done = take_release,
                                      .context = cluster});
}

const struct discovery *discover_wait(struct cluster *cluster)
{
    discover_start(cluster);
    if (cluster->discovery_requests > 0)
        client_wait(cluster->client);
    return &cluster->discovery;
}
