#include "audit_event.h"

#include <stdlib.h>
#include <string.h>

#define DECISION "authorization.k8s.io/decision"

bool audit_event_may_be_in(const char *text)
{
    return strstr(text, "auditID") || strstr(text, "protoPayload") || strstr(text, "username");
}

/* Some exports give every value as text. 0 if there is no code. */
static int code_at(const cJSON *object, const char *path)
{
    const cJSON *code = json_at(object, path);
    if (cJSON_IsString(code))
        return strlen(code->valuestring) <= 3 ? (int)strtol(code->valuestring, NULL, 10) : 0;
    return cJSON_IsNumber(code) ? code->valueint : 0;
}

static const char *decision_in(const cJSON *annotations)
{
    return cJSON_GetStringValue(json_member(annotations, DECISION));
}

static const char *part_at(const struct strings *parts, size_t index)
{
    return index < parts->count ? text_or(parts->items[index], NULL) : NULL;
}

/* Reads GROUP/VERSION[/namespaces/NS]/RESOURCE[/NAME[/SUBRESOURCE]], as the API server does. */
static struct audit_target target_of_path(struct arena *arena, const char *path)
{
    struct strings parts = text_split(arena, path, '/');
    struct audit_target target = {0};
    size_t at = text_equal(part_at(&parts, 2), "watch") ? 3 : 2;

    if (!part_at(&parts, 0) || !part_at(&parts, at))
        return target;
    if (text_equal(parts.items[at], "namespaces")) {
        const char *next = part_at(&parts, at + 2);
        target.namespace = part_at(&parts, at + 1);
        /* These two are subresources of the Namespace itself. */
        if (next && !text_equal(next, "status") && !text_equal(next, "finalize"))
            at += 2;
    }
    target.group = text_equal(parts.items[0], "core") ? "" : parts.items[0];
    target.resource = parts.items[at];
    target.name = part_at(&parts, at + 1);
    target.subresource = part_at(&parts, at + 2);
    return target;
}

static struct audit_target target_of_uri(struct arena *arena, const char *uri)
{
    static const char BY_NAME[] = "fieldSelector=metadata.name%3D";
    bool is_core = text_starts_with(uri, "/api/");
    if (!is_core && !text_starts_with(uri, "/apis/"))
        return (struct audit_target){0};

    const char *path = strchr(uri + 1, '/') + 1;
    struct audit_target target =
        target_of_path(arena, arena_printf(arena, "%s%.*s", is_core ? "core/" : "",
                                           (int)strcspn(path, "?"), path));
    /* A list or watch of one object is authorized by that object's name. */
    const char *name = strstr(path, BY_NAME);
    if (name && target.resource && !target.name) {
        name += strlen(BY_NAME);
        target.name = arena_strndup(arena, name, strcspn(name, "&%"));
    }
    return target;
}

static struct audit_event from_kubernetes(struct arena *arena, const cJSON *event)
{
    const cJSON *object = json_member(event, "objectRef");
    struct audit_target named = {json_string(object, "apiGroup"), json_string(object, "resource"),
                                 json_string(object, "subresource"),
                                 json_string(object, "namespace"), json_string(object, "name")};
    const char *uri = json_string(event, "requestURI");
    struct audit_target target = named.resource ? named : target_of_uri(arena, uri);
    return (struct audit_event){
        .id = json_string(event, "auditID"),
        .is_start = text_equal(json_string(event, "stage"), "ResponseStarted"),
        .time = text_or(json_string(event, "stageTimestamp"),
                        json_string(event, "requestReceivedTimestamp")),
        .user = text_or(json_string(event, "impersonatedUser.username"),
                        json_string(event, "user.username")),
        .verb = json_string(event, "verb"),
        .target = target,
        .is_url = uri && !target.resource,
        .decision = decision_in(json_member(event, "annotations")),
        .status = code_at(event, "responseStatus.code"),
        .message = text_or(json_string(event, "responseStatus.message"),
                           json_string(event, "responseObject.message")),
    };
}

