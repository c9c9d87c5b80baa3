/*
 * When a verdict is firm. It is so only if it holds for every candidate that the input allows: each
 * release, provider, flag or object that could not be seen. The earlier stages put a condition on
 * each requirement that only some candidates have, so a gap or a blocker is always certain, and
 * beats any doubt. Without one, any doubt gives `unknown`.
 *
 * --allow-partial accepts a doubt about what else a program may need. It never accepts a refusal
 * that some release would meet, nor an answer or a log that is missing.
 */
#include "stages.h"

#include "drarbac/check/suggest.h"

static void doubt_release(const struct context *context, const struct assessment *assessment,
                          struct diagnostics *said)
{
    struct arena *arena = context->arena;
    const struct program *program = &assessment->program;
    const char *judged = version_text(arena, program_release(program));
    const char *likely = version_text(arena, releases_oldest_likely(assessment));

    switch (release_standing(program)) {
    case RELEASE_IN_CATALOG:
        break;
    case RELEASE_UNREADABLE:
        diagnostic_add(
            arena, said, DIAGNOSTIC_VERSION_UNKNOWN,
            "%s, so it may be any release%s, also one after %s, the newest known. Give it "
            "with --target-version.",
            assessment->install->workload.object ? "Its version cannot be read from the image"
                                                 : "No version was given",
            likely ? arena_printf(arena, " (probably %s or later)", likely) : "", judged)
            ->partial = "version not known";
        break;
    case RELEASE_OLDER:
        diagnostic_add(arena, said, DIAGNOSTIC_OUTSIDE_CATALOG,
                       "Release %s is older than the catalog, so only its most basic needs are "
                       "known. --target-version %s judges it as the oldest known.",
                       judged, version_text(arena, program->component->oldest))
            ->partial = "older than the catalog";
        break;
    case RELEASE_NEWER:
        diagnostic_add(arena, said, DIAGNOSTIC_OUTSIDE_CATALOG,
                       "Release %s is newer than the catalog, so it may need more than %s does. "
                       "Get a newer plugin, or add the release with --catalog. Once it runs, "
                       "--logs shows what it is refused.",
                       version_text(arena, program->version), judged)
            ->partial = "newer than the catalog";
        break;
    }
}

static bool is_listed_node_class(struct arena *arena, const struct component *component,
                                 struct resource resource)
{
    VEC_EACH (const struct provider, provider, &component->providers)
        if (text_equal(provider->node_class, resource_text(arena, resource)))
            return true;
    return false;
}

/* As provider_doubt(), for an image that does not tell: the node class that it reads does. */
static const char *node_class_doubt(struct arena *arena, const struct assessment *assessment,
                                    const struct accesses *accesses)
{
    const struct component *component = assessment->install->component;

    VEC_EACH (const struct access, access, accesses) {
        const struct need *need = access->requirement ? access->requirement->need : NULL;
        struct resource resource = access->question->permission.resource;
        if (need && need->resources_like.count > 0 && need->per == PER_NOTHING)
            return is_listed_node_class(arena, component, resource)
                       ? NULL
                       : arena_printf(arena, "The provider of %s is not in the catalog",
                                      resource_text(arena, resource));
    }
    VEC_EACH (const struct provider, provider, &component->providers)
        if (provider->node_class && discovery_shows(assessment->program.discovery,
                                                    resource_parse(arena, provider->node_class)))
            return NULL;
    return assessment->install->workload.object
               ? "Neither its image nor a node class tells its provider"
               : NULL;
}

/* Why the catalog may lack its provider's needs, as a clause; or NULL. */
static const char *provider_doubt(struct arena *arena, const struct assessment *assessment,
                                  const struct accesses *accesses)
{
    const struct program *program = &assessment->program;
    const struct component *component = program->component;
    const char *name = program->vendor ? program->vendor->provider : NULL;

    if (component->providers.count == 0)
        return assessment->needs.unmatched.count > 0 && assessment->install->workload.object
                   ? "Its provider's own kinds were not found"
                   : NULL;
    if (component->provider_flag) {
        struct value given = launch_flag(program->launch, component->provider_flag);
        VEC_EACH (const struct flag, flag, &program->launch->flags)
            if (!given.text && !flag->name)
                given = flag->value;
        if (value_unseen(given))
            return arena_printf(arena, "Its --%s may come from %s", component->provider_flag,
                                value_unseen(given));
        name = text_or(given.text, component->default_provider);
    } else if (!name) {
        return node_class_doubt(arena, assessment, accesses);
    }
    return !name || component_provider(component, name)
               ? NULL
               : arena_printf(arena, "Its provider, %s, is not in the catalog", name);
}

