/* How an install is started: its environment, its flags and its config file. */
#include "stages.h"

#include "drarbac/needs/identity.h"
#include "drarbac/patch/patch.h"

void start_add_lookups(struct arena *arena, const struct install *install, struct lookups *lookups)
{
    struct account account = install->principal->account;

    environment_add_lookups(arena, install->workload.container, install->workload.namespace,
                            lookups);
    /* The caller's account exists, and an autoscaler may read neither that nor its patch. */
    if (install->principal->is_caller)
        return;
    lookups_add(arena, lookups, KIND_SERVICE_ACCOUNT, account.namespace, account.name);
    patch_add_lookups(arena, lookups, account, NULL);
}

struct launch start_launch(const struct context *context, const struct install *install,
                           struct lookups *lookups)
{
    struct arena *arena = context->arena;
    const struct workload *workload = &install->workload;
    struct launch launch = {.environment = context->options->own_environment};

    if (workload->object)
        launch = launch_read(arena, install->component, workload->container,
                             environment_build(arena, workload, context->objects));
    launch_add_flags(arena, install->component, &context->options->program_flags, &launch);
    mounted_config_add_lookups(arena, workload,
                               launch_flag(&launch, install->component->config_flag), lookups);
    return launch;
}

struct mounted_config start_config(const struct context *context, const struct install *install,
                                   const struct launch *launch)
{
    return mounted_config_read(context->arena, &install->workload,
                               launch_flag(launch, install->component->config_flag),
                               context->objects);
}

struct program start_program(const struct context *context, const struct install *install,
                             const struct launch *launch)
{
    const struct check_options *options = context->options;
    const struct principal *principal = install->principal;
    struct program program = {
        .component = install->component,
        .vendor = install->release.vendor,
        .version = install->target.known ? install->target : install->release.version,
        .launch = launch,
        .flags_known = install->workload.object || options->has_program_flags,
        .may_be_anything = !install->component->name && options->log_files,
        .may_not_use_dra = !install->component->name && context->inventory->is_in_pod,
        .pod_namespace = principal->has_account ? principal->account.namespace : NULL,
        .discovery = context->discovery,
        .kubernetes =
            options->kubernetes.known ? options->kubernetes : context->discovery->kubernetes,
        .target_apis = options->kubernetes.known ? options->catalog : NULL,
    };

    if (options->enable_dra) {
        program.dra = STATE_ON;
        program.dra_reason = "assumed, because of --enable-dra";
    } else if (!program.flags_known && !options->self && context->inventory->missed.count > 0) {
        program.dra = STATE_UNKNOWN;
        program.dra_reason = "the workload that sets it may be among those not searched";
    }
    return program;
}

bool start_is_skipped(const struct context *context, const struct assessment *assessment)
{
    return assessment->install->component->skip_other_identity &&
           !assessment->install->principal->named &&
           !identity_is_used(context->arena, &assessment->program, &assessment->switches);
}
