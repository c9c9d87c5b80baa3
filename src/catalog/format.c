/* The catalog's file format: a table of keys for each sort of entry. rules.c checks the rest. */
#include "drarbac/catalog/catalog.h"

#include "drarbac/base/product.h"
#include "drarbac/base/yaml_pack.h"
#include "rules.h"

/* The files of data/, which the build parses, packs and embeds. */
extern const unsigned char embedded_catalog_packed[];

/* Each table below defines ENTRY as its struct. */
#define FIELD(name, member, kind, ...)                                                    \
    {                                                                                     \
        .key = name, .offset = offsetof(ENTRY, member), .type = FIELD_##kind, __VA_ARGS__ \
    }
#define OPTIONAL(key, member, type) FIELD(key, member, type, .required = false)
#define REQUIRED(key, member, type) FIELD(key, member, type, .required = true)
#define CHOICE(key, member, words) FIELD(key, member, CHOICE, .choices = words)
#define NESTED(key, member, type, nested) FIELD(key, member, type, .record = nested)
#define RECORD(name, begin, finish) \
    static const struct record name##_record = {sizeof(ENTRY), name##_fields, begin, finish}

#define ENTRY struct catalog_switch
static const struct field switch_fields[] = {
    REQUIRED("name", name, TEXT),
    OPTIONAL("flag", flag, TEXT),
    OPTIONAL("env", env, TEXT),
    OPTIONAL("gate", gate, TEXT),
    OPTIONAL("config", config, TEXT),
    OPTIONAL("values", values, TEXTS),
    OPTIONAL("commandHolds", command_holds, TEXTS),
    OPTIONAL("shownAs", shown_as, TEXT),
    OPTIONAL("inverted", inverted, BOOL),
    OPTIONAL("strict", strict, BOOL),
    OPTIONAL("fatalWith", fatal_with, TEXT),
    OPTIONAL("offWith", off_with, TEXTS),
    OPTIONAL("unsureIfNewer", unsure_if_newer, BOOL),
    OPTIONAL("partOfDra", part_of_dra, BOOL),
    OPTIONAL("onByDefault", on_by_default, BOOL),
    OPTIONAL("onByDefaultIn", on_by_default_in, RANGES),
    OPTIONAL("alphaIn", alpha_in, RANGES),
    OPTIONAL("betaIn", beta_in, RANGES),
    OPTIONAL("from", from, VERSION),
    OPTIONAL("until", until, VERSION),
    OPTIONAL("lockedFrom", locked_from, VERSION),
    {0},
};
RECORD(switch, NULL, finish_switch);
#undef ENTRY

#define ENTRY struct parameter
static const struct field parameter_fields[] = {
    REQUIRED("name", name, TEXT),     OPTIONAL("flag", flag, TEXT),
    OPTIONAL("key", key, TEXT),       OPTIONAL("env", env, TEXT),
    OPTIONAL("config", config, TEXT), OPTIONAL("default", fallback, TEXT),
    OPTIONAL("from", from, VERSION),  {0},
};
RECORD(parameter, NULL, NULL);
#undef ENTRY

#define ENTRY struct side
static const struct field side_fields[] = {
    REQUIRED("name", name, TEXT),        REQUIRED("description", description, TEXT),
    REQUIRED("when", when, TEXT),        OPTIONAL("identityFlags", identity_flags, TEXTS),
    OPTIONAL("ownWhen", own_when, TEXT), {0},
};
RECORD(side, NULL, NULL);
#undef ENTRY

