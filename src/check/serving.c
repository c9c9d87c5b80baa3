/* Whether the cluster serves the API of a requirement. */
#include "stages.h"

#include "drarbac/catalog/apis.h"

#include <fnmatch.h>

bool install_must_find_crd(const struct install *install, struct permission permission)
{
    bool is_upgrade = install->target.known && install->release.version.known &&
                      version_compare(install->target, install->release.version) != 0;

    if (!install->workload.object || install->workload.location.file || is_upgrade ||
        !text_equal(permission.verb, "list"))
        return false;
    VEC_EACH (const char *const, pattern, &install->component->own_groups)
        if (fnmatch(*pattern, permission.resource.group, 0) == 0)
            return true;
    return false;
}

enum serving requirement_serving(const struct context *context, const struct install *install,
                                 const struct requirement *requirement, const char **why)
{
    const struct need *need = requirement->need;
    struct resource resource = requirement->permission.resource;

    /* The rest are built-in kinds, which every cluster serves. */
    if (!need || requirement->level != NEED_REQUIRED || *resource.subresource ||
        !resource_is_plain(resource) ||
        !(need->api_version || need->must_be_served || resource_is_dra(resource) ||
          install_must_find_crd(install, requirement->permission)))
        return SERVING_YES;
    return discovery_foresee(context->arena, context->discovery, context->options->catalog,
                             context->options->kubernetes, resource, need->api_version, why);
}
