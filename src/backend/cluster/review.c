/* Questions put to the cluster's own authorizer. */
#include "live.h"

#include "drarbac/base/buf.h"

#include <string.h>

#define REVIEWS "/apis/authorization.k8s.io/v1/"
#define ASK_FOR                                                                       \
    "Ask for create on subjectaccessreviews.authorization.k8s.io, which ClusterRole " \
    "system:auth-delegator gives."

/* How a question is put. With no account it is about the caller. */
struct method {
    struct review *review;
    bool impersonate;
    const char *namespace;
    const char *name;
};

struct pending {
    struct arena *arena;
    struct question *question;
    struct review *review; /* may be NULL */
};

/* Reads the Go-quoted string at `at`, and returns what follows; NULL if it cannot be read. */
static const char *unquote(const char *at, struct buf *text)
{
    for (at++; *at && *at != '"'; at++) {
        if (*at == '\\' && *++at != '"' && *at != '\\')
            return NULL;
        buf_add_char(text, *at);
    }
    return *at ? at + 1 : NULL;
}

/* Takes the role from `RBAC: allowed by [Cluster]RoleBinding "B" of [Cluster]Role "R" to ...`. */
static void read_granting_role(struct arena *arena, struct question *question)
{
    const char *at = question->reason ? strstr(question->reason, "RBAC: allowed by ") : NULL;
    struct buf name = {0};

    at = at ? strchr(at, '"') : NULL;
    at = at ? unquote(at, &name) : NULL;
    buf_free(&name);
    bool is_role = text_starts_with(at, " of Role \"");
    if ((is_role || text_starts_with(at, " of ClusterRole \"")) &&
        unquote(strchr(at, '"'), &name)) {
        question->granted_by = buf_take(&name, arena);
        question->granted_by_kind = is_role ? KIND_ROLE : KIND_CLUSTER_ROLE;
    }
    buf_free(&name);
}

static bool is_absent_or(const cJSON *status, const char *key, cJSON_bool (*is)(const cJSON *))
{
    return !json_member(status, key) || is(json_member(status, key));
}

static void read_status(struct arena *arena, const cJSON *status, struct question *question)
{
    const char *trouble = json_string(status, "evaluationError");

    question->reason = arena_strdup(arena, text_or(json_string(status, "reason"), NULL));
    if (!cJSON_IsBool(json_member(status, "allowed")) ||
        !is_absent_or(status, "denied", cJSON_IsBool) ||
        !is_absent_or(status, "evaluationError", cJSON_IsString)) {
        question->reason = "the server's answer is not a review";
    } else if (cJSON_IsTrue(json_member(status, "allowed"))) {
        question->decision = DECISION_ALLOWED;
        read_granting_role(arena, question);
    } else if (!text_is_empty(trouble)) {
        question->reason = arena_printf(arena, "an authorizer failed (%s)", trouble);
    } else {
        question->decision =
            cJSON_IsTrue(json_member(status, "denied")) ? DECISION_DENIED : DECISION_NOT_ALLOWED;
    }
}

static void take_answer(void *context, const struct reply *reply)
{
    const struct pending *pending = context;
    struct question *question = pending->question;

    *question = (struct question){.permission = question->permission};
    if (reply->ok) {
        read_status(pending->arena, json_member(reply->json, "status"), question);
        return;
    }
    question->reason = error_text(pending->arena, &reply->error);
    if (pending->review && reply_is(reply, 403))
        pending->review->refusal = arena_printf(
            pending->arena, "You may not ask: %s. %s", reply->error.message,
            pending->review->of_caller ? "Check that the run has credentials." : ASK_FOR);
}

static void add_unless_empty(cJSON *object, const char *key, const char *text)
{
    if (!text_is_empty(text))
        json_add_string(object, key, text);
}

