/* Reading the server's answer to one access review. */
#include "live.h"

#include "drarbac/base/buf.h"

#include <string.h>

enum { LONGEST_REASON = 2000 };

/* Reads the Go-quoted string at `at`, and returns what follows; NULL if it cannot be read. */
static const char *unquote(const char *at, struct buf *text)
{
    for (at++; *at && *at != '"'; at++) {
        if (*at == '\\') {
            at++;
            if (*at != '"' && *at != '\\')
                return NULL;
        }
        buf_add_char(text, *at);
    }
    return *at ? at + 1 : NULL;
}

/* Takes the role from `RBAC: allowed by [Cluster]RoleBinding "B" of [Cluster]Role "R" to ...`. */
static void read_granting_role(struct cluster *cluster, struct question *question)
{
    const char *at = question->reason ? strstr(question->reason, "RBAC: allowed by ") : NULL;
    struct buf name = {0};

    at = at ? strchr(at, '"') : NULL;
    at = at ? unquote(at, &name) : NULL;
    buf_free(&name);
    bool is_role = text_starts_with(at, " of Role \"");
    if (at && (is_role || text_starts_with(at, " of ClusterRole \"")) &&
        unquote(strchr(at, '"'), &name) && name.length > 0) {
        question->granted_by = cluster_share(cluster, buf_text(&name));
        question->granted_by_kind = is_role ? KIND_ROLE : KIND_CLUSTER_ROLE;
    }
    buf_free(&name);
}

/* An authorizer words this, and one behind a gateway may quote the request's headers. */
static const char *safe_text(const struct cluster *cluster, struct arena *scratch, const char *text)
{
    if (text_is_empty(text))
        return NULL;
    text = client_redact(cluster->client, scratch, text);
    return strlen(text) > LONGEST_REASON ? arena_printf(scratch, "%.*s...", LONGEST_REASON, text)
                                         : text;
}

static bool is_absent_or(const cJSON *status, const char *key, cJSON_bool (*is)(const cJSON *))
{
    return !json_member(status, key) || is(json_member(status, key));
}

/* Sets the decision, and returns the reason for it. */
static const char *read_status(const struct cluster *cluster, struct arena *scratch,
                               const cJSON *status, enum decision *decision)
{
    const char *trouble = safe_text(cluster, scratch, json_string(status, "evaluationError"));

    if (!cJSON_IsBool(json_member(status, "allowed")) ||
        !is_absent_or(status, "denied", cJSON_IsBool) ||
        !is_absent_or(status, "evaluationError", cJSON_IsString))
        return "the server's answer is not a review";
    if (cJSON_IsTrue(json_member(status, "allowed")))
        *decision = DECISION_ALLOWED;
    else if (trouble)
        return arena_printf(scratch, "an authorizer failed (%s)", trouble);
    else if (cJSON_IsTrue(json_member(status, "denied")))
        *decision = DECISION_DENIED;
    else
        *decision = DECISION_NOT_ALLOWED;
    return safe_text(cluster, scratch, json_string(status, "reason"));
}

void answer_read(struct cluster *cluster, const struct reply *reply, struct question *question)
{
    struct arena scratch = {0};

    *question = (struct question){.permission = question->permission};
    const char *reason = reply->ok
                             ? read_status(cluster, &scratch, json_member(reply->json, "status"),
                                           &question->decision)
                             : error_text(&scratch, &reply->error);
    question->reason = reason ? cluster_share(cluster, reason) : NULL;
    if (question->decision == DECISION_ALLOWED)
        read_granting_role(cluster, question);
    arena_free(&scratch);
}