#define ENTRY struct need
static const struct field need_fields[] = {
    REQUIRED("name", name, TEXT),
    OPTIONAL("from", from, VERSION),
    OPTIONAL("until", until, VERSION),
    OPTIONAL("releases", releases, RANGES),
    OPTIONAL("kubernetesFrom", kubernetes_from, VERSION),
    OPTIONAL("when", when, TEXTS),
    OPTIONAL("whenAll", when_all, TEXTS),
    OPTIONAL("unless", unless, TEXTS),
    OPTIONAL("provider", provider, TEXT),
    OPTIONAL("vendor", vendor, TEXT),
    OPTIONAL("exceptVendors", except_vendors, TEXTS),
    OPTIONAL("beside", beside, TEXT),
    OPTIONAL("onlyIfServed", only_if_served, BOOL),
    OPTIONAL("unlessUnserved", unless_unserved, BOOL),
    OPTIONAL("side", side, TEXT),
    OPTIONAL("resources", resources, RESOURCES),
    OPTIONAL("resourcesLike", resources_like, RESOURCES),
    OPTIONAL("verbs", verbs, TEXTS),
    OPTIONAL("orVerbs", or_verbs, TEXTS),
    OPTIONAL("namespace", namespace, TEXT),
    OPTIONAL("resourceName", resource_name, TEXT),
    CHOICE("per", per,
           "nothing node-group node-group-namespace node-template buffer-target buffer-namespace"),
    OPTIONAL("apiVersion", api_version, TEXT),
    OPTIONAL("mustBeServed", must_be_served, BOOL),
    CHOICE("level", level, "required recommended"),
    CHOICE("requiredIf", required_if, "nothing absent claims logged objects"),
    OPTIONAL("objects", objects, TEXT),
    OPTIONAL("objectField", object_field, TEXT),
    OPTIONAL("requiredWhere", required_where, RESOURCES),
    REQUIRED("effect", effect, TEXT),
    REQUIRED("source", source, TEXT),
    OPTIONAL("inChart", in_chart, VERSION),
    OPTIONAL("inKops", in_kops, VERSION),
    {0},
};
RECORD(need, NULL, finish_need);
#undef ENTRY

#define ENTRY struct tag_range
static const struct field tag_range_fields[] = {
    REQUIRED("from", name, TEXT),
    OPTIONAL("until", until, VERSION),
    OPTIONAL("release", release, VERSION),
    {0},
};
RECORD(tag_range, NULL, finish_tag_range);
#undef ENTRY

#define ENTRY struct known_digest
static const struct field digest_fields[] = {
    REQUIRED("begins", name, TEXT),
    REQUIRED("release", release, VERSION),
    {0},
};
RECORD(digest, NULL, NULL);
#undef ENTRY

#define ENTRY struct provider
static const struct field provider_fields[] = {
    REQUIRED("name", name, TEXT),
    OPTIONAL("nodeClass", node_class, TEXT),
    {0},
};
RECORD(provider, NULL, NULL);
#undef ENTRY

#define ENTRY struct vendor
static const struct field vendor_fields[] = {
    REQUIRED("name", name, TEXT),
    REQUIRED("images", images, TEXTS),
    OPTIONAL("provider", provider, TEXT),
    OPTIONAL("opaqueTags", opaque_tags, BOOL),
    NESTED("tags", tags, RECORDS, &tag_range_record),
    NESTED("digests", digests, RECORDS, &digest_record),
    {0},
};
RECORD(vendor, NULL, NULL);
#undef ENTRY

#define ENTRY struct machine_api
static const struct field machine_api_fields[] = {
    REQUIRED("name", name, TEXT),
    REQUIRED("kinds", kinds, TEXTS),
    {0},
};
RECORD(machine_api, NULL, NULL);
#undef ENTRY

#define ENTRY struct chart
static const struct field chart_fields[] = {
    REQUIRED("name", name, TEXT),
    REQUIRED("chart", chart, TEXT),
    OPTIONAL("vendor", vendor, TEXT),
    OPTIONAL("rulesKey", rules_key, TEXT),
    OPTIONAL("rulesKeyFrom", rules_key_from, VERSION),
    OPTIONAL("trapFrom", trap_from, VERSION),
    OPTIONAL("trapUntil", trap_until, VERSION),
    OPTIONAL("trap", trap, TEXT),
    OPTIONAL("draAdviceFrom", dra_advice_from, VERSION),
    OPTIONAL("draAdvice", dra_advice, TEXT),
    {0},
};
RECORD(chart, NULL, NULL);
#undef ENTRY

#define ENTRY struct managed_sign
static const struct field sign_fields[] = {
    REQUIRED("served", name, TEXT),
    REQUIRED("means", means, TEXT),
    {0},
};
RECORD(sign, NULL, NULL);
#undef ENTRY

#define ENTRY struct compatibility
static const struct field compatibility_fields[] = {
    REQUIRED("kubernetes", name, TEXT),
    REQUIRED("from", from, VERSION),
    {0},
};
RECORD(compatibility, NULL, finish_compatibility);
#undef ENTRY