static void submit(struct cluster *cluster, struct question *question, struct method method)
{
    const struct review *review = method.review;
    struct resource resource = question->permission.resource;
    bool names_subject = review && !review->of_caller && !method.impersonate;
    struct arena scratch = {0};
    cJSON *body = json_new_object(&scratch);
    cJSON *spec = json_add_object(body, "spec");
    cJSON *attributes = json_add_object(spec, "resourceAttributes");

    add_unless_empty(attributes, "group", resource.group);
    add_unless_empty(attributes, "resource", resource.name);
    add_unless_empty(attributes, "subresource", resource.subresource);
    add_unless_empty(attributes, "verb", question->permission.verb);
    add_unless_empty(attributes, "namespace",
                     text_or(method.namespace, question->permission.namespace));
    add_unless_empty(attributes, "name", text_or(method.name, question->permission.name));
    if (names_subject) {
        /* The server adds none of what a real token carries, so it is spelt out. */
        struct strings groups = account_groups(&scratch, review->account);
        json_add_string(spec, "user", account_user(&scratch, review->account));
        json_add_strings(spec, "groups", &groups);
        add_unless_empty(spec, "uid", review->uid);
    }

    struct pending *pending = arena_alloc(cluster->arena, sizeof *pending);
    *pending = (struct pending){cluster->arena, question, method.review};
    client_submit(cluster->client,
                  &(struct request){.method = "POST",
                                    .path = names_subject ? REVIEWS "subjectaccessreviews"
                                                          : REVIEWS "selfsubjectaccessreviews",
                                    .body = json_compact(&scratch, body),
                                    .impersonate = review && method.impersonate
                                                       ? account_user(&scratch, review->account)
                                                       : NULL,
                                    .done = take_answer,
                                    .context = pending});
    arena_free(&scratch);
}

struct question *review_caller(struct cluster *cluster, struct permission permission,
                               const char *namespace, const char *name)
{
    struct question *question = arena_alloc(cluster->arena, sizeof *question);
    question->permission = permission;
    submit(cluster, question, (struct method){.namespace = namespace, .name = name});
    return question;
}

void review_prepare(struct cluster *cluster)
{
    const struct permission create = permission_of(
        (struct resource){"authorization.k8s.io", "subjectaccessreviews", ""}, "create");
    if (!cluster->may_review)
        cluster->may_review = review_caller(cluster, create, NULL, NULL);
}

static void submit_all(struct cluster *cluster, struct review *review, const char *asked_by,
                       bool impersonate)
{
    review->asked_by = asked_by;
    for (size_t i = 0; i < review->questions.count; i++)
        submit(cluster, review->questions.items[i],
               (struct method){.review = review, .impersonate = impersonate});
}

static void ask_by_impersonation(struct cluster *cluster, struct review *const *reviews,
                                 size_t count)
{
    const struct permission impersonate =
        permission_of((struct resource){"", "serviceaccounts", ""}, "impersonate");
    const struct question **may = arena_alloc(cluster->arena, count * sizeof(struct question *));
    /* A second impersonation would replace the first, and use the rights of the user behind it. */
    bool possible = !client_impersonates(cluster->client);

    for (size_t i = 0; possible && i < count; i++)
        may[i] = review_caller(cluster, impersonate, reviews[i]->account.namespace,
                               reviews[i]->account.name);
    client_wait(cluster->client);
    for (size_t i = 0; i < count; i++) {
        if (possible && !decision_is_refusal(may[i]->decision))
            submit_all(cluster, reviews[i], "impersonation", true);
        else
            reviews[i]->refusal = arena_printf(
                cluster->arena, "You may not create SubjectAccessReviews, %s. " ASK_FOR,
                possible ? "nor impersonate this account"
                         : "and cannot impersonate this account while impersonating another");
    }
}

void review_ask(void *self, struct review *const *reviews, size_t count)
{
    struct cluster *cluster = self;

    if (count == 0)
        return;
    if (reviews[0]->of_caller) {
        submit_all(cluster, reviews[0], "SelfSubjectAccessReview", false);
    } else {
        review_prepare(cluster);
        client_wait(cluster->client);
        if (decision_is_refusal(cluster->may_review->decision))
            ask_by_impersonation(cluster, reviews, count);
        else
            for (size_t i = 0; i < count; i++)
                submit_all(cluster, reviews[i], "SubjectAccessReview", false);
    }
    client_wait(cluster->client);
}
