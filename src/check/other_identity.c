/* What a program does as someone other than its pod's account, and how to check that. */
#include "stages.h"

#include "drarbac/needs/identity.h"

static const char *command_for(const struct context *context, const struct finding *finding,
                               const struct other_identity *identity)
{
    const struct check_options *options = context->options;
    const struct component *component = finding->install->component;
    /* --target-version takes nothing older than the catalog. */
    struct version release =
        version_within(finding->judged_release, component->oldest, (struct version){0})
            ? finding->judged_release
            : component->oldest;
    struct invocation next = {
        .variables = identity->variables,
        .catalogs = options->invocation.catalogs,
        .self = true,
        .component = component->name,
        .enable_dra = finding->dra && finding->dra->state != STATE_OFF,
        .dra_only = options->filter.dra_only,
        .reads_only = options->filter.reads_only,
        .ignore_other_identity = !identity->is_sole,
        .allow_partial = options->invocation.allow_partial,
        .has_program_flags = true,
        .program_flags = identity->flags,
    };

    *VEC_PUSH(context->arena, &next.connection) =
        (struct kubectl_flag){.name = "kubeconfig", .value = "ITS_KUBECONFIG"};
    *VEC_PUSH(context->arena, &next.targets) = (struct supposed_version){.version = release};
    return invocation_text(context->arena, &next);
}

/* Whether the user asked about any of the side's requests. */
static bool is_asked_about(const struct context *context, const struct program *program,
                           const struct side *side)
{
    VEC_EACH (const struct need, need, &program->component->needs) {
        if (!text_equal(need->side, side->name))
            continue;
        const char *namespace = program_parameter(context->arena, program, need->namespace).text;
        VEC_EACH (const struct resource, resource,
                  need->resources.count > 0 ? &need->resources : &need->resources_like)
            VEC_EACH (const char *const, verb, &need->verbs)
                if (need_filter_keeps(
                        context->options->filter,
                        (struct permission){*resource, *verb, namespace, need->resource_name},
                        need->level))
                    return true;
    }
    return false;
}

struct diagnostics other_identity_describe(const struct context *context,
                                           const struct assessment *assessment,
                                           const struct finding *finding)
{
    struct arena *arena = context->arena;
    struct other_identities identities =
        other_identities_of(arena, &assessment->program, &assessment->switches);
    bool ignored = context->options->ignore_other_identity;
    struct diagnostics said = {0};

    VEC_EACH (const struct other_identity, identity, &identities) {
        if (identity->side && !is_asked_about(context, &assessment->program, identity->side))
            continue;
        diagnostic_add(
            arena, &said, ignored ? DIAGNOSTIC_OTHER_IDENTITY_NOTE : DIAGNOSTIC_OTHER_IDENTITY,
            "It reaches %s as the user of %s, not as its pod's account, and that user was not "
            "checked. Check it as below, or with --context and --service-account in place of "
            "--kubeconfig and --self.%s",
            identity->side ? identity->side->description : "the cluster that it serves",
            identity->set_by,
            assessment->review && !ignored
                ? " --ignore-other-identity judges what its own account does, and no more."
                : "")
            ->command = command_for(context, finding, identity);
    }
    return said;
}
