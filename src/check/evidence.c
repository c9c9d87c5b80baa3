/* What a program's logs and its status ConfigMap show. */
#include "stages.h"

#include "drarbac/check/suggest.h"

#include <string.h>

enum { MOST_NAMED = 5, MOST_DENIALS_NAMED = 20 };

/* A line that names no user is its writer's. Of a log file, that is plain only for one install. */
static bool is_own(const struct install *install, const char *user, bool takes_nameless)
{
    return user ? text_equal(user, install->principal->user) : takes_nameless;
}

static void add_own(const struct context *context, const struct install *install,
                    const struct evidence *evidence, bool takes_nameless, struct denials *denials)
{
    VEC_EACH (const struct denial, denial, &evidence->denials)
        if (is_own(install, denial->user, takes_nameless))
            *VEC_PUSH(context->arena, denials) = denial;
    VEC_EACH (const struct other_failure, failure, &evidence->other_failures)
        if (failure->is_about_owner && is_own(install, failure->user, takes_nameless))
            denials->owner_is_checked = true;
}

struct denials evidence_denials(const struct context *context, const struct assessment *assessment)
{
    struct denials denials = {0};

    if (assessment->pod_logs)
        add_own(context, assessment->install, &assessment->pod_logs->evidence, true, &denials);
    if (context->options->log_files)
        add_own(context, assessment->install, context->options->log_files,
                context->inventory->principals.count == 1, &denials);
    return denials_merge(context->arena, &denials);
}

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

void evidence_add_status(const struct context *context, const struct assessment *assessment,
                         struct review *review, struct lookups *lookups)
{
    struct permission update = status_update(assessment);

    if (!update.name || assessment->install->principal->is_caller || !lacks_a_list(assessment))
        return;
    lookups_add(context->arena, lookups, KIND_CONFIG_MAP, update.namespace, update.name);
    if (!review_find(assessment->review, update))
        review_add(context->arena, review, update);
}

static void describe_status(const struct context *context, const struct assessment *assessment,
                            const struct finding *finding, struct diagnostics *said)
{
    const struct status_map *map = &assessment->install->component->status_map;
    struct permission update = status_update(assessment);

    /* A program that may not update its status leaves the first one there while it works. */
    if (!update.name || !lacks_a_list(assessment) ||
        review_decision(assessment->review, update) != DECISION_ALLOWED)
        return;
    const struct lookup *lookup =
        lookups_find(context->objects, KIND_CONFIG_MAP, update.namespace, update.name);
    const char *status =
        lookup ? cJSON_GetStringValue(json_member(json_member(lookup->object, "data"), map->key))
               : NULL;
    if (!status || !strstr(status, map->stuck))
        return;
    diagnostic_add(context->arena, said, DIAGNOSTIC_STUCK, "ConfigMap %s/%s is stuck at \"%s\".",
                   update.namespace, update.name, map->stuck);
    if (map->recovery && finding->verdict == VERDICT_GAPS)
        diagnostic_add(context->arena, said, DIAGNOSTIC_RECOVERY, "%s", map->recovery);
}

/* Such as "a, b, c, d, e and 7 more". */
static const char *some_in_prose(struct arena *arena, struct strings all)
{
    struct strings named = {0};

    if (all.count <= MOST_NAMED + 1)
        return strings_in_prose(arena, &all);
    for (size_t i = 0; i < MOST_NAMED; i++)
        strings_add(arena, &named, all.items[i]);
    strings_add(arena, &named, arena_printf(arena, "%zu more", all.count - MOST_NAMED));
    return strings_in_prose(arena, &named);
}

/* Such as "3 times, last at TIME". */
static const char *how_often(struct arena *arena, size_t count, const char *last_time)
{
    return arena_printf(arena, "%s%s%s",
                        count == 1 ? "once" : arena_printf(arena, "%zu times", count),
                        !last_time   ? ""
                        : count == 1 ? ", at "
                                     : ", last at ",
                        text_or(last_time, ""));
}

static void describe_denials(struct arena *arena, const struct assessment *assessment,
                             bool still_refused, struct diagnostics *said)
{
    struct permissions permissions = {0};
    struct denial sum = {0};

    for (size_t i = 0; i < assessment->denials.count; i++) {
        const struct denial *denial = assessment->denials.items[i];
        if (denial_is_history(denial, assessment->review) == still_refused)
            continue;
        *VEC_PUSH(arena, &permissions) = denial->permission;
        denial_add(&sum, denial);
    }
    if (permissions.count == 0)
        return;
    struct permissions named = permissions;
    const char *more = "";
    if (named.count > MOST_DENIALS_NAMED) {
        named.count = MOST_DENIALS_NAMED;
        more = arena_printf(arena, "; and %zu more", permissions.count - named.count);
    }
    diagnostic_add(arena, said, still_refused ? DIAGNOSTIC_OBSERVED : DIAGNOSTIC_LOG_HISTORY,
                   "The log shows refusals of %s%s: %s.%s", permissions_in_prose(arena, &named),
                   more, how_often(arena, sum.count, sum.last_time),
                   still_refused ? "" : " That is allowed now.")
        ->permissions = permissions;
}

