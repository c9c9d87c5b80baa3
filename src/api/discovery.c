#include "drarbac/api/discovery.h"

#include <fnmatch.h>

enum serving discovery_serves(const struct discovery *discovery, struct resource resource,
                              const char *version)
{
    if (discovery->assumed || !*resource.group)
        return SERVING_YES;
    VEC_EACH (const struct served_resource, served, &discovery->resources)
        if (resource_equal(served->resource, resource) &&
            (!version || text_equal(served->version, version)))
            return SERVING_YES;

    const struct strings *doubtful = &discovery->doubtful_groups;
    return discovery->problem && (doubtful->count == 0 || strings_have(doubtful, resource.group))
               ? SERVING_UNKNOWN
               : SERVING_NO;
}

bool discovery_shows(const struct discovery *discovery, struct resource resource)
{
    VEC_EACH (const struct resource, named, &discovery->named)
        if (text_equal(named->group, resource.group))
            return true;
    return !discovery->assumed && discovery_serves(discovery, resource, NULL) == SERVING_YES;
}

static void add_if_matches(struct arena *arena, struct strings *names, struct resource pattern,
                           struct resource resource)
{
    if (!*resource.subresource && fnmatch(pattern.name, resource.name, 0) == 0 &&
        fnmatch(pattern.group, resource.group, 0) == 0)
        strings_add_once(arena, names, resource_text(arena, resource));
}

struct resources discovery_match(struct arena *arena, const struct discovery *discovery,
                                 struct resource pattern)
{
    struct strings names = {0};
    struct resources matches = {0};

    VEC_EACH (const struct served_resource, served, &discovery->resources)
        add_if_matches(arena, &names, pattern, served->resource);
    VEC_EACH (const struct resource, named, &discovery->named)
        add_if_matches(arena, &names, pattern, *named);
    strings_sort(&names);
    VEC_EACH (const char *const, name, &names)
        *VEC_PUSH(arena, &matches) = resource_parse(arena, *name);
    return matches;
}
