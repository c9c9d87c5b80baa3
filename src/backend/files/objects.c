#include "objects.h"

#include "admission.h"

#include "drarbac/base/yaml.h"
#include "drarbac/workload/own_build.h"
#include "drarbac/workload/recognise.h"

#include <string.h>

static int line_of(const struct parsed *parsed, const cJSON *node)
{
    return parsed->is_yaml ? yaml_line(node) : parsed->line;
}

/* Sets the object aside for `error`, which is about `node`. */
static void add_fault(const struct parsed *parsed, const cJSON *node, struct error *error,
                      bool may_bear)
{
    struct arena scratch = {0};
    const char *text = may_bear ? json_compact(&scratch, parsed->node) : NULL;

    error_prefix(error, "%s:%d", parsed->input->name, line_of(parsed, node));
    store_add_fault(parsed->manifests, parsed->input, parsed->line, error, text,
                    text ? strlen(text) : 0);
    arena_free(&scratch);
}

/* Whether anything within `node` is a field of a workload or of RBAC that a verdict rests on. */
static bool may_bear(const cJSON *node)
{
    static const char *const fields[] = {
        "image",   "command",        "args",        "env",      "envFrom",
        "volumes", "volumeMounts",   "$patch",      "verbs",    "serviceAccountName",
        "roleRef", "serviceAccount", "$retainKeys", "subjects", "automountServiceAccountToken"};

    for (const cJSON *child = node->child; child; child = child->next) {
        for (size_t i = 0; i < COUNT_OF(fields); i++)
            if (text_equal(child->string, fields[i]))
                return true;
        if (may_bear(child))
            return true;
    }
    return false;
}

static bool has_hole(const char *text)
{
    return text && strstr(text, "{{");
}

/* A template whose holes are all within quotes is valid YAML. A namespace or a tag may be one. */
static const cJSON *template_hole(const cJSON *object, bool is_recognised)
{
    static const char *const paths[] = {"metadata.name", "roleRef.name",
                                        "spec.template.spec.serviceAccountName"};
    const cJSON *containers = is_recognised ? NULL : object_containers(object);
    const cJSON *container;

    for (size_t i = 0; i < COUNT_OF(paths); i++)
        if (has_hole(json_string(object, paths[i])))
            return json_at(object, paths[i]);
    cJSON_ArrayForEach (container, containers)
        if (has_hole(json_string(container, "image")))
            return json_member(container, "image");
    return NULL;
}

static bool runs_a_component(const struct catalog *catalog, const cJSON *containers,
                             const cJSON *container)
{
    VEC_EACH (const struct component, component, &catalog->components)
        if (container_runs(component, containers, container))
            return true;
    return false;
}

static const cJSON *first_fault(const struct parsed *parsed, enum kind kind, bool *is_wanted,
                                struct error *error)
{
    const struct catalog *catalog = parsed->manifests->catalog;
    const cJSON *fault = object_fault(kind, parsed->node, error);
    const cJSON *containers = kind_is_workload(kind) ? object_containers(parsed->node) : NULL;
    const cJSON *container;

    if (fault)
        return fault;
    *is_wanted = !kind_is_workload(kind) || workload_is_of_interest(catalog, parsed->node) ||
                 workload_may_be_own_build(catalog, parsed->node);
    if ((fault = template_hole(parsed->node, *is_wanted)))
        error_set(error, "a name or image holds {{");
    cJSON_ArrayForEach (container, containers)
        if (!fault && *is_wanted && runs_a_component(catalog, containers, container))
            fault = container_fault(container, error);
    return fault;
}

static enum wholeness wholeness_of(const cJSON *workload)
{
    const cJSON *containers = object_containers(workload);
    const cJSON *container;

    cJSON_ArrayForEach (container, containers)
        if (json_member(container, "image"))
            return json_at(workload, "spec.selector") || json_at(workload, "spec.jobTemplate")
                       ? WHOLE
                       : LACKS_SELECTOR;
    return LACKS_IMAGE;
}

