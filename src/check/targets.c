/* Which installs --target-version and the flags after -- are for. */
#include "stages.h"

/* Whether all the installs are of one named component, as a flag that names none takes it. */
static bool check_one_component(struct arena *arena, const struct check_options *options,
                                const struct inventory *inventory, const char *flag,
                                const char *advice, struct error *error)
{
    struct strings names = {0};

    VEC_EACH (const struct install, install, &inventory->installs) {
        if (install->component->name &&
            install->component == inventory->installs.items[0].component)
            continue;
        VEC_EACH (const struct component, component, &options->catalog->components)
            if (check_selects(options, component))
                strings_add(arena, &names, component->name);
        error_set(error, "%s does not say which component it is for", flag);
        return FAIL_HINT(error, "%sadd --component, naming %s", advice,
                         strings_join(arena, &names, " or "));
    }
    return true;
}

bool targets_apply(struct arena *arena, const struct check_options *options,
                   struct inventory *inventory, struct error *error)
{
    VEC_EACH (const struct target, target, &options->targets) {
        const char *version = version_text(arena, target->version);
        if (!target->component &&
            !check_one_component(arena, options, inventory,
                                 arena_printf(arena, "--target-version %s", version),
                                 arena_printf(arena, "write COMPONENT=%s or ", version), error))
            return false;
        VEC_EACH (struct install, install, &inventory->installs) {
            if (target->component && install->component != target->component)
                continue;
            if (!target_check(arena, install->component, target->version, error))
                return false;
            install->target = target->version;
        }
    }
    return options->program_flags.count == 0 ||
           check_one_component(arena, options, inventory, "what follows --", "", error);
}
