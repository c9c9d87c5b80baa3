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
    client_submit(cluster->client,
                  &(struct request){.method = "PATCH",
                                    .path = arena_printf(
                                        arena, "%s?fieldManager=" PRODUCT_NAME "%s%s",
                                        kind_path(arena, before->kind, NULL, before->name),
                                        version ? "&force=true" : "", dry_run ? "&dryRun=All" : ""),
                                    .content_type = "application/apply-patch+yaml",
                                    .body = json_compact(arena, body),
                                    .done = take_outcome,
                                    .context = &outcome});
    client_wait(cluster->client);
    return outcome;
}

/* The patch's grants that the caller does not hold itself. */
static struct permissions not_held(struct cluster *cluster, const struct patch *patch)
{
    struct review review = {.of_caller = true};
    struct permissions lacking = {0};

    VEC_EACH (const struct permission, permission, &patch->grants)
        review_add(cluster->arena, &review, *permission);
    review_ask(cluster, (struct review *const[]){&review}, 1);
    for (size_t i = 0; i < review.questions.count; i++)
        if (review.questions.items[i]->decision != DECISION_ALLOWED)
            *VEC_PUSH(cluster->arena, &lacking) = review.questions.items[i]->permission;
    return lacking;
}

static bool refuse_escalation(struct cluster *cluster, enum kind kind,
                              const struct permissions *lacking, struct error *error)
{
    error_set(error,
              "Kubernetes lets you grant only what you hold, and you lack %s (or else %s on "
              "clusterroles)",
              text_or(permissions_in_prose(cluster->arena, lacking), "some of these reads"),
              kind == KIND_CLUSTER_ROLE ? "escalate and bind" : "bind");
    return FAIL_HINT(error, HAND_OVER);
}

static bool explain(struct cluster *cluster, const struct patch *patch, enum kind kind,
                    const struct outcome *outcome, struct error *error)
{
    *error = outcome->error;
    if (outcome->escalates) {
        struct permissions lacking = not_held(cluster, patch);
        refuse_escalation(cluster, kind, &lacking, error);
    } else if (outcome->refusal == 403) {
        error_set_hint(error, "it takes create and patch on %s; or " HAND_OVER,
                       kind_info(kind)->plural);
    } else if (outcome->refusal == 409) {
        error_set_hint(error, "someone else has just changed it: run the command again");
    }
    error_prefix(error, "cannot apply %s %s", kind_info(kind)->name, patch->name);
    return false;
}

/* The prompt may have waited for long, so both names are looked at again. */
static bool check_unchanged(struct cluster *cluster, const struct holder *holder,
                            struct error *error)
{
    const struct lookup *const before[] = {holder->own_role, holder->own_binding};
    struct lookups now = {0};

    for (size_t i = 0; i < COUNT_OF(before); i++)
        lookups_add(cluster->arena, &now, before[i]->kind, NULL, before[i]->name);
    cluster_fetch(cluster, &now, &(struct object_listings){0});
    for (size_t i = 0; i < COUNT_OF(before); i++) {
        const struct lookup *after = now.items[i];
        const char *kind = kind_info(after->kind)->name;
        if (after->outcome == LOOKUP_FAILED)
            return FAIL(error, "cannot read %s %s: %s", kind, after->name, after->problem);
        if (after->outcome != before[i]->outcome ||
            !text_equal(json_string(after->object, "metadata.resourceVersion"),
                        json_string(before[i]->object, "metadata.resourceVersion"))) {
            error_set(error, "%s %s has changed since the check", kind, after->name);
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
static bool check_may_bind(struct cluster *cluster, const struct patch *patch, bool creates,
                           struct error *error)
{
    const struct question *create = review_caller(
        cluster, permission_of((struct resource){RBAC_GROUP, "clusterrolebindings", ""}, "create"),
        NULL, patch->name);
    const struct question *bind = review_caller(
        cluster, permission_of((struct resource){RBAC_GROUP, "clusterroles", ""}, "bind"), NULL,
        patch->name);
    struct permissions lacking = not_held(cluster, patch);

    if (client_failure(cluster->client)) {
        *error = *client_failure(cluster->client);
    } else if (creates && create->decision != DECISION_ALLOWED) {
        error_set(error, "you may not create clusterrolebindings");
        error_set_hint(error, HAND_OVER);
    } else if (lacking.count > 0 && bind->decision != DECISION_ALLOWED) {
        refuse_escalation(cluster, KIND_CLUSTER_ROLE_BINDING, &lacking, error);
    } else {
        return true;
    }
    error_prefix(error, "cannot apply ClusterRoleBinding %s", patch->name);
    return false;
}

bool apply_rehearse(struct cluster *cluster, const struct patch *patch, struct error *error)
{
    const struct holder *holder = patch->holder;
    struct outcome role = send_object(cluster, holder->own_role, patch->role, true);

    if (!check_not_foreign(holder->own_role, &role, error))
        return false;
    if (!role.ok)
        return explain(cluster, patch, KIND_CLUSTER_ROLE, &role, error);

    struct outcome binding = send_object(cluster, holder->own_binding, patch->binding, true);
    bool awaits_role = binding.refusal == 404 && role.created;
    if (!check_not_foreign(holder->own_binding, &binding, error))
        return false;
    if (!binding.ok && !awaits_role)
        return explain(cluster, patch, KIND_CLUSTER_ROLE_BINDING, &binding, error);
    return check_may_bind(cluster, patch, holder->own_binding->outcome != LOOKUP_FOUND, error);
}

static bool write_object(struct cluster *cluster, const struct patch *patch,
                         const struct lookup *before, const cJSON *object, enum write_state *state,
                         struct error *error)
{
    if (before->outcome == LOOKUP_UNSEEN) {
        struct outcome rehearsal = send_object(cluster, before, object, true);
        if (!check_not_foreign(before, &rehearsal, error))
            return false;
        if (!rehearsal.ok)
            return explain(cluster, patch, before->kind, &rehearsal, error);
    }
    if (interrupt_signal())
        return FAIL(error, "interrupted");

    struct outcome outcome = send_object(cluster, before, object, false);
    *state = outcome.ok ? WRITE_DONE : outcome.refusal ? WRITE_NOT_DONE : WRITE_UNSURE;
    return outcome.ok || explain(cluster, patch, before->kind, &outcome, error);
}

bool apply_patch(struct cluster *cluster, const struct patch *patch,
                 struct apply_progress *progress, struct error *error)
{
    const struct holder *holder = patch->holder;
    *progress = (struct apply_progress){WRITE_NOT_DONE, WRITE_NOT_DONE};
    return check_unchanged(cluster, holder, error) &&
           write_object(cluster, patch, holder->own_role, patch->role, &progress->role, error) &&
           write_object(cluster, patch, holder->own_binding, patch->binding, &progress->binding,
                        error);
}

/* One of the patch's gaps that is not yet allowed, or NULL. */
static const struct question *still_missing(struct cluster *cluster, const struct patch *patch)
{
    struct review review = {.account = patch->holder->review.account,
                            .uid = patch->holder->review.uid};

    VEC_EACH (const struct permission, permission, &patch->gaps)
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
