#include "drarbac/workload/switch.h"

#include <fnmatch.h>
#include <string.h>

static void set(struct switch_state *state, bool value, const char *reason)
{
    state->state = value != state->which->inverted ? STATE_ON : STATE_OFF;
    state->given = true;
    state->merely_possible = false;
    state->reason = reason;
}

static void set_unknown(struct arena *arena, struct switch_state *state, const char *origin,
                        bool merely_possible)
{
    state->state = STATE_UNKNOWN;
    state->given = true;
    state->merely_possible = merely_possible;
    state->reason = arena_printf(arena, "it may come from %s", origin);
}

/* If part of `value` is unreadable, makes the switch unknown and returns true. */
static bool make_unknown(struct arena *arena, struct switch_state *state, struct value value,
                         bool merely_possible)
{
    const char *origin = value_unseen(value);
    if (origin)
        set_unknown(arena, state, origin, merely_possible);
    return origin != NULL;
}

/* Whether any item of a list with commas matches one of the switch's values. */
static bool holds_value(struct arena *arena, const struct catalog_switch *which, const char *list)
{
    struct strings items = text_split(arena, list, ',');
    VEC_EACH (const char *const, item, &items)
        VEC_EACH (const char *const, value, &which->values)
            if (fnmatch(*value, *item, 0) == 0)
                return true;
    return false;
}

static void read_config(struct arena *arena, struct switch_state *state,
                        const struct launch *launch)
{
    const struct mounted_config *config = &launch->config;
    const char *key = text_base_name(state->which->config);
    struct strings texts = config_values(arena, config, state->which->config);
    bool value;

    if (config->unseen)
        set_unknown(arena, state, config->unseen, false);
    /* A path with "*" may lead to several values. One that turns the switch on is enough. */
    VEC_EACH (const char *const, text, &texts) {
        if ((state->given && state->state == STATE_ON) ||
            make_unknown(arena, state,
                         environment_mark(arena, &launch->environment, value_known(*text)), false))
            continue;
        if (state->which->values.count > 0) {
            if (holds_value(arena, state->which, *text))
                set(state, true, switch_text(arena, state->which));
        } else if (text_to_bool(*text, &value) && (value || state->state != STATE_UNKNOWN)) {
            set(state, value, arena_printf(arena, "%s: %s", key, *text));
        }
    }
}

/* In a file, a boolean such as %DRA% or REPLACE_ME is yet to be filled in, by whichever tool. */
static struct value as_boolean(struct arena *arena, const struct catalog_switch *which,
                               const struct launch *launch, struct value value)
{
    bool is_unfilled = launch->environment.has_placeholders && which->values.count == 0 &&
                       value.text && !value_unseen(value) && strpbrk(value.text, "$%@_[");
    return is_unfilled ? value_placeholder(arena, value.text) : value;
}

static void read_variable(struct arena *arena, struct switch_state *state,
                          const struct launch *launch)
{
    const struct catalog_switch *which = state->which;
    struct value given =
        as_boolean(arena, which, launch, environment_get(arena, &launch->environment, which->env));
    const char *text = given.text;
    bool value;

    if (!text ||
        make_unknown(arena, state, given,
                     !environment_get_certain(arena, &launch->environment, which->env).text))
        return;
    if (which->values.count > 0) {
        set(state, holds_value(arena, which, text), arena_printf(arena, "by %s", which->env));
    } else if (text_to_bool(text, &value)) {
        set(state, value, arena_printf(arena, "%s=%s", which->env, text));
    } else {
        state->given = true;
        state->reason =
            arena_printf(arena, "%s=\"%s\" is no boolean, and is ignored", which->env, text);
    }
}

static void take_flag(struct arena *arena, struct switch_state *state, const struct flag *flag)
{
    const struct catalog_switch *which = state->which;
    const char *text = flag->value.text ? flag->value.text : "true";
    const char *spelling = arena_printf(arena, "--%s%s%s", which->flag, flag->value.text ? "=" : "",
                                        text_or(flag->value.text, ""));
    bool exact = text_equal(text, "true") || text_equal(text, "false");
    bool value;

    if (flag->malformed)
        state->fatal = arena_printf(arena, "%s, which needs two dashes", spelling + 1);
    else if (which->values.count > 0)
        set(state, holds_value(arena, which, text), spelling);
    else if (text_to_bool(text, &value) && (exact || !which->strict))
        set(state, value, spelling);
    else
        state->fatal = arena_printf(arena, "%s, which takes true or false", spelling);
}

/* Returns whether the flag is certainly there. */
static bool read_flag(struct arena *arena, struct switch_state *state, const struct launch *launch)
{
    bool present = false;

    VEC_EACH (const struct flag, flag, &launch->flags) {
        /* Nobody names one provider in plain sight and another in a Secret. */
        bool settled = present && state->which->values.count > 0;
        if (flag->name ? !text_equal(flag->name, state->which->flag) : settled)
            continue;
        present = present || flag->name;
        if (!make_unknown(arena, state, as_boolean(arena, state->which, launch, flag->value),
                          !flag->name))
            take_flag(arena, state, flag);
    }
    return present;
}