/* Those of one user or, with NULL, those whose lines name none. */
static void describe_other_failures(struct arena *arena, const struct evidence *evidence,
                                    const char *user, struct diagnostics *said)
{
    VEC_EACH (const struct other_failure, failure, &evidence->other_failures) {
        if (!text_equal(failure->user, user))
            continue;
        const char *when = how_often(arena, failure->count, failure->last_time);
        if (failure->may_be_rbac)
            diagnostic_add(arena, said, DIAGNOSTIC_LOG_UNREAD,
                           "A permission may be missing that could not be checked: %s (%s).",
                           failure->what, when);
        else
            diagnostic_add(arena, said, DIAGNOSTIC_NOT_RBAC,
                           "The log shows a failure that is not RBAC, so no grant helps: %s (%s).",
                           failure->what, when);
    }
}

struct diagnostics evidence_describe(const struct context *context,
                                     const struct assessment *assessment,
                                     const struct finding *finding)
{
    struct arena *arena = context->arena;
    const struct log_request *logs = assessment->pod_logs;
    struct diagnostics said = {0};

    if (!assessment->review)
        return said;
    describe_status(context, assessment, finding, &said);
    describe_denials(arena, assessment, true, &said);
    describe_denials(arena, assessment, false, &said);
    if (assessment->absent_namespaces.count > 0)
        diagnostic_add(arena, &said, DIAGNOSTIC_NOT_RBAC,
                       "It was refused in namespaces that do not exist, so nothing is required or "
                       "granted there: %s. If it still uses them, create them and check again.",
                       some_in_prose(arena, assessment->absent_namespaces));
    if (assessment->denials.left_out > 0)
        diagnostic_add(arena, &said, DIAGNOSTIC_LOG_UNREAD,
                       "Only %d distinct denials of one account are checked, so %zu were not. Give "
                       "a shorter log, such as its last hour.",
                       MOST_DENIALS_ASKED, assessment->denials.left_out);
    if (context->options->log_files && assessment->install->principal->user)
        describe_other_failures(arena, context->options->log_files,
                                assessment->install->principal->user, &said);
    if (context->options->pod_logs && !logs)
        diagnostic_add(
            arena, &said, DIAGNOSTIC_LOG_UNREAD,
            "No log was read, as no known workload runs as it. Give its log with --log-file.");
    if (!logs)
        return said;
    describe_other_failures(arena, &logs->evidence, NULL, &said);
    if (logs->problems.count > 0)
        diagnostic_add(arena, &said, DIAGNOSTIC_LOG_UNREAD, "Not all its logs were read: %s.",
                       strings_join(arena, &logs->problems, "; "));
    if (logs->logs_read > 0)
        diagnostic_add(arena, &said, DIAGNOSTIC_LOG_READ, "%zu of its logs %s read.",
                       logs->logs_read, logs->logs_read == 1 ? "was" : "were");
    return said;
}

static void add_other_users(struct arena *arena, const struct evidence *evidence, struct map *seen,
                            struct strings *users)
{
    VEC_EACH (const struct denial, denial, &evidence->denials)
        if (denial->user && !map_get(seen, denial->user)) {
            map_put(arena, seen, denial->user, seen);
            strings_add(arena, users, denial->user);
        }
}

static void describe_unattributed(struct arena *arena, const struct evidence *evidence,
                                  struct diagnostics *said)
{
    struct permissions permissions = {0};

    VEC_EACH (const struct denial, denial, &evidence->denials)
        if (!denial->user)
            *VEC_PUSH(arena, &permissions) = denial->permission;
    if (permissions.count > 0)
        diagnostic_add(arena, said, DIAGNOSTIC_LOG_UNREAD,
                       "The log shows refusals of %s, and does not say whose they are. Name the "
                       "account that wrote it with --service-account.",
                       permissions_in_prose(arena, &permissions));
}

static void describe_other_users(const struct context *context, struct strings users,
                                 struct diagnostics *said)
{
    struct arena *arena = context->arena;
    struct accounts accounts = {0};
    struct account account;

    strings_sort(&users);
    VEC_EACH (const char *const, user, &users)
        if (accounts.count < MOST_NAMED && account_of_user(arena, *user, &account))
            *VEC_PUSH(arena, &accounts) = account;

    /* What the flags say of this component does not hold for those. */
    struct invocation next = invocation_of_inputs(&context->options->invocation);
    struct diagnostic *diagnostic =
        diagnostic_add(arena, said, DIAGNOSTIC_LOG_OTHER_USERS,
                       "The log also shows refusals of users who were not checked: %s.",
                       some_in_prose(arena, users));

    if (accounts.count == 0)
        return;
    next.accounts = accounts;
    diagnostic->command = invocation_text(arena, &next);
    suggest_caution(arena, diagnostic);
}

struct diagnostics evidence_describe_rest(const struct context *context,
                                          const struct assessment *assessments, size_t count)
{
    struct arena *arena = context->arena;
    const struct evidence *files = context->options->log_files;
    struct diagnostics said = {0};
    struct strings users = {0};
    struct map checked = {0};

    for (size_t i = 0; i < count; i++)
        if (assessments[i].review && assessments[i].install->principal->user)
            map_put(arena, &checked, assessments[i].install->principal->user, &checked);
    for (size_t i = 0; i < count; i++)
        if (assessments[i].pod_logs)
            add_other_users(arena, &assessments[i].pod_logs->evidence, &checked, &users);
    if (files) {
        add_other_users(arena, files, &checked, &users);
        describe_other_failures(arena, files, NULL, &said);
        if (context->inventory->principals.count != 1)
            describe_unattributed(arena, files, &said);
        if (files->denials.count == 0 && files->other_failures.count == 0)
            diagnostic_add(arena, &said, DIAGNOSTIC_LOG_READ, "The log shows no refused request.");
    }
    if (users.count > 0)
        describe_other_users(context, users, &said);
    return said;
}
