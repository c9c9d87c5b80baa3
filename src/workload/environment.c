#include "drarbac/workload/environment.h"

#include "drarbac/workload/recognise.h"

#include <ctype.h>
#include <string.h>

/* Variables that each repeat the last would otherwise double without end. Linux stops here too. */
enum { LONGEST_VALUE = 128 << 10 };

static void add_lookups(struct arena *arena, const cJSON *list, const char *path,
                        const char *namespace, struct lookups *lookups)
{
    const cJSON *entry;
    cJSON_ArrayForEach (entry, list)
        if (!text_is_empty(json_string(entry, path)))
            lookups_add(arena, lookups, KIND_CONFIG_MAP, namespace, json_string(entry, path));
}

void environment_add_lookups(struct arena *arena, const cJSON *container, const char *namespace,
                             struct lookups *lookups)
{
    add_lookups(arena, json_array(container, "envFrom"), "configMapRef.name", namespace, lookups);
    add_lookups(arena, json_array(container, "env"), "valueFrom.configMapKeyRef.name", namespace,
                lookups);
}

struct builder {
    struct arena *arena;
    const cJSON *workload;
    const char *namespace;
    const struct lookups *fetched;
};

static bool is_optional(const cJSON *reference)
{
    return cJSON_IsTrue(json_member(reference, "optional"));
}

/*
 * Gives the ConfigMap's data, or an unreadable value. It gives neither for an optional ConfigMap
 * that does not exist.
 */
static struct definition from_config_map(const struct builder *builder, const cJSON *reference)
{
    const char *name = text_or(json_string(reference, "name"), "");
    const struct lookup *lookup =
        builder->fetched ? lookups_find(builder->fetched, KIND_CONFIG_MAP, builder->namespace, name)
                         : NULL;

    if (lookup && lookup->outcome == LOOKUP_FOUND)
        return (struct definition){.data = json_member(lookup->object, "data")};
    if (lookup && lookup->outcome == LOOKUP_ABSENT && is_optional(reference))
        return (struct definition){0};
    const char *origin = arena_printf(builder->arena, "ConfigMap %s (%s)", name,
                                      lookup ? lookup->problem : "it was not read");
    return (struct definition){.value = value_unreadable(builder->arena, origin)};
}

static struct value from_secret(const struct builder *builder, const cJSON *reference)
{
    return value_unreadable(builder->arena,
                            arena_printf(builder->arena, "Secret %s (never read)",
                                         text_or(json_string(reference, "name"), "")));
}

static struct value from_config_map_key(const struct builder *builder, const cJSON *reference)
{
    struct definition map = from_config_map(builder, reference);
    const char *key = text_or(json_string(reference, "key"), "");
    struct value value =
        map.value.text ? map.value : value_known(cJSON_GetStringValue(json_member(map.data, key)));

    if (value.text || is_optional(reference))
        return value;
    return value_unreadable(builder->arena,
                            arena_printf(builder->arena, "ConfigMap %s (it has no key %s)",
                                         text_or(json_string(reference, "name"), ""), key));
}

static const char *from_field(const struct builder *builder, const char *path)
{
    struct strings parts = text_split(builder->arena, path, '\'');
    const cJSON *template = object_pod_template(builder->workload);

    if (text_equal(path, "metadata.namespace"))
        return builder->namespace;
    if (text_equal(path, "spec.serviceAccountName"))
        return workload_account(builder->workload).name;
    if (parts.count == 3 && text_equal(parts.items[0], "metadata.labels["))
        return text_or(object_label(template, parts.items[1]), "");
    if (parts.count == 3 && text_equal(parts.items[0], "metadata.annotations["))
        return text_or(object_annotation(template, parts.items[1]), "");
    /* A pod's name or address is not known either, but it is never a flag or a boolean. */
    return path;
}

static struct value from_reference(const struct builder *builder, const cJSON *from)
{
    if (json_member(from, "configMapKeyRef"))
        return from_config_map_key(builder, json_member(from, "configMapKeyRef"));
    if (json_member(from, "secretKeyRef"))
        return from_secret(builder, json_member(from, "secretKeyRef"));
    if (json_string(from, "fieldRef.fieldPath"))
        return value_known(from_field(builder, json_string(from, "fieldRef.fieldPath")));
    if (json_string(from, "resourceFieldRef.resource"))
        return value_known(json_string(from, "resourceFieldRef.resource"));
    /* No cluster has this one. It stands for what a Terraform plan does not know yet. */
    if (json_member(from, "knownAfterApply"))
        return value_unreadable(builder->arena, "a value that is not known before the apply");
    return value_unreadable(builder->arena, "a source that only the running pod can read");
}

