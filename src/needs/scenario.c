#include "drarbac/needs/scenario.h"

static bool is_newer(const struct component *component, struct version version)
{
    return version.known && component->newest.known &&
           version_compare(version, component->newest) > 0;
}

bool need_applies(const struct need *need, struct version release)
{
    return !release.known || version_within(release, need->from, need->until);
}

const struct setting *scenario_setting(const struct scenario *scenario, const char *name)
{
    VEC_EACH (const struct setting, setting, &scenario->settings)
        if (text_equal(setting->toggle->name, name))
            return setting;
    return NULL;
}

const struct demand *scenario_demand(const struct scenario *scenario, struct permission permission)
{
    VEC_EACH (const struct demand, demand, &scenario->demands)
        if (permission_equal(demand->permission, permission))
            return demand;
    return NULL;
}

static bool leaves_choice(const struct toggle *toggle, struct version release)
{
    return version_within(release, toggle->from, (struct version){0}) &&
           !toggle_is_locked(toggle, release);
}

static bool reads_unserved(const struct premises *premises, const struct toggle *toggle,
                           struct version release)
{
    VEC_EACH (const struct need, need, &premises->component->needs) {
        if (!need_applies(need, release) || !strings_have(&need->when, toggle->name))
            continue;
        VEC_EACH (const struct resource, resource, &need->resources)
            if (discovery_serves(premises->discovery, *resource, need->api_version) == SERVING_NO)
                return true;
    }
    return false;
}

static void add_setting(struct arena *arena, const struct premises *premises,
                        const struct toggle *toggle, struct scenario *scenario)
{
    struct setting setting =
        setting_read(arena, premises->component, toggle, premises->launch, scenario->release);
    bool is_dra = text_equal(toggle->name, DRA_SWITCH);
    bool open = leaves_choice(toggle, scenario->release);

    if (open && is_dra && premises->dra_reason) {
        setting.state = premises->dra;
        setting.reason = premises->dra_reason;
    } else if (open && toggle->unsure_if_newer && !setting.given &&
               is_newer(premises->component, premises->version)) {
        setting.state = STATE_UNKNOWN;
        setting.reason = "it is not set, and a release this new may have it on by default";
    }
    if (!is_dra && setting.state == STATE_UNKNOWN &&
        reads_unserved(premises, toggle, scenario->release)) {
        setting.state = STATE_OFF;
        strings_add(arena, &scenario->ruled_out, toggle_text(arena, toggle));
    }
    *VEC_PUSH(arena, &scenario->settings) = setting;
}

/* Whether a switch of the need is or may be on. In the latter case, sets `condition`. */
static bool is_switched_on(const struct scenario *scenario, const struct need *need,
                           const struct setting **condition)
{
    *condition = NULL;
    VEC_EACH (const char *const, name, &need->when) {
        const struct setting *setting = scenario_setting(scenario, *name);
        if (setting->state == STATE_ON) {
            *condition = NULL;
            return true;
        }
        if (setting->state == STATE_UNKNOWN)
            *condition = setting;
    }
    return need->when.count == 0 || *condition;
}

static void add_demand(struct arena *arena, struct scenario *scenario, struct demand demand)
{
    VEC_EACH (struct demand, earlier, &scenario->demands) {
        if (permission_equal(earlier->permission, demand.permission)) {
            if (earlier->condition && !demand.condition)
                *earlier = demand;
            return;
        }
    }
    *VEC_PUSH(arena, &scenario->demands) = demand;
}

static void add_demands(struct arena *arena, const struct premises *premises,
                        const struct need *need, struct scenario *scenario)
{
    const struct setting *condition;

    if (!need_applies(need, scenario->release) || !is_switched_on(scenario, need, &condition) ||
        (need->vendor && !(premises->vendor && text_equal(need->vendor, premises->vendor->name))))
        return;
    VEC_EACH (const struct resource, resource, &need->resources) {
        if ((premises->dra_only && !resource_is_dra(*resource)) ||
            (need->only_if_served && !discovery_shows(premises->discovery, *resource)))
            continue;
        VEC_EACH (const char *const, verb, &need->verbs)
            add_demand(arena, scenario,
                       (struct demand){permission_of(*resource, *verb), need, condition});
    }
}

struct scenario scenario_build(struct arena *arena, const struct premises *premises)
{
    const struct component *component = premises->component;
    bool known = premises->version.known && !is_newer(component, premises->version);
    struct scenario scenario = {.release = known ? premises->version : component->newest};

    VEC_EACH (const struct toggle, toggle, &component->toggles)
        add_setting(arena, premises, toggle, &scenario);
    VEC_EACH (const struct need, need, &component->needs)
        add_demands(arena, premises, need, &scenario);
    return scenario;
}
