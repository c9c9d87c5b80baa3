/* What a search covered, and what it did not. */
#include "stages.h"

#include "drarbac/check/suggest.h"

#define MANAGED_ADVICE "A managed autoscaler has no pod here, and its provider owns its RBAC."

static bool looks_for_managed(const struct context *context)
{
    return context->inventory->installs.count == 0 && context->abilities.proves_absence &&
           context->inventory->missed.count == 0;
}

void search_notes_add_lookups(const struct context *context, struct lookups *lookups)
{
    VEC_EACH (const struct component, component, &context->options->catalog->components)
        if (looks_for_managed(context) && component->status_map.name &&
            check_selects(context->options, component))
            lookups_add(context->arena, lookups, KIND_CONFIG_MAP, component->status_map.namespace,
                        component->status_map.name);
}

static void note_managed(const struct context *context, const struct component *component,
                         struct diagnostics *said)
{
    struct arena *arena = context->arena;
    const struct status_map *map = &component->status_map;
    const struct lookup *status =
        map->name ? lookups_find(context->objects, KIND_CONFIG_MAP, map->namespace, map->name)
                  : NULL;

    if (status && status->outcome == LOOKUP_FOUND)
        diagnostic_add(arena, said, DIAGNOSTIC_MANAGED,
                       "ConfigMap %s/%s exists, so %s is probably managed. " MANAGED_ADVICE,
                       map->namespace, map->name, component->name);
    VEC_EACH (const struct managed_sign, sign, &component->managed_signs) {
        if (discovery_shows(context->discovery, resource_parse(arena, sign->name))) {
            diagnostic_add(arena, said, DIAGNOSTIC_MANAGED,
                           "The cluster serves %s: %s. " MANAGED_ADVICE, sign->name, sign->means);
            break;
        }
    }
}

static void describe_nothing_found(const struct context *context, struct diagnostics *said)
{
    const struct check_options *options = context->options;
    struct arena *arena = context->arena;
    bool in_cluster = context->abilities.proves_absence;
    struct strings names = {0};

    VEC_EACH (const struct component, component, &options->catalog->components) {
        if (!check_selects(options, component))
            continue;
        strings_add(arena, &names, component->name);
        if (looks_for_managed(context))
            note_managed(context, component, said);
    }
    diagnostic_add(
        arena, said, options->ignore_not_found ? DIAGNOSTIC_NONE_FOUND_NOTE : DIAGNOSTIC_NONE_FOUND,
        "Found no %s among the Deployments, StatefulSets, DaemonSets and CronJobs %s%s.%s%s",
        strings_join(arena, &names, " or "),
        !in_cluster          ? "in the files"
        : options->namespace ? arena_printf(arena, "in namespace %s", options->namespace)
                             : "in all namespaces",
        context->inventory->missed.count > 0 ? " that could be listed" : "",
        looks_for_managed(context) && !diagnostics_find(said, DIAGNOSTIC_MANAGED)
            ? " There is no sign of a managed autoscaler."
        : !in_cluster && !options->ignore_not_found
            ? " If it is only in the cluster, add --with-cluster."
            : "",
        options->ignore_not_found || context->inventory->missed.count > 0
            ? ""
            : " Name an account with --service-account, or add --ignore-not-found if "
              "none is expected.");
}

static void warn_of_unused_targets(const struct context *context, const struct findings *findings,
                                   struct diagnostics *said)
{
    VEC_EACH (const struct target, target, &context->options->targets) {
        bool used = findings->count == 0;
        VEC_EACH (const struct finding, finding, findings)
            used = used || target_is_for(context->options, target, finding->install->component);
        if (!used && !target->component)
            diagnostic_add(context->arena, said, DIAGNOSTIC_TARGET_UNUSED,
                           "Nothing that was found has a release like %s, so --target-version was "
                           "not judged. To force it on a component, write COMPONENT=%s.",
                           version_text(context->arena, target->version),
                           version_text(context->arena, target->version));
        else if (!used)
            diagnostic_add(context->arena, said, DIAGNOSTIC_TARGET_UNUSED,
                           "No %s was found, so its --target-version was not judged.",
                           target->component->name);
    }
}

/* A slip in an entry's name or images would leave its workload unchecked, and say nothing. */
static void warn_of_unmatched_entries(const struct context *context,
                                      const struct findings *findings, struct diagnostics *said)
{
    VEC_EACH (const struct component, component, &context->options->catalog->components) {
        bool is_unmatched = component->in_user_catalog && !context->options->self &&
                            check_selects(context->options, component);
        VEC_EACH (const struct finding, finding, findings)
            is_unmatched = is_unmatched && finding->install->component != component;
        if (is_unmatched)
            diagnostic_add(
                context->arena, said, DIAGNOSTIC_ENTRY_UNMATCHED,
                "The --catalog entry %s matched no workload. If one runs it, compare its "
                "image and command with the entry's images and executables.",
                component->name);
    }
}

struct diagnostics search_notes_describe(const struct context *context,
                                         const struct findings *findings, struct strings left_alone)
{
    struct arena *arena = context->arena;
    const struct inventory *inventory = context->inventory;
    struct strings others = inventory->other_components;
    bool named = context->options->accounts.count > 0 || context->options->self;
    struct diagnostics said = {0};

    diagnostics_merge(arena, &said, &inventory->diagnostics);
    /* Advice to pass with --ignore-not-found would not work beside another unknown. */
    if (findings->count == 0 && !diagnostics_have(&said, DIAGNOSTIC_KIND_UNKNOWN))
        describe_nothing_found(context, &said);
    if (inventory->missed.count > 0)
        diagnostic_add(arena, &said,
                       named ? DIAGNOSTIC_SEARCH_INCOMPLETE_NOTE : DIAGNOSTIC_SEARCH_INCOMPLETE,
                       "Not searched: %s.%s", strings_join(arena, &inventory->missed, "; "),
                       named ? ""
                       : context->options->invocation.with_cluster
                           ? " An autoscaler may be there. Ask for list on those kinds, or narrow "
                             "the check with --service-account."
                           : " An autoscaler may be there. Ask for list on those kinds, or narrow "
                             "the check with -n or --service-account.");
    warn_of_unused_targets(context, findings, &said);
    warn_of_unmatched_entries(context, findings, &said);
    strings_sort(&others);
    if (others.count > 0)
        diagnostic_add(arena, &said, DIAGNOSTIC_OTHER_COMPONENTS,
                       "Also seen, and checked only with --all-components: %s.",
                       strings_in_prose(arena, &others));
    if (left_alone.count > 0)
        diagnostic_add(arena, &said, DIAGNOSTIC_OTHER_COMPONENTS,
                       "Not checked: %s. A scheduler with a kubeconfig does not act as its pod's "
                       "account. Name that account with --service-account to see how to check it.",
                       strings_in_prose(arena, &left_alone));
    if (!context->abilities.proves_absence)
        diagnostic_add(arena, &said, DIAGNOSTIC_FILES_ONLY,
                       "Only the files were read, so grants made elsewhere were not seen%s. "
                       "--with-cluster reads the cluster too.",
                       context->options->kubernetes.known
                           ? ""
                           : ", nor whether the cluster serves the APIs that it uses");
    return said;
}
