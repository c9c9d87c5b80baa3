#include "drarbac/check/options.h"

/* About two years of releases. Karpenter's 1.15 is the newest known, so 1.35 is not Karpenter's. */
enum { MOST_MINORS_AHEAD = 6 };

bool check_selects(const struct check_options *options, const struct component *component)
{
    if (options->component)
        return options->component == component;
    VEC_EACH (const struct target, target, &options->targets)
        if (target->component == component)
            return true;
    return options->all_components || component->type == COMPONENT_AUTOSCALER ||
           component->in_user_catalog;
}

const struct component *check_named_component(const struct check_options *options)
{
    if (!options->component && options->targets.count == 1)
        return options->targets.items[0].component;
    return options->component;
}

bool check_reads_logs(const struct check_options *options)
{
    return options->pod_logs || options->log_files;
}

static bool may_be_release_of(const struct component *component, struct version version)
{
    struct version last = version_series(component->newest);

    last.minor += MOST_MINORS_AHEAD;
    return component->name && !component->unversioned &&
           version_within(version, component->oldest, last);
}

bool target_is_for(const struct check_options *options, const struct target *target,
                   const struct component *component)
{
    if (target->component)
        return target->component == component;
    if (!component->name || may_be_release_of(component, target->version))
        return true;
    VEC_EACH (const struct component, other, &options->catalog->components)
        if (check_selects(options, other) && may_be_release_of(other, target->version))
            return false;
    /* It looks like no component's, so it is as much this one's as any other's. */
    return true;
}

bool target_check(struct arena *arena, const struct component *component, struct version version,
                  struct error *error)
{
    if (component->unversioned ||
        (version_within(version, component->oldest, (struct version){0}) &&
         version.major <= component->newest.major))
        return true;
    error_set(error, "the catalog knows %s from %s to %s, not %s", component->name,
              text_or(version_text(arena, component->oldest), "its start"),
              version_text(arena, component->newest), version_text(arena, version));
    return FAIL_HINT(error, "give the component's own version, not a chart's or a vendor's");
}