static void read_gate_list(struct arena *arena, struct switch_state *state, const char *gate,
                           struct value list)
{
    struct value_list pairs = value_split(arena, list, ',');

    VEC_EACH (const struct value, pair, &pairs) {
        struct value_list sides = value_split(arena, *pair, '=');
        bool is_ours = text_equal(text_trim(arena, sides.items[0].text), gate);
        bool value;
        if (make_unknown(arena, state, is_ours ? *pair : sides.items[0], !is_ours))
            continue;
        if (is_ours && sides.count == 2 &&
            text_to_bool(text_trim(arena, sides.items[1].text), &value))
            set(state, value,
                arena_printf(arena, "feature gate %s=%s", gate, value ? "true" : "false"));
    }
}

static void read_gate_config(struct arena *arena, struct switch_state *state, const char *gate,
                             const struct component *component, const struct launch *launch)
{
    struct strings texts = config_values(
        arena, &launch->config, arena_printf(arena, "%s/%s", component->gates_config, gate));

    /* A program refuses gates in both places, so a flag shows that the file has none. */
    if (launch->config.unseen && !launch_flag(launch, component->gates_flag).text)
        set_unknown(arena, state, launch->config.unseen, false);
    VEC_EACH (const char *const, text, &texts)
        read_gate_list(arena, state, gate,
                       environment_mark(arena, &launch->environment,
                                        value_known(arena_printf(arena, "%s=%s", gate, *text))));
}

static void read_gate(struct arena *arena, struct switch_state *state, const char *gate,
                      const struct component *component, const struct launch *launch)
{
    const struct switch_state unset = *state;
    struct value list = component->gates_env
                            ? environment_get(arena, &launch->environment, component->gates_env)
                            : (struct value){0};

    if (component->gates_config)
        read_gate_config(arena, state, gate, component, launch);
    if (list.text)
        read_gate_list(arena, state, gate, list);
    VEC_EACH (const struct flag, flag, &launch->flags) {
        if (!flag->name) {
            make_unknown(arena, state, flag->value, true);
        } else if (text_equal(flag->name, component->gates_flag) && flag->value.text) {
            /* In Go's style the flag is one string, and replaces; in pflag's, uses add up. */
            if (component->flag_style == FLAG_STYLE_GO && (*flag->value.text || list.text))
                *state = unset;
            read_gate_list(arena, state, gate, flag->value);
        }
    }
}

static void read_command(struct switch_state *state, const struct launch *launch)
{
    VEC_EACH (const char *const, word, &launch->command_line)
        VEC_EACH (const char *const, name, &state->which->command_holds)
            if (strstr(*word, *name))
                set(state, true, *name);
}

/* Overrules what was read where the release has no such switch, or leaves no choice. */
static void apply_release(struct arena *arena, struct switch_state *state, struct version release,
                          bool has_flag)
{
    const struct catalog_switch *which = state->which;

    if (!switch_exists(which, release)) {
        bool too_old = which->from.known && version_compare(release, which->from) < 0;
        const char *bound = version_text(arena, too_old ? which->from : which->until);
        state->fatal = too_old && has_flag && which->values.count == 0
                           ? arena_printf(arena, "--%s, which is new in %s", which->flag, bound)
                           : NULL;
        state->state = STATE_OFF;
        state->reason =
            arena_printf(arena, "not available %s %s", too_old ? "before" : "after", bound);
    } else if (switch_is_locked(which, release)) {
        const char *first = version_text(arena, which->locked_from);
        if ((has_flag || which->gate) && state->given && state->state == STATE_OFF && !state->fatal)
            state->fatal =
                arena_printf(arena, "%s, as that is always on from %s", state->reason, first);
        state->state = STATE_ON;
        state->reason = arena_printf(arena, "always, from %s", first);
    }
}

struct switch_state switch_read(struct arena *arena, const struct component *component,
                                const struct catalog_switch *which, const struct launch *launch,
                                struct version release)
{
    struct switch_state state = {.which = which,
                                 .state =
                                     switch_is_on_by_default(which, release) ? STATE_ON : STATE_OFF,
                                 .reason = "by default"};

    /* A gate that is named wins over one for its whole stage, wherever each stands. */
    if (releases_hold(&which->alpha_in, release))
        read_gate(arena, &state, "AllAlpha", component, launch);
    if (releases_hold(&which->beta_in, release))
        read_gate(arena, &state, "AllBeta", component, launch);
    if (which->gate)
        read_gate(arena, &state, which->gate, component, launch);
    if (which->config)
        read_config(arena, &state, launch);
    if (which->env)
        read_variable(arena, &state, launch);
    read_command(&state, launch);
    bool has_flag = which->flag && read_flag(arena, &state, launch);
    apply_release(arena, &state, release, has_flag);
    return state;
}

const char *state_name(enum state state)
{
    return state == STATE_ON ? "on" : state == STATE_OFF ? "off" : "unknown";
}
