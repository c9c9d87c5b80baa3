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

static bool was_counted(struct audit_history *history, const struct audit_event *event)
{
    if (text_is_empty(event->id) || !text_equal(event->verb, "watch"))
        return false;
    if (event->is_start) {
        snprintf(history->started[history->next++ % AUDIT_RECENT_WATCHES], AUDIT_ID_BYTES, "%s",
                 event->id);
        return false;
    }
    for (size_t i = 0; i < AUDIT_RECENT_WATCHES; i++)
        if (strncmp(history->started[i], event->id, AUDIT_ID_BYTES - 1) == 0) {
            history->started[i][0] = '\0';
            return true;
        }
    return false;
}

/* GKE and older servers leave the message out, so the request itself must tell what was refused. */
static void count_request(struct log_tally *tally, const struct audit_event *event)
{
    const struct audit_target *target = &event->target;
    struct logged_denial denial = {
        .user = span_of(event->user),
        .verb = span_of(event->verb),
        .group = span_of(target->group),
        .resource = span_of(target->resource),
        .subresource = span_of(target->subresource),
        .namespace = span_of(target->namespace),
        .name = span_of(target->name),
    };
    if (!target->resource)
        tally_add_failure(tally, event->is_url ? FAILURE_URL : FAILURE_NO_DETAILS, event->user);
    else if (text_is_empty(event->user) || !tally_add_denial(tally, &denial))
        tally_add_failure(tally, FAILURE_DAMAGED_LINE, event->user);
}

/* A 403 that the authorizer did not mark as its own. Admission never refuses a read. */
static void count_bare_refusal(struct log_tally *tally, const struct audit_event *event)
{
    if (text_equal(event->decision, "allow"))
        tally_add_failure(tally, FAILURE_ADMISSION, event->user);
    else if (event->verb && verb_is_read(event->verb) && event->target.resource)
        count_request(tally, event);
    else
        tally_add_failure(tally, FAILURE_NO_DETAILS, event->user);
}

static void count_event(const struct audit *audit, const struct audit_event *event)
{
    bool forbidden = text_equal(event->decision, "forbid");
    if ((event->status < 400 && !forbidden) || was_counted(audit->history, event))
        return;

    const char *user = event->user;
    const char *message = text_or(event->message, "");
    tally_begin_record(audit->tally, event->time);
    /* The message comes first: a refusal to impersonate names another user than the request. */
    if (denials_read(audit->tally, message, user))
        return;
    if (forbidden)
        count_request(audit->tally, event);
    else if (event->status == 401)
        tally_add_failure(audit->tally, FAILURE_CREDENTIALS, text_or(user, "system:anonymous"));
    else if (event->status == 404 && !event->target.resource)
        return; /* Clients probe discovery for the APIs that they could use. */
    else if (!other_failures_read(audit->tally, message, user) && event->status == 403)
        count_bare_refusal(audit->tally, event);
}

static bool read_event(const struct audit *audit, const cJSON *node)
{
    struct arena scratch = {0};
    struct audit_event event;
    bool found = audit_event_read(&scratch, node, &event);
    if (found)
        count_event(audit, &event);
    arena_free(&scratch);
    return found;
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
    if (read_event(audit, node))
        return true;
    bool found = false;
    for (const cJSON *child = node->child; child; child = child->next) {
        found |= read_node(audit, child, depth + 1);
        /* Some shippers keep an event both as text and parsed. */
        if (found && cJSON_IsObject(node))
            break;
    }
    return found;
}

/* Adds the cell of a CSV row that begins at `*at`, inside its quotation marks, and passes it. */
static void unquote_cell(const char **at, struct buf *cell)
{
    for (; **at && (**at != '"' || *++*at == '"'); ++*at)
        buf_add_char(cell, **at);
}

static cJSON *parse_csv_cell(const char **at)
{
    struct buf cell = {0};
    unquote_cell(at, &cell);
    cJSON *tree = cJSON_Parse(buf_text(&cell));
    buf_free(&cell);
    return tree;
}

/* The cells of a row of CSV, or of `az -o tsv`, which quotes nothing. The caller deletes them. */
static cJSON *split_row(const char *at)
{
    cJSON *row = must_allocate(cJSON_CreateArray());
    for (size_t count = 0; *at && count < AUDIT_MAX_COLUMNS; count++) {
        struct buf cell = {0};
        at += strspn(at, " ");
        if (*at == '"') {
            at++;
            unquote_cell(&at, &cell);
        }
        size_t length = strcspn(at, *at == '{' ? "\t" : ",;|\t");
        buf_append(&cell, at, length);
        while (cell.length > 0 && cell.data[cell.length - 1] == ' ')
            cell.data[--cell.length] = '\0';
        json_add_string(row, NULL, buf_text(&cell));
        buf_free(&cell);
        at += length + (at[length] ? 1 : 0);
    }
    return row;
}

/* NOLINTNEXTLINE(misc-no-recursion): MAX_WRAPPERS bounds it. */
static bool read_text(const struct audit *audit, const char *text, int depth)
{
    const char *at = strchr(text, '{');
    if (!at || !audit_event_may_be_in(at))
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
                ? parse_csv_cell(&at)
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
    const struct audit audit = {tally, history};
    if (!audit_event_may_be_in(line))
        return false;

    const char *text = line + strspn(line, " \t");
    cJSON *list = *text == '[' ? cJSON_Parse(text) : NULL;
    bool found = list ? read_node(&audit, list, 0) : read_text(&audit, line, 0);
    cJSON_Delete(list);
    if (found || *text == '{')
        return found;

    cJSON *row = split_row(line);
    found = read_event(&audit, row);
    cJSON_Delete(row);
    return found;
}
