#include "rules.h"

#include "drarbac/base/yaml.h"
#include "drarbac/catalog/catalog.h"

#include <string.h>

#define VERB_CHARACTERS "abcdefghijklmnopqrstuvwxyz-:"

void begin_component(const struct record_reader *reader, const cJSON *node, void *entry)
{
    struct component *component = entry;

    (void)node;
    component->in_user_catalog = !reader->is_embedded;
    component->newest_before = component->newest;
}

bool finish_api(const struct record_reader *reader, const cJSON *node, void *filled)
{
    struct api *api = filled;
    (void)reader;
    (void)node;
    api->api_version = text_or(api->api_version, api->name);
    return true;
}

bool finish_built_in_binding(const struct record_reader *reader, const cJSON *node, void *filled)
{
    const struct built_in_binding *binding = filled;
    return (binding->group ? !binding->service_account
                           : binding->service_account && binding->namespace) ||
           record_fail(reader, node, NULL,
                       "a binding has a group; or else a serviceAccount and a namespace");
}

bool finish_compatibility(const struct record_reader *reader, const cJSON *node, void *filled)
{
    return version_parse(((const struct compatibility *)filled)->name).known ||
           record_fail(reader, node, "kubernetes", "kubernetes takes a version, such as 1.35");
}

bool finish_tag_range(const struct record_reader *reader, const cJSON *node, void *filled)
{
    return version_parse(((const struct tag_range *)filled)->name).known ||
           record_fail(reader, node, "from", "from takes a version, such as 0.5");
}

bool finish_status_map(const struct record_reader *reader, const cJSON *node, void *filled)
{
    const struct status_map *map = filled;
    return (name_is_label(map->namespace) && name_is_subdomain(map->name)) ||
           record_fail(reader, node, NULL, "this is not a valid namespace and name");
}

/* A switch is set in one way, so the way that an entry gives replaces that of an earlier file. */
static void drop_earlier_way(const cJSON *node, struct catalog_switch *which)
{
    bool by_setting =
        json_member(node, "flag") || json_member(node, "env") || json_member(node, "config");
    bool by_gate = json_member(node, "gate") != NULL;
    bool by_command = json_member(node, "commandHolds") != NULL;

    if (!by_setting && (by_gate || by_command))
        which->flag = which->env = which->config = NULL;
    if (!by_gate && (by_setting || by_command))
        which->gate = NULL;
    if (!by_command && (by_setting || by_gate))
        which->command_holds = (struct strings){0};
}

bool finish_switch(const struct record_reader *reader, const cJSON *node, void *filled)
{
    struct catalog_switch *which = filled;

    drop_earlier_way(node, which);
    int ways = (which->flag || which->env || which->config) + (which->gate != NULL) +
               (which->command_holds.count > 0);
    /* One that is locked on from its first release never had a way to be set. */
    bool is_always_on = which->from.known && switch_is_locked(which, which->from);

    if (ways > 1 || (ways == 0 && !is_always_on))
        return record_fail(reader, node, NULL,
                           "a switch has a flag, an env or a config; or else a gate; or else "
                           "commandHolds");
    if (text_starts_with(which->flag, "-"))
        return record_fail(reader, node, "flag", "write the flag without its dashes");
    return true;
}

static bool check_verbs(const struct record_reader *reader, const cJSON *node, const char *key,
                        const struct strings *verbs)
{
    VEC_EACH (const char *const, verb, verbs)
        if ((*verb)[strspn(*verb, VERB_CHARACTERS)])
            return record_fail(reader, node, key,
                               "\"%s\" is no verb: write it in lower case, "
                               "with no wildcard",
                               *verb);
    return true;
}

static bool check_resources(const struct record_reader *reader, const cJSON *node,
                            const struct need *need)
{
    if ((need->resources.count > 0) == (need->resources_like.count > 0))
        return record_fail(reader, node, "resources",
                           "this entry lacks \"resources\", or has \"resourcesLike\" too");
    VEC_EACH (const struct resource, resource, &need->resources) {
        struct resource plain = *resource;
        if (parameter_reference(reader->arena, plain.group))
            plain.group = "";
        if (!resource_is_plain(plain))
            return record_fail(reader, node, "resources",
                               "\"%s\" cannot be a need: write NAME[.GROUP][/SUBRESOURCE] in lower "
                               "case, with no wildcard",
                               resource_text(reader->arena, *resource));
    }
    return true;
}