struct environment environment_build(struct arena *arena, const struct workload *workload,
                                     const struct lookups *fetched)
{
    const struct builder builder = {arena, workload->object, workload->namespace, fetched};
    const cJSON *sources = json_array(workload->container, "envFrom");
    const cJSON *variables = json_array(workload->container, "env");
    struct environment environment = {.has_placeholders = workload->location.file != NULL};
    const cJSON *entry;

    cJSON_ArrayForEach (entry, sources) {
        struct definition all = {0};
        if (json_member(entry, "configMapRef"))
            all = from_config_map(&builder, json_member(entry, "configMapRef"));
        else if (json_member(entry, "secretRef"))
            all.value = from_secret(&builder, json_member(entry, "secretRef"));
        all.prefix = text_or(json_string(entry, "prefix"), "");
        *VEC_PUSH(arena, &environment.definitions) = all;
    }
    cJSON_ArrayForEach (entry, variables) {
        const char *text = text_or(json_string(entry, "value"), "");
        const cJSON *from = json_member(entry, "valueFrom");
        struct value value = from && !*text ? from_reference(&builder, from)
                                            : environment_expand(arena, &environment, text);
        /* An optional reference to nothing leaves an earlier value in place. */
        if (value.text)
            environment_set(arena, &environment, text_or(json_string(entry, "name"), ""), value);
    }
    return environment;
}

struct environment environment_over(struct arena *arena, struct environment under)
{
    struct environment *kept = arena_alloc(arena, sizeof *kept);
    *kept = under;
    return (struct environment){
        .under = kept, .unset_from = under.unset_from, .has_placeholders = under.has_placeholders};
}

void environment_set(struct arena *arena, struct environment *environment, const char *name,
                     struct value value)
{
    *VEC_PUSH(arena, &environment->definitions) = (struct definition){.name = name, .value = value};
}

void environment_set_all_unreadable(struct arena *arena, struct environment *environment,
                                    const char *origin)
{
    *VEC_PUSH(arena, &environment->definitions) =
        (struct definition){.prefix = "", .value = value_unreadable(arena, origin)};
}

struct value environment_mark(struct arena *arena, const struct environment *environment,
                              struct value value)
{
    return environment->has_placeholders ? value_mark_placeholders(arena, value) : value;
}

/* Returns whether the definition settles the variable, and if so gives its value. */
static bool defines(const struct definition *definition, const char *name, bool certain,
                    struct value *value)
{
    *value = definition->value;
    if (definition->name)
        return text_equal(definition->name, name);
    if (!text_starts_with(name, definition->prefix))
        return false;
    const cJSON *entry = json_member(definition->data, name + strlen(definition->prefix));
    if (cJSON_IsString(entry))
        *value = value_known(entry->valuestring);
    return cJSON_IsString(entry) || (value->text && !certain);
}

static struct value get(struct arena *arena, const struct environment *environment,
                        const char *name, bool certain)
{
    const char *unset_from = certain ? NULL : environment->unset_from;
    struct value value;

    for (const struct environment *layer = environment; layer; layer = layer->under)
        for (size_t i = layer->definitions.count; i-- > 0;)
            if (defines(&layer->definitions.items[i], name, certain, &value))
                return value;
    return unset_from ? value_unreadable(arena, unset_from) : (struct value){0};
}

struct value environment_get(struct arena *arena, const struct environment *environment,
                             const char *name)
{
    return environment_mark(arena, environment, get(arena, environment, name, false));
}

struct value environment_get_certain(struct arena *arena, const struct environment *environment,
                                     const char *name)
{
    return environment_mark(arena, environment, get(arena, environment, name, true));
}

/* $(cat file) in a script is no variable, though a Secret could in theory define one so. */
static bool is_plausible_name(const char *name)
{
    while (isalnum((unsigned char)*name) || (*name && strchr("_-.", *name)))
        name++;
    return !*name;
}

struct value environment_expand(struct arena *arena, const struct environment *environment,
                                const char *text)
{
    struct value_builder expanded = {0};
    bool may_close = true;

    while (*text && expanded.text.length <= LONGEST_VALUE) {
        const char *close = NULL;
        if (may_close && text_starts_with(text, "$(")) {
            close = strchr(text, ')');
            may_close = close != NULL;
        }
        if (!close) {
            buf_add_char(&expanded.text, *text);
            text += text_starts_with(text, "$$") ? 2 : 1;
            continue;
        }
        const char *name = arena_strndup(arena, text + 2, (size_t)(close - text - 2));
        struct value value = get(arena, environment, name, !is_plausible_name(name));
        if (value.text)
            value_add(arena, &expanded, value);
        else
            buf_append(&expanded.text, text, (size_t)(close + 1 - text));
        text = close + 1;
    }
    if (expanded.text.length <= LONGEST_VALUE)
        return value_take(arena, &expanded);
    buf_free(&expanded.text);
    return value_unreadable(arena, "a value of more than 128 KiB");
}
