#include "commands.h"
#include "console.h"
#include "settings.h"

#include "drarbac/catalog/apis.h"
#include "drarbac/report/format.h"

/* Where both autoscalers' own instructions put them. */
#define USUAL_NAMESPACE "kube-system"

static struct component_needs needs_of(struct arena *arena, const struct check_options *options,
                                       const struct component *component)
{
    struct discovery *discovery = arena_alloc(arena, sizeof *discovery);
    struct launch *launch = arena_alloc(arena, sizeof *launch);
    struct program program = {.component = component,
                              .vendor = options->vendor,
                              .launch = launch,
                              .flags_known = true,
                              .pod_namespace = options->accounts.count > 0
                                                   ? options->accounts.items[0].namespace
                                                   : text_or(options->namespace, USUAL_NAMESPACE),
                              .dra_reason = options->enable_dra ? "--enable-dra" : NULL,
                              .dra = STATE_ON,
                              .discovery = discovery,
                              .kubernetes = options->kubernetes,
                              .target_apis = options->kubernetes.known ? options->catalog : NULL};

    *discovery = discovery_assume(arena, options->catalog);
    launch_add_flags(arena, component, &options->program_flags, launch);
    VEC_EACH (const struct target, target, &options->targets)
        if (target->component == component)
            program.version = target->version;

    struct switch_states switches = program_switches(arena, &program);
    return (struct component_needs){program, switches,
                                    needs_derive(arena, &program, &switches,
                                                 &(struct node_groups){.problem = NULL},
                                                 options->filter)};
}

/* With no component chosen: those that have a target, or else all that a check would take. */
static bool is_chosen(const struct check_options *options, const struct component *component)
{
    VEC_EACH (const struct target, target, &options->targets)
        if (target->component == component)
            return true;
    return (options->component || options->targets.count == 0) && check_selects(options, component);
}

static bool check_choice(struct arena *arena, const struct settings *settings,
                         const struct requirements_output *output, struct error *error)
{
    const struct arguments *arguments = settings->arguments;
    const char *narrower = settings->format->is_for_one_component
                               ? arena_printf(arena, "-o %s", arguments->output)
                           : arguments->program_flags.count > 0 ? "what follows --"
                                                                : NULL;

    if (output->components.count == 0 || (narrower && output->components.count > 1)) {
        error_set(error, "%s is for one component", text_or(narrower, "a version"));
        return FAIL_HINT(error, "name it, as in: requirements karpenter");
    }
    if (settings->check.accounts.count > 1)
        return FAIL(error, "requirements takes one --service-account");
    return true;
}

int requirements_command(struct arena *arena, const struct arguments *arguments)
{
    struct settings settings;
    struct error error;

    if (!settings_resolve(arena, arguments, &settings, &error))
        return console_fail(&error);

    const struct check_options *options = &settings.check;
    struct requirements_output output = {.filter = options->filter,
                                         .account = options->accounts.items};
    VEC_EACH (const struct component, component, &options->catalog->components)
        if (is_chosen(options, component))
            *VEC_PUSH(arena, &output.components) = needs_of(arena, options, component);
    if (!check_choice(arena, &settings, &output, &error))
        return console_fail(&error);

    const char *text =
        settings.format->requirements(arena, console_style(arguments, stdout), &output);
    if (settings.format->is_for_one_component)
        console_write_objects(arena, text);
    else
        console_write(stdout, text);
    return EXIT_OK;
}
