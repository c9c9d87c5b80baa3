#include "configuration.h"

#include <string.h>

/* Each is compared with all before it. */
enum { MOST_PROVIDERS = 2000 };

/* One configuration of the helm, kubernetes or kubectl provider. */
struct connection {
    const char *type;
    const char *alias;  /* NULL if it has none */
    const char *module; /* "" for the root */
    /* The settings that say which cluster it talks to. NULL if the plan does not show them. */
    const char *target;
    const char *host;            /* what its host refers to, or NULL */
    struct strings references;   /* of all its settings, if `target` is NULL */
    const char *references_text; /* the same in one string; NULL if `target` is set */
    bool is_constant;
    const char *cluster;
    bool has_for_each;
};

struct connections {
    struct connection **items;
    size_t count;
    size_t capacity;
};

struct configuration {
    const struct parsing *parsing;
    struct arena *arena;
    const struct json_text *text;
    struct connections providers;
    struct map by_key;
    struct strings clusters;
    struct map declarations; /* by an address without keys */
};

bool provider_is_of_clusters(const char *provider)
{
    const char *name = text_base_name(text_or(provider, ""));
    return text_equal(name, "helm") || text_equal(name, "kubernetes") ||
           text_equal(name, "kubectl");
}

static bool refers_to_each(const cJSON *node)
{
    bool refers = text_starts_with(cJSON_GetStringValue(node), "each.");

    for (const cJSON *child = node ? node->child : NULL; child && !refers; child = child->next)
        refers = !text_equal(child->string, "constant_value") && refers_to_each(child);
    return refers;
}

/* Helm's provider 2 has a block `kubernetes`. In 3 that is one expression, whose parts are lost. */
static void read_target(struct arena *arena, struct connection *provider, const cJSON *expressions)
{
    static const char *const keys[] = {"host", "config_path", "config_paths", "config_context",
                                       "config_context_cluster"};
    const cJSON *inner = json_member(expressions, "kubernetes");
    const cJSON *constants = json_member(inner, "constant_value");
    const cJSON *block = cJSON_IsArray(inner) ? inner->child : expressions;
    struct buf target = {0};

    if (cJSON_IsObject(inner) && !constants) {
        provider->references = json_strings(arena, inner, "references");
        provider->references_text = strings_join(arena, &provider->references, " ");
        return;
    }
    provider->is_constant = true;
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const cJSON *setting = json_member(block, keys[i]);
        const cJSON *constant =
            constants ? json_member(constants, keys[i]) : json_member(setting, "constant_value");
        const struct strings references = json_strings(arena, setting, "references");
        /* In Terraform's JSON syntax "${var.host}" shows as a constant too, and is the module's. */
        if (constant)
            buf_printf(&target, "%s=%s%s\n", keys[i], json_compact(arena, constant),
                       references.count > 0 ? provider->module : "");
        else if (setting)
            buf_printf(&target, "%s:%s:%s\n", keys[i], provider->module,
                       strings_join(arena, &references, " "));
        provider->is_constant &= constant || !setting;
        if (i == 0 && references.count > 0)
            provider->host = references.items[0];
    }
    provider->target = buf_take(&target, arena);
}

static bool have_like_settings(const struct connection *one, const struct connection *other)
{
    if (one->target && other->target)
        return text_equal(one->target, other->target);
    return text_equal(one->module, other->module) &&
           (text_equal(one->references_text, other->references_text) ||
            (one->host && strings_have(&other->references, one->host)) ||
            (other->host && strings_have(&one->references, other->host)));
}

/*
 * A plan shows what a setting refers to, and not the text around that: "${path.module}/east" and
 * "${path.module}/west" look alike. Only constants, or a host that a resource or module gives,
 * name one cluster for certain.
 */
static bool shows_its_cluster(const struct connection *provider)
{
    static const char *const pieces[] = {"var.", "local.", "path.", "terraform."};

    for (size_t i = 0; i < COUNT_OF(pieces); i++)
        if (text_starts_with(provider->host, pieces[i]))
            return false;
    return provider->is_constant || provider->host;
}

