#include "drarbac/needs/program.h"

#include <string.h>

struct version program_release(const struct program *program)
{
    return component_judged_release(program->component, program->version);
}

struct parameter_value program_parameter(struct arena *arena, const struct program *program,
                                         const char *text)
{
    return parameter_resolve(arena, program->component, text, program->launch,
                             program_release(program), program->pod_namespace);
}

const struct switch_state *switch_states_find(const struct switch_states *states, const char *name)
{
    VEC_EACH (const struct switch_state, state, states)
        if (name && text_equal(state->which->name, name))
            return state;
    return NULL;
}

const struct switch_state *switch_states_dra(const struct switch_states *states,
                                             struct version release)
{
    const struct switch_state *earliest = switch_states_find(states, DRA_SWITCH);

    VEC_EACH (const struct switch_state, state, states) {
        if (!switch_is_dra(state->which))
            continue;
        if (switch_exists(state->which, release))
            return state;
        if (earliest && version_compare(state->which->from, earliest->which->from) < 0)
            earliest = state;
    }
    return earliest;
}

/* What the cluster shows of the APIs that a switch would make the program use. */
struct api_signs {
    bool any_unserved;
    bool any_custom_shown;
};

static struct api_signs signs_of(struct arena *arena, const struct program *program,
                                 const char *name)
{
    struct api_signs signs = {0};

    VEC_EACH (const struct need, need, &program->component->needs) {
        if (!need_applies(need, program_release(program)) || need->unless_unserved ||
            (!strings_have(&need->when, name) && !strings_have(&need->when_all, name)))
            continue;
        VEC_EACH (const struct resource, written, &need->resources) {
            struct resource resource = {
                text_or(program_parameter(arena, program, written->group).text, ""), written->name,
                ""};
            bool is_custom =
                strchr(resource.group, '.') && !text_ends_with(resource.group, ".k8s.io");
            signs.any_unserved |=
                (need->per == PER_NOTHING) &&
                discovery_serves(program->discovery, resource, need->api_version) == SERVING_NO;
            signs.any_custom_shown |= is_custom && discovery_shows(program->discovery, resource);
        }
    }
    return signs;
}

/* Without this, a flag that cannot be read would make every provider's needs possible. */
static bool can_rule_out(struct arena *arena, const struct program *program,
                         const struct switch_state *state)
{
    if (state->state != STATE_UNKNOWN || switch_is_dra(state->which) || state->which->fatal_with ||
        switch_is_on_by_default(state->which, program_release(program)))
        return false;
    struct api_signs signs = signs_of(arena, program, state->which->name);
    return signs.any_unserved ||
           (state->merely_possible && state->which->values.count > 0 && !signs.any_custom_shown);
}

static bool turns_another_off(const struct component *component, const char *name)
{
    VEC_EACH (const struct catalog_switch, which, &component->switches)
        if (strings_have(&which->off_with, name))
            return true;
    return false;
}

static void apply_off_with(struct switch_states *states)
{
    VEC_EACH (struct switch_state, state, states) {
        const struct need all_on = {.when_all = state->which->off_with};
        const struct switch_state *open;
        enum state others = switch_states_decide(states, &all_on, &open);

        if (all_on.when_all.count == 0 || others == STATE_OFF || state->state != STATE_ON)
            continue;
        state->state = open ? STATE_UNKNOWN : STATE_OFF;
        state->reason = open ? open->reason : state->reason;
    }
}

/* Whether only the needs of a provider that it does not hold hang on the switch. */
static bool is_another_providers_switch(struct arena *arena, const struct program *program,
                                        const char *name)
{
    bool is_named = false;

    VEC_EACH (const struct need, need, &program->component->needs) {
        if (!strings_have(&need->when, name) && !strings_have(&need->when_all, name) &&
            !strings_have(&need->unless, name))
            continue;
        const char *beside = need_beside(need, program->vendor);
        if (need_suits_vendor(need, program->vendor) &&
            (!beside || discovery_shows(program->discovery, resource_parse(arena, beside))))
            return false;
        is_named = true;
    }
    return is_named;
}

static void mark_fatal_values(struct arena *arena, struct switch_states *states)
{
    VEC_EACH (struct switch_state, state, states) {
        const struct switch_state *other = switch_states_find(states, state->which->fatal_with);
        if (other && other->state == STATE_ON && state->state == STATE_ON)
            state->fatal = arena_printf(arena, "%s, which it no longer takes", state->reason);
    }
}

struct switch_states program_switches(struct arena *arena, const struct program *program)
{
    const struct component *component = program->component;
    const struct version release = program_release(program);
    struct switch_states states = {
        .items = arena_alloc(arena, component->switches.count * sizeof *states.items),
        .capacity = component->switches.count};

    VEC_EACH (const struct catalog_switch, which, &component->switches) {
        struct switch_state state = switch_read(arena, component, which, program->launch, release);
        bool has_choice = switch_exists(which, release) && !switch_is_locked(which, release);

        if (has_choice && switch_is_dra(which) && program->dra_reason) {
            state.state = program->dra;
            state.reason = program->dra_reason;
        } else if (has_choice && which->unsure_if_newer && !state.given &&
                   component_is_newer(component, program->version)) {
            state.state = STATE_UNKNOWN;
            state.reason = "it is not set, and a release this new may have it on by default";
        } else if (can_rule_out(arena, program, &state) &&
                   (which->flag || !turns_another_off(component, which->name))) {
            state.state = STATE_OFF;
            if (!is_another_providers_switch(arena, program, which->name))
                strings_add_once(arena, &states.ruled_out, switch_text(arena, which));
        }
        *VEC_PUSH(arena, &states) = state;
    }
    apply_off_with(&states);
    mark_fatal_values(arena, &states);
    return states;
}

/* How many of the named switches are in that state. Sets `last` to one of them. */
static size_t count_in(const struct switch_states *states, const struct strings *names,
                       enum state wanted, const struct switch_state **last)
{
    size_t count = 0;
    VEC_EACH (const char *const, name, names) {
        const struct switch_state *state = switch_states_find(states, *name);
        if (state->state == wanted) {
            *last = state;
            count++;
        }
    }
    return count;
}

enum state switch_states_decide(const struct switch_states *states, const struct need *need,
                                const struct switch_state **open)
{
    const struct switch_state *unused;
    bool any_on = need->when.count == 0 || count_in(states, &need->when, STATE_ON, &unused) > 0;

    *open = NULL;
    if (count_in(states, &need->when_all, STATE_OFF, &unused) > 0 ||
        count_in(states, &need->unless, STATE_ON, &unused) > 0)
        return STATE_OFF;
    count_in(states, &need->unless, STATE_UNKNOWN, open);
    count_in(states, &need->when_all, STATE_UNKNOWN, open);
    if (!any_on && count_in(states, &need->when, STATE_UNKNOWN, open) == 0)
        return STATE_OFF;
    return *open ? STATE_UNKNOWN : STATE_ON;
}