/* The object with its namespace, and without the bulk that no check reads. */
static const cJSON *form_to_keep(struct arena *scratch, enum kind kind, const cJSON *object,
                                 const char *namespace)
{
    bool lacks_namespace = kind_info(kind)->namespaced && text_is_empty(object_namespace(object));
    if (!lacks_namespace && kind != KIND_CONFIG_MAP)
        return object;
    cJSON *copy = json_copy(scratch, object);
    cJSON *metadata = json_member(copy, "metadata");

    if (lacks_namespace)
        json_add_string(metadata, "namespace", namespace);
    if (kind == KIND_CONFIG_MAP) {
        cJSON_DeleteItemFromObjectCaseSensitive(copy, "binaryData");
        cJSON_DeleteItemFromObjectCaseSensitive(metadata, "managedFields");
        cJSON_DeleteItemFromObjectCaseSensitive(json_member(metadata, "annotations"),
                                                "kubectl.kubernetes.io/last-applied-configuration");
    }
    return copy;
}

/* These bear on a verdict only when they are looked up, and the lookup then tells of the fault. */
static bool is_only_looked_up(enum kind kind)
{
    return kind == KIND_CONFIG_MAP || kind == KIND_LEASE;
}

static void add_checked_kind(struct arena *scratch, const struct parsed *parsed, enum kind kind)
{
    const cJSON *object = parsed->node;
    const char *name = object_name(object);
    const char *namespace = text_or(object_namespace(object), parsed->input->namespace);
    struct entry entry = {.input = parsed->input,
                          .line = parsed->line,
                          .kind = kind,
                          .wholeness = kind_is_workload(kind) ? wholeness_of(object) : WHOLE,
                          .key = store_key_of(scratch, kind, namespace, text_or(name, ""))};
    struct error error;
    bool is_wanted = false;
    const cJSON *fault = first_fault(parsed, kind, &is_wanted, &error);

    if (name && entry.wholeness == LACKS_IMAGE && (fault || !is_wanted)) {
        entry.problem = fault ? error.message : "its containers have no image";
        is_wanted = true;
    } else if (fault) {
        error_prefix(&error, "%s%s%s", kind_info(kind)->name, name ? " " : "", text_or(name, ""));
        add_fault(parsed, fault, &error, !is_only_looked_up(kind));
        if (!name || !is_only_looked_up(kind))
            return;
        entry.problem = error.message;
    } else if (text_equal(kind_info(kind)->group, RBAC_GROUP)) {
        const char *hook = admission_passing_hook(scratch, object);
        entry.is_hook = hook != NULL;
        entry.problem = hook ? hook : store_admission_rejection(scratch, kind, object);
    }
    entry.may_bear = entry.wholeness != WHOLE && may_bear(object);
    store_add_entry(parsed->manifests, entry,
                    is_wanted ? form_to_keep(scratch, kind, object, namespace) : NULL);
}

/* Whether a group that is not the kind's own is rather a slip than someone's custom resource. */
static bool is_slip_for(const char *group, const char *own)
{
    return !strchr(group, '.') || text_is_near(group, own);
}

static bool is_ascii(const char *text)
{
    while (*text && (unsigned char)*text < 0x80)
        text++;
    return !*text;
}

