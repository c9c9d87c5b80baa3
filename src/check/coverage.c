/* What a search covered, and what it did not. */
#include "stages.h"

static void note_managed(struct check *check, const struct component *component)
{
    struct arena *arena = check->arena;
    const struct status_map *map = &component->status_map;
    const char *advice = "A managed autoscaler has no pod here, and its provider owns its RBAC.";

    if (map->name) {
        struct lookups lookups = {0};
        const struct lookup *status =
            lookups_add(arena, &lookups, KIND_CONFIG_MAP, map->namespace, map->name);
        check->source->fetch(check->source->self, &lookups, &(struct object_listings){0});
        if (status->outcome == LOOKUP_FOUND)
            remark_add(arena, &check->report->remarks, REMARK_NOTE, "managed", NULL,
                       "ConfigMap %s/%s exists, so %s is probably managed. %s", map->namespace,
                       map->name, component->name, advice);
    }
    VEC_EACH (const struct managed_sign, sign, &component->managed_signs) {
        if (discovery_shows(check->discovery, resource_parse(arena, sign->name))) {
            remark_add(arena, &check->report->remarks, REMARK_NOTE, "managed", NULL,
                       "The cluster serves %s: %s. %s", sign->name, sign->means, advice);
            break;
        }
    }
}

static void describe_nothing_found(struct check *check)
{
    const struct check_options *options = check->options;
    struct arena *arena = check->arena;
    struct strings names = catalog_component_names(arena, options->catalog);
    bool live = check->source->abilities.proves_absence;

    VEC_EACH (const struct component, component, &options->catalog->components)
        if (live && check->missed.count == 0 &&
            (!options->component || options->component == component))
            note_managed(check, component);
    bool signs = remarks_have(&check->report->remarks, REMARK_NOTE);
    remark_add(
        arena, &check->report->remarks, options->ignore_not_found ? REMARK_NOTE : REMARK_UNKNOWN,
        "none-found", NULL,
        "Found no %s among the Deployments, StatefulSets and DaemonSets %s%s.%s%s",
        options->component ? options->component->name : strings_join(arena, &names, " or "),
        options->namespace && live ? arena_printf(arena, "in namespace %s", options->namespace)
                                   : "in all namespaces",
        !live                     ? " of the files"
        : check->missed.count > 0 ? " that could be listed"
                                  : "",
        live && !signs && check->missed.count == 0 ? " There is no sign of a managed autoscaler."
                                                   : "",
        options->ignore_not_found
            ? ""
            : " Name an account with --service-account, or pass with --ignore-not-found.");
}

static bool was_found(const struct check *check, const struct component *component)
{
    VEC_EACH (const struct finding, finding, &check->report->findings)
        if (finding->component == component)
            return true;
    return false;
}

void stage_describe_search(struct check *check)
{
    struct arena *arena = check->arena;
    struct remarks *remarks = &check->report->remarks;
    bool named = check->options->accounts.count > 0;

    if (check->report->findings.count == 0)
        describe_nothing_found(check);
    if (check->missed.count > 0)
        remark_add(arena, remarks, named ? REMARK_NOTE : REMARK_UNKNOWN, "search-incomplete", NULL,
                   "Not searched: %s.%s", strings_join(arena, &check->missed, "; "),
                   named ? ""
                         : " An autoscaler may be there. Ask for list on those kinds, or narrow "
                           "the check with -n or --service-account.");
    VEC_EACH (const struct target, target, &check->options->targets)
        if (target->component && check->report->findings.count > 0 &&
            !was_found(check, target->component))
            remark_add(arena, remarks, REMARK_WARNING, "target-unused", NULL,
                       "No %s was found, so its --target-version was not judged.",
                       target->component->name);
    if (!check->source->abilities.proves_absence)
        remark_add(arena, remarks, REMARK_NOTE, "files-only", NULL,
                   "Judged from the files alone: grants outside them were not seen%s.",
                   check->options->kubernetes.known ? "" : ", and each API is taken to be served");
}