bool finish_need(const struct record_reader *reader, const cJSON *node, void *filled)
{
    struct need *need = filled;

    if (need->verbs.count == 0)
        need->verbs = text_split(reader->arena, "list watch", ' ');
    if (!check_verbs(reader, node, "verbs", &need->verbs) ||
        !check_verbs(reader, node, "orVerbs", &need->or_verbs) ||
        !check_resources(reader, node, need))
        return false;
    if (need->api_version && (need->api_version[0] != 'v' || strchr(need->api_version, '/')))
        return record_fail(reader, node, "apiVersion", "write the version alone, such as v1");
    if (need->from.known && need->until.known && version_compare(need->from, need->until) > 0)
        return record_fail(reader, node, "until", "until is before from");
    if (!need->objects != !need->object_field)
        return record_fail(reader, node, "objects", "objects and objectField go together");
    if (need->objects)
        need->required_if = REQUIRED_IF_OBJECTS;
    if (need->required_where.count > 0)
        need->required_if = REQUIRED_IF_LOGGED;
    if (need->required_if != REQUIRED_IF_NOTHING)
        need->level = NEED_RECOMMENDED;
    if (need->required_if == REQUIRED_IF_ABSENT &&
        (!need->namespace || !need->resource_name || need->resources.count != 1 ||
         !resource_equal(need->resources.items[0],
                         (struct resource){"coordination.k8s.io", "leases", ""})))
        return record_fail(reader, node, "requiredIf",
                           "absent is for a lease, with its namespace and resourceName");
    return true;
}

/* One entry of a component, for messages that point at its line. */
struct place {
    const struct record_reader *reader;
    const struct component *component;
    const cJSON *component_node;
    const char *list; /* the component's key that holds the entry */
    const char *name;
};

/*
 * The entry's node, or the component's if the entry is from an earlier file. It is slow, so use it
 * only to report a fault.
 */
static const cJSON *node_of(struct place place)
{
    const cJSON *list = json_array(place.component_node, place.list);
    const cJSON *entry;
    cJSON_ArrayForEach (entry, list)
        if (text_equal(yaml_scalar_text(json_member(entry, "name")), place.name))
            return entry;
    return place.component_node;
}

/* Later releases are judged as the newest, so an entry that begins after it would never apply. */
static bool check_reached(struct place place, const char *key, struct version version)
{
    if (!component_is_newer(place.component, version) || node_of(place) == place.component_node)
        return true;
    record_fail(place.reader, node_of(place), key, "%s is after the component's newest release",
                key);
    return FAIL_HINT(place.reader->error, "set newest: %s",
                     version_text(place.reader->arena, version));
}

static bool check_switch_name(struct place place, const char *key, const char *name)
{
    return !name || component_switch(place.component, name) ||
           record_fail(place.reader, node_of(place), key, "there is no switch \"%s\"", name);
}

static bool check_switch_names(struct place place, const char *key, const struct strings *names)
{
    VEC_EACH (const char *const, name, names)
        if (!check_switch_name(place, key, *name))
            return false;
    return true;
}

static bool check_vendor_name(struct place place, const char *key, const char *name)
{
    return !name || component_vendor(place.component, name) ||
           record_fail(place.reader, node_of(place), key, "there is no vendor \"%s\"", name);
}

static bool check_reference(struct place place, const char *key, const char *text)
{
    const char *name = parameter_reference(place.reader->arena, text);
    return !name || text_equal(name, POD_NAMESPACE_PARAMETER) ||
           component_parameter(place.component, name) ||
           record_fail(place.reader, node_of(place), key, "there is no parameter \"%s\"", name);
}

