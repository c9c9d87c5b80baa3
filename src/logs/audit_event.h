/* One audited request, from the shapes in which Kubernetes and the managed clouds record it. */
#ifndef DRARBAC_LOGS_AUDIT_EVENT_H
#define DRARBAC_LOGS_AUDIT_EVENT_H

#include "drarbac/base/json.h"

enum {
    AUDIT_ID_BYTES = 80,     /* of an ID, this much tells requests apart */
    AUDIT_MAX_COLUMNS = 200, /* a longer list is no row of a table */
};

/* What the request was made on. All are NULL if the record names no resource. */
struct audit_target {
    const char *group;
    const char *resource;
    const char *subresource;
    const char *namespace;
    const char *name;
};

/* A text that the record lacks is NULL. */
struct audit_event {
    const char *id;
    bool is_start; /* of a watch, whose end is recorded too */
    const char *time;
    const char *user; /* the impersonated one, if there is one */
    const char *verb;
    struct audit_target target;
    bool is_url;          /* the record names what was asked for, and that is no resource */
    const char *decision; /* the authorizer's: "allow" or "forbid" */
    int status;           /* of HTTP; 0 if it is not recorded */
    const char *message;  /* of the response's status */
};

/* Whether the text has a word that every such record has. It spares parsing the other lines. */
bool audit_event_may_be_in(const char *text);
/*
 * Reads a Kubernetes audit event, an entry of GKE's Cloud Audit Logs, a row of AKSAudit, or a row
 * of CloudWatch Logs Insights. False if `node` is none. `event` points into `node` and `arena`.
 */
MUST_CHECK bool audit_event_read(struct arena *arena, const cJSON *node, struct audit_event *event);

#endif