static void add_typed(struct arena *scratch, const struct parsed *parsed)
{
    const char *version = text_base_name(text_or(parsed->api_version, ""));
    const char *slash = parsed->api_version ? strrchr(parsed->api_version, '/') : NULL;
    const char *group =
        slash ? arena_strndup(scratch, parsed->api_version, (size_t)(slash - parsed->api_version))
              : "";
    enum kind meant = KIND_COUNT;
    struct error error;

    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        const struct kind_info *info = kind_info(kind);
        if (text_equal(version, "v1") && text_equal(parsed->kind, info->name) &&
            text_equal(group, info->group)) {
            add_checked_kind(scratch, parsed, kind);
            other_kinds_add(scratch, parsed, group, true);
            return;
        }
    }
    for (enum kind kind = 0; kind < KIND_COUNT; kind++)
        if (text_is_near(parsed->kind, kind_info(kind)->name) &&
            is_slip_for(group, kind_info(kind)->group))
            meant = kind;
    /* Passed over like any other kind, a slip could hide an autoscaler or a grant. */
    if (meant != KIND_COUNT) {
        const struct kind_info *info = kind_info(meant);
        error_set(&error, "no cluster takes this kind and apiVersion: write %s and %s%sv1",
                  info->name, info->group, *info->group ? "/" : "");
        add_fault(parsed, parsed->node, &error, !is_only_looked_up(meant));
    } else if (!is_ascii(parsed->kind)) {
        error_set(&error, "the kind has a character that is not ASCII");
        add_fault(parsed, parsed->node, &error, true);
    } else if (text_equal(group, RBAC_GROUP)) {
        error_set(&error, RBAC_GROUP " has no kind \"%s\"", parsed->kind);
        add_fault(parsed, parsed->node, &error, true);
    } else {
        other_kinds_add(scratch, parsed, group, false);
    }
}

static void add_kindless(const struct parsed *parsed)
{
    const cJSON *node = parsed->node;
    struct error error;

    /* Charts and values lie beside manifests, and have none of these. */
    bool is_object = json_member(node, "metadata") || json_member(node, "rules") ||
                     json_member(node, "roleRef") || json_member(node, "subjects") ||
                     object_containers(node);
    error_set(&error, is_object ? "this object has no kind" : "this is no Kubernetes object");
    add_fault(parsed, node, &error, is_object && may_bear(node));
}

struct parsed store_objects_item(struct arena *arena, struct parsed list, const cJSON *node, int line)
{
    const char *kind = json_string(list.node, "kind");

    if (text_ends_with(kind, "List") && !text_equal(kind, "List")) {
        list.kind = arena_strndup(arena, kind, strlen(kind) - strlen("List"));
        list.api_version = json_string(list.node, "apiVersion");
    }
    list.node = node;
    list.line = line;
    return list;
}

static void add_items(struct arena *scratch, const struct parsed *list, const cJSON *items)
{
    struct error error;

    if (items && !cJSON_IsArray(items)) {
        error_set(&error, "items must be a list");
        add_fault(list, items, &error, true);
        return;
    }
    for (const cJSON *item = items ? items->child : NULL; item; item = item->next)
        store_objects_add(store_objects_item(scratch, *list, item, line_of(list, item)));
}

static void add_map(struct arena *scratch, struct parsed parsed)
{
    const struct manifests_observer *observer = &parsed.manifests->observer;
    const char *own_kind = json_string(parsed.node, "kind");
    const cJSON *items = json_member(parsed.node, "items");

    /* As for kubectl, whatever has a list of items is a List. */
    if (cJSON_IsArray(items) || text_equal(own_kind, "List") ||
        (items && text_ends_with(own_kind, "List"))) {
        parsed.input->objects_seen += own_kind != NULL;
        add_items(scratch, &parsed, items);
        return;
    }
    if (observer->document)
        observer->document(observer->context, parsed.node,
                           (struct location){parsed.input->name, parsed.line});
    parsed.api_version = text_or(json_string(parsed.node, "apiVersion"), parsed.api_version);
    parsed.kind = text_or(own_kind, parsed.kind);
    if (text_is_empty(parsed.kind)) {
        add_kindless(&parsed);
    } else {
        parsed.input->objects_seen++;
        add_typed(scratch, &parsed);
    }
}

void store_objects_add(struct parsed parsed)
{
    struct arena scratch = {0};

    if (cJSON_IsObject(parsed.node))
        add_map(&scratch, parsed);
    else if (cJSON_IsArray(parsed.node))
        add_items(&scratch, &parsed, parsed.node);
    else if (!cJSON_IsNull(parsed.node))
        add_kindless(&parsed);
    arena_free(&scratch);
}
