/* The report as one document, for -o json and -o yaml. docs/json.md lists its fields. */
#include "writers.h"

#include "drarbac/base/product.h"
#include "drarbac/base/yaml.h"

void document_add_target(cJSON *object, struct permission permission)
{
    json_add_string(object, "group", permission.resource.group);
    json_add_string(object, "resource", permission.resource.name);
    json_add_string(object, "subresource", permission.resource.subresource);
    json_add_string(object, "namespace", permission.namespace);
    json_add_string(object, "name", permission.name);
}

/* Adds an object and returns it, or adds a null and returns NULL. */
static cJSON *add_object_if(bool present, cJSON *parent, const char *key)
{
    if (present)
        return json_add_object(parent, key);
    json_add_string(parent, key, NULL);
    return NULL;
}

static void add_location(cJSON *parent, struct location location)
{
    cJSON *object = add_object_if(location.file != NULL, parent, "location");
    if (object) {
        json_add_string(object, "file", location.file);
        must_allocate(cJSON_AddNumberToObject(object, "line", location.line));
    }
}

static void add_permission(cJSON *list, const struct access *access)
{
    static const char *const levels[] = {
        [NEED_NONE] = "none", [NEED_RECOMMENDED] = "recommended", [NEED_REQUIRED] = "required"};
    static const char *const decisions[] = {"unknown", "allowed", "not-allowed", "denied"};
    cJSON *entry = json_add_object(list, NULL);

    document_add_target(entry, access->question->permission);
    json_add_string(entry, "verb", access->question->permission.verb);
    json_add_string(entry, "need", levels[access->level]);
    json_add_string(entry, "decision", decisions[access->question->decision]);
    json_add_bool(entry, "conditional", access_is_conditional(access));
    json_add_bool(entry, "observed", access->observed != NULL);
    if (access->observed) {
        must_allocate(
            cJSON_AddNumberToObject(entry, "observedCount", (double)access->observed->count));
        json_add_string(entry, "observedLast", access->observed->last_time);
    }
    json_add_string(entry, "reason", access->question->reason);
}

static void add_diagnostics(cJSON *parent, const struct diagnostics *diagnostics)
{
    cJSON *list = json_add_array(parent, "remarks");
    VEC_EACH (const struct diagnostic, diagnostic, diagnostics) {
        cJSON *entry = json_add_object(list, NULL);
        json_add_string(entry, "kind", diagnostic_kind_name(diagnostic_kind(diagnostic)));
        json_add_string(entry, "code", diagnostic_info(diagnostic->id)->code);
        json_add_string(entry, "message", diagnostic->message);
        json_add_string(entry, "command", diagnostic->command);
        add_location(entry, diagnostic->location);
        cJSON *permissions = json_add_array(entry, "permissions");
        VEC_EACH (const struct permission, permission, &diagnostic->permissions) {
            cJSON *item = json_add_object(permissions, NULL);
            document_add_target(item, *permission);
            json_add_string(item, "verb", permission->verb);
        }
    }
}

static void add_subject(cJSON *entry, const struct finding *finding)
{
    const struct principal *principal = finding->install->principal;
    cJSON *part = add_object_if(finding->install->workload.object != NULL, entry, "workload");

    if (part) {
        json_add_string(part, "kind", kind_info(finding->install->workload.kind)->name);
        json_add_string(part, "namespace", finding->install->workload.namespace);
        json_add_string(part, "name", finding->install->workload.name);
    }
    part = add_object_if(principal->has_account, entry, "serviceAccount");
    if (part) {
        json_add_string(part, "namespace", principal->account.namespace);
        json_add_string(part, "name", principal->account.name);
    }
    json_add_string(entry, "user", principal->user);
}

static void add_finding(struct arena *arena, cJSON *list, const struct finding *finding)
{
    const struct switch_state *dra = finding->dra;
    cJSON *entry = json_add_object(list, NULL);

    json_add_string(entry, "component", finding->install->component->name);
    json_add_string(entry, "version", version_text(arena, finding->install->release.version));
    json_add_string(entry, "judgedAs",
                    version_text(arena, version_series(finding->judged_release)));
    json_add_string(entry, "verdict", verdict_name(finding->verdict));
    json_add_string(entry, "coverage", finding->partial ? "partial" : "full");
    json_add_string(entry, "coverageLimit", finding->partial);
    add_subject(entry, finding);
    add_location(entry, finding->install->workload.location);
    json_add_string(entry, "image", json_string(finding->install->workload.container, "image"));
    cJSON *part = add_object_if(dra != NULL, entry, "dra");
    if (dra) {
        json_add_string(part, "state", state_name(dra->state));
        json_add_string(part, "reason", dra->reason);
    }
    json_add_string(entry, "askedBy", finding->review ? finding->review->asked_by : NULL);
    add_diagnostics(entry, &finding->diagnostics);
    cJSON *permissions = json_add_array(entry, "permissions");
    VEC_EACH (const struct access, access, &finding->accesses)
        add_permission(permissions, access);
}

static void add_cluster(struct arena *arena, cJSON *list, const struct cluster_report *report)
{
    cJSON *entry = json_add_object(list, NULL);

    json_add_string(entry, "context", report->context);
    json_add_string(entry, "server", report->server);
    json_add_string(entry, "kubernetesVersion", version_text(arena, report->kubernetes));
    json_add_string(entry, "verdict", verdict_name(report->verdict));
    json_add_string(entry, "error", report->error ? error_text(arena, report->error) : NULL);
    add_diagnostics(entry, &report->diagnostics);
    cJSON *findings = json_add_array(entry, "autoscalers");
    VEC_EACH (const struct finding, finding, &report->findings)
        add_finding(arena, findings, finding);
    patch_add_objects(json_add_array(entry, "patch"), report);
    json_add_string(entry, "fixCommand", report->plan.command);
}

static cJSON *document_of(struct arena *arena, const struct cluster_reports *reports)
{
    cJSON *document = json_new_object(arena);

    json_add_string(document, "apiVersion", PRODUCT_API_VERSION);
    json_add_string(document, "kind", "Report");
    json_add_string(document, "verdict", verdict_name(reports_verdict(reports)));
    cJSON *clusters = json_add_array(document, "clusters");
    for (size_t i = 0; i < reports->count; i++)
        add_cluster(arena, clusters, reports->items[i]);
    return document;
}

const char *check_as_json(struct arena *arena, struct style style,
                          const struct check_output *output)
{
    (void)style;
    return json_pretty(arena, document_of(arena, &output->reports));
}

const char *check_as_yaml(struct arena *arena, struct style style,
                          const struct check_output *output)
{
    (void)style;
    return yaml_print(arena, document_of(arena, &output->reports));
}
