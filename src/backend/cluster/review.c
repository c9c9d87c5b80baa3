/* Questions put to the cluster's own authorizer. */
#include "batch.h"
#include "live.h"

#include <stdlib.h>

#define REVIEWS "/apis/authorization.k8s.io/v1/"

enum method { METHOD_SELF, METHOD_SUBJECT, METHOD_IMPERSONATION };

static const char *const method_names[] = {[METHOD_SELF] = "SelfSubjectAccessReview",
                                           [METHOD_SUBJECT] = "SubjectAccessReview",
                                           [METHOD_IMPERSONATION] = "impersonation"};

/* The questions of one call of review_ask(), and the next to be sent. */
struct queue {
    struct batch batch;
    struct cluster *cluster;
    struct review *const *reviews;
    size_t count;
    enum method method; /* for the reviews that are about an account */
    size_t next_review;
    size_t next_question;
};

/* A question that has been submitted. */
struct pending {
    struct cluster *cluster;
    struct question *question;
    struct review *review; /* NULL outside a queue, as `batch` is */
    struct batch *batch;
};

static void note_refusal(struct cluster *cluster, const struct reply *reply, struct review *review)
{
    if (!review->refusal && reply_is(reply, 403))
        review->refusal =
            arena_printf(cluster->arena, "You may not ask: %s. %s", reply->error.message,
                         review->of_caller ? "Check that the run has credentials."
                                           : ASK_FOR_REVIEWS " " TRY_FROM_RBAC);
}

static void take_answer(void *context, const struct reply *reply)
{
    struct pending *pending = context;

    answer_read(pending->cluster, reply, pending->question);
    if (pending->review) {
        note_refusal(pending->cluster, reply, pending->review);
        batch_task_ended(pending->batch);
    }
    free(pending);
}

static void add_unless_empty(cJSON *object, const char *key, const char *text)
{
    if (!text_is_empty(text))
        json_add_string(object, key, text);
}

/* `subject` is NULL for a question about whoever sends it. */
static const char *review_body(struct arena *arena, struct permission permission,
                               const struct review *subject)
{
    cJSON *body = json_new_object(arena);
    cJSON *spec = json_add_object(body, "spec");
    cJSON *attributes = json_add_object(spec, "resourceAttributes");

    add_unless_empty(attributes, "group", permission.resource.group);
    add_unless_empty(attributes, "resource", permission.resource.name);
    add_unless_empty(attributes, "subresource", permission.resource.subresource);
    add_unless_empty(attributes, "verb", permission.verb);
    add_unless_empty(attributes, "namespace", permission.namespace);
    add_unless_empty(attributes, "name", permission.name);
    if (subject) {
        /* The server adds none of what a real token carries, so it is spelt out. */
        struct strings groups = account_groups(arena, subject->account);
        json_add_string(spec, "user", account_user(arena, subject->account));
        json_add_strings(spec, "groups", &groups);
        add_unless_empty(spec, "uid", subject->uid);
    }
    return json_compact(arena, body);
}

static void submit(struct pending pending, enum method method)
{
    struct arena scratch = {0};
    struct pending *context = must_allocate(malloc(sizeof *context));
    struct request request = {.method = "POST",
                              .path = method == METHOD_SUBJECT ? REVIEWS "subjectaccessreviews"
                                                               : REVIEWS "selfsubjectaccessreviews",
                              .body = review_body(&scratch, pending.question->permission,
                                                  method == METHOD_SUBJECT ? pending.review : NULL),
                              .done = take_answer,
                              .context = context};

    *context = pending;
    if (method == METHOD_IMPERSONATION)
        request.impersonate = account_user(&scratch, pending.review->account);
    client_submit(pending.cluster->client, &request);
    arena_free(&scratch);
}

void review_prepare(struct cluster *cluster)
{
    if (cluster->may_review)
        return;
    cluster->may_review = arena_alloc(cluster->arena, sizeof *cluster->may_review);
    cluster->may_review->permission = permission_of(
        (struct resource){"authorization.k8s.io", "subjectaccessreviews", ""}, "create");
    submit((struct pending){.cluster = cluster, .question = cluster->may_review}, METHOD_SELF);
}

static bool submit_next(void *context)
{
    struct queue *queue = context;

    for (; queue->next_review < queue->count; queue->next_review++, queue->next_question = 0) {
        struct review *review = queue->reviews[queue->next_review];
        enum method method = review->of_caller ? METHOD_SELF : queue->method;
        if (review->refusal || queue->next_question == review->questions.count)
            continue;
        review->asked_by = method_names[method];
        submit((struct pending){queue->cluster, review->questions.items[queue->next_question++],
                                review, &queue->batch},
               method);
        return true;
    }
    return false;
}

static enum method choose_method(struct cluster *cluster, struct review *const *reviews,
                                 size_t count)
{
    bool about_account = false;

    for (size_t i = 0; i < count; i++)
        about_account = about_account || !reviews[i]->of_caller;
    if (!about_account)
        return METHOD_SELF;
    review_prepare(cluster);
    client_wait(cluster->client);
    if (!decision_is_refusal(cluster->may_review->decision))
        return METHOD_SUBJECT;
    identity_confirm(cluster, reviews, count);
    return METHOD_IMPERSONATION;
}

/* So that a question which cannot be asked again does not keep its earlier answer. */
static void forget_answers(struct review *review)
{
    review->refusal = NULL;
    for (size_t i = 0; i < review->questions.count; i++) {
        struct question *question = review->questions.items[i];
        *question = (struct question){.permission = question->permission};
    }
}

void review_ask(void *self, struct review *const *reviews, size_t count)
{
    struct cluster *cluster = self;
    struct queue queue = {.batch = {.start_next = submit_next, .context = &queue},
                          .cluster = cluster,
                          .reviews = reviews,
                          .count = count};

    for (size_t i = 0; i < count; i++)
        forget_answers(reviews[i]);
    if (cluster->from_rbac && count > 0 && !reviews[0]->of_caller) {
        cluster->binding_store = NULL;
        from_rbac_ask(cluster, reviews, count);
        return;
    }
    queue.method = choose_method(cluster, reviews, count);
    batch_fill(&queue.batch);
    client_wait(cluster->client);
}
