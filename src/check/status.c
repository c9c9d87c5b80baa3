/* What a program's status ConfigMap shows. */
#include "stages.h"

#include <fnmatch.h>
#include <string.h>
#include <time.h>

/* A healthy Cluster Autoscaler says that it is initializing until its first loop has ended. */
enum { START_UP_SECONDS = 120 };

/* The update of the program's status ConfigMap. Its name is NULL if there is no telling. */
static struct permission status_update(const struct assessment *assessment)
{
    const struct status_map *map = &assessment->install->component->status_map;
    const struct launch *launch = &assessment->launch;
    struct permission update = {
        {"", "configmaps", ""},
        "update",
        text_or(launch_flag(launch, map->namespace_flag).text, map->namespace),
        text_or(launch_flag(launch, map->name_flag).text, map->name)};

    if (!map->name || !name_is_label(update.namespace) || !name_is_subdomain(update.name))
        update.name = NULL;
    return update;
}

/* Only a refused list holds a program at start-up. */
static bool lacks_a_list(const struct assessment *assessment)
{
    VEC_EACH (const struct requirement, requirement, &assessment->requirements)
        if (requirement_is_certain(requirement) &&
            text_equal(requirement->permission.verb, "list") &&
            review_decision(assessment->review, requirement->permission) == DECISION_NOT_ALLOWED)
            return true;
    return false;
}

void status_add_requests(const struct context *context, const struct assessment *assessment,
                         struct review *review, struct lookups *lookups)
{
    const struct install *install = assessment->install;
    struct permission update = status_update(assessment);
    bool runs_here = install->workload.object && context->abilities.accepts_changes;

    /* With --self the program has yet to start, so the status is its predecessor's. After a change
     * that is only weighed, a stall stays of interest only if the gap behind it does. */
    if (!update.name || install->principal->is_caller || (!runs_here && !lacks_a_list(assessment)))
        return;
    lookups_add(context->arena, lookups, KIND_CONFIG_MAP, update.namespace, update.name);
    if (!review_find(assessment->review, update))
        review_add(context->arena, review, update);
}

#define TWO "[0-9][0-9]"

/* The offset from UTC, in seconds, that ends a time as Go prints it: "….123 +0100 CET". */
static long zone_offset(const char *after_seconds)
{
    const char *zone = after_seconds + strspn(after_seconds, ".0123456789 ");

    if (fnmatch("[+-]" TWO TWO "*", zone, 0) != 0)
        return 0;
    long minutes =
        ((zone[1] - '0') * 10 + zone[2] - '0') * 60L + (zone[3] - '0') * 10L + zone[4] - '0';
    return *zone == '-' ? -minutes * 60 : minutes * 60;
}

/* Whether the first time in the text, such as 2026-03-01 08:00:00, is within the start-up time. */
static bool tells_recent_time(const char *text)
{
    char stamp[sizeof "2026-03-01 08:00:00"] = "";
    char limit[sizeof stamp];
    struct tm parts;

    for (; text && strnlen(text, sizeof stamp) >= sizeof stamp - 1; text++) {
        memcpy(stamp, text, sizeof stamp - 1);
        if (fnmatch(TWO TWO "-" TWO "-" TWO "[ T]" TWO ":" TWO ":" TWO, stamp, 0) != 0)
            continue;
        time_t earliest = time(NULL) - START_UP_SECONDS + zone_offset(text + sizeof stamp - 1);
        stamp[strlen("2026-03-01")] = ' ';
        return gmtime_r(&earliest, &parts) &&
               strftime(limit, sizeof limit, "%Y-%m-%d %H:%M:%S", &parts) > 0 &&
               strcmp(stamp, limit) > 0;
    }
    return false;
}

/* Cluster Autoscaler writes the time both into its status and into an annotation. */
static bool is_fresh(const cJSON *config_map, const char *status)
{
    const cJSON *annotations = json_at(config_map, "metadata.annotations");
    const cJSON *annotation;

    cJSON_ArrayForEach (annotation, annotations)
        if (text_ends_with(annotation->string, "/last-updated") &&
            tells_recent_time(cJSON_GetStringValue(annotation)))
            return true;
    return tells_recent_time(status);
}

struct diagnostics status_describe(const struct context *context,
                                   const struct assessment *assessment,
                                   const struct finding *finding)
{
    struct arena *arena = context->arena;
    const struct status_map *map = &assessment->install->component->status_map;
    struct permission update = status_update(assessment);
    const struct lookup *lookup =
        update.name && assessment->review
            ? lookups_find(context->objects, KIND_CONFIG_MAP, update.namespace, update.name)
            : NULL;
    const char *status =
        lookup ? cJSON_GetStringValue(json_member(json_member(lookup->object, "data"), map->key))
               : NULL;
    const struct question *may_update = status ? review_find(assessment->review, update) : NULL;
    struct diagnostics said = {0};

    /* A program that may not update its status leaves the first one there while it works. */
    if (!may_update || may_update->decision != DECISION_ALLOWED || !strstr(status, map->stuck) ||
        is_fresh(lookup->object, status))
        return said;
    if (!lacks_a_list(assessment)) {
        diagnostic_add(arena, &said, DIAGNOSTIC_STUCK_UNEXPLAINED,
                       "ConfigMap %s/%s is stuck at \"%s\", and no missing permission that is "
                       "known explains that. Unless a grant was made in the last minute, look in "
                       "its log: --logs finds refused requests.",
                       update.namespace, update.name, map->stuck);
        return said;
    }
    diagnostic_add(arena, &said, DIAGNOSTIC_STUCK, "ConfigMap %s/%s is stuck at \"%s\".",
                   update.namespace, update.name, map->stuck);
    if (map->recovery && finding->verdict == VERDICT_GAPS)
        diagnostic_add(arena, &said, DIAGNOSTIC_RECOVERY, "%s", map->recovery);
    return said;
}
