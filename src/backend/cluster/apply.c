#include "drarbac/backend/apply.h"

#include "drarbac/base/clock.h"
#include "drarbac/base/interrupt.h"
#include "drarbac/base/product.h"
#include "escalation.h"

#include <string.h>

/*
 * The server compares an apply's version only with an object that exists, and none has this one:
 * etcd's first write is revision 2. So such an apply can only create. A POST would do as much, but
 * is refused to a caller whose rights are limited to the patch's name.
 */
#define VERSION_OF_NO_OBJECT "1"

enum { CONFIRM_FOR_MS = 15000, FIRST_PAUSE_MS = 20, LONGEST_PAUSE_MS = 1000 };

struct outcome {
    bool ok;
    int refusal; /* the API server's own status, if it refused; else 0 */
    bool follows_loss;
    bool escalates;
    bool is_by_policy;    /* an admission webhook or policy refused */
    bool lacks_namespace; /* it does not exist, or is being deleted */
    struct error error;
};

static void take_outcome(void *context, const struct reply *reply)
{
    const char *message = text_or(json_string(reply->json, "message"), "");
    const cJSON *cause = cJSON_GetArrayItem(json_array(reply->json, "details.causes"), 0);
    struct outcome *outcome = context;

    *outcome = (struct outcome){
        .ok = reply->ok && json_member(reply->json, "kind"),
        .refusal =
            !reply->ok && reply->status < 500 && reply_is(reply, reply->status) ? reply->status : 0,
        .follows_loss = reply->follows_loss,
        .escalates = strstr(message, "attempting to grant RBAC permissions") != NULL,
        .is_by_policy =
            strstr(message, " denied the request") || strstr(message, " denied request"),
        .lacks_namespace = text_equal(json_string(reply->json, "details.kind"), "namespaces") ||
                           text_equal(json_string(cause, "reason"), "NamespaceTerminating"),
        .error = reply->error,
    };
    if (reply->ok && !outcome->ok)
        error_set(&outcome->error, "the answer is not an API server's");
}

/* Adds the members by which the server refuses the write unless the object is as it was seen. */
static void add_preconditions(cJSON *parent, const struct lookup *before)
{
    const char *uid = json_string(before->object, "metadata.uid");

    json_add_string(
        parent, "resourceVersion",
        text_or(json_string(before->object, "metadata.resourceVersion"), VERSION_OF_NO_OBJECT));
    if (uid)
        json_add_string(parent, "uid", uid);
}

static struct request request_for(struct arena *arena, const struct change *change, bool dry_run)
{
    const struct lookup *before = change->before;
    const char *path = kind_path(arena, before->kind, before->namespace, before->name);
    cJSON *body = change->object ? json_copy(arena, change->object) : json_new_object(arena);

    if (change->action == CHANGE_DELETE) {
        add_preconditions(json_add_object(body, "preconditions"), before);
        /* A delete that has a body is deaf to its query. */
        if (dry_run)
            json_add_string(json_add_array(body, "dryRun"), NULL, "All");
        return (struct request){
            .method = "DELETE", .path = path, .body = json_compact(arena, body)};
    }
    add_preconditions(json_member(body, "metadata"), before);
    /* Force takes the fields from `kubectl apply`, and only ever of the version that was seen. */
    return (struct request){.method = "PATCH",
                            .path = arena_printf(arena, "%s?fieldManager=" PRODUCT_NAME "%s%s",
                                                 path, before->object ? "&force=true" : "",
                                                 dry_run ? "&dryRun=All" : ""),
                            .content_type = "application/apply-patch+yaml",
                            .body = json_compact(arena, body)};
}

static struct outcome send_change(struct cluster *cluster, const struct change *change,
                                  bool dry_run)
{
    struct request request = request_for(cluster->arena, change, dry_run);
    struct outcome outcome = {0};

    /* A write that times out must leave the client able to look at what became of it. */
    request.optional = !dry_run;
    request.done = take_outcome;
    request.context = &outcome;
    client_submit(cluster->client, &request);
    client_wait(cluster->client);
    return outcome;
}

/* The change's object as it is now. */
static const struct lookup *look_at(struct cluster *cluster, const struct change *change)
{
    const struct lookup *before = change->before;
    struct lookups now = {0};

    lookups_add(cluster->arena, &now, before->kind, before->namespace, before->name);
    cluster_fetch(cluster, &now, &(struct object_listings){0});
    return now.items[0];
}

static bool blame(struct cluster *cluster, const struct change *change, struct error *error)
{
    error_prefix(error, "cannot %s %s", change->action == CHANGE_DELETE ? "delete" : "apply",
                 change_text(cluster->arena, change));
    return false;
}

static bool refuse_changed(struct cluster *cluster, const struct change *change,
                           struct error *error)
{
    error_set(error, "it has changed since it was read");
    error_set_hint(error, "run the command again");
    return blame(cluster, change, error);
}

static bool explain(struct cluster *cluster, const struct change *change,
                    const struct outcome *outcome, struct error *error)
{
    const struct lookup *before = change->before;
    const char *plural = kind_info(before->kind)->plural;

    *error = outcome->error;
    if (outcome->escalates) {
        escalation_explain(cluster, change, error);
    } else if (outcome->lacks_namespace) {
        error_set_hint(error, "create that namespace, or correct the setting that names it; "
                              "--reads-only makes a patch without Roles");
    } else if (outcome->is_by_policy) {
        error_set_hint(error, "more rights will not help: ask the owner of that policy");
    } else if (outcome->refusal == 403 && change->action == CHANGE_DELETE) {
        error_set_hint(error, "it takes delete on %s; or ask an admin to run this", plural);
    } else if (outcome->refusal == 403) {
        error_set_hint(error, "it takes create and patch on %s; or " HAND_OVER, plural);
    } else if (outcome->refusal == 409 && before->outcome == LOOKUP_UNSEEN) {
        error_set(error, "it exists, and whether this tool made it is not known: %s",
                  before->problem);
        error_set_hint(error, "ask for that permission, or " HAND_OVER);
    } else if (outcome->refusal == 409) {
        return refuse_changed(cluster, change, error);
    }
    return blame(cluster, change, error);
}

