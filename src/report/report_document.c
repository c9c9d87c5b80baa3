#include "drarbac/report/report.h"

#include "drarbac/base/product.h"
#include "drarbac/base/yaml.h"
#include "drarbac/check/patch.h"

void report_add_resource(cJSON *object, struct resource resource)
{
    json_add_string(object, "group", resource.group);
    json_add_string(object, "resource", resource.name);
    json_add_string(object, "subresource", resource.subresource);
}

static void add_permission(cJSON *list, const struct cell *cell)
{
    static const char *const levels[] = {"none", "recommended", "required"};
    static const char *const decisions[] = {"unknown", "allowed", "not-allowed", "denied"};
    cJSON *entry = json_add_object(list, NULL);

    report_add_resource(entry, cell->question->permission.resource);
    json_add_string(entry, "verb", cell->question->permission.verb);
    json_add_string(entry, "need", levels[cell->level]);
    json_add_string(entry, "decision", decisions[cell->question->decision]);
    json_add_bool(entry, "conditional", cell->demand && cell->demand->condition);
    json_add_string(entry, "reason", cell->question->reason);
}

static void add_remarks(cJSON *parent, const struct remarks *remarks)
{
    cJSON *list = json_add_array(parent, "remarks");
    VEC_EACH (const struct remark, remark, remarks) {
        cJSON *entry = json_add_object(list, NULL);
        json_add_string(entry, "kind", remark_kind_name(remark->kind));
        json_add_string(entry, "code", remark->code);
        json_add_string(entry, "message", remark->message);
        json_add_string(entry, "command", remark->command);
    }
}

/* Adds an object and returns it, or adds a null and returns NULL. */
static cJSON *add_object_if(bool present, cJSON *parent, const char *key)
{
    if (present)
        return json_add_object(parent, key);
    json_add_string(parent, key, NULL);
    return NULL;
}

static void add_subject(struct arena *arena, cJSON *entry, const struct finding *finding)
{
    const struct holder *holder = finding->holder;
    cJSON *part = add_object_if(finding->workload.object != NULL, entry, "workload");

    if (part) {
        json_add_string(part, "kind", kind_info(finding->workload.kind)->name);
        json_add_string(part, "namespace", finding->workload.namespace);
        json_add_string(part, "name", finding->workload.name);
    }
    part = add_object_if(holder->has_account, entry, "serviceAccount");
    if (part) {
        json_add_string(part, "namespace", holder->review.account.namespace);
        json_add_string(part, "name", holder->review.account.name);
    }
    json_add_string(entry, "user",
                    holder->has_account ? account_user(arena, holder->review.account)
                                        : holder->user);
}

static void add_finding(struct arena *arena, cJSON *list, const struct finding *finding)
{
    const struct setting *dra = scenario_setting(&finding->scenario, DRA_SWITCH);
    cJSON *entry = json_add_object(list, NULL);

    json_add_string(entry, "component", finding->component->name);
    json_add_string(entry, "version", version_text(arena, finding->release.version));
    json_add_string(entry, "judgedAs",
                    version_text(arena, version_series(finding->scenario.release)));
    json_add_string(entry, "verdict", verdict_name(finding->verdict));
    add_subject(arena, entry, finding);
    json_add_string(entry, "image", json_string(finding->workload.container, "image"));
    cJSON *part = add_object_if(dra != NULL, entry, "dra");
    if (dra) {
        json_add_string(part, "state", state_name(dra->state));
        json_add_string(part, "reason", dra->reason);
    }
    json_add_string(entry, "askedBy",
                    finding->other_identity ? NULL : finding->holder->review.asked_by);
    add_remarks(entry, &finding->remarks);
    cJSON *permissions = json_add_array(entry, "permissions");
    VEC_EACH (const struct cell, cell, &finding->cells)
        add_permission(permissions, cell);
}

static void add_patches(cJSON *list, const struct cluster_report *report)
{
    VEC_EACH (const struct patch, patch, &report->patches) {
        cJSON_AddItemToArray(list, must_allocate(cJSON_Duplicate(patch->role, true)));
        cJSON_AddItemToArray(list, must_allocate(cJSON_Duplicate(patch->binding, true)));
    }
}

static void add_cluster(struct arena *arena, cJSON *list, const struct cluster_report *report)
{
    cJSON *entry = json_add_object(list, NULL);

    json_add_string(entry, "context", report->context);
    json_add_string(entry, "server", report->server);
    json_add_string(entry, "verdict", verdict_name(report->verdict));
    json_add_string(entry, "error", report->error ? error_text(arena, report->error) : NULL);
    add_remarks(entry, &report->remarks);
    cJSON *findings = json_add_array(entry, "autoscalers");
    VEC_EACH (const struct finding, finding, &report->findings)
        add_finding(arena, findings, finding);
    add_patches(json_add_array(entry, "patch"), report);
    json_add_string(entry, "fixCommand", report->fix_command);
}

cJSON *report_document(struct arena *arena, const struct cluster_report *const *reports,
                       size_t count)
{
    cJSON *document = json_new_object(arena);

    json_add_string(document, "apiVersion", PRODUCT_API_VERSION);
    json_add_string(document, "kind", "Report");
    json_add_string(document, "verdict", verdict_name(reports_verdict(reports, count)));
    cJSON *clusters = json_add_array(document, "clusters");
    for (size_t i = 0; i < count; i++)
        add_cluster(arena, clusters, reports[i]);
    return document;
}

const char *patches_yaml(struct arena *arena, const struct cluster_report *report)
{
    struct strings documents = {0};
    VEC_EACH (const struct patch, patch, &report->patches) {
        strings_add(arena, &documents, yaml_print(arena, patch->role));
        strings_add(arena, &documents, yaml_print(arena, patch->binding));
    }
    return strings_join(arena, &documents, "---\n");
}

const char *patches_json(struct arena *arena, const struct cluster_report *report)
{
    cJSON *list = json_new_object(arena);
    json_add_string(list, "apiVersion", "v1");
    json_add_string(list, "kind", "List");
    add_patches(json_add_array(list, "items"), report);
    return report->patches.count > 0 ? json_pretty(arena, list) : "";
}

const char *helm_values(struct arena *arena, const char *key, const struct permissions *permissions)
{
    struct strings steps = text_split(arena, key, '.');
    cJSON *values = json_new_object(arena);
    cJSON *parent = values;

    for (size_t i = 0; i + 1 < steps.count; i++)
        parent = json_add_object(parent, steps.items[i]);
    patch_add_rules(arena, json_add_array(parent, steps.items[steps.count - 1]), permissions);
    return arena_printf(
        arena,
        "# Append these to any rules that your values already have under this key:\n"
        "# Helm replaces a list whole. Keep your other values too.\n%s",
        yaml_print(arena, values));
}