static bool have_same_settings(const struct connection *one, const struct connection *other)
{
    return have_like_settings(one, other) && (shows_its_cluster(one) || shows_its_cluster(other));
}

/* helm.east and kubernetes.east are for one cluster, unless their settings show otherwise. */
static bool have_like_names(const struct connection *one, const struct connection *other)
{
    return text_equal(one->alias, other->alias) && text_equal(one->module, other->module) &&
           !text_equal(one->type, other->type) &&
           !(one->alias && one->is_constant && other->is_constant);
}

/* A module may bring a provider of its own, with no alias, for a cluster of its own. */
static bool has_rival(const struct configuration *configuration, const struct connection *provider)
{
    VEC_EACH (struct connection *const, other, &configuration->providers)
        if (*other != provider && !(*other)->alias && text_equal((*other)->type, provider->type) &&
            !text_equal((*other)->target, "") && !have_like_settings(*other, provider))
            return true;
    return false;
}

static bool is_default(const struct configuration *configuration, const struct connection *provider)
{
    return !provider->alias && (!*provider->module || text_equal(provider->target, "") ||
                                !has_rival(configuration, provider));
}

/* Gives it the cluster of one that is placed already, or else a cluster of its own. */
static void place(const struct parsing *parsing, const struct connections *placed,
                  struct connection *provider)
{
    struct contents *contents = parsing->contents;

    VEC_EACH (struct connection *const, other, placed) {
        if (have_same_settings(*other, provider) || have_like_names(*other, provider)) {
            provider->cluster = (*other)->cluster;
            return;
        }
    }
    provider->cluster =
        arena_printf(parsing->arena, "%s%s%s%s%s", provider->module, *provider->module ? "." : "",
                     provider->type, provider->alias ? "." : "", text_or(provider->alias, ""));
    VEC_EACH (struct connection *const, other, placed)
        if (have_like_settings(*other, provider))
            map_put(parsing->arena, &contents->look_alikes, provider->cluster,
                    (void *)contents_look_alike(contents, (*other)->cluster));
}

static void name_clusters(struct configuration *configuration)
{
    struct connections placed = {0};

    for (int pass = 0; pass < 2; pass++) {
        VEC_EACH (struct connection *const, each, &configuration->providers) {
            struct connection *provider = *each;
            if (is_default(configuration, provider) != (pass == 0))
                continue;
            if (pass == 1)
                place(configuration->parsing, &placed, provider);
            *VEC_PUSH(configuration->arena, &placed) = provider;
            if (!text_equal(provider->target, "") || provider->alias)
                strings_add_once(configuration->arena, &configuration->clusters, provider->cluster);
        }
    }
    if (configuration->clusters.count == 0)
        strings_add(configuration->arena, &configuration->clusters, NULL);
}

static void read_providers(struct configuration *configuration, const cJSON *all)
{
    struct arena *arena = configuration->arena;

    for (const cJSON *entry = cJSON_IsObject(all) ? all->child : NULL; entry; entry = entry->next) {
        const char *type = text_or(json_string(entry, "full_name"), json_string(entry, "name"));
        if (!provider_is_of_clusters(type))
            continue;
        struct connection *provider = arena_alloc(arena, sizeof *provider);
        const cJSON *expressions = json_member(entry, "expressions");
        *provider =
            (struct connection){.type = text_or(json_string(entry, "name"), type),
                                .alias = json_string(entry, "alias"),
                                .module = text_or(json_string(entry, "module_address"), "")};
        read_target(arena, provider, expressions);
        map_put(arena, &configuration->by_key, entry->string, provider);
        if (configuration->providers.count == MOST_PROVIDERS || refers_to_each(expressions))
            provider->has_for_each = true;
        else
            *VEC_PUSH(arena, &configuration->providers) = provider;
    }
    name_clusters(configuration);
}

