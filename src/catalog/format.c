/* The catalog's file format: its fields, and the rules that hold between them. */
#include "drarbac/catalog/catalog.h"

#include "drarbac/base/product.h"
#include "drarbac/base/yaml.h"
#include "drarbac/rbac/account.h"
#include "record.h"

#include <string.h>

/* Each table below defines ENTRY as its struct. */
#define OPTIONAL(key, member, type)                             \
    {                                                           \
        key, offsetof(ENTRY, member), FIELD_##type, false, NULL \
    }
#define REQUIRED(key, member, type)                            \
    {                                                          \
        key, offsetof(ENTRY, member), FIELD_##type, true, NULL \
    }
#define NESTED(key, member, type, record)                         \
    {                                                             \
        key, offsetof(ENTRY, member), FIELD_##type, false, record \
    }
#define RECORD(name, finish, ...)                                   \
    static const struct field name##_fields[] = {__VA_ARGS__, {0}}; \
    static const struct record name##_record = {sizeof(ENTRY), name##_fields, finish}

static bool finish_toggle(const struct record_reader *reader, const cJSON *node, void *filled)
{
    const struct toggle *toggle = filled;
    if (toggle->gate ? toggle->flag || toggle->env : !toggle->flag && !toggle->env)
        return record_fail(reader, node, NULL, "a switch has a flag or an env, or else a gate");
    if (text_starts_with(toggle->flag, "-"))
        return record_fail(reader, node, "flag", "write the flag without its dashes");
    return true;
}

static bool finish_need(const struct record_reader *reader, const cJSON *node, void *filled)
{
    struct need *need = filled;

    if (need->verbs.count == 0)
        need->verbs = text_split(reader->arena, "list watch", ' ');
    VEC_EACH (const char *const, verb, &need->verbs)
        if (!verb_is_read(*verb))
            return record_fail(reader, node, "verbs", "\"%s\" is not get, list or watch", *verb);
    VEC_EACH (const struct resource, resource, &need->resources)
        if (!permission_is_grantable(permission_of(*resource, "list")))
            return record_fail(reader, node, "resources",
                               "\"%s\" cannot be a need: write NAME or NAME.GROUP in lower case, "
                               "with no wildcard or subresource, and never secrets",
                               resource_path(reader->arena, *resource));
    if (need->api_version && (need->api_version[0] != 'v' || strchr(need->api_version, '/')))
        return record_fail(reader, node, "apiVersion", "write the version alone, such as v1");
    if (need->from.known && need->until.known && version_compare(need->from, need->until) > 0)
        return record_fail(reader, node, "until", "until is before from");
    return true;
}

static bool finish_tag_range(const struct record_reader *reader, const cJSON *node, void *filled)
{
    return version_parse(((const struct tag_range *)filled)->name).known ||
           record_fail(reader, node, "from", "from takes a version, such as 0.5");
}

static bool finish_status_map(const struct record_reader *reader, const cJSON *node, void *filled)
{
    const struct status_map *map = filled;
    return account_is_valid((struct account){map->namespace, map->name}) ||
           record_fail(reader, node, NULL, "this is not a valid namespace and name");
}

/* The entry `name` of the list `key` in this file, or `node` if it came from an earlier one. */
static const cJSON *entry_node(const cJSON *node, const char *key, const char *name)
{
    const cJSON *list = json_array(node, key);
    const cJSON *entry;
    cJSON_ArrayForEach (entry, list)
        if (text_equal(yaml_scalar_text(json_member(entry, "name")), name))
            return entry;
    return node;
}

static bool has_vendor(const struct component *component, const char *name)
{
    VEC_EACH (const struct vendor, vendor, &component->vendors)
        if (text_equal(vendor->name, name))
            return true;
    return false;
}

/* Later releases are judged as the newest, so an entry that begins after it would never apply. */
static bool check_reached(const struct record_reader *reader, const struct component *component,
                          const cJSON *entry, const char *key, struct version version)
{
    if (!version.known || version_compare(version, component->newest) <= 0)
        return true;
    record_fail(reader, entry, key, "%s is after the component's newest release", key);
    return FAIL_HINT(reader->error, "set newest: %s", version_text(reader->arena, version));
}

