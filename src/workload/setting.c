#include "drarbac/workload/setting.h"

#include <string.h>

static void set(struct setting *setting, bool value, const char *reason)
{
    setting->state = value != setting->toggle->inverted ? STATE_ON : STATE_OFF;
    setting->given = true;
    setting->reason = reason;
}

/* If part of `text` is hidden, makes the setting unknown and returns true. */
static bool hide(struct arena *arena, struct setting *setting, const char *text)
{
    const char *origin = hidden_origin(arena, text);
    if (origin) {
        setting->state = STATE_UNKNOWN;
        setting->given = true;
        setting->reason = arena_printf(arena, "it can be set from %s", origin);
    }
    return origin != NULL;
}

static void read_variable(struct arena *arena, struct setting *setting, const struct launch *launch)
{
    const char *name = setting->toggle->env;
    const char *text = environment_get(&launch->environment, name);
    bool value;

    if (!text || hide(arena, setting, text))
        return;
    if (text_to_bool(text, &value))
        set(setting, value, arena_printf(arena, "%s=%s", name, text));
    else
        set(setting, setting->toggle->inverted,
            arena_printf(arena, "%s=\"%s\" is no boolean, and is ignored", name, text));
}

/* Returns whether the flag is certainly there. */
static bool read_flag(struct arena *arena, struct setting *setting, const struct launch *launch)
{
    const struct toggle *toggle = setting->toggle;
    bool present = false;

    VEC_EACH (const struct flag, flag, &launch->flags) {
        if (flag->name && !text_equal(flag->name, toggle->flag))
            continue;
        present = present || flag->name;
        if (hide(arena, setting, flag->value))
            continue;

        const char *text = flag->value ? flag->value : "true";
        const char *spelling = arena_printf(arena, "--%s%s%s", toggle->flag, flag->value ? "=" : "",
                                            flag->value ? flag->value : "");
        bool exact = text_equal(text, "true") || text_equal(text, "false");
        bool value;
        if (flag->malformed)
            setting->fatal = arena_printf(arena, "%s, which needs two dashes", spelling + 1);
        else if (text_to_bool(text, &value) && (exact || !toggle->strict))
            set(setting, value, spelling);
        else
            setting->fatal = arena_printf(arena, "%s, which takes true or false", spelling);
    }
    return present;
}

static void read_gate_list(struct arena *arena, struct setting *setting, const char *list)
{
    struct strings pairs = text_split(arena, list, ',');
    const char *gate = setting->toggle->gate;

    VEC_EACH (const char *const, pair, &pairs) {
        struct strings sides = text_split(arena, *pair, '=');
        bool is_ours = text_equal(text_trim(arena, sides.items[0]), gate);
        bool value;
        if (hide(arena, setting, is_ours ? *pair : sides.items[0]))
            continue;
        if (is_ours && sides.count == 2 && text_to_bool(text_trim(arena, sides.items[1]), &value))
            set(setting, value,
                arena_printf(arena, "feature gate %s=%s", gate, value ? "true" : "false"));
    }
}

static void read_gate(struct arena *arena, struct setting *setting,
                      const struct component *component, const struct launch *launch)
{
    const struct setting unset = *setting;
    const char *list =
        component->gates_env ? environment_get(&launch->environment, component->gates_env) : NULL;

    if (list)
        read_gate_list(arena, setting, list);
    VEC_EACH (const struct flag, flag, &launch->flags) {
        if (!flag->name) {
            hide(arena, setting, flag->value);
        } else if (text_equal(flag->name, component->gates_flag) && flag->value) {
            /* In Go's style the flag is one string, and replaces; in pflag's, uses add up. */
            if (text_equal(component->flag_style, "go"))
                *setting = unset;
            read_gate_list(arena, setting, flag->value);
        }
    }
}

struct setting setting_read(struct arena *arena, const struct component *component,
                            const struct toggle *toggle, const struct launch *launch,
                            struct version release)
{
    struct setting setting = {.toggle = toggle, .reason = "by default"};

    if (toggle->gate)
        read_gate(arena, &setting, component, launch);
    if (toggle->env)
        read_variable(arena, &setting, launch);
    bool has_flag = toggle->flag && read_flag(arena, &setting, launch);

    if (toggle->from.known && version_compare(release, toggle->from) < 0) {
        const char *first = version_text(arena, toggle->from);
        if (has_flag)
            setting.fatal = arena_printf(arena, "--%s, which is new in %s", toggle->flag, first);
        setting.state = STATE_OFF;
        setting.reason = arena_printf(arena, "not available before %s", first);
    } else if (toggle_is_locked(toggle, release)) {
        const char *first = version_text(arena, toggle->locked_from);
        if (has_flag && setting.state == STATE_OFF && !setting.fatal)
            setting.fatal =
                arena_printf(arena, "%s, as that is always on from %s", setting.reason, first);
        setting.state = STATE_ON;
        setting.reason = arena_printf(arena, "always, from %s", first);
    }
    return setting;
}

bool toggle_is_locked(const struct toggle *toggle, struct version release)
{
    return toggle->locked_from.known && version_compare(release, toggle->locked_from) >= 0;
}

const char *toggle_text(struct arena *arena, const struct toggle *toggle)
{
    if (toggle->gate)
        return arena_printf(arena, "feature gate %s", toggle->gate);
    if (toggle->env)
        return arena_printf(arena, "%s=%s", toggle->env, toggle->inverted ? "false" : "true");
    return arena_printf(arena, "--%s%s", toggle->flag, toggle->inverted ? "=false" : "");
}

const char *state_name(enum state state)
{
    return state == STATE_ON ? "on" : state == STATE_OFF ? "off" : "unknown";
}
