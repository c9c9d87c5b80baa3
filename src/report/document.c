/* The report as one document, for -o json and -o yaml. docs/json.md lists its fields. */
#include "writers.h"

#include "drarbac/base/product.h"
#include "drarbac/base/yaml.h"

#include <string.h>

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

void document_add_diagnostics(cJSON *parent, const struct diagnostics *diagnostics)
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

void document_add_subject(cJSON *entry, const struct finding *finding)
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

static cJSON *finding_entry(struct arena *arena, const struct finding *finding)
{
    const struct switch_state *dra = finding->dra;
    cJSON *entry = json_new_object(arena);

    json_add_string(entry, "component", finding->install->component->name);
    json_add_string(entry, "version", version_text(arena, finding->install->release.version));
    json_add_string(entry, "judgedAs",
                    version_text(arena, version_series(finding->judged_release)));
    json_add_string(entry, "verdict", verdict_name(finding->verdict));
    json_add_string(entry, "coverage", finding->partial ? "partial" : "full");
    json_add_string(entry, "coverageLimit", finding->partial);
    json_add_bool(entry, "whatIf", finding->is_what_if);
    json_add_string(entry, "targetVersion", version_text(arena, finding->install->target));
    json_add_string(entry, "targetKubernetesVersion",
                    version_text(arena, finding->supposed.kubernetes));
    json_add_bool(entry, "failsToday", finding->fails_today);
    document_add_subject(entry, finding);
    add_location(entry, finding->install->workload.location);
    json_add_string(entry, "image", json_string(finding->install->workload.container, "image"));
    cJSON *part = add_object_if(dra != NULL, entry, "dra");
    if (dra) {
        json_add_string(part, "state", state_name(dra->state));
        json_add_string(part, "reason", dra->reason);
    }
    json_add_string(entry, "askedBy", finding->review ? finding->review->asked_by : NULL);
    document_add_diagnostics(entry, &finding->diagnostics);
    cJSON *permissions = json_add_array(entry, "permissions");
    VEC_EACH (const struct access, access, &finding->accesses)
        add_permission(permissions, access);
    return entry;
}

/* Its list of autoscalers is left empty. */
static cJSON *cluster_entry(struct arena *arena, const struct cluster_report *report)
{
    cJSON *entry = json_new_object(arena);

    json_add_string(entry, "context", report->context);
    json_add_string(entry, "server", report->server);
    json_add_string(entry, "kubernetesVersion", version_text(arena, report->kubernetes));
    json_add_string(entry, "verdict", verdict_name(report->verdict));
    json_add_string(entry, "error", report->error ? error_text(arena, report->error) : NULL);
    document_add_diagnostics(entry, &report->diagnostics);
    json_add_array(entry, "autoscalers");
    patch_add_objects(json_add_array(entry, "patch"), report);
    json_add_string(entry, "fixCommand", report->plan.command);
    return entry;
}

/* Its list of clusters is left empty. */
static cJSON *report_entry(struct arena *arena, const struct cluster_reports *reports)
{
    cJSON *document = json_new_object(arena);

    json_add_string(document, "apiVersion", PRODUCT_API_VERSION);
    json_add_string(document, "kind", "Report");
    json_add_string(document, "verdict", verdict_name(reports_verdict(reports)));
    json_add_array(document, "clusters");
    return document;
}

/*
 * A tree of the whole document would take more memory than the check. So each object is printed
 * alone, and set into its parent's empty list. No printer breaks a line within a string.
 */
struct syntax {
    const char *(*print)(struct arena *arena, const cJSON *tree);
    const char *before_key; /* from the end of the line before, for a member of the top object */
    const char *after_key;
    const char *before_first;
    const char *between;
    const char *after_last;
    int item_indent;
};

struct writer {
    const struct syntax *syntax;
    void (*print)(const char *text);
};

/* An object's text, cut where the items of one of its lists go. */
struct frame {
    const char *head;
    const char *tail;
};

static void write_indented(const struct writer *writer, int depth, const char *text)
{
    struct buf piece = {0};

    for (const char *end = strchr(text, '\n'); end; text = end + 1, end = strchr(text, '\n')) {
        buf_append(&piece, text, (size_t)(end - text));
        buf_printf(&piece, "\n%*s", depth * writer->syntax->item_indent, "");
    }
    buf_add(&piece, text);
    writer->print(buf_text(&piece));
    buf_free(&piece);
}

/* Without the last line's end. */
static const char *printed(struct arena *arena, const struct syntax *syntax, const cJSON *tree)
{
    const char *text = syntax->print(arena, tree);
    return arena_strndup(arena, text, strlen(text) - 1);
}

static struct frame frame_of(struct arena *arena, const struct syntax *syntax, const cJSON *tree,
                             const char *key, size_t count)
{
    const char *text = printed(arena, syntax, tree);
    const char *member = arena_printf(arena, "%s%s%s", syntax->before_key, key, syntax->after_key);
    const char *list = strstr(text, member) + strlen(member);

    if (count == 0)
        return (struct frame){text, ""};
    return (struct frame){
        arena_printf(arena, "%.*s%s", (int)(list - text), text, syntax->before_first),
        arena_printf(arena, "%s%s", syntax->after_last, list + strlen(" []"))};
}

static void write_cluster(const struct writer *writer, const struct cluster_report *report)
{
    struct arena arena = {0};
    struct frame frame = frame_of(&arena, writer->syntax, cluster_entry(&arena, report),
                                  "autoscalers", report->findings.count);

    write_indented(writer, 1, frame.head);
    VEC_EACH (const struct finding, finding, &report->findings) {
        struct arena scratch = {0};
        if (finding > report->findings.items)
            write_indented(writer, 1, writer->syntax->between);
        write_indented(writer, 2,
                       printed(&scratch, writer->syntax, finding_entry(&scratch, finding)));
        arena_free(&scratch);
    }
    write_indented(writer, 1, frame.tail);
    arena_free(&arena);
}

static const char *write_document(struct arena *arena, const struct syntax *syntax,
                                  const struct check_output *output)
{
    const struct writer writer = {syntax, output->print};
    const struct cluster_reports *reports = &output->reports;
    struct frame frame =
        frame_of(arena, syntax, report_entry(arena, reports), "clusters", reports->count);

    output->print(frame.head);
    for (size_t i = 0; i < reports->count; i++) {
        if (i > 0)
            output->print(syntax->between);
        write_cluster(&writer, reports->items[i]);
    }
    return arena_printf(arena, "%s\n", frame.tail);
}

const char *check_as_json(struct arena *arena, struct style style,
                          const struct check_output *output)
{
    static const struct syntax json = {.print = json_pretty,
                                       .before_key = "\n  \"",
                                       .after_key = "\":",
                                       .before_first = " [",
                                       .between = ", ",
                                       .after_last = "]",
                                       .item_indent = 4};
    (void)style;
    return write_document(arena, &json, output);
}

static const char *print_yaml(struct arena *arena, const cJSON *tree)
{
    return yaml_print(arena, tree);
}

const char *check_as_yaml(struct arena *arena, struct style style,
                          const struct check_output *output)
{
    static const struct syntax yaml = {.print = print_yaml,
                                       .before_key = "\n",
                                       .after_key = ":",
                                       .before_first = "\n- ",
                                       .between = "\n- ",
                                       .after_last = "",
                                       .item_indent = 2};
    (void)style;
    return write_document(arena, &yaml, output);
}
