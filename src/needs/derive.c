/* Which of the catalog's needs a program has, and how certain each is. */
#include "expand.h"

#include "drarbac/catalog/apis.h"
#include "drarbac/needs/identity.h"

struct derivation {
    struct arena *arena;
    const struct program *program;
    const struct switch_states *states;
};

bool need_filter_keeps(struct need_filter filter, struct permission permission,
                       enum need_level level)
{
    bool is_cache_read = permission_is_cluster_wide_read(permission) &&
                         (level == NEED_REQUIRED || !text_equal(permission.verb, "get"));
    return (!filter.dra_only || resource_is_dra(permission.resource)) &&
           (!filter.reads_only || is_cache_read);
}

static const struct condition *new_condition(struct arena *arena,
                                             const struct catalog_switch *which,
                                             const char *premise, const char *doubt)
{
    struct condition *condition = arena_alloc(arena, sizeof *condition);
    *condition = (struct condition){.which = which, .premise = premise, .doubt = doubt};
    return condition;
}

static const struct condition *switch_condition(struct arena *arena, const struct need *need,
                                                const struct switch_state *open)
{
    return new_condition(
        arena, open->which,
        arena_printf(arena, "%s %s it would lack",
                     strings_have(&need->unless, open->which->name) ? "Without" : "With",
                     switch_text(arena, open->which)),
        arena_printf(arena, "That setting is not known: %s.", open->reason));
}

static const struct condition *kubernetes_condition(struct arena *arena, const struct need *need,
                                                    const struct discovery *discovery)
{
    struct condition *condition = arena_alloc(arena, sizeof *condition);

    *condition =
        (struct condition){.is_supposed = discovery->assumed,
                           .partial = "Kubernetes version not known",
                           .premise = arena_printf(arena, "From Kubernetes %s it would lack",
                                                   version_text(arena, need->kubernetes_from)),
                           .doubt = "The cluster's version is not known.",
                           .remedy = "Give it with --target-version kubernetes=VERSION."};
    return condition;
}

/* Resolves a text of the need. One that cannot be seen makes the requirement uncertain. */
static struct parameter_value resolve(const struct derivation *derivation, const char *text,
                                      struct requirement *common)
{
    struct arena *arena = derivation->arena;
    struct parameter_value value = program_parameter(arena, derivation->program, text);

    if (value.unseen && !common->condition)
        common->condition =
            new_condition(arena, NULL, "It may lack",
                          arena_printf(arena, "What it uses is not known: %s can be set from %s.",
                                       value.set_by, value.unseen));
    return value;
}

static bool is_served_enough(const struct derivation *derivation, const struct need *need,
                             struct resource resource)
{
    const struct program *program = derivation->program;
    const struct discovery *discovery = program->discovery;

    /* Discovery does not list every subresource that an authorizer is asked about. */
    resource.subresource = "";
    if ((need->only_if_served && !discovery_shows(discovery, resource)) ||
        ((need->unless_unserved || need->per == PER_NODE_GROUP) &&
         node_groups_lack(derivation->arena, program, resource)))
        return false;
    if (!(need->unless_unserved || need->per == PER_NODE_GROUP) || text_equal(resource.group, "*"))
        return true;
    if (program->target_apis)
        return discovery_may_serve(derivation->arena, discovery, program->target_apis,
                                   program->kubernetes, resource, need->api_version);
    return discovery_serves(discovery, resource, need->api_version) != SERVING_NO;
}

static struct resources resolve_resources(const struct derivation *derivation,
                                          const struct need *need, struct requirement *common)
{
    struct resources resources = {0};

    VEC_EACH (const struct resource, written, &need->resources) {
        struct parameter_value group = resolve(derivation, written->group, common);
        struct resource resource = {group.text ? group.text : "*", written->name,
                                    written->subresource};
        if (group.chosen)
            common->origin = ORIGIN_INSTALL;
        if (is_served_enough(derivation, need, resource))
            *VEC_PUSH(derivation->arena, &resources) = resource;
    }
    return resources;
}

static void only_warn(struct requirement *requirement)
{
    if (requirement->level == NEED_REQUIRED || requirement->required_if != REQUIRED_IF_NOTHING)
        requirement->required_if = REQUIRED_IF_LOGGED;
    requirement->level = NEED_RECOMMENDED;
}

/* Whether the switch is only taken to have its default, which the program's flags could change. */
static bool is_free(const struct derivation *derivation, const char *name)
{
    const struct program *program = derivation->program;
    const struct switch_state *state = switch_states_find(derivation->states, name);
    const struct catalog_switch *which = state->which;
    const struct version release = program_release(program);

    return !state->given && which->command_holds.count == 0 && switch_exists(which, release) &&
           !switch_is_locked(which, release) && !(switch_is_dra(which) && program->dra_reason);
}

static bool any_is_free(const struct derivation *derivation, const struct strings *names)
{
    VEC_EACH (const char *const, name, names)
        if (is_free(derivation, *name))
            return true;
    return false;
}

