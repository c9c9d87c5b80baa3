#include "drarbac/check/options.h"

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
