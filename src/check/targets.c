/* Which installs --upgrade-to, --target-version and the flags after -- are for. */
#include "stages.h"

/* Whether those that `target` can mean, or with NULL all installs, are of one named component. */
static bool is_one_component(const struct check_options *options, const struct inventory *inventory,
                             const struct target *target)
{
    const struct component *only = NULL;

    VEC_EACH (const struct install, install, &inventory->installs) {
        if (target && !target_is_for(options, target, install->component))
            continue;
        if (!install->component->name || (only && only != install->component))
            return false;
        only = install->component;
    }
    return true;
}

/* `target` is NULL for the flags after --. */
static bool refuse_ambiguity(struct arena *arena, const struct check_options *options,
                             const struct target *target, struct error *error)
{
    const char *version = target ? version_text(arena, target->version) : NULL;
    struct strings names = {0};

    VEC_EACH (const struct component, component, &options->catalog->components)
        if (check_selects(options, component))
            strings_add(arena, &names, component->name);
    error_set(error, "%s does not say which component it is for",
              target ? arena_printf(arena, "--target-version %s", version) : "what follows --");
    return FAIL_HINT(error, "%sadd --component, naming %s",
                     target ? arena_printf(arena, "write COMPONENT=%s or ", version) : "",
                     strings_join(arena, &names, " or "));
}

/* The first release that supports `kubernetes`, or the last that the table has before it. */
static struct version first_release_for(const struct component *component,
                                        struct version kubernetes)
{
    struct version first = {0};

    if (component->follows_kubernetes)
        return kubernetes;
    VEC_EACH (const struct compatibility, row, &component->compatibility)
        if (version_compare(version_parse(row->name), kubernetes) <= 0 &&
            (!first.known || version_compare(row->from, first) > 0))
            first = row->from;
    return first;
}

/* The release to which an upgrade of Kubernetes moves the install, or none if it stays. */
static struct version moved_release(const struct install *install, struct version kubernetes)
{
    struct version present = install->release.version;
    struct version first = first_release_for(install->component, kubernetes);

    /* A Karpenter whose release cannot be read may support that Kubernetes already. */
    bool moves = present.known ? version_compare(present, first) < 0
                               : install->component->follows_kubernetes;
    return first.known && moves ? first : (struct version){0};
}

bool targets_apply(struct arena *arena, const struct check_options *options,
                   struct inventory *inventory, struct error *error)
{
    VEC_EACH (struct install, install, &inventory->installs)
        if (options->upgrade_to.known)
            install->target = moved_release(install, options->upgrade_to);
    VEC_EACH (const struct target, target, &options->targets) {
        if (!is_one_component(options, inventory, target))
            return refuse_ambiguity(arena, options, target, error);
        VEC_EACH (struct install, install, &inventory->installs) {
            if (!target_is_for(options, target, install->component))
                continue;
            if (!target_check(arena, install->component, target->version, error))
                return false;
            install->target = target->version;
        }
    }
    return options->program_flags.count == 0 || is_one_component(options, inventory, NULL) ||
           refuse_ambiguity(arena, options, NULL, error);
}

const struct check_options *targets_for_cluster(struct arena *arena,
                                                const struct check_options *options,
                                                const struct discovery *discovery)
{
    if (!options->upgrade_to.known || !discovery->kubernetes.known ||
        version_compare(options->kubernetes, options->upgrade_to) != 0 ||
        version_compare(discovery->kubernetes, options->upgrade_to) < 0)
        return options;

    struct check_options *own = arena_alloc(arena, sizeof *own);
    *own = *options;
    own->kubernetes = (struct version){0};
    return own;
}

void targets_add_doubt(const struct context *context, const struct install *install,
                       struct diagnostics *said)
{
    const struct check_options *options = context->options;
    const struct component *component = install->component;
    bool is_open = options->upgrade_to.known && component->compatibility.count > 0;

    VEC_EACH (const struct compatibility, row, &component->compatibility)
        is_open = is_open && version_compare(version_parse(row->name), options->upgrade_to) < 0;
    VEC_EACH (const struct target, target, &options->targets)
        is_open = is_open && !target_is_for(options, target, component);
    if (is_open)
        diagnostic_add(context->arena, said, DIAGNOSTIC_OUTSIDE_CATALOG,
                       "The catalog does not know which release supports Kubernetes %s. Give it "
                       "with --target-version %s=VERSION, or get a newer plugin.",
                       version_text(context->arena, options->upgrade_to), component->name)
            ->partial = "newer than the catalog";
}

struct diagnostics targets_describe(const struct context *context)
{
    struct arena *arena = context->arena;
    const struct check_options *options = context->options;
    const struct version kubernetes = version_series(options->kubernetes);
    struct diagnostics said = {0};
    struct strings moves = {0};

    if (!kubernetes.known || options->upgrade_to.known || options->targets.count > 0 ||
        context->inventory->installs.count == 0)
        return said;
    VEC_EACH (const struct install, install, &context->inventory->installs) {
        const char *release = version_text(arena, moved_release(install, kubernetes));
        if (release)
            strings_add_once(arena, &moves,
                             arena_printf(arena, "%s %s", install->component->name, release));
    }
    if (moves.count == 0) {
        diagnostic_add(arena, &said, DIAGNOSTIC_NOT_MOVED_NOTE,
                       "--target-version kubernetes=%s moved no autoscaler. --upgrade-to also "
                       "moves those that must follow Kubernetes.",
                       version_text(arena, options->kubernetes));
        return said;
    }

    struct invocation next = invocation_copy(arena, &options->invocation);
    next.upgrade_to = kubernetes;
    diagnostic_add(
        arena, &said, DIAGNOSTIC_NOT_MOVED,
        "--target-version kubernetes=%s moved no autoscaler, but that upgrade brings %s. "
        "To judge it whole, use --upgrade-to.",
        version_text(arena, options->kubernetes), strings_in_prose(arena, &moves))
        ->command = invocation_text(arena, &next);
    return said;
}