/* A block that is made by `dynamic` is not shown, so there nothing is known to be left out. */
static bool omits_account(const struct json_text *text, struct slice expressions)
{
    static const char *const path[] = {"spec", "job_template", "spec", "template", "spec"};
    struct slice block = expressions;

    for (size_t i = 0; i < COUNT_OF(path); i++) {
        struct slice below = slice_first(text, slice_member(text, block, path[i])).value;
        if (i == 1 && !below.end)
            i++;
        else
            block = below;
    }
    return block.end && !slice_member(text, block, "service_account_name").end;
}

static void read_module(struct configuration *configuration, struct slice module,
                        const char *prefix)
{
    const struct json_text *text = configuration->text;
    struct arena *arena = configuration->arena;

    SLICE_EACH (resource, text, slice_member(text, module, "resources")) {
        struct arena scratch = {0};
        const char *key = slice_string(&scratch, text, resource.value, "provider_config_key");
        const struct connection *provider = map_get(&configuration->by_key, text_or(key, ""));
        const char *address = slice_string(&scratch, text, resource.value, "address");
        if (provider && address) {
            struct declaration *declared = arena_alloc(arena, sizeof *declared);
            strings_add(arena, &declared->clusters, provider->cluster);
            declared->is_placed = !provider->has_for_each;
            declared->omits_account =
                omits_account(text, slice_member(text, resource.value, "expressions"));
            map_put(arena, &configuration->declarations,
                    arena_printf(arena, "%s%s", prefix, address), declared);
        }
        arena_free(&scratch);
    }
    SLICE_EACH (call, text, slice_member(text, module, "module_calls")) {
        const char *name = cJSON_GetStringValue(slice_parse(arena, text, call.key));
        read_module(configuration, slice_member(text, call.value, "module"),
                    arena_printf(arena, "%smodule.%s.", prefix, text_or(name, "")));
    }
}

/* The plan does not mark such a value within a kubectl_manifest, or in a provider's copy of it. */
static void add_sensitive_variables(const struct configuration *configuration, struct slice root,
                                    struct slice variables)
{
    const struct json_text *text = configuration->text;
    struct arena scratch = {0};
    struct map sensitive = {0};

    SLICE_EACH (declared, text, slice_member(text, root, "variables")) {
        const char *name = cJSON_GetStringValue(slice_parse(&scratch, text, declared.key));
        if (name && cJSON_IsTrue(slice_parse(&scratch, text,
                                             slice_member(text, declared.value, "sensitive"))))
            map_put(&scratch, &sensitive, name, &scratch);
    }
    SLICE_EACH (variable, text, variables)
        if (map_get(&sensitive,
                    text_or(cJSON_GetStringValue(slice_parse(&scratch, text, variable.key)), "")))
            sensitive_add(configuration->parsing->sensitive,
                          slice_parse(&scratch, text, variable.value));
    arena_free(&scratch);
}

const struct configuration *configuration_read(const struct parsing *parsing, struct arena *arena,
                                               const struct json_text *text, struct slice whole,
                                               struct slice variables)
{
    struct configuration *configuration = arena_alloc(arena, sizeof *configuration);
    const struct slice root = slice_member(text, whole, "root_module");

    *configuration = (struct configuration){.parsing = parsing, .arena = arena, .text = text};
    read_providers(configuration,
                   slice_parse(arena, text, slice_member(text, whole, "provider_config")));
    read_module(configuration, root, "");
    add_sensitive_variables(configuration, root, variables);
    return configuration;
}

struct declaration configuration_find(const struct configuration *configuration,
                                      const char *address)
{
    struct buf bare = {0};
    bool in_key = false;
    bool in_string = false;

    for (const char *at = address; *at; at++) {
        if (in_string && *at == '\\' && at[1])
            at++;
        else if (*at == '"')
            in_string = !in_string;
        else if (!in_string && (*at == '[' || *at == ']'))
            in_key = *at == '[';
        else if (!in_key)
            buf_add_char(&bare, *at);
    }
    const struct declaration *declared = map_get(&configuration->declarations, buf_text(&bare));
    buf_free(&bare);
    /* A resource that was taken out of the configuration no longer says which provider it had. */
    return declared ? *declared
                    : (struct declaration){.clusters = configuration->clusters,
                                           .is_placed = configuration->clusters.count == 1};
}