static bool check_need(struct place place, const struct need *need)
{
    VEC_EACH (const struct resource, resource, &need->resources)
        if (!check_reference(place, "resources", resource->group))
            return false;
    VEC_EACH (const char *const, name, &need->except_vendors)
        if (!check_vendor_name(place, "exceptVendors", *name))
            return false;
    if (need->provider && !component_provider(place.component, need->provider))
        return record_fail(place.reader, node_of(place), "provider", "there is no provider \"%s\"",
                           need->provider);
    if (need->side && !component_side(place.component, need->side))
        return record_fail(place.reader, node_of(place), "side", "there is no side \"%s\"",
                           need->side);
    return check_switch_names(place, "when", &need->when) &&
           check_switch_names(place, "whenAll", &need->when_all) &&
           check_switch_names(place, "unless", &need->unless) &&
           check_vendor_name(place, "vendor", need->vendor) &&
           check_reference(place, "namespace", need->namespace) &&
           check_reference(place, "resourceName", need->resource_name) &&
           check_reached(place, "from", need->from);
}

static bool check_switch(struct place place, const struct catalog_switch *which)
{
    const struct component *component = place.component;

    if (which->gate && !component->gates_flag && !component->gates_env)
        return record_fail(place.reader, node_of(place), "gate",
                           "a gate needs gatesFlag or gatesEnv");
    if (which->config && !component->config_flag)
        return record_fail(place.reader, node_of(place), "config", "a config needs configFlag");
    return check_switch_name(place, "fatalWith", which->fatal_with) &&
           check_switch_names(place, "offWith", &which->off_with) &&
           check_reached(place, "lockedFrom", which->locked_from);
}

static bool check_parameter(struct place place, const struct parameter *parameter)
{
    const char *name = parameter_reference(place.reader->arena, parameter->fallback);
    return !name || text_equal(name, POD_NAMESPACE_PARAMETER) ||
           record_fail(place.reader, node_of(place), "default",
                       "a default is plain text, or $(" POD_NAMESPACE_PARAMETER ")");
}

static bool check_entries(const struct record_reader *reader, const struct component *component,
                          const cJSON *node)
{
    VEC_EACH (const struct need, need, &component->needs)
        if (!check_need((struct place){reader, component, node, "needs", need->name}, need))
            return false;
    VEC_EACH (const struct catalog_switch, which, &component->switches)
        if (!check_switch((struct place){reader, component, node, "switches", which->name}, which))
            return false;
    VEC_EACH (const struct parameter, parameter, &component->parameters)
        if (!check_parameter((struct place){reader, component, node, "parameters", parameter->name},
                             parameter))
            return false;
    VEC_EACH (const struct side, side, &component->sides) {
        struct place place = {reader, component, node, "sides", side->name};
        if (!check_switch_name(place, "when", side->when) ||
            !check_switch_name(place, "ownWhen", side->own_when))
            return false;
    }
    return true;
}

/* Where a flag names the provider, its needs hang on a switch of its name, like any others. */
static void tie_to_provider(struct arena *arena, struct component *component, struct need *need)
{
    const struct provider *provider = component_provider(component, need->provider);

    if (!provider)
        return;
    need->provider_node_class = provider->node_class;
    need->provider_is_switch = component->provider_flag != NULL;
    if (!need->provider_is_switch)
        return;
    strings_add_once(arena, &need->when_all, provider->name);
    if (component_switch(component, provider->name))
        return;
    struct catalog_switch *which = VEC_PUSH(arena, &component->switches);
    *which = (struct catalog_switch){.name = provider->name,
                                     .flag = component->provider_flag,
                                     .on_by_default =
                                         text_equal(provider->name, component->default_provider)};
    strings_add(arena, &which->values, provider->name);
}

bool finish_component(const struct record_reader *reader, const cJSON *node, void *filled)
{
    struct component *component = filled;

    /* A file that was written for an older plugin must not hide the releases known since. */
    if (component->newest.known && component->newest_before.known &&
        version_compare(component->newest, component->newest_before) < 0)
        component->newest = component->newest_before;
    VEC_EACH (struct need, need, &component->needs)
        tie_to_provider(reader->arena, component, need);
    if (component->name &&
        (!name_is_label(component->name) || text_equal(component->name, "kubernetes")))
        return record_fail(reader, node, "name",
                           "a component's name is lower-case letters, digits and hyphens, and "
                           "not \"kubernetes\"");
    if (component->name && !component->newest.known && !component->unversioned)
        return record_fail(reader, node, "newest", "this entry lacks \"newest\"");
    if (component->config_kind && !component->config_flag)
        return record_fail(reader, node, "configKind", "configKind needs configFlag");
    return check_entries(reader, component, node);
}