static bool is_chosen_by_program(const struct derivation *derivation, const char *text)
{
    const char *name = parameter_reference(derivation->arena, text);
    return name && !text_equal(name, POD_NAMESPACE_PARAMETER);
}

/* Whether no flag can move the need or switch it off. */
static bool holds_whatever_the_flags(const struct derivation *derivation, const struct need *need)
{
    bool is_always_on = need->when.count == 0;

    VEC_EACH (const char *const, name, &need->when)
        is_always_on |= !is_free(derivation, *name) &&
                        switch_states_find(derivation->states, *name)->state != STATE_OFF;
    VEC_EACH (const struct resource, resource, &need->resources)
        if (is_chosen_by_program(derivation, resource->group))
            return false;
    return is_always_on && !any_is_free(derivation, &need->when_all) &&
           !any_is_free(derivation, &need->unless) &&
           !is_chosen_by_program(derivation, need->namespace) &&
           !is_chosen_by_program(derivation, need->resource_name);
}

static const struct condition default_flags = {
    .about = ABOUT_WORKLOAD,
    .is_supposed = true,
    .partial = "no workload seen",
    .premise = "With its default flags it would lack",
    .doubt = "No workload was read, so its flags are not known.",
    .remedy = "Give them after --."};
static const struct condition unknown_program = {
    .about = ABOUT_WORKLOAD,
    .is_supposed = true,
    .partial = "no workload seen",
    .premise = "If it uses DRA it lacks",
    .doubt = "What its pod runs is not known.",
    .remedy = "Say that with --component and --target-version."};

static bool is_in_play(const struct derivation *derivation, const struct need *need)
{
    const struct program *program = derivation->program;
    const char *beside = need_beside(need, program->vendor);

    return need_applies(need, program_release(program)) &&
           !(need->per == PER_NODE_TEMPLATE && node_groups_api(derivation->arena, program)) &&
           need_suits_vendor(need, program->vendor) &&
           (!program->kubernetes.known ||
            version_within(program->kubernetes, need->kubernetes_from, (struct version){0})) &&
           (!beside ||
            discovery_shows(program->discovery, resource_parse(derivation->arena, beside)));
}

static struct expansion prepare(const struct derivation *derivation, const struct need *need,
                                const struct switch_state *open)
{
    struct arena *arena = derivation->arena;
    const struct program *program = derivation->program;
    struct requirement common = {.level = need->level,
                                 .required_if = need->required_if,
                                 .condition = open ? switch_condition(arena, need, open) : NULL,
                                 .effect = need->effect,
                                 .need = need};
    struct parameter_value name = resolve(derivation, need->resource_name, &common);

    common.permission.namespace = resolve(derivation, need->namespace, &common).text;
    common.permission.name = common.object_name = name.text;
    common.name_is_chosen = name.chosen;
    if (need_beside(need, program->vendor))
        common.beside = resource_parse(arena, need_beside(need, program->vendor));
    if (need->kubernetes_from.known && !program->kubernetes.known)
        common.condition = kubernetes_condition(arena, need, program->discovery);
    struct resources resources = resolve_resources(derivation, need, &common);
    return (struct expansion){.arena = arena,
                              .discovery = program->discovery,
                              .buffers = program->buffers,
                              .common = common,
                              .resources = resources};
}

struct needs needs_derive(struct arena *arena, const struct program *program,
                          const struct switch_states *states, const struct node_groups *groups,
                          struct need_filter filter)
{
    const struct derivation derivation = {arena, program, states};
    const struct component *component = program->component;
    struct needs needs = {0};

    VEC_EACH (const struct need, need, &component->needs) {
        const struct side *side = component_side(component, need->side);
        const struct switch_state *open;
        if (!is_in_play(&derivation, need) ||
            switch_states_decide(states, need, &open) == STATE_OFF ||
            identity_set_by(arena, program, states, side))
            continue;
        if (!open)
            open = identity_open_switch(arena, program, states, side);

        struct expansion expansion = prepare(&derivation, need, open);
        expansion.groups = groups;
        struct requirements expanded = need_expand(&expansion);
        if (expanded.count == 0 && need->resources_like.count > 0 && need->per == PER_NOTHING &&
            !filter.dra_only)
            *VEC_PUSH(arena, &needs.unmatched) = need;
        VEC_EACH (struct requirement, requirement, &expanded) {
            if (!need_filter_keeps(filter, requirement->permission, requirement->level))
                continue;
            if (program->may_be_anything)
                only_warn(requirement);
            else if (program->may_not_use_dra)
                requirement->condition = &unknown_program;
            else if (!program->flags_known && requirement_can_fail(requirement) &&
                     !holds_whatever_the_flags(&derivation, need))
                requirement->condition = &default_flags;
            requirements_add(arena, &needs.requirements, *requirement);
        }
    }
    return needs;
}