static int status_of_grpc(int code)
{
    enum { OK = 0, NOT_FOUND = 5, PERMISSION_DENIED = 7, UNAUTHENTICATED = 16 };
    switch (code) {
    case OK:
        return 200;
    case NOT_FOUND:
        return 404;
    case PERMISSION_DENIED:
        return 403;
    case UNAUTHENTICATED:
        return 401;
    default:
        return 400;
    }
}

static struct audit_event from_gke(struct arena *arena, const cJSON *entry)
{
    const cJSON *payload = json_member(entry, "protoPayload");
    const char *method = text_or(json_string(payload, "methodName"), "");
    const char *verb = strrchr(method, '.');
    struct audit_event event = {
        .id = json_string(entry, "operation.id"),
        .is_start = cJSON_IsTrue(json_at(entry, "operation.first")) &&
                    !cJSON_IsTrue(json_at(entry, "operation.last")),
        .time = json_string(entry, "timestamp"),
        .user = text_or(json_string(payload, "authenticationInfo.authoritySelector"),
                        json_string(payload, "authenticationInfo.principalEmail")),
        .verb = verb ? verb + 1 : NULL,
        .decision = decision_in(json_member(entry, "labels")),
        .status = status_of_grpc(code_at(payload, "status.code")),
        .message = text_or(json_string(payload, "response.message"),
                           json_string(payload, "status.message")),
    };
    /* The method of a URL that is no resource is "io.k8s.VERB". */
    event.is_url = text_starts_with(method, "io.k8s.") && verb == method + strlen("io.k8s");
    if (!event.is_url)
        event.target = target_of_path(arena, text_or(json_string(payload, "resourceName"), ""));

    const cJSON *answer = cJSON_GetArrayItem(json_array(payload, "authorizationInfo"), 0);
    if (!event.decision && answer && event.status == 403)
        event.decision = cJSON_IsTrue(json_member(answer, "granted")) ? "allow" : "forbid";
    return event;
}

/* The columns of AKSAudit that are read, and the member of a Kubernetes event that each holds. */
static const char *const AKS_COLUMNS[][2] = {
    {"Annotations", "annotations"},
    {"AuditId", "auditID"},
    {"ObjectRef", "objectRef"},
    {"RequestReceivedTime", "requestReceivedTimestamp"},
    {"RequestUri", "requestURI"},
    {"ResponseObject", "responseObject"},
    {"ResponseStatus", "responseStatus"},
    {"Stage", "stage"},
    {"StageReceivedTime", "stageTimestamp"},
    {"TimeGenerated", "requestReceivedTimestamp"},
    {"User", "user"},
    {"Verb", "verb"},
};

static const char *member_of_column(const char *column)
{
    for (size_t i = 0; i < COUNT_OF(AKS_COLUMNS); i++)
        if (text_equal(column, AKS_COLUMNS[i][0]))
            return AKS_COLUMNS[i][1];
    return NULL;
}

static const char *member_of_text(const char *text)
{
    static const char *const VERBS[] = {"get",    "list",  "watch",  "create",
                                        "update", "patch", "delete", "deletecollection"};
    enum { UUID_BYTES = 36 };
    for (size_t i = 0; i < COUNT_OF(VERBS); i++)
        if (text_equal(text, VERBS[i]))
            return "verb";
    if (text_starts_with(text, "/api"))
        return "requestURI";
    if (text_equal(text, "ResponseStarted"))
        return "stage";
    if (strspn(text, "0123456789abcdef-") == UUID_BYTES && !text[UUID_BYTES])
        return "auditID";
    return strspn(text, "0123456789") == strlen("2026") && text[strlen("2026")] == '-'
               ? "stageTimestamp"
               : NULL;
}

/*
 * The cells of a CSV or REST row have no names. A query chooses their order, and grep drops the
 * header, so each is known by what it holds.
 */
