#include "drarbac/workload/parameter.h"

#include <string.h>

struct strings parameter_pairs(struct arena *arena, const char *value)
{
    const char *colon = strchr(value, ':');
    return text_split(arena, colon ? colon + 1 : value, ',');
}

static void take(struct arena *arena, struct parameter_value *value, const char *text)
{
    if (text_is_empty(text))
        return;
    value->unseen = hidden_origin(arena, text);
    value->text = value->unseen ? NULL : text;
}

/* The first such key counts, among all uses of the flag. */
static void read_key(struct arena *arena, const struct parameter *parameter,
                     const struct launch *launch, struct parameter_value *value)
{
    const char *prefix = arena_printf(arena, "%s=", parameter->key);

    VEC_EACH (const struct flag, flag, &launch->flags) {
        if (!flag->name)
            value->unseen = hidden_origin(arena, flag->value);
        if (!text_equal(flag->name, parameter->flag) || !flag->value)
            continue;
        struct strings pairs = parameter_pairs(arena, flag->value);
        VEC_EACH (const char *const, pair, &pairs) {
            if (text_starts_with(*pair, prefix) && (*pair)[strlen(prefix)]) {
                take(arena, value, *pair + strlen(prefix));
                return;
            }
        }
        if (hidden_origin(arena, flag->value))
            value->unseen = hidden_origin(arena, flag->value);
    }
}

static void read_given(struct arena *arena, const struct parameter *parameter,
                       const struct launch *launch, struct parameter_value *value)
{
    struct strings in_config = config_values(arena, &launch->config, parameter->config);

    if (parameter->config && launch->config.unseen)
        *value = (struct parameter_value){.unseen = launch->config.unseen};
    if (in_config.count > 0)
        take(arena, value, in_config.items[0]);
    if (parameter->env) {
        take(arena, value, environment_get_certain(&launch->environment, parameter->env));
        value->unseen =
            text_or(hidden_origin(arena, environment_get(&launch->environment, parameter->env)),
                    value->unseen);
    }
    if (parameter->key) {
        read_key(arena, parameter, launch, value);
        return;
    }
    VEC_EACH (const struct flag, flag, &launch->flags) {
        if (parameter->flag && !flag->name)
            value->unseen = hidden_origin(arena, flag->value);
        else if (parameter->flag && text_equal(flag->name, parameter->flag))
            take(arena, value, flag->value);
    }
}

struct parameter_value parameter_resolve(struct arena *arena, const struct component *component,
                                         const char *text, const struct launch *launch,
                                         struct version release, const char *pod_namespace)
{
    const char *name = parameter_reference(arena, text);
    const struct parameter *parameter = component_parameter(component, name);

    if (!name)
        return (struct parameter_value){.text = text};
    if (!parameter)
        return (struct parameter_value){.text = pod_namespace,
                                        .unseen = pod_namespace ? NULL : "a pod that was not seen",
                                        .set_by = "its pod's namespace"};

    const struct parameter_value usual =
        parameter_resolve(arena, component, parameter->fallback, launch, release, pod_namespace);
    struct parameter_value value = usual;
    if (!release.known || version_within(release, parameter->from, (struct version){0}))
        read_given(arena, parameter, launch, &value);
    value.chosen = !text_equal(value.text, usual.text);
    value.set_by = parameter->flag ? arena_printf(arena, "--%s", parameter->flag)
                                   : text_or(parameter->env, parameter->config);
    return value;
}
