#include "config_file.h"
#include "drarbac/base/map.h"
#include "drarbac/base/secret.h"
#include "drarbac/base/yaml.h"
#include "kubeconfig_entry.h"

#include <stdlib.h>
#include <string.h>

static const char *const nouns[] = {
    [KUBECONFIG_CONTEXTS] = "context",
    [KUBECONFIG_CLUSTERS] = "cluster",
    [KUBECONFIG_USERS] = "user",
};

struct kubeconfig {
    struct arena *arena;
    const char *current_context;
    struct map entries[COUNT_OF(nouns)];
    struct strings names[COUNT_OF(nouns)];
};

/* The first file to define a name wins the whole entry. */
static bool add_section(struct kubeconfig *config, enum kubeconfig_section section,
                        const cJSON *document, const char *file, struct error *error)
{
    struct arena *arena = config->arena;
    const cJSON *list = json_array(document, arena_printf(arena, "%ss", nouns[section]));
    struct map in_this_file = {0};
    cJSON *item;

    cJSON_ArrayForEach (item, list) {
        const char *name = text_or(json_string(item, "name"), "");
        const cJSON *earlier = map_get(&in_this_file, name);
        if (earlier) {
            error_set(error, "%s:%d: the %s \"%s\" is already defined on line %d", file,
                      yaml_line(item), nouns[section], name, yaml_line(earlier));
            return FAIL_HINT(error, "remove or rename one of them");
        }
        map_put(arena, &in_this_file, name, item);
        if (!*name || kubeconfig_find(config, section, name))
            continue;

        struct kubeconfig_entry *entry = arena_alloc(arena, sizeof *entry);
        *entry = (struct kubeconfig_entry){json_member(item, nouns[section]), file};
        map_put(arena, &config->entries[section], name, entry);
        strings_add(arena, &config->names[section], name);
    }
    return true;
}

struct kubeconfig *kubeconfig_new(struct arena *arena)
{
    struct kubeconfig *config = arena_alloc(arena, sizeof *config);
    config->arena = secret_arena(arena);
    return config;
}

bool kubeconfig_add(struct kubeconfig *config, const char *file, struct bytes content,
                    struct error *error)
{
    cJSON *document;
    if (!yaml_next(yaml_open(config->arena, file, content.data, content.length), &document, error))
        return FAIL_HINT(error, "correct the kubeconfig's YAML there");
    secret_adopt_json(config->arena, document);

    if (!kubeconfig_check_types(document, file, error))
        return false;
    if (text_is_empty(config->current_context))
        config->current_context = json_string(document, "current-context");
    return add_section(config, KUBECONFIG_CONTEXTS, document, file, error) &&
           add_section(config, KUBECONFIG_CLUSTERS, document, file, error) &&
           add_section(config, KUBECONFIG_USERS, document, file, error);
}

static bool add_file(struct kubeconfig *config, const char *path, struct error *error)
{
    struct bytes content;
    return config_file_read(config->arena, path, "the kubeconfig", &content, error) &&
           kubeconfig_add(config, arena_strdup(config->arena, path), content, error);
}

static struct strings default_paths(struct arena *arena)
{
    struct strings paths = {0};
    const char *listed = getenv("KUBECONFIG");
    if (text_is_empty(listed)) {
        strings_add(arena, &paths, text_or(config_file_in_home(arena, "config"), ""));
        return paths;
    }
    struct strings parts = text_split(arena, listed, ':');
    for (size_t i = 0; i < parts.count; i++)
        strings_add_once(arena, &paths, parts.items[i]);
    return paths;
}

struct kubeconfig *kubeconfig_load(struct arena *arena, const char *path, struct error *error)
{
    struct kubeconfig *config = kubeconfig_new(arena);
    if (!text_is_empty(path))
        return add_file(config, path, error) ? config : NULL;

    struct strings paths = default_paths(arena);
    for (size_t i = 0; i < paths.count; i++)
        if (!config_file_is_absent(paths.items[i]) && !add_file(config, paths.items[i], error))
            return NULL;
    return config;
}

struct strings kubeconfig_names(struct arena *arena, const struct kubeconfig *config,
                                enum kubeconfig_section section)
{
    struct strings names = {0};
    for (size_t i = 0; i < config->names[section].count; i++)
        strings_add(arena, &names, config->names[section].items[i]);
    strings_sort(&names);
    return names;
}

const char *kubeconfig_current_context(const struct kubeconfig *config)
{
    return text_or(config->current_context, NULL);
}

const struct kubeconfig_entry *kubeconfig_find(const struct kubeconfig *config,
                                               enum kubeconfig_section section, const char *name)
{
    return map_get(&config->entries[section], name);
}

const char *kubeconfig_noun(enum kubeconfig_section section)
{
    return nouns[section];
}

const char *kubeconfig_entry_path(struct arena *arena, const struct kubeconfig_entry *entry,
                                  const char *path)
{
    if (text_is_empty(path) || *path == '/')
        return text_or(path, NULL);
    int folder_length = (int)(text_base_name(entry->file) - entry->file);
    return arena_printf(arena, "%.*s%s", folder_length, entry->file, path);
}