static bool check_need(const struct record_reader *reader, const struct component *component,
                       const struct need *need, const cJSON *entry)
{
    VEC_EACH (const char *const, name, &need->when)
        if (!component_toggle(component, *name))
            return record_fail(reader, entry, "when", "there is no switch \"%s\"", *name);
    if (need->vendor && !has_vendor(component, need->vendor))
        return record_fail(reader, entry, "vendor", "there is no vendor \"%s\"", need->vendor);
    return check_reached(reader, component, entry, "from", need->from);
}

static bool finish_component(const struct record_reader *reader, const cJSON *node, void *filled)
{
    const struct component *component = filled;

    if (component->name && (!account_is_valid((struct account){component->name, "name"}) ||
                            text_equal(component->name, "kubernetes")))
        return record_fail(reader, node, "name",
                           "a component's name is lower-case letters, digits and hyphens, and "
                           "not \"kubernetes\"");
    if (component->flag_style && !text_equal(component->flag_style, "go") &&
        !text_equal(component->flag_style, "pflag"))
        return record_fail(reader, node, "flagStyle", "flagStyle takes pflag or go");
    VEC_EACH (const struct need, need, &component->needs)
        if (!check_need(reader, component, need, entry_node(node, "needs", need->name)))
            return false;
    VEC_EACH (const struct toggle, toggle, &component->toggles) {
        const cJSON *entry = entry_node(node, "switches", toggle->name);
        if (toggle->gate && !component->gates_flag && !component->gates_env)
            return record_fail(reader, entry, "gate", "a gate needs gatesFlag or gatesEnv");
        if (!check_reached(reader, component, entry, "lockedFrom", toggle->locked_from))
            return false;
    }
    return true;
}

#define ENTRY struct toggle
RECORD(toggle, finish_toggle, REQUIRED("name", name, TEXT), OPTIONAL("flag", flag, TEXT),
       OPTIONAL("env", env, TEXT), OPTIONAL("gate", gate, TEXT),
       OPTIONAL("inverted", inverted, BOOL), OPTIONAL("strict", strict, BOOL),
       OPTIONAL("unsureIfNewer", unsure_if_newer, BOOL), OPTIONAL("from", from, VERSION),
       OPTIONAL("lockedFrom", locked_from, VERSION));
#undef ENTRY

#define ENTRY struct need
RECORD(need, finish_need, REQUIRED("name", name, TEXT), OPTIONAL("from", from, VERSION),
       OPTIONAL("until", until, VERSION), OPTIONAL("when", when, TEXTS),
       OPTIONAL("vendor", vendor, TEXT), OPTIONAL("onlyIfServed", only_if_served, BOOL),
       REQUIRED("resources", resources, RESOURCES), OPTIONAL("verbs", verbs, TEXTS),
       OPTIONAL("apiVersion", api_version, TEXT), REQUIRED("effect", effect, TEXT),
       REQUIRED("source", source, TEXT), OPTIONAL("inChart", in_chart, VERSION),
       OPTIONAL("inKops", in_kops, VERSION));
#undef ENTRY

#define ENTRY struct tag_range
RECORD(tag_range, finish_tag_range, REQUIRED("from", name, TEXT), OPTIONAL("until", until, VERSION),
       OPTIONAL("release", release, VERSION));
#undef ENTRY

#define ENTRY struct known_digest
RECORD(digest, NULL, REQUIRED("begins", name, TEXT), REQUIRED("release", release, VERSION));
#undef ENTRY

#define ENTRY struct vendor
RECORD(vendor, NULL, REQUIRED("name", name, TEXT), REQUIRED("images", images, TEXTS),
       OPTIONAL("opaqueTags", opaque_tags, BOOL), NESTED("tags", tags, RECORDS, &tag_range_record),
       NESTED("digests", digests, RECORDS, &digest_record));
#undef ENTRY

#define ENTRY struct chart
RECORD(chart, NULL, REQUIRED("name", name, TEXT), REQUIRED("chart", chart, TEXT),
       OPTIONAL("vendor", vendor, TEXT), OPTIONAL("rulesKey", rules_key, TEXT),
       OPTIONAL("rulesKeyFrom", rules_key_from, VERSION), OPTIONAL("trapFrom", trap_from, VERSION),
       OPTIONAL("trap", trap, TEXT));
#undef ENTRY

