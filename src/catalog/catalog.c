#include "drarbac/catalog/catalog.h"

#include <string.h>

extern const unsigned char embedded_catalog_yaml[];

bool catalog_load_embedded(struct arena *arena, struct catalog *catalog, struct error *error)
{
    const char *text = (const char *)embedded_catalog_yaml;
    return catalog_merge(arena, catalog, "the embedded catalog", text, strlen(text), error);
}

struct strings catalog_component_names(struct arena *arena, const struct catalog *catalog)
{
    struct strings names = {0};
    VEC_EACH (const struct component, component, &catalog->components)
        strings_add(arena, &names, component->name);
    return names;
}

const struct component *catalog_component(const struct catalog *catalog, const char *name,
                                          struct error *error)
{
    VEC_EACH (const struct component, component, &catalog->components)
        if (text_equal(component->name, name))
            return component;

    struct arena scratch = {0};
    struct strings names = catalog_component_names(&scratch, catalog);
    error_set(error, "unknown component \"%s\"", name);
    error_set_hint(error, "the catalog has %s; --catalog adds others",
                   strings_in_prose(&scratch, &names));
    arena_free(&scratch);
    return NULL;
}

static void add_group(struct arena *arena, struct strings *groups, struct resource resource)
{
    if (*resource.group)
        strings_add_once(arena, groups, resource.group);
}

static void add_groups(struct arena *arena, struct strings *groups,
                       const struct component *component)
{
    VEC_EACH (const struct need, need, &component->needs)
        VEC_EACH (const struct resource, resource, &need->resources)
            add_group(arena, groups, *resource);
    VEC_EACH (const struct managed_sign, sign, &component->managed_signs)
        add_group(arena, groups, resource_parse(arena, sign->name));
}

struct strings catalog_groups(struct arena *arena, const struct catalog *catalog)
{
    struct strings groups = {0};
    strings_add(arena, &groups, DRA_GROUP);
    add_groups(arena, &groups, &catalog->unnamed);
    VEC_EACH (const struct component, component, &catalog->components)
        add_groups(arena, &groups, component);
    return groups;
}

const struct toggle *component_toggle(const struct component *component, const char *name)
{
    VEC_EACH (const struct toggle, toggle, &component->toggles)
        if (text_equal(toggle->name, name))
            return toggle;
    return NULL;
}

bool permission_is_grantable(struct permission permission)
{
    return permission_is_cluster_wide_read(permission) && resource_is_plain(permission.resource) &&
           (*permission.resource.group || !text_equal(permission.resource.name, "secrets"));
}
