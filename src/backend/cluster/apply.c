#include "drarbac/backend/apply.h"

#include "drarbac/base/clock.h"
#include "drarbac/base/interrupt.h"
#include "drarbac/base/product.h"
#include "live.h"

#include <string.h>

#define HAND_OVER "hand the patch to an admin: add --dry-run to print it for kubectl apply -f -"

enum { CONFIRM_FOR_MS = 15000, FIRST_PAUSE_MS = 20, LONGEST_PAUSE_MS = 1000 };

struct outcome {
    bool ok;
    bool created;
    int refusal; /* the API server's own status, if it refused; else 0 */
    bool escalates;
    struct error error;
};

static void take_outcome(void *context, const struct reply *reply)
{
    const char *message = text_or(json_string(reply->json, "message"), "");
    *(struct outcome *)context = (struct outcome){
        .ok = reply->ok,
        .created = reply->status == 201,
        .refusal = reply->status < 500 && reply_is(reply, reply->status) ? reply->status : 0,
        .escalates = strstr(message, "attempting to grant RBAC permissions") != NULL,
        .error = reply->error,
    };
}

/* `before` is what the check saw under the object's name. */
static struct outcome send_object(struct cluster *cluster, const struct lookup *before,
                                  const cJSON *object, bool dry_run)
{
    struct arena *arena = cluster->arena;
    const char *version = json_string(before->object, "metadata.resourceVersion");
    cJSON *body = json_copy(arena, object);
    struct outcome outcome = {0};

    /* Force takes the fields from `kubectl apply`, and only ever of the version that was seen. */
    if (version)
        json_add_string(json_member(body, "metadata"), "resourceVersion", version);
    client_submit(
        cluster->client,
        &(struct request){
            .method = "PATCH",
            .path = arena_printf(arena, "%s?fieldManager=" PRODUCT_NAME "%s%s",
                                 kind_path(arena, before->kind, before->namespace, before->name),
                                 version ? "&force=true" : "", dry_run ? "&dryRun=All" : ""),
            .content_type = "application/apply-patch+yaml",
            .body = json_compact(arena, body),
            .done = take_outcome,
            .context = &outcome});
    client_wait(cluster->client);
    return outcome;
}

/* The change's grants that the caller does not hold itself. */
static struct permissions not_held(struct cluster *cluster, const struct change *change)
{
    struct review review = {.of_caller = true};
    struct permissions lacking = {0};

    VEC_EACH (const struct permission, permission, &change->grants)
        review_add(cluster->arena, &review, *permission);
    review_ask(cluster, (struct review *const[]){&review}, 1);
    for (size_t i = 0; i < review.questions.count; i++)
        if (review.questions.items[i]->decision != DECISION_ALLOWED)
            *VEC_PUSH(cluster->arena, &lacking) = review.questions.items[i]->permission;
    return lacking;
}

static bool is_role(const struct change *change)
{
    return change->before->kind == KIND_ROLE || change->before->kind == KIND_CLUSTER_ROLE;
}

static const char *roles_of(const struct change *change)
{
    return change->before->namespace ? "roles" : "clusterroles";
}

static bool refuse_escalation(struct cluster *cluster, const struct change *change,
                              const struct permissions *lacking, struct error *error)
{
    error_set(error,
              "Kubernetes lets you grant only what you hold, and you lack %s (or else %s on %s)",
              text_or(permissions_in_prose(cluster->arena, lacking), "some of these permissions"),
              is_role(change) ? "escalate and bind" : "bind", roles_of(change));
    return FAIL_HINT(error, HAND_OVER);
}

static bool explain(struct cluster *cluster, const struct change *change,
                    const struct outcome *outcome, struct error *error)
{
    *error = outcome->error;
    if (outcome->escalates) {
        struct permissions lacking = not_held(cluster, change);
        refuse_escalation(cluster, change, &lacking, error);
    } else if (outcome->refusal == 403) {
        error_set_hint(error, "it takes create and patch on %s; or " HAND_OVER,
                       kind_info(change->before->kind)->plural);
    } else if (outcome->refusal == 409) {
        error_set_hint(error, "someone else has just changed it: run the command again");
    }
    error_prefix(error, "cannot apply %s", change_text(cluster->arena, change));
    return false;
}

/* The prompt may have waited for long, so every object is looked at again. */
static bool check_unchanged(struct cluster *cluster, const struct changes *changes,
                            struct error *error)
{
    struct lookups now = {0};

