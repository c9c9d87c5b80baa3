#include "drarbac/catalog/component.h"

#include <string.h>

/* The entry of a VEC whose `name` is `wanted`, or NULL. */
#define RETURN_NAMED(type, list, wanted)                 \
    VEC_EACH (const type, entry, list)                   \
        if ((wanted) && text_equal(entry->name, wanted)) \
            return entry;                                \
    return NULL

const struct catalog_switch *component_switch(const struct component *component, const char *name)
{
    RETURN_NAMED(struct catalog_switch, &component->switches, name);
}

const struct parameter *component_parameter(const struct component *component, const char *name)
{
    RETURN_NAMED(struct parameter, &component->parameters, name);
}

const struct side *component_side(const struct component *component, const char *name)
{
    RETURN_NAMED(struct side, &component->sides, name);
}

const struct vendor *component_vendor(const struct component *component, const char *name)
{
    RETURN_NAMED(struct vendor, &component->vendors, name);
}

const struct provider *component_provider(const struct component *component, const char *name)
{
    RETURN_NAMED(struct provider, &component->providers, name);
}

bool component_is_newer(const struct component *component, struct version version)
{
    return version.known && component->newest.known &&
           version_compare(version, component->newest) > 0;
}

struct version component_judged_release(const struct component *component, struct version version)
{
    return version.known && !component_is_newer(component, version) ? version : component->newest;
}

bool releases_hold(const struct release_ranges *ranges, struct version release)
{
    VEC_EACH (const struct release_range, range, ranges) {
        bool ends_before_latest = range->until.has_patch && !release.has_patch &&
                                  version_compare(release, range->until) == 0;
        if (release.known && version_within(release, range->from, range->until) &&
            !ends_before_latest)
            return true;
    }
    return false;
}

bool need_applies(const struct need *need, struct version release)
{
    return !release.known ||
           (version_within(release, need->from, need->until) &&
            (need->releases.count == 0 || releases_hold(&need->releases, release)));
}

struct strings component_vendors_with_needs(struct arena *arena, const struct component *component,
                                            struct version release)
{
    struct strings names = {0};
    VEC_EACH (const struct need, need, &component->needs)
        VEC_EACH (const struct vendor, vendor, &component->vendors)
            if (need_applies(need, release) &&
                (text_equal(need->vendor, vendor->name) ||
                 (need->provider && text_equal(need->provider, vendor->provider))))
                strings_add_once(arena, &names, vendor->name);
    return names;
}

bool need_suits_vendor(const struct need *need, const struct vendor *vendor)
{
    const char *name = vendor ? vendor->name : NULL;
    bool suits_provider = !need->provider || need->provider_is_switch ||
                          (vendor && vendor->provider ? text_equal(need->provider, vendor->provider)
                                                      : need->provider_node_class != NULL);

    return suits_provider && (!need->vendor || text_equal(need->vendor, name)) &&
           !strings_have(&need->except_vendors, name);
}

const char *need_beside(const struct need *need, const struct vendor *vendor)
{
    return need->beside || (vendor && vendor->provider) ? need->beside : need->provider_node_class;
}

const char *parameter_reference(struct arena *arena, const char *text)
{
    if (!text_starts_with(text, "$(") || !text_ends_with(text, ")"))
        return NULL;
    return arena_strndup(arena, text + 2, strlen(text) - 3);
}

bool switch_is_dra(const struct catalog_switch *which)
{
    return which->part_of_dra || text_equal(which->name, DRA_SWITCH);
}

bool switch_exists(const struct catalog_switch *which, struct version release)
{
    return !release.known || version_within(release, which->from, which->until);
}

bool switch_is_locked(const struct catalog_switch *which, struct version release)
{
    return which->locked_from.known && version_compare(release, which->locked_from) >= 0;
}

bool switch_is_on_by_default(const struct catalog_switch *which, struct version release)
{
    return which->on_by_default || releases_hold(&which->on_by_default_in, release);
}

const char *switch_text(struct arena *arena, const struct catalog_switch *which)
{
    const char *value = which->values.count > 0 ? which->values.items[0]
                        : which->inverted       ? "false"
                                                : "true";
    if (which->shown_as)
        return which->shown_as;
    if (which->gate)
        return arena_printf(arena, "feature gate %s", which->gate);
    if (which->env)
        return arena_printf(arena, "%s=%s", which->env, value);
    if (which->flag && text_equal(value, "true"))
        return arena_printf(arena, "--%s", which->flag);
    if (which->flag)
        return arena_printf(arena, "--%s=%s", which->flag, value);
    if (which->config)
        return arena_printf(arena, "%s: %s", text_base_name(which->config), value);
    if (which->command_holds.count == 0)
        return which->name;
    return arena_printf(arena, "the command %s",
                        strings_join(arena, &which->command_holds, " or "));
}