static const char *member_of_cell(const cJSON *cell)
{
    if (cJSON_IsString(cell))
        return member_of_text(cell->valuestring);
    if (json_member(cell, "kind"))
        return text_equal(json_string(cell, "kind"), "Status") ? "responseObject" : NULL;
    if (json_string(cell, "username"))
        return "user";
    if (json_string(cell, "resource"))
        return "objectRef";
    if (decision_in(cell))
        return "annotations";
    return code_at(cell, "code") ? "responseStatus" : NULL;
}

/* Log Analytics gives an object as JSON text. */
static const cJSON *cell_value(struct arena *arena, const cJSON *cell)
{
    const char *text = cJSON_GetStringValue(cell);
    cJSON *parsed = text_starts_with(text, "{") ? cJSON_Parse(text) : NULL;
    return parsed ? json_adopt(arena, parsed) : cell;
}

/* The Kubernetes event that a row of AKSAudit spreads over its columns. */
static const cJSON *join_columns(struct arena *arena, const cJSON *row)
{
    cJSON *event = json_new_object(arena);
    const char *id = "";
    const cJSON *cell;

    cJSON_ArrayForEach (cell, row) {
        const cJSON *value = cell_value(arena, cell);
        const char *member = cell->string ? member_of_column(cell->string) : member_of_cell(value);
        /* The workspace's ID looks like the request's. Together they still tell requests apart. */
        if (text_equal(member, "auditID") && strlen(id) < AUDIT_ID_BYTES)
            id = arena_printf(arena, "%s%s", id, text_or(cJSON_GetStringValue(value), ""));
        else if (member && !json_member(event, member))
            cJSON_AddItemToObject(event, member, must_allocate(cJSON_Duplicate(value, true)));
    }
    json_add_string(event, "auditID", id);
    return event;
}

/* The Kubernetes event of which a Logs Insights query chose fields, such as "user.username". */
static const cJSON *join_fields(struct arena *arena, const cJSON *row)
{
    cJSON *event = json_new_object(arena);
    const cJSON *cell;

    cJSON_ArrayForEach (cell, row) {
        const char *field = text_or(json_string(cell, "field"), "");
        const char *value = text_or(json_string(cell, "value"), "");
        const char *dot = strchr(field, '.');
        const char *key = dot ? dot + 1 : field;
        cJSON *parent = event;
        /* That field holds the whole event, which tells more. */
        if (text_equal(field, "@message"))
            return NULL;
        if (dot) {
            const char *outer = arena_strndup(arena, field, (size_t)(dot - field));
            parent = json_member(event, outer);
            parent = cJSON_IsObject(parent) ? parent : json_add_object(event, outer);
        }
        json_add_string(parent, text_equal(key, "@timestamp") ? "stageTimestamp" : key, value);
    }
    /* A query that chose objectRef.resource may have left out the group or the namespace. */
    cJSON_DeleteItemFromObjectCaseSensitive(event, "objectRef");
    return event;
}

/* The event in a row of a table; or NULL. */
static const cJSON *event_in_row(struct arena *arena, const cJSON *row)
{
    if ((!cJSON_IsArray(row) && !json_member(row, "User")) ||
        cJSON_GetArraySize(row) > AUDIT_MAX_COLUMNS)
        return NULL;

    const cJSON *event =
        json_member(row->child, "field") ? join_fields(arena, row) : join_columns(arena, row);
    bool tells_request = json_member(event, "verb") || json_member(event, "responseStatus");
    return json_string(event, "user.username") && tells_request ? event : NULL;
}

bool audit_event_read(struct arena *arena, const cJSON *node, struct audit_event *event)
{
    if (text_equal(json_string(node, "protoPayload.serviceName"), "k8s.io")) {
        *event = from_gke(arena, node);
        return true;
    }
    if (!json_member(node, "auditID") || !json_member(node, "stage"))
        node = event_in_row(arena, node);
    if (node)
        *event = from_kubernetes(arena, node);
    return node != NULL;
}
