#include "commands.h"
#include "console.h"
#include "settings.h"

#include "drarbac/report/requirements.h"

static struct requirements requirements_of(struct arena *arena, const struct check_options *options,
                                           const struct component *component)
{
    const struct discovery discovery = discovery_assume(arena, options->catalog);
    const struct launch defaults = {0};
    struct premises premises = {.component = component,
                                .launch = &defaults,
                                .dra_reason = options->enable_dra ? "--enable-dra" : NULL,
                                .dra = STATE_ON,
                                .dra_only = options->dra_only,
                                .discovery = &discovery};

    VEC_EACH (const struct target, target, &options->targets)
        if (target->component == component)
            premises.version = target->version;
    return (struct requirements){component, premises.version, scenario_build(arena, &premises),
                                 options->dra_only};
}

/* With no component chosen: those that have a target, or else all. */
static bool is_chosen(const struct check_options *options, const struct component *component)
{
    VEC_EACH (const struct target, target, &options->targets)
        if (target->component == component)
            return true;
    return options->component ? options->component == component : options->targets.count == 0;
}

int requirements_command(struct arena *arena, const struct arguments *arguments)
{
    bool as_rules = text_equal(arguments->output, "rules");
    VEC(struct requirements) list = {0};
    struct settings settings;
    struct error error;

    if (!settings_resolve(arena, arguments, &settings, &error))
        return console_fail(&error);
    if (settings.check.kubernetes.known) {
        error_set(&error, "what a component needs does not depend on the Kubernetes version");
        error_set_hint(&error,
                       "check takes kubernetes=, and tells whether its API is served there");
        return console_fail(&error);
    }
    VEC_EACH (const struct component, component, &settings.check.catalog->components)
        if (is_chosen(&settings.check, component))
            *VEC_PUSH(arena, &list) = requirements_of(arena, &settings.check, component);
    if (list.count == 0 || (as_rules && list.count > 1)) {
        error_set(&error, "%s is for one component", as_rules ? "-o rules" : "a version");
        error_set_hint(&error, "name it, as in: requirements karpenter");
        return console_fail(&error);
    }

    struct page page = console_page(arena, arguments, stdout);
    if (as_rules)
        console_write(stdout, requirements_rules(arena, list.items));
    else if (console_wants_document(arguments))
        console_print_document(arena, arguments,
                               requirements_document(arena, list.items, list.count));
    else
        requirements_write(&page, list.items, list.count);
    console_write(stdout, page_take(&page));
    return EXIT_OK;
}
