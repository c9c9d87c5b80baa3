#include "drarbac/needs/identity.h"

/* Any value makes a check leave those requests out. */
#define ELSEWHERE "elsewhere"
/* For the user to fill in. Leaving the flag out would check its default. */
#define UNREADABLE "ITS_VALUE"

static const char *first_flag(struct arena *arena, const struct launch *launch,
                              const struct strings *names)
{
    VEC_EACH (const char *const, name, names)
        if (!text_is_empty(launch_flag(launch, *name).text))
            return arena_printf(arena, "--%s", *name);
    return NULL;
}

static const char *main_set_by(struct arena *arena, const struct program *program)
{
    const struct component *component = program->component;
    const struct launch *launch = program->launch;
    struct strings in_config = config_values(arena, &launch->config, component->identity_config);
    const char *flag = first_flag(arena, launch, &component->identity_flags);

    /* kube-scheduler ignores --kubeconfig once it has a --config file. */
    if (flag && !(component->identity_config && launch->config.document))
        return flag;
    VEC_EACH (const char *const, name, &component->identity_variables)
        if (!text_is_empty(environment_get_certain(arena, &launch->environment, *name).text))
            return *name;
    if (in_config.count > 0 && *in_config.items[0])
        return arena_printf(arena, "%s in its --%s file",
                            text_base_name(component->identity_config), component->config_flag);
    return NULL;
}

const char *identity_set_by(struct arena *arena, const struct program *program,
                            const struct switch_states *states, const struct side *side)
{
    const char *flag = side ? first_flag(arena, program->launch, &side->identity_flags) : NULL;
    const struct switch_state *own = side ? switch_states_find(states, side->own_when) : NULL;

    if (flag)
        return flag;
    return own && own->state != STATE_OFF ? NULL : main_set_by(arena, program);
}

const struct switch_state *identity_open_switch(struct arena *arena, const struct program *program,
                                                const struct switch_states *states,
                                                const struct side *side)
{
    const struct switch_state *own = side ? switch_states_find(states, side->own_when) : NULL;

    if (!own || own->state != STATE_UNKNOWN ||
        first_flag(arena, program->launch, &side->identity_flags))
        return NULL;
    return main_set_by(arena, program) ? own : NULL;
}

static bool is_active(const struct switch_states *states, const struct side *side)
{
    return switch_states_find(states, side->when)->state != STATE_OFF;
}

bool identity_is_used(struct arena *arena, const struct program *program,
                      const struct switch_states *states)
{
    VEC_EACH (const struct side, side, &program->component->sides)
        if (is_active(states, side) && !identity_set_by(arena, program, states, side))
            return true;
    return !main_set_by(arena, program);
}

/* Only the flags that the catalog reads are repeated: the others may hold credentials. */
static bool decides_needs(const struct component *component, const char *flag)
{
    VEC_EACH (const struct catalog_switch, which, &component->switches)
        if (text_equal(which->flag, flag))
            return true;
    VEC_EACH (const struct parameter, parameter, &component->parameters)
        if (text_equal(parameter->flag, flag))
            return true;
    return text_equal(component->gates_flag, flag);
}

static const char *shown(struct value value)
{
    return value_unseen(value) ? UNREADABLE : value.text;
}

static void add_flag(struct arena *arena, struct strings *words, const char *name,
                     const char *value)
{
    strings_add(arena, words,
                arena_printf(arena, "--%s%s%s", name, value ? "=" : "", text_or(value, "")));
}

static void add_variable(struct arena *arena, struct strings *words, const char *name,
                         struct value value)
{
    if (name && value.text)
        strings_add_once(arena, words, arena_printf(arena, "%s=%s", name, shown(value)));
}

static struct strings variables_of(struct arena *arena, const struct program *program)
{
    const struct component *component = program->component;
    const struct environment *environment = &program->launch->environment;
    struct strings words = {0};

    if (component->gates_env)
        add_variable(arena, &words, component->gates_env,
                     environment_get_certain(arena, environment, component->gates_env));
    VEC_EACH (const struct catalog_switch, which, &component->switches)
        if (which->env && which->values.count == 0 && !switch_is_dra(which))
            add_variable(arena, &words, which->env,
                         environment_get_certain(arena, environment, which->env));
    VEC_EACH (const struct parameter, parameter, &component->parameters) {
        struct parameter_value value =
            program_parameter(arena, program, arena_printf(arena, "$(%s)", parameter->name));
        /* A caller who is no service account has no namespace for a default to follow. */
        bool follows_pod = parameter->flag && parameter_reference(arena, parameter->fallback);
        if (value.chosen || follows_pod)
            add_variable(arena, &words, parameter->env,
                         value_known(text_or(value.text, value.unseen ? UNREADABLE : NULL)));
    }
    return words;
}

/* The other check has no config file, so what that file sets is given as flags. */
static void add_config_as_flags(struct arena *arena, const struct program *program,
                                struct strings *words)
{
    const struct mounted_config *config = &program->launch->config;

    VEC_EACH (const struct catalog_switch, which, &program->component->switches) {
        struct strings values = config_values(arena, config, which->config);
        if (which->flag && values.count > 0)
            add_flag(arena, words, which->flag, values.items[0]);
    }
    VEC_EACH (const struct parameter, parameter, &program->component->parameters) {
        struct strings values = config_values(arena, config, parameter->config);
        if (parameter->flag && values.count > 0)
            add_flag(arena, words, parameter->flag, values.items[0]);
    }
}

static struct other_identity describe(struct arena *arena, const struct program *program,
                                      const struct switch_states *states, const char *set_by)
{
    const struct component *component = program->component;
    bool is_main = text_equal(main_set_by(arena, program), set_by);
    struct other_identity identity = {
        .set_by = set_by, .is_sole = is_main, .variables = variables_of(arena, program)};

    add_config_as_flags(arena, program, &identity.flags);
    VEC_EACH (const struct flag, flag, &program->launch->flags)
        if (flag->name && decides_needs(component, flag->name))
            add_flag(arena, &identity.flags, flag->name, shown(flag->value));
    if (!is_main && component->identity_flags.count > 0)
        add_flag(arena, &identity.flags, component->identity_flags.items[0], ELSEWHERE);
    VEC_EACH (const struct side, side, &component->sides) {
        const struct catalog_switch *own = component_switch(component, side->own_when);
        if (!is_active(states, side) || identity_open_switch(arena, program, states, side))
            continue;
        if (!text_equal(identity_set_by(arena, program, states, side), set_by)) {
            identity.is_sole = false;
            if (side->identity_flags.count > 0)
                add_flag(arena, &identity.flags, side->identity_flags.items[0], ELSEWHERE);
        } else if (!is_main) {
            identity.side = side;
            if (own && own->flag)
                add_flag(arena, &identity.flags, own->flag, NULL);
        }
    }
    return identity;
}

struct other_identities other_identities_of(struct arena *arena, const struct program *program,
                                            const struct switch_states *states)
{
    struct other_identities identities = {0};
    struct strings setters = {0};

    strings_add(arena, &setters, main_set_by(arena, program));
    VEC_EACH (const struct side, side, &program->component->sides)
        if (is_active(states, side))
            strings_add_once(arena, &setters, identity_set_by(arena, program, states, side));
    VEC_EACH (const char *const, set_by, &setters)
        if (*set_by)
            *VEC_PUSH(arena, &identities) = describe(arena, program, states, *set_by);
    return identities;
}
