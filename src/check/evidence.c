/* What a program's logs show. */
#include "stages.h"

#include "drarbac/check/suggest.h"

enum { MOST_NAMED = 5, MOST_DENIALS_NAMED = 20 };

/* A line that names no user is its writer's. Of a log file, that is plain only for one install. */
static bool is_own(const struct install *install, const char *user, bool takes_nameless)
{
    return user ? text_equal(user, install->principal->user) : takes_nameless;
}

/* Whether a line of a log file that names no user can only be about the one checked account. */
static bool has_one_writer(const struct context *context)
{
    return context->inventory->principals.count == 1;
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
        add_own(context, assessment->install, context->options->log_files, has_one_writer(context),
                &denials);
    return denials_merge(context->arena, &denials);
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

static void describe_failure(struct arena *arena, const struct other_failure *failure,
                             struct diagnostics *said)
{
    const char *when = how_often(arena, failure->count, failure->last_time);

    if (failure->may_be_rbac)
        diagnostic_add(arena, said, DIAGNOSTIC_LOG_UNREAD,
                       "A permission may be missing that could not be checked: %s (%s). Look in "
                       "the log, and give a whole, recent one with --log-file.",
                       failure->what, when);
    else
        diagnostic_add(arena, said, DIAGNOSTIC_NOT_RBAC,
                       "The log shows a failure that is not RBAC, so no grant helps: %s (%s).",
                       failure->what, when);
}

static bool needs_finalizers(const struct assessment *assessment)
{
    VEC_EACH (const struct requirement, requirement, &assessment->needs.requirements)
        if (text_equal(requirement->permission.resource.subresource, "finalizers"))
            return true;
    return false;
}

static void describe_own_failure(struct arena *arena, const struct assessment *assessment,
                                 const struct other_failure *failure, struct diagnostics *said)
{
    /* The catalog knows which owners this is about, so the authorizer has been asked. */
    if (failure->is_about_owner && needs_finalizers(assessment))
        diagnostic_add(arena, said, DIAGNOSTIC_LOG_READ,
                       "The log shows that this API server checks the finalizers of an object's "
                       "owner, so update on those is required.");
    else
        describe_failure(arena, failure, said);
}

static void describe_pod_logs(struct arena *arena, const struct assessment *assessment,
                              struct diagnostics *said)
{
    const struct log_request *logs = assessment->pod_logs;

    VEC_EACH (const struct other_failure, failure, &logs->evidence.other_failures)
        if (!failure->user)
            describe_own_failure(arena, assessment, failure, said);
    if (logs->logs_read == 0) {
        diagnostic_add(arena, said, DIAGNOSTIC_LOG_UNREAD,
                       "None of its logs was read: %s. Give one with --log-file, or leave out "
                       "--logs.",
                       text_or(strings_join(arena, &logs->problems, "; "), "they are empty"));
        return;
    }
    if (logs->problems.count > 0)
        diagnostic_add(arena, said, DIAGNOSTIC_LOG_UNREAD, "Not all its logs were read: %s.",
                       strings_join(arena, &logs->problems, "; "))
            ->partial = "some logs not read";
    diagnostic_add(arena, said, DIAGNOSTIC_LOG_READ, "%zu of its logs %s read.", logs->logs_read,
                   logs->logs_read == 1 ? "was" : "were");
}

struct diagnostics evidence_describe(const struct context *context,
                                     const struct assessment *assessment)
{
    struct arena *arena = context->arena;
    const struct evidence *files = context->options->log_files;
    struct diagnostics said = {0};

    if (!assessment->review)
        return said;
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
    for (size_t i = 0; files && i < files->other_failures.count; i++) {
        const struct other_failure *failure = &files->other_failures.items[i];
        if (is_own(assessment->install, failure->user,
                   failure->may_be_rbac && has_one_writer(context)))
            describe_own_failure(arena, assessment, failure, &said);
    }
    if (assessment->pod_logs)
        describe_pod_logs(arena, assessment, &said);
    else if (context->options->pod_logs && !files)
        diagnostic_add(
            arena, &said, DIAGNOSTIC_LOG_UNREAD,
            "No log was read, as no known workload runs as it. Give its log with --log-file.");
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
        VEC_EACH (const struct other_failure, failure, &files->other_failures)
            if (!failure->user && !(failure->may_be_rbac && has_one_writer(context)))
                describe_failure(arena, failure, &said);
        if (!has_one_writer(context))
            describe_unattributed(arena, files, &said);
        if (files->denials.count == 0 && files->other_failures.count == 0)
            diagnostic_add(arena, &said, DIAGNOSTIC_LOG_READ, "The log shows no refused request.");
    }
    if (users.count > 0)
        describe_other_users(context, users, &said);
    return said;
}
