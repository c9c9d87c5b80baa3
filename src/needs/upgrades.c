/* What a program would need in later releases, or with DRA switched on. */
#include "drarbac/needs/needs.h"

static struct version earlier_after(struct version best, struct version candidate,
                                    struct version after)
{
    bool better = candidate.known && version_compare(candidate, after) > 0 &&
                  (!best.known || version_compare(candidate, best) < 0);
    return better ? candidate : best;
}

/* The first known release after `after` that adds anything, or none. */
static struct version next_change(const struct component *component, struct version after)
{
    struct version next = {0};

    VEC_EACH (const struct need, need, &component->needs)
        next = earlier_after(next, version_series(need->from), after);
    VEC_EACH (const struct catalog_switch, which, &component->switches) {
        next = earlier_after(next, which->locked_from, after);
        if (which->fatal_with)
            next = earlier_after(next, which->from, after);
        VEC_EACH (const struct release_range, range, &which->on_by_default_in)
            next = earlier_after(next, version_series(range->from), after);
    }
    return component_is_newer(component, next) ? (struct version){0} : next;
}

static bool is_new(const struct requirement *then, const struct requirements *now)
{
    const struct requirement *present = requirements_find(now, then->permission);
    return requirement_is_certain(then) &&
           (!present || !requirement_is_certain(present) ||
            !text_equal(present->need->api_version, then->need->api_version));
}

static struct upgrade upgrade_to(struct arena *arena, const struct program *later,
                                 const struct node_groups *groups, struct need_filter filter,
                                 const struct requirements *now)
{
    struct switch_states states = program_switches(arena, later);
    struct needs needs = needs_derive(arena, later, &states, groups, filter);
    struct upgrade upgrade = {.release = program_release(later)};

    VEC_EACH (const struct requirement, requirement, &needs.requirements)
        if (is_new(requirement, now))
            *VEC_PUSH(arena, &upgrade.added) = *requirement;
    VEC_EACH (const struct switch_state, state, &states)
        if (state->fatal)
            strings_add(arena, &upgrade.fatal, state->fatal);
    return upgrade;
}

struct upgrades needs_foresee(struct arena *arena, const struct program *program,
                              const struct switch_states *states, const struct node_groups *groups,
                              struct need_filter filter, const struct requirements *now,
                              bool later_releases)
{
    const struct switch_state *dra = switch_states_dra(states, program_release(program));
    struct upgrades upgrades = {0};
    struct program later = *program;

    later.version = program_release(program);
    while (later_releases && !program->component->unversioned &&
           (later.version = next_change(program->component, later.version)).known)
        *VEC_PUSH(arena, &upgrades) = upgrade_to(arena, &later, groups, filter, now);
    if (dra && dra->state == STATE_OFF) {
        later = *program;
        later.dra = STATE_ON;
        later.dra_reason = "supposed";
        struct upgrade with_dra = upgrade_to(arena, &later, groups, filter, now);
        with_dra.enables_dra = true;
        *VEC_PUSH(arena, &upgrades) = with_dra;
    }
    return upgrades;
}