struct diagnostics certainty_doubts(const struct context *context,
                                    const struct assessment *assessment,
                                    const struct accesses *accesses)
{
    struct arena *arena = context->arena;
    const struct check_options *options = context->options;
    const char *provider =
        options->filter.dra_only ? NULL : provider_doubt(arena, assessment, accesses);
    struct diagnostics said = {0};

    doubt_release(context, assessment, &said);
    targets_add_doubt(context, assessment->install, &said);
    if (provider)
        diagnostic_add(arena, &said, DIAGNOSTIC_PROVIDER_UNKNOWN,
                       "%s, so only the needs that all providers share were checked. Add the "
                       "provider with --catalog. Once it runs, --logs shows what it is refused.",
                       provider)
            ->partial = "provider not known";
    if (!assessment->install->component->name && context->inventory->missed.count > 0 &&
        !options->filter.dra_only && !options->log_files)
        diagnostic_add(arena, &said, DIAGNOSTIC_WORKLOAD_UNSEEN,
                       "Its workload may be among those that were not read, and need more than "
                       "the three DRA reads. Say what it runs with --component, and give its "
                       "--target-version.")
            ->partial = "no workload seen";
    return said;
}

/* Whether the verdict is `unknown` or worse, even with --allow-partial. */
static bool stands_in_any_case(const struct diagnostic *diagnostic)
{
    return diagnostic_kind(diagnostic) <= DIAGNOSTIC_KIND_EFFECT && !diagnostic->partial;
}

const char *certainty_settle(const struct context *context, struct diagnostics *diagnostics)
{
    struct diagnostics settled = {0};
    const char *limit = NULL;
    bool flag_would_help = true;

    VEC_EACH (const struct diagnostic, said, diagnostics)
        flag_would_help = flag_would_help && !stands_in_any_case(said);
    VEC_EACH (const struct diagnostic, said, diagnostics) {
        struct diagnostic next = *said;
        limit = text_or(limit, said->partial);
        if (said->partial && context->options->allow_partial) {
            next.id = DIAGNOSTIC_PARTIAL_COVERAGE;
        } else if (said->partial && flag_would_help) {
            next.message = arena_printf(
                context->arena, "%s To accept a partial pass, add --allow-partial.", said->message);
            next.command =
                text_or(said->command, suggest_check(context->arena, context->options,
                                                     (struct suggestion){.allow_partial = true}));
        }
        diagnostics_merge(context->arena, &settled, &(struct diagnostics){&next, 1, 1});
    }
    *diagnostics = settled;
    return limit;
}

void certainty_decide(const struct context *context, struct finding *finding)
{
    const char *limit = certainty_settle(context, &finding->diagnostics);
    bool is_blocked = diagnostics_have(&finding->diagnostics, DIAGNOSTIC_KIND_BLOCKER);
    bool is_in_doubt = diagnostics_have(&finding->diagnostics, DIAGNOSTIC_KIND_UNKNOWN);

    finding->partial = text_or(finding->partial, limit);
    finding->verdict = is_blocked ? VERDICT_BLOCKED
                       : accesses_gaps(context->arena, &finding->accesses).count > 0 ? VERDICT_GAPS
                       : is_in_doubt ? VERDICT_UNKNOWN
                                     : VERDICT_OK;

    /* `fix` answers for the judged release, and not for what else the program may be. */
    finding->verdict_once_granted = is_blocked ? VERDICT_BLOCKED : VERDICT_OK;
    VEC_EACH (const struct diagnostic, said, &finding->diagnostics)
        if (!is_blocked && diagnostic_kind(said) == DIAGNOSTIC_KIND_UNKNOWN && !said->partial &&
            said->id != DIAGNOSTIC_RELEASE_GAP)
            finding->verdict_once_granted = VERDICT_UNKNOWN;
}
