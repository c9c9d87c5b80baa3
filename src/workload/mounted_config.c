#include "drarbac/workload/mounted_config.h"

#include "drarbac/base/yaml.h"

#include <string.h>

/* A file within a volume. */
struct volume_file {
    const cJSON *volume; /* NULL if no volume is mounted there */
    const char *path;
};

/* A ConfigMap, and the key of it that a volume shows as the file. */
struct key_reference {
    const char *config_map;
    const char *key;
};

struct key_references {
    struct key_reference *items;
    size_t count;
    size_t capacity;
};

/* The deepest mount wins, as it covers the others. */
static struct volume_file find_mount(struct arena *arena, const struct workload *workload,
                                     const char *path)
{
    const cJSON *mounts = json_array(workload->container, "volumeMounts");
    const cJSON *mount;
    struct volume_file found = {0};
    size_t deepest = 0;

    if (*path != '/')
        path = arena_printf(arena, "%s/%s",
                            text_or(json_string(workload->container, "workingDir"), ""), path);
    cJSON_ArrayForEach (mount, mounts) {
        const char *point = text_or(json_string(mount, "mountPath"), "");
        size_t length = strlen(point) - text_ends_with(point, "/");
        if (length <= deepest || strncmp(path, point, length) != 0 ||
            (path[length] && path[length] != '/'))
            continue;
        const char *inside =
            arena_printf(arena, "%s%s", text_or(json_string(mount, "subPath"), ""), path + length);
        found = (struct volume_file){object_volume(workload->object, json_string(mount, "name")),
                                     inside + strspn(inside, "/")};
        deepest = length;
    }
    return found;
}

static void add_reference(struct arena *arena, const cJSON *source, const char *path,
                          struct key_references *references)
{
    const cJSON *items = json_array(source, "items");
    const cJSON *item;
    const char *key = items && items->child ? NULL : path;

    cJSON_ArrayForEach (item, items)
        if (text_equal(json_string(item, "path"), path))
            key = json_string(item, "key");
    if (key && !text_is_empty(json_string(source, "name")))
        *VEC_PUSH(arena, references) = (struct key_reference){json_string(source, "name"), key};
}

static struct key_references references_to(struct arena *arena, const struct workload *workload,
                                           struct value path)
{
    struct key_references references = {0};
    if (text_is_empty(path.text) || value_unseen(path))
        return references;

    struct volume_file file = find_mount(arena, workload, path.text);
    const cJSON *projected = json_array(file.volume, "projected.sources");
    const cJSON *source;
    add_reference(arena, json_member(file.volume, "configMap"), file.path, &references);
    cJSON_ArrayForEach (source, projected)
        add_reference(arena, json_member(source, "configMap"), file.path, &references);
    return references;
}

void mounted_config_add_lookups(struct arena *arena, const struct workload *workload,
                                struct value path, struct lookups *lookups)
{
    struct key_references references = references_to(arena, workload, path);
    VEC_EACH (const struct key_reference, reference, &references)
        lookups_add(arena, lookups, KIND_CONFIG_MAP, workload->namespace, reference->config_map);
}

static struct mounted_config parse(struct arena *arena, const char *config_map, const char *text)
{
    struct error error;
    cJSON *document;

    if (yaml_next(yaml_open(arena, config_map, text, strlen(text)), &document, &error))
        return (struct mounted_config){.document = document ? json_adopt(arena, document) : NULL};
    return (struct mounted_config){
        .unseen = arena_printf(arena, "ConfigMap %s (its file is not valid YAML)", config_map)};
}

struct mounted_config mounted_config_read(struct arena *arena, const struct workload *workload,
                                          struct value path, const struct lookups *fetched)
{
    if (text_is_empty(path.text))
        return (struct mounted_config){0};

    struct key_references references = references_to(arena, workload, path);
    const char *unseen = value_unseen(path);
    VEC_EACH (const struct key_reference, reference, &references) {
        const struct lookup *lookup =
            lookups_find(fetched, KIND_CONFIG_MAP, workload->namespace, reference->config_map);
        const char *text =
            cJSON_GetStringValue(json_member(json_member(lookup->object, "data"), reference->key));
        if (text)
            return parse(arena, lookup->name, text);
        unseen = arena_printf(arena, "ConfigMap %s (%s)", lookup->name,
                              text_or(lookup->problem, "it does not hold the file"));
    }
    return (struct mounted_config){
        .unseen = unseen ? unseen
                         : arena_printf(arena, "the file %s (no ConfigMap holds it)", path.text)};
}

static void collect(struct arena *arena, const cJSON *node, const char *const *steps, size_t count,
                    struct strings *values)
{
    if (count == 0) {
        const char *text =
            cJSON_IsBool(node) ? cJSON_IsTrue(node) ? "true" : "false" : yaml_scalar_text(node);
        if (text)
            strings_add(arena, values, text);
    } else if (!text_equal(*steps, "*")) {
        collect(arena, json_member(node, *steps), steps + 1, count - 1, values);
    } else if (node) {
        for (const cJSON *item = node->child; item; item = item->next)
            collect(arena, item, steps + 1, count - 1, values);
    }
}

struct strings config_values(struct arena *arena, const struct mounted_config *config,
                             const char *path)
{
    struct strings values = {0};
    if (path && config->document) {
        struct strings steps = text_split(arena, path, '/');
        collect(arena, config->document, steps.items, steps.count, &values);
    }
    return values;
}