    VEC_EACH (const struct change, change, changes)
        lookups_add(cluster->arena, &now, change->before->kind, change->before->namespace,
                    change->before->name);
    cluster_fetch(cluster, &now, &(struct object_listings){0});
    for (size_t i = 0; i < changes->count; i++) {
        const struct lookup *before = changes->items[i].before;
        const struct lookup *after = now.items[i];
        const char *name = change_text(cluster->arena, &changes->items[i]);
        if (after->outcome == LOOKUP_FAILED)
            return FAIL(error, "cannot read %s: %s", name, after->problem);
        if (after->outcome != before->outcome ||
            !text_equal(json_string(after->object, "metadata.resourceVersion"),
                        json_string(before->object, "metadata.resourceVersion"))) {
            error_set(error, "%s has changed since the check", name);
            return FAIL_HINT(error, "run the command again");
        }
    }
    return true;
}

/* Takes the outcome of a dry run, which tells even a caller who may not read whether it is new. */
static bool check_not_foreign(const struct lookup *before, const struct outcome *rehearsal,
                              struct error *error)
{
    bool exists = (rehearsal->ok && !rehearsal->created) || rehearsal->refusal == 409;
    if (before->outcome != LOOKUP_UNSEEN || !exists)
        return true;
    error_set(error, "%s %s exists, and whether this tool made it is not known: %s",
              kind_info(before->kind)->name, before->name, before->problem);
    return FAIL_HINT(error, "ask for that permission, or " HAND_OVER);
}

/*
 * A dry run judges the binding against the role as it is stored, not as it will be, and gives a
 * false 404 if there is none yet. So the rights that the real write takes are asked for.
 */
static bool check_may_bind(struct cluster *cluster, const struct change *binding,
                           struct error *error)
{
    const struct lookup *before = binding->before;
    const struct permission create = {{RBAC_GROUP, kind_info(before->kind)->plural, ""},
                                      "create",
                                      before->namespace,
                                      before->name};
    const struct permission bind = {
        {RBAC_GROUP, roles_of(binding), ""}, "bind", before->namespace, before->name};
    struct review review = {.of_caller = true};
    struct permissions lacking = not_held(cluster, binding);

    review_add(cluster->arena, &review, create);
    review_add(cluster->arena, &review, bind);
    review_ask(cluster, (struct review *const[]){&review}, 1);
    if (client_failure(cluster->client)) {
        *error = *client_failure(cluster->client);
    } else if (binding->action == CHANGE_CREATE &&
               review_decision(&review, create) != DECISION_ALLOWED) {
        error_set(error, "you may not create %s", create.resource.name);
        error_set_hint(error, HAND_OVER);
    } else if (lacking.count > 0 && review_decision(&review, bind) != DECISION_ALLOWED) {
        refuse_escalation(cluster, binding, &lacking, error);
    } else {
        return true;
    }
    error_prefix(error, "cannot apply %s", change_text(cluster->arena, binding));
    return false;
}

bool apply_rehearse(struct cluster *cluster, const struct patch *patch, struct error *error)
{
    bool role_is_new = false;

    VEC_EACH (const struct change, change, &patch->changes) {
        struct outcome outcome = send_object(cluster, change->before, change->object, true);
        bool awaits_role = !is_role(change) && outcome.refusal == 404 && role_is_new;
        if (!check_not_foreign(change->before, &outcome, error))
            return false;
        if (!outcome.ok && !awaits_role)
            return explain(cluster, change, &outcome, error);
        if (!is_role(change) && !check_may_bind(cluster, change, error))
            return false;
        role_is_new = outcome.created;
    }
    return true;
}

static bool write_object(struct cluster *cluster, const struct change *change, bool *is_unsure,
                         struct error *error)
{
    if (change->before->outcome == LOOKUP_UNSEEN) {
        struct outcome rehearsal = send_object(cluster, change->before, change->object, true);
        if (!check_not_foreign(change->before, &rehearsal, error))
            return false;
        if (!rehearsal.ok)
            return explain(cluster, change, &rehearsal, error);
    }
    if (interrupt_signal())
        return FAIL(error, "interrupted");

    struct outcome outcome = send_object(cluster, change->before, change->object, false);
    *is_unsure = !outcome.ok && !outcome.refusal;
    return outcome.ok || explain(cluster, change, &outcome, error);
}

bool apply_patch(struct cluster *cluster, const struct patch *patch,
                 struct apply_progress *progress, struct error *error)
{
    *progress = (struct apply_progress){0};
    if (!check_unchanged(cluster, &patch->changes, error))
        return false;
    for (; progress->done < patch->changes.count; progress->done++)
        if (!write_object(cluster, &patch->changes.items[progress->done], &progress->next_is_unsure,
                          error))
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