#define ENTRY struct status_map
static const struct field status_map_fields[] = {
    REQUIRED("name", name, TEXT),
    OPTIONAL("nameFlag", name_flag, TEXT),
    REQUIRED("namespace", namespace, TEXT),
    OPTIONAL("namespaceFlag", namespace_flag, TEXT),
    REQUIRED("key", key, TEXT),
    REQUIRED("stuck", stuck, TEXT),
    OPTIONAL("recovery", recovery, TEXT),
    {0},
};
RECORD(status_map, NULL, finish_status_map);
#undef ENTRY

#define ENTRY struct component
static const struct field component_fields[] = {
    REQUIRED("name", name, TEXT),
    CHOICE("type", type, "autoscaler scheduler other"),
    OPTIONAL("extends", extends, BOOL),
    OPTIONAL("purpose", purpose, TEXT),
    OPTIONAL("draOnly", dra_only, BOOL),
    OPTIONAL("unversioned", unversioned, BOOL),
    OPTIONAL("oldest", oldest, VERSION),
    OPTIONAL("newest", newest, VERSION),
    OPTIONAL("followsKubernetes", follows_kubernetes, BOOL),
    NESTED("compatibility", compatibility, RECORDS, &compatibility_record),
    OPTIONAL("imageSuffixes", image_suffixes, TEXTS),
    OPTIONAL("notImages", not_images, TEXTS),
    OPTIONAL("likelyImages", likely_images, TEXTS),
    OPTIONAL("containerNames", container_names, TEXTS),
    OPTIONAL("executables", executables, TEXTS),
    OPTIONAL("notCommands", not_commands, TEXTS),
    OPTIONAL("notLabels", not_labels, TEXTS),
    OPTIONAL("markerFlags", marker_flags, TEXTS),
    OPTIONAL("markerVariables", marker_variables, TEXTS),
    OPTIONAL("searchWords", search_words, TEXTS),
    OPTIONAL("runsAsCronJob", runs_as_cron_job, BOOL),
    OPTIONAL("configKind", config_kind, TEXT),
    OPTIONAL("hostPaths", host_paths, TEXTS),
    OPTIONAL("likelyWords", likely_words, TEXTS),
    OPTIONAL("notWords", not_words, TEXTS),
    NESTED("vendors", vendors, RECORDS, &vendor_record),
    CHOICE("flagStyle", flag_style, "pflag go"),
    OPTIONAL("booleanFlags", boolean_flags, TEXTS),
    OPTIONAL("configFlag", config_flag, TEXT),
    OPTIONAL("gatesFlag", gates_flag, TEXT),
    OPTIONAL("gatesEnv", gates_env, TEXT),
    OPTIONAL("gatesConfig", gates_config, TEXT),
    OPTIONAL("identityFlags", identity_flags, TEXTS),
    OPTIONAL("identityVariables", identity_variables, TEXTS),
    OPTIONAL("identityConfig", identity_config, TEXT),
    OPTIONAL("skipOtherIdentity", skip_other_identity, BOOL),
    OPTIONAL("nodeGroupsFlag", node_groups_flag, TEXT),
    NESTED("machineApis", machine_apis, RECORDS, &machine_api_record),
    OPTIONAL("schedulerNamesConfig", scheduler_names_config, TEXT),
    OPTIONAL("providerFlag", provider_flag, TEXT),
    OPTIONAL("defaultProvider", default_provider, TEXT),
    NESTED("providers", providers, RECORDS, &provider_record),
    OPTIONAL("ownGroups", own_groups, TEXTS),
    NESTED("sides", sides, RECORDS, &side_record),
    NESTED("switches", switches, RECORDS, &switch_record),
    NESTED("parameters", parameters, RECORDS, &parameter_record),
    NESTED("needs", needs, RECORDS, &need_record),
    NESTED("statusConfigMap", status_map, RECORD, &status_map_record),
    NESTED("charts", charts, RECORDS, &chart_record),
    NESTED("managedSigns", managed_signs, RECORDS, &sign_record),
    {0},
};
RECORD(component, begin_component, finish_component);
#undef ENTRY

#define ENTRY struct component
static const struct field unnamed_fields[] = {
    NESTED("needs", needs, RECORDS, &need_record),
    {0},
};
RECORD(unnamed, NULL, finish_component);
#undef ENTRY

