#include "drarbac/workload/own_build.h"

#include "drarbac/workload/image.h"
#include "drarbac/workload/launch.h"

#include <fnmatch.h>

static bool matches_any(const struct strings *globs, const char *text)
{
    VEC_EACH (const char *const, glob, globs)
        if (text && fnmatch(*glob, text, 0) == 0)
            return true;
    return false;
}

static bool list_matches(const struct strings *globs, const cJSON *list)
{
    const cJSON *item;
    cJSON_ArrayForEach (item, list)
        if (matches_any(globs, cJSON_GetStringValue(item)))
            return true;
    return false;
}

/* Only what its author chose is read: every pod spec in a cluster names a scheduler. */
static bool has_word(const struct strings *globs, const cJSON *workload)
{
    const cJSON *containers = object_containers(workload);
    const cJSON *volumes = json_array(object_pod_spec(workload), "volumes");
    const cJSON *item;

    cJSON_ArrayForEach (item, containers)
        if (matches_any(globs, json_string(item, "name")) ||
            matches_any(globs, json_string(item, "image")) ||
            list_matches(globs, json_array(item, "command")) ||
            list_matches(globs, json_array(item, "args")))
            return true;
    cJSON_ArrayForEach (item, volumes)
        if (matches_any(globs, json_string(item, "hostPath.path")))
            return true;
    return matches_any(globs, object_name(workload));
}

/* The folder of the node that the container mounts and the catalog names, or NULL. */
static const char *telling_mount(const struct component *component, const cJSON *workload,
                                 const cJSON *container)
{
    const cJSON *mounts = json_array(container, "volumeMounts");
    const cJSON *mount;

    cJSON_ArrayForEach (mount, mounts) {
        const char *path =
            json_string(object_volume(workload, json_string(mount, "name")), "hostPath.path");
        if (matches_any(&component->host_paths, path))
            return path;
    }
    return NULL;
}

static struct value config_path(struct arena *arena, const struct component *component,
                                const cJSON *container)
{
    if (!component->config_kind)
        return (struct value){0};
    struct launch launch = launch_read(arena, component, container, (struct environment){0});
    return launch_flag(&launch, component->config_flag);
}

bool own_build_is_possible(const struct component *component, const cJSON *workload,
                           const cJSON *container)
{
    struct arena scratch = {0};
    bool has_sign =
        (component->host_paths.count > 0 && telling_mount(component, workload, container)) ||
        config_path(&scratch, component, container).text;

    arena_free(&scratch);
    return has_sign && !image_is_ruled_out(component, json_string(container, "image"));
}

void own_build_add_lookups(struct arena *arena, const struct component *component,
                           const struct workload *workload, struct lookups *lookups)
{
    mounted_config_add_lookups(arena, workload, config_path(arena, component, workload->container),
                               lookups);
}

struct own_build own_build_judge(struct arena *arena, const struct component *component,
                                 const struct workload *workload, const struct lookups *fetched)
{
    struct mounted_config config = mounted_config_read(
        arena, workload, config_path(arena, component, workload->container), fetched);
    const char *mount = telling_mount(component, workload->object, workload->container);
    bool is_likely = has_word(&component->likely_words, workload->object);

    if (config.document && text_equal(json_string(config.document, "kind"), component->config_kind))
        return (struct own_build){true,
                                  arena_printf(arena, "its --%s file is a %s",
                                               component->config_flag, component->config_kind)};
    if (config.unseen && is_likely)
        return (struct own_build){false,
                                  arena_printf(arena, "it is named like one, and its --%s is in %s",
                                               component->config_flag, config.unseen)};
    if (mount && (is_likely || !has_word(&component->not_words, workload->object)))
        return (struct own_build){is_likely, arena_printf(arena, "it mounts %s", mount)};
    return (struct own_build){0};
}

bool own_build_shows_by_mounts(const struct component *component, const cJSON *workload)
{
    CONTAINERS_EACH (each, component->host_paths.count > 0 ? workload : NULL)
        if (telling_mount(component, workload, each.at) &&
            !image_is_ruled_out(component, json_string(each.at, "image")))
            return has_word(&component->likely_words, workload) ||
                   !has_word(&component->not_words, workload);
    return false;
}

bool workload_may_be_own_build(const struct catalog *catalog, const cJSON *workload)
{
    const cJSON *containers = object_containers(workload);
    const cJSON *container;

    VEC_EACH (const struct component, component, &catalog->components)
        cJSON_ArrayForEach (container, containers)
            if (own_build_is_possible(component, workload, container))
                return true;
    return false;
}
