#include "drarbac/catalog/apis.h"

struct discovery discovery_assume(struct arena *arena, const struct catalog *catalog)
{
    struct discovery discovery = {.assumed = true};
    struct strings all =
        text_split(arena, "get list watch create update patch delete deletecollection", ' ');
    struct strings of_status = text_split(arena, "get update patch", ' ');

    VEC_EACH (const struct api, api, &catalog->apis) {
        if (!api->by_default || !version_within(catalog->newest_kubernetes, api->from, api->until))
            continue;
        VEC_EACH (const struct resource, resource, &api->resources)
            *VEC_PUSH(arena, &discovery.resources) =
                (struct served_resource){*resource, text_base_name(api->api_version),
                                         *resource->subresource ? of_status : all};
    }
    return discovery;
}

/* The entry for that API version: the one that lists the resource, if any does. */
static const struct api *find_api(const struct catalog *catalog, const char *api_version,
                                  struct resource resource)
{
    const struct api *found = NULL;
    VEC_EACH (const struct api, api, &catalog->apis) {
        if (!text_equal(api->api_version, api_version))
            continue;
        VEC_EACH (const struct resource, listed, &api->resources)
            if (resource_equal(*listed, resource))
                return api;
        if (text_equal(api->name, api_version))
            found = api;
    }
    return found;
}

enum serving discovery_foresee(struct arena *arena, const struct discovery *discovery,
                               const struct catalog *catalog, struct version kubernetes,
                               struct resource resource, const char *version, const char **why)
{
    const char *name =
        version ? arena_printf(arena, "%s/%s", resource.group, version) : resource.group;
    const struct api *api = find_api(catalog, name, resource);
    const char *release = version_text(arena, kubernetes);
    enum serving now = discovery_serves(discovery, resource, version);

    if (api && !text_equal(api->name, name))
        name = arena_printf(arena, "%s in %s", resource.name, name);
    if (api && kubernetes.known) {
        if (!version_within(kubernetes, api->from, api->until)) {
            *why = arena_printf(arena, "Kubernetes %s does not have %s", release, name);
            return SERVING_NO;
        }
        if (api->by_default)
            return SERVING_YES;
        *why = arena_printf(arena, "Kubernetes %s serves %s only if --runtime-config turns it on",
                            release, name);
        return discovery->assumed ? SERVING_UNKNOWN : now;
    }

    if (now == SERVING_UNKNOWN)
        *why = arena_printf(arena, "whether the cluster serves %s is not known: %s", name,
                            discovery->problem);
    else if (api)
        *why = arena_printf(arena, "the cluster does not serve %s, which Kubernetes has %s from %s",
                            name, api->by_default ? "by default" : "as an option",
                            version_text(arena, api->from));
    else
        *why = arena_printf(arena, "the cluster does not serve %s in %s", resource.name, name);
    return now;
}

bool discovery_may_serve(struct arena *arena, const struct discovery *discovery,
                         const struct catalog *catalog, struct version kubernetes,
                         struct resource resource, const char *version)
{
    const char *why;

    VEC_EACH (const struct api, api, &catalog->apis)
        VEC_EACH (const struct resource, listed, &api->resources)
            if (!version && api->by_default && kubernetes.known &&
                version_within(kubernetes, api->from, api->until) &&
                resource_equal(*listed, resource))
                return true;
    return discovery_foresee(arena, discovery, catalog, kubernetes, resource, version, &why) !=
           SERVING_NO;
}