bool apply_rehearse(struct cluster *cluster, const struct changes *changes, struct error *error)
{
    const struct change *pending_role = NULL;

    VEC_EACH (const struct change, change, changes) {
        const struct change *role = change_is_of_role(change) ? NULL : pending_role;
        pending_role = NULL;
        if (change_holds(change, change->before))
            continue;

        struct outcome outcome = send_change(cluster, change, true);
        bool awaits_role = outcome.refusal == 404 && role && role->action == CHANGE_CREATE;
        if (!outcome.ok && !awaits_role && !change_holds(change, look_at(cluster, change)))
            return explain(cluster, change, &outcome, error);
        if (role && !escalation_check_binding(cluster, change, awaits_role, error))
            return blame(cluster, change, error);
        if (change_is_of_role(change) && change->object)
            pending_role = change;
    }
    return true;
}

static bool is_unchanged(const struct lookup *before, const struct lookup *now)
{
    return now->outcome == before->outcome &&
           text_equal(json_string(now->object, "metadata.resourceVersion"),
                      json_string(before->object, "metadata.resourceVersion"));
}

/* A prompt may have waited for long. Looking first keeps a run from stopping half-way. */
static bool check_unchanged(struct cluster *cluster, const struct changes *changes,
                            struct error *error)
{
    VEC_EACH (const struct change, change, changes) {
        const struct lookup *now = look_at(cluster, change);
        if (now->outcome == LOOKUP_FAILED)
            return FAIL(error, "cannot read %s: %s", change_text(cluster->arena, change),
                        now->problem);
        if (!is_unchanged(change->before, now) && !change_holds(change, now) &&
            now->outcome != LOOKUP_UNSEEN)
            return refuse_changed(cluster, change, error);
    }
    return true;
}

static bool make_change(struct cluster *cluster, const struct change *change, enum apply_stop *stop,
                        struct error *error)
{
    if (change_holds(change, change->before))
        return true;
    if (interrupt_signal())
        return FAIL(error, "interrupted");

    struct outcome outcome = send_change(cluster, change, false);
    if (outcome.ok)
        return true;
    /* A request whose answer is lost is sent again, and then meets its own work as a conflict. */
    const struct lookup *now = look_at(cluster, change);
    if (change_holds(change, now))
        return true;
    bool may_be_own_work =
        outcome.refusal == 409 && now->outcome != LOOKUP_FOUND && now->outcome != LOOKUP_ABSENT;
    /* The refusal of a repeat says nothing of the attempt before it. */
    bool may_have_arrived = outcome.follows_loss &&
                            (now->outcome == LOOKUP_UNSEEN || !is_unchanged(change->before, now));
    if (!outcome.refusal || may_be_own_work || may_have_arrived)
        *stop = APPLY_UNSURE;
    else if (outcome.refusal != 409 && outcome.refusal != 429)
        *stop = APPLY_REFUSED;
    if (!may_be_own_work)
        return explain(cluster, change, &outcome, error);
    error_set(error, "the server reports a conflict, perhaps with this very write, and %s",
              now->problem);
    return blame(cluster, change, error);
}

bool apply_changes(struct cluster *cluster, const struct changes *changes,
                   struct apply_progress *progress, struct error *error)
{
    *progress = (struct apply_progress){0};
    if (!check_unchanged(cluster, changes, error))
        return false;
    for (; progress->done < changes->count; progress->done++)
        if (!make_change(cluster, &changes->items[progress->done], &progress->stop, error))
            return false;
    return true;
}

/* One of the patch's gaps that is not yet allowed, or NULL. */
static const struct question *still_missing(struct cluster *cluster, const struct patch *patch)
{
    struct review review = {.account = patch->review->account, .uid = patch->review->uid};

    VEC_EACH (const struct permission, permission, &patch->mends)
        review_add(cluster->arena, &review, *permission);
    review_ask(cluster, (struct review *const[]){&review}, 1);
    for (size_t i = 0; i < review.questions.count; i++)
        if (review.questions.items[i]->decision != DECISION_ALLOWED)
            return review.questions.items[i];
    return NULL;
}

bool apply_confirm(struct cluster *cluster, const struct patch *patch, struct error *error)
{
    int64_t deadline = clock_now_ms() + CONFIRM_FOR_MS;
    const struct question *missing;

    /* Each API server's authorizer learns of a write a little after it is stored. */
    for (int64_t pause = FIRST_PAUSE_MS; (missing = still_missing(cluster, patch));
         pause = pause * 2 < LONGEST_PAUSE_MS ? pause * 2 : LONGEST_PAUSE_MS) {
        if (client_failure(cluster->client) || clock_now_ms() >= deadline) {
            error_set(error, "the patch is applied, but no review shows %s on %s yet%s%s",
                      missing->permission.verb, missing->permission.resource.name,
                      missing->reason ? ": " : "", text_or(missing->reason, ""));
            return FAIL_HINT(error, "run " PRODUCT_COMMAND " check again shortly");
        }
        clock_sleep_ms(pause);
    }
    return true;
}
