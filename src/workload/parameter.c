#include "drarbac/workload/parameter.h"

#include <stdint.h>
#include <string.h>

struct value_list parameter_pairs(struct arena *arena, struct value value)
{
    size_t colon = value_find(value, ':');
    return value_split(
        arena, value.text[colon] ? value_slice(arena, value, colon + 1, SIZE_MAX) : value, ',');
}

/* A name with a placeholder is kept: a rule that has the same placeholder covers it. */
static void take(struct parameter_value *value, struct value given)
{
    if (text_is_empty(given.text))
        return;
    value->unseen = value_unseen(given);
    value->text = given.text;
    VEC_EACH (const struct hole, hole, &given.holes)
        if (!hole->is_placeholder)
            value->text = NULL;
}

/* The first such key counts, among all uses of the flag. */
static void read_key(struct arena *arena, const struct parameter *parameter,
                     const struct launch *launch, struct parameter_value *value)
{
    const char *prefix = arena_printf(arena, "%s=", parameter->key);
    const char *earlier = NULL; /* what may hold the key before it is seen */

    VEC_EACH (const struct flag, flag, &launch->flags) {
        if (!flag->name)
            earlier = value_unseen(flag->value);
        if (!text_equal(flag->name, parameter->flag) || !flag->value.text)
            continue;
        struct value_list pairs = parameter_pairs(arena, flag->value);
        VEC_EACH (const struct value, pair, &pairs) {
            if (text_starts_with(pair->text, prefix) && pair->text[strlen(prefix)]) {
                take(value, value_slice(arena, *pair, strlen(prefix), SIZE_MAX));
                value->unseen = text_or(value->unseen, earlier);
                return;
            }
            earlier = text_or(value_unseen(value_slice(arena, *pair, 0, value_find(*pair, '='))),
                              earlier);
        }
    }
    value->unseen = text_or(earlier, value->unseen);
}

static void read_given(struct arena *arena, const struct parameter *parameter,
                       const struct launch *launch, struct parameter_value *value)
{
    struct strings in_config = config_values(arena, &launch->config, parameter->config);

    if (parameter->config && launch->config.unseen)
        *value = (struct parameter_value){.unseen = launch->config.unseen};
    if (in_config.count > 0)
        take(value, environment_mark(arena, &launch->environment, value_known(in_config.items[0])));
    if (parameter->env) {
        take(value, environment_get_certain(arena, &launch->environment, parameter->env));
        value->unseen =
            text_or(value_unseen(environment_get(arena, &launch->environment, parameter->env)),
                    value->unseen);
    }
    if (parameter->key) {
        read_key(arena, parameter, launch, value);
        return;
    }
    VEC_EACH (const struct flag, flag, &launch->flags) {
        if (parameter->flag && !flag->name)
            value->unseen = value_unseen(flag->value);
        else if (parameter->flag && text_equal(flag->name, parameter->flag))
            take(value, flag->value);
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
    /* The pod's namespace is a name like any other, even if it is a placeholder. */
    if (text_equal(value.text, pod_namespace) && value.text &&
        value_unseen(environment_mark(arena, &launch->environment, value_known(value.text))))
        value.unseen = NULL;
    value.chosen = !text_equal(value.text, usual.text);
    value.set_by = parameter->flag ? arena_printf(arena, "--%s", parameter->flag)
                                   : text_or(parameter->env, parameter->config);
    return value;
}
