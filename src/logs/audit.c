/*
 * Only the status of an event's response counts. The objects in an event may quote any denial: a
 * scheduler writes its own into the pod's status, with success.
 */
#include "drarbac/base/buf.h"
#include "drarbac/base/json.h"
#include "message.h"

#include <stdio.h>
#include <string.h>

enum { MAX_WRAPPERS = 8 };

struct audit {
    struct log_tally *tally;
    struct audit_history *history;
};

static bool was_counted(struct audit_history *history, const cJSON *event)
{
    const char *id = json_string(event, "auditID");
    if (text_is_empty(id) || !text_equal(json_string(event, "verb"), "watch"))
        return false;
    if (text_equal(json_string(event, "stage"), "ResponseStarted")) {
        snprintf(history->started[history->next++ % AUDIT_RECENT_WATCHES], AUDIT_ID_BYTES, "%s",
                 id);
        return false;
    }
    for (size_t i = 0; i < AUDIT_RECENT_WATCHES; i++)
        if (strcmp(history->started[i], id) == 0) {
            history->started[i][0] = '\0';
            return true;
        }
    return false;
}

/* Older servers leave the message out, so the request itself must tell what was refused. */
static void read_request(struct log_tally *tally, const cJSON *event, const char *user)
{
    const cJSON *target = json_member(event, "objectRef");
    struct logged_denial denial = {
        .user = span_of(user),
        .verb = span_of(json_string(event, "verb")),
        .group = span_of(json_string(target, "apiGroup")),
        .resource = span_of(json_string(target, "resource")),
        .subresource = span_of(json_string(target, "subresource")),
        .namespace = span_of(json_string(target, "namespace")),
        .name = span_of(json_string(target, "name")),
    };
    if (!target)
        tally_add_failure(tally, FAILURE_URL, user);
    else if (text_is_empty(user) || !tally_add_denial(tally, &denial))
        tally_add_failure(tally, FAILURE_DAMAGED_LINE, user);
}

static void read_event(const struct audit *audit, const cJSON *event)
{
    const cJSON *code = json_at(event, "responseStatus.code");
    int status = cJSON_IsNumber(code) ? code->valueint : 0;
    const char *decision = cJSON_GetStringValue(
        json_member(json_member(event, "annotations"), "authorization.k8s.io/decision"));
    bool forbidden = text_equal(decision, "forbid");
    if ((status < 400 && !forbidden) || was_counted(audit->history, event))
        return;

    const char *user = text_or(json_string(event, "impersonatedUser.username"),
                               json_string(event, "user.username"));
    const char *message = text_or(json_string(event, "responseStatus.message"),
                                  text_or(json_string(event, "responseObject.message"), ""));
    tally_begin_record(audit->tally, text_or(json_string(event, "stageTimestamp"),
                                             json_string(event, "requestReceivedTimestamp")));
    /* The message comes first: a refusal to impersonate names another user than the request. */
    if (denials_read(audit->tally, message, user))
        return;
    if (forbidden)
        read_request(audit->tally, event, user);
    else if (status == 401)
        tally_add_failure(audit->tally, FAILURE_CREDENTIALS, text_or(user, "system:anonymous"));
    else if (status == 404 && !json_member(event, "objectRef"))
        return; /* Clients probe discovery for the APIs that they could use. */
    else if (!other_failures_read(audit->tally, message, user) && status == 403)
        tally_add_failure(audit->tally,
                          text_equal(decision, "allow") ? FAILURE_ADMISSION : FAILURE_NO_DETAILS,
                          user);
}

static bool read_text(const struct audit *audit, const char *text, int depth);

/* Looks through an EventList, and through what a log shipper has put around an event. */
/* NOLINTNEXTLINE(misc-no-recursion): MAX_WRAPPERS bounds it. */
static bool read_node(const struct audit *audit, const cJSON *node, int depth)
{
    if (depth > MAX_WRAPPERS)
        return false;
    if (cJSON_IsString(node))
        return read_text(audit, node->valuestring, depth + 1);
    if (json_member(node, "auditID") && json_member(node, "stage")) {
        read_event(audit, node);
        return true;
    }
    bool found = false;
    for (const cJSON *child = node->child; child; child = child->next) {
        found |= read_node(audit, child, depth + 1);
        /* Some shippers keep an event both as text and parsed. */
        if (found && cJSON_IsObject(node))
            break;
    }
    return found;
}

/* Parses the field of a CSV row that begins at `*at`, inside its quotation marks, and passes it. */
static cJSON *parse_csv_field(const char **at)
{
    struct buf field = {0};
    for (; **at && (**at != '"' || *++*at == '"'); ++*at)
        buf_add_char(&field, **at);
    cJSON *tree = cJSON_Parse(buf_text(&field));
    buf_free(&field);
    return tree;
}

/* NOLINTNEXTLINE(misc-no-recursion): MAX_WRAPPERS bounds it. */
static bool read_text(const struct audit *audit, const char *text, int depth)
{
    const char *at = strchr(text, '{');
    if (!at || !strstr(at, "auditID"))
        return false;
    bool found = false;
    const char *text_end = at + strlen(at);
    while ((at = strchr(at, '{'))) {
        /* Braces that are no JSON, such as the labels that Loki puts before a line. */
        if (!strchr("\"\\ ", at[1])) {
            at++;
            continue;
        }
        /* On a line of an indented export, the event is a string whose object began earlier. */
        const char *start = at[1] == '\\' && at > text && at[-1] == '"' ? at - 1 : at;
        cJSON *tree =
            text_starts_with(at, "{\"\"")
                ? parse_csv_field(&at)
                : cJSON_ParseWithLengthOpts(start, (size_t)(text_end - start), &at, false);
        if (!tree)
            break;
        found |= read_node(audit, tree, depth);
        cJSON_Delete(tree);
    }
    return found;
}

bool audit_read(struct log_tally *tally, struct audit_history *history, const char *line)
{
    return read_text(&(struct audit){tally, history}, line, 0);
}
