/* What the flags suppose about an install, and how it stands without that. */
#include "stages.h"

/* `supposed`, if it is a change from `present`; else none. */
static struct version change_from(struct version present, struct version supposed)
{
    bool differs = supposed.known && (!present.known || version_compare(present, supposed) != 0);
    return differs ? supposed : (struct version){0};
}

struct supposition what_if_supposition(const struct context *context,
                                       const struct assessment *assessment)
{
    const struct check_options *options = context->options;
    const struct install *install = assessment->install;
    const struct version release = program_release(&assessment->program);
    const struct switch_state *dra = switch_states_dra(&assessment->switches, release);
    struct supposition supposed = {0};

    if (!install->workload.object)
        return supposed;
    /* Where the present cannot be seen, --target-version tells it, and supposes nothing. */
    if (install->release.version.known || options->upgrade_to.known)
        supposed.release = change_from(install->release.version, install->target);
    if (context->discovery->kubernetes.known || options->upgrade_to.known)
        supposed.kubernetes = change_from(context->discovery->kubernetes, options->kubernetes);
    supposed.enables_dra =
        options->enable_dra && dra &&
        switch_read(context->arena, install->component, dra->which, &assessment->launch, release)
                .state != dra->state;
    return supposed;
}

struct present what_if_present(const struct context *context, const struct assessment *assessment)
{
    struct arena *arena = context->arena;
    const struct install *install = assessment->install;
    struct assessment today = *assessment;
    struct present present = {0};

    if (install->release.version.known || context->options->upgrade_to.known)
        today.program.version = install->release.version;
    if (context->discovery->kubernetes.known || context->options->upgrade_to.known) {
        today.program.kubernetes = context->discovery->kubernetes;
        today.program.target_apis = NULL;
    }
    today.program.dra_reason = NULL;
    today.switches = program_switches(arena, &today.program);
    present.requirements = needs_derive(arena, &today.program, &today.switches, &today.node_groups,
                                        context->options->filter)
                               .requirements;
    bool may_be_other_release = releases_widen(context, &today, &present.requirements);
    VEC_EACH (const struct switch_state, state, &today.switches)
        present.has_fatal_flag |= state->fatal && !may_be_other_release;
    return present;
}
