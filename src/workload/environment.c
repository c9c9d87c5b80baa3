#include "drarbac/workload/environment.h"

#include "drarbac/base/buf.h"

#include <ctype.h>
#include <string.h>

/* Variables that each repeat the last would otherwise double without end. Linux stops here too. */
enum { LONGEST_VALUE = 128 << 10 };

const char *hidden_mark(struct arena *arena, const char *origin)
{
    return arena_printf(arena, "%c%s%c", HIDDEN_OPEN, text_escape(arena, origin), HIDDEN_CLOSE);
}

const char *hidden_origin(struct arena *arena, const char *text)
{
    const char *open = text ? strchr(text, HIDDEN_OPEN) : NULL;
    const char close[] = {HIDDEN_CLOSE, '\0'};
    return open ? arena_strndup(arena, open + 1, strcspn(open + 1, close)) : NULL;
}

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

/* Gives the ConfigMap's data, or else a mark, or else neither if it is rightly absent. */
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
    return (struct definition){.value = hidden_mark(builder->arena, origin)};
}

static const char *from_secret(const struct builder *builder, const cJSON *reference)
{
    return hidden_mark(builder->arena, arena_printf(builder->arena, "Secret %s (never read)",
                                                    text_or(json_string(reference, "name"), "")));
}

static const char *from_config_map_key(const struct builder *builder, const cJSON *reference)
{
    struct definition map = from_config_map(builder, reference);
    const char *key = text_or(json_string(reference, "key"), "");
    const char *value = map.value ? map.value : cJSON_GetStringValue(json_member(map.data, key));

    if (value || is_optional(reference))
        return value;
    return hidden_mark(builder->arena,
                       arena_printf(builder->arena, "ConfigMap %s (it has no key %s)",
                                    text_or(json_string(reference, "name"), ""), key));
}

static const char *from_field(const struct builder *builder, const char *path)
{
    struct strings parts = text_split(builder->arena, path, '\'');
    const cJSON *template = json_at(builder->workload, "spec.template");

    if (text_equal(path, "metadata.namespace"))
        return builder->namespace;
    if (parts.count == 3 && text_equal(parts.items[0], "metadata.labels["))
        return text_or(object_label(template, parts.items[1]), "");
    if (parts.count == 3 && text_equal(parts.items[0], "metadata.annotations["))
        return text_or(object_annotation(template, parts.items[1]), "");
    /* A pod's name or address is not known either, but it is never a flag or a boolean. */
    return path;
}

static const char *from_reference(const struct builder *builder, const cJSON *from)
{
    if (json_member(from, "configMapKeyRef"))
        return from_config_map_key(builder, json_member(from, "configMapKeyRef"));
    if (json_member(from, "secretKeyRef"))
        return from_secret(builder, json_member(from, "secretKeyRef"));
    if (json_string(from, "fieldRef.fieldPath"))
        return from_field(builder, json_string(from, "fieldRef.fieldPath"));
    if (json_string(from, "resourceFieldRef.resource"))
        return json_string(from, "resourceFieldRef.resource");
    return hidden_mark(builder->arena, "a source that only the running pod can read");
}

struct environment environment_build(struct arena *arena, const cJSON *workload,
                                     const cJSON *container, const char *namespace,
                                     const struct lookups *fetched)
{
    const struct builder builder = {arena, workload, namespace, fetched};
    const cJSON *sources = json_array(container, "envFrom");
    const cJSON *variables = json_array(container, "env");
    struct environment environment = {0};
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
        const char *value = from && !*text ? from_reference(&builder, from)
                                           : environment_expand(arena, &environment, text);
        /* An optional reference to nothing leaves an earlier value in place. */
        if (value)
            environment_set(arena, &environment, text_or(json_string(entry, "name"), ""), value);
    }
    return environment;
}

void environment_set(struct arena *arena, struct environment *environment, const char *name,
                     const char *value)
{
    *VEC_PUSH(arena, &environment->definitions) = (struct definition){.name = name, .value = value};
}

void environment_hide_all(struct arena *arena, struct environment *environment, const char *origin)
{
    *VEC_PUSH(arena, &environment->definitions) =
        (struct definition){.prefix = "", .value = hidden_mark(arena, origin)};
}

void environment_hide_unset(struct arena *arena, struct environment *environment,
                            const char *origin)
{
    struct environment under = {0};
    environment_hide_all(arena, &under, origin);
    VEC_EACH (const struct definition, definition, &environment->definitions)
        *VEC_PUSH(arena, &under.definitions) = *definition;
    *environment = under;
}

static const char *get(const struct environment *environment, const char *name, bool certain)
{
    for (size_t i = environment->definitions.count; i-- > 0;) {
        const struct definition *definition = &environment->definitions.items[i];
        if (definition->name) {
            if (text_equal(definition->name, name))
                return definition->value;
        } else if (text_starts_with(name, definition->prefix)) {
            const cJSON *entry = json_member(definition->data, name + strlen(definition->prefix));
            if (cJSON_IsString(entry))
                return entry->valuestring;
            if (definition->value && !certain)
                return definition->value;
        }
    }
    return NULL;
}

const char *environment_get(const struct environment *environment, const char *name)
{
    return get(environment, name, false);
}

const char *environment_get_certain(const struct environment *environment, const char *name)
{
    return get(environment, name, true);
}

/* $(cat file) in a script is no variable, though a Secret could in theory define one so. */
static bool is_plausible_name(const char *name)
{
    while (isalnum((unsigned char)*name) || (*name && strchr("_-.", *name)))
        name++;
    return !*name;
}

const char *environment_expand(struct arena *arena, const struct environment *environment,
                               const char *text)
{
    struct buf expanded = {0};
    bool may_close = true;

    while (*text && expanded.length <= LONGEST_VALUE) {
        const char *close = NULL;
        if (may_close && text_starts_with(text, "$(")) {
            close = strchr(text, ')');
            may_close = close != NULL;
        }
        if (!close) {
            buf_add_char(&expanded, *text);
            text += text_starts_with(text, "$$") ? 2 : 1;
            continue;
        }
        const char *name = arena_strndup(arena, text + 2, (size_t)(close - text - 2));
        const char *value = get(environment, name, !is_plausible_name(name));
        if (value)
            buf_add(&expanded, value);
        else
            buf_append(&expanded, text, (size_t)(close + 1 - text));
        text = close + 1;
    }
    if (expanded.length <= LONGEST_VALUE)
        return buf_take(&expanded, arena);
    buf_free(&expanded);
    return hidden_mark(arena, "a value of more than 128 KiB");
}