#define ENTRY struct managed_sign
RECORD(sign, NULL, REQUIRED("served", name, TEXT), REQUIRED("means", means, TEXT));
#undef ENTRY

#define ENTRY struct status_map
RECORD(status_map, finish_status_map, REQUIRED("name", name, TEXT),
       OPTIONAL("nameFlag", name_flag, TEXT), REQUIRED("namespace", namespace, TEXT),
       OPTIONAL("namespaceFlag", namespace_flag, TEXT), REQUIRED("key", key, TEXT),
       REQUIRED("stuck", stuck, TEXT), OPTIONAL("recovery", recovery, TEXT));
#undef ENTRY

#define ENTRY struct component
RECORD(component, finish_component, REQUIRED("name", name, TEXT),
       OPTIONAL("oldest", oldest, VERSION), REQUIRED("newest", newest, VERSION),
       OPTIONAL("imageSuffixes", image_suffixes, TEXTS), OPTIONAL("notImages", not_images, TEXTS),
       OPTIONAL("executables", executables, TEXTS),
       OPTIONAL("markerVariables", marker_variables, TEXTS),
       OPTIONAL("searchWords", search_words, TEXTS), OPTIONAL("flagStyle", flag_style, TEXT),
       OPTIONAL("booleanFlags", boolean_flags, TEXTS),
       OPTIONAL("identityFlags", identity_flags, TEXTS),
       OPTIONAL("identityVariables", identity_variables, TEXTS),
       OPTIONAL("gatesFlag", gates_flag, TEXT), OPTIONAL("gatesEnv", gates_env, TEXT),
       NESTED("statusConfigMap", status_map, RECORD, &status_map_record),
       NESTED("vendors", vendors, RECORDS, &vendor_record),
       NESTED("switches", toggles, RECORDS, &toggle_record),
       NESTED("needs", needs, RECORDS, &need_record),
       NESTED("charts", charts, RECORDS, &chart_record),
       NESTED("managedSigns", managed_signs, RECORDS, &sign_record));
RECORD(unnamed, finish_component, NESTED("needs", needs, RECORDS, &need_record));
#undef ENTRY

#define ENTRY struct api
RECORD(api, NULL, REQUIRED("name", name, TEXT), REQUIRED("from", from, VERSION),
       OPTIONAL("until", until, VERSION), OPTIONAL("byDefault", by_default, BOOL),
       OPTIONAL("resources", resources, RESOURCES));
#undef ENTRY

#define ENTRY struct catalog
RECORD(catalog, NULL, OPTIONAL("apiVersion", api_version, TEXT), OPTIONAL("kind", kind, TEXT),
       REQUIRED("newestKubernetes", newest_kubernetes, VERSION),
       NESTED("apis", apis, RECORDS, &api_record),
       NESTED("unnamed", unnamed, RECORD, &unnamed_record),
       NESTED("components", components, RECORDS, &component_record));
#undef ENTRY

static bool check_header(const struct record_reader *reader, const cJSON *document)
{
    if (!text_equal(json_string(document, "kind"), "Catalog"))
        record_fail(reader, document, "kind", "this is not a catalog");
    else if (!text_equal(json_string(document, "apiVersion"), PRODUCT_API_VERSION))
        record_fail(reader, document, "apiVersion", "this release does not read that apiVersion");
    else
        return true;
    return FAIL_HINT(reader->error,
                     "a catalog has \"apiVersion: " PRODUCT_API_VERSION "\" and \"kind: Catalog\"");
}

bool catalog_merge(struct arena *arena, struct catalog *catalog, const char *name, const char *text,
                   size_t length, struct error *error)
{
    const struct record_reader reader = {arena, name, error};
    struct arena scratch = {0};
    struct yaml_reader *yaml = yaml_open(&scratch, name, text, length);
    bool empty = true;
    bool valid;
    cJSON *document;

    while ((valid = yaml_next(yaml, &document, error)) && document) {
        if (cJSON_IsNull(json_adopt(&scratch, document)))
            continue;
        empty = false;
        valid = check_header(&reader, document) &&
                record_read(&reader, &catalog_record, document, catalog);
        if (!valid)
            break;
    }
    arena_free(&scratch);
    return valid && (!empty || FAIL(error, "%s:1: the file holds no catalog", name));
}