#define ENTRY struct api
static const struct field api_fields[] = {
    REQUIRED("name", name, TEXT),
    OPTIONAL("apiVersion", api_version, TEXT),
    REQUIRED("from", from, VERSION),
    OPTIONAL("until", until, VERSION),
    OPTIONAL("byDefault", by_default, BOOL),
    OPTIONAL("resources", resources, RESOURCES),
    {0},
};
RECORD(api, NULL, finish_api);
#undef ENTRY

#define ENTRY struct built_in_rule
static const struct field built_in_rule_fields[] = {
    REQUIRED("name", name, TEXT),      REQUIRED("resources", resources, RESOURCES),
    REQUIRED("verbs", verbs, TEXTS),   OPTIONAL("resourceName", resource_name, TEXT),
    OPTIONAL("from", from, VERSION),   OPTIONAL("gatedFrom", gated_from, VERSION),
    OPTIONAL("until", until, VERSION), {0},
};
RECORD(built_in_rule, NULL, NULL);
#undef ENTRY

#define ENTRY struct built_in_role
static const struct field built_in_role_fields[] = {
    REQUIRED("name", name, TEXT),
    OPTIONAL("namespace", namespace, TEXT),
    NESTED("rules", rules, RECORDS, &built_in_rule_record),
    OPTIONAL("partOf", part_of, TEXT),
    OPTIONAL("aggregates", aggregates, TEXT),
    {0},
};
RECORD(built_in_role, NULL, NULL);
#undef ENTRY

#define ENTRY struct built_in_binding
static const struct field built_in_binding_fields[] = {
    REQUIRED("name", name, TEXT),
    OPTIONAL("namespace", namespace, TEXT),
    OPTIONAL("group", group, TEXT),
    OPTIONAL("serviceAccount", service_account, TEXT),
    {0},
};
RECORD(built_in_binding, NULL, finish_built_in_binding);
#undef ENTRY

#define ENTRY struct built_in
static const struct field built_in_fields[] = {
    REQUIRED("oldest", oldest, VERSION),
    REQUIRED("newest", newest, VERSION),
    NESTED("roles", roles, RECORDS, &built_in_role_record),
    NESTED("bindings", bindings, RECORDS, &built_in_binding_record),
    {0},
};
RECORD(built_in, NULL, NULL);
#undef ENTRY

#define ENTRY struct catalog
static const struct field catalog_fields[] = {
    OPTIONAL("apiVersion", api_version, TEXT),
    OPTIONAL("kind", kind, TEXT),
    REQUIRED("newestKubernetes", newest_kubernetes, VERSION),
    NESTED("apis", apis, RECORDS, &api_record),
    NESTED("builtIn", built_in, RECORD, &built_in_record),
    OPTIONAL("harmless", harmless, RESOURCES),
    NESTED("unnamed", unnamed, RECORD, &unnamed_record),
    NESTED("components", components, RECORDS, &component_record),
    {0},
};
RECORD(catalog, NULL, NULL);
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

static bool merge(struct record_reader reader, struct catalog *catalog, const cJSON *document)
{
    return check_header(&reader, document) &&
           record_read(&reader, &catalog_record, document, catalog);
}

bool catalog_merge(struct arena *arena, struct catalog *catalog, const char *name, const char *text,
                   size_t length, struct error *error)
{
    struct arena scratch = {0};
    struct yaml_reader *yaml = yaml_open(&scratch, name, text, length);
    bool empty = true;
    bool valid;
    cJSON *document;

    while ((valid = yaml_next(yaml, &document, error)) && document) {
        if (cJSON_IsNull(json_adopt(&scratch, document)))
            continue;
        empty = false;
        valid = merge((struct record_reader){arena, name, error, false}, catalog, document);
        if (!valid)
            break;
    }
    arena_free(&scratch);
    return valid && (!empty || FAIL(error, "%s:1: the file holds no catalog", name));
}

bool catalog_load_embedded(struct arena *arena, struct catalog *catalog, struct error *error)
{
    const char *packed = (const char *)embedded_catalog_packed;
    struct arena scratch = {0};
    bool valid = true;

    for (const cJSON *document; valid && (document = yaml_unpack(&scratch, &packed));)
        valid =
            merge((struct record_reader){arena, document->string, error, true}, catalog, document);
    arena_free(&scratch);
    return valid;
}
