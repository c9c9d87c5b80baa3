/* From the bytes of one file to checked objects in the store. */
#include "helm_text.h"
#include "store.h"

#include "drarbac/base/yaml.h"
#include "drarbac/workload/launch.h"

#include <string.h>

struct reading {
    struct manifests *manifests;
    struct input *input;
    int line; /* of the JSON document that is being read, or 0 */
    struct error *error;
    const cJSON *fault; /* the node that `error` is about */
};

static bool fail_at(struct reading *reading, const cJSON *node)
{
    reading->fault = node;
    return false;
}

static int line_of(const struct reading *reading, const cJSON *node)
{
    return reading->line ? reading->line : yaml_line(node);
}

/* A template whose holes are all within quotes is valid YAML. */
static const cJSON *template_hole(const cJSON *object)
{
    static const char *const paths[] = {"metadata.name", "metadata.namespace", "roleRef.name",
                                        "spec.template.spec.serviceAccountName"};
    const cJSON *containers = object_containers(object);
    const cJSON *container;

    for (size_t i = 0; i < COUNT_OF(paths); i++)
        if (strstr(text_or(json_string(object, paths[i]), ""), "{{"))
            return json_at(object, paths[i]);
    cJSON_ArrayForEach (container, containers)
        if (strstr(text_or(json_string(container, "image"), ""), "{{"))
            return json_member(container, "image");
    return NULL;
}

/* The node at fault in a workload's autoscaler containers, or NULL. Sets `has_any`. */
static const cJSON *autoscaler_fault(const struct catalog *catalog, const cJSON *workload,
                                     bool *has_any, struct error *error)
{
    const cJSON *containers = object_containers(workload);
    const cJSON *container;

    cJSON_ArrayForEach (container, containers) {
        VEC_EACH (const struct component, component, &catalog->components) {
            if (!launch_is_of(component, containers, container))
                continue;
            const cJSON *fault = container_fault(container, error);
            *has_any = true;
            if (fault)
                return fault;
        }
    }
    return NULL;
}

static bool keep(struct reading *reading, enum kind kind, const cJSON *object)
{
    struct manifests *manifests = reading->manifests;
    bool wanted = !kind_is_workload(kind);
    const cJSON *fault = object_fault(kind, object, reading->error);

    if (!fault && (fault = template_hole(object)))
        error_set(reading->error, "a name or image holds {{");
    if (!fault && kind_is_workload(kind))
        fault = autoscaler_fault(manifests->catalog, object, &wanted, reading->error);
    if (fault) {
        error_prefix(reading->error, "%s%s%s", kind_info(kind)->name,
                     object_name(object) ? " " : "", text_or(object_name(object), ""));
        return fail_at(reading, fault);
    }

    const char *namespace = text_or(object_namespace(object), reading->input->namespace);
    cJSON *copy = wanted ? must_allocate(cJSON_Duplicate(object, true)) : NULL;
    if (copy && text_is_empty(object_namespace(object)))
        json_add_string(json_member(copy, "metadata"), "namespace", namespace);
    store_put(manifests,
              (struct entry){reading->input,
                             line_of(reading, object),
                             kind,
                             {kind_info(kind)->group, kind_info(kind)->plural, ""},
                             store_identity(manifests->arena, kind, namespace, object_name(object)),
                             copy});
    return true;
}

/* An object's type. The items of a typed list may leave it to the list. */
struct type {
    const char *api_version;
    const char *kind;
};

/* Whether a group that is not the kind's own is rather a slip than someone's custom resource. */
static bool is_slip_for(const char *group, const char *own)
{
    return !strchr(group, '.') || text_is_near(group, own);
}

static bool add_object(struct reading *reading, const cJSON *object, struct type type)
{
    const char *slash = type.api_version ? strchr(type.api_version, '/') : NULL;
    const char *group = slash ? arena_strndup(reading->manifests->arena, type.api_version,
                                              (size_t)(slash - type.api_version))
                              : "";
    const struct kind_info *meant = NULL;

    listed_keep(reading->manifests, reading->input, line_of(reading, object), group, type.kind,
                object);
    for (int kind = 0; kind < KIND_COUNT; kind++) {
        const struct kind_info *info = kind_info((enum kind)kind);
        if (text_equal(slash ? slash + 1 : type.api_version, "v1") &&
            text_equal(type.kind, info->name) && text_equal(group, info->group))
            return keep(reading, (enum kind)kind, object);
        if (text_is_near(type.kind, info->name) && is_slip_for(group, info->group))
            meant = info;
    }
    /* Passed over like any other kind, a slip could hide an autoscaler or a grant. */
    if (meant)
        error_set(reading->error, "no cluster takes this kind and apiVersion: write %s and %s%sv1",
                  meant->name, meant->group, *meant->group ? "/" : "");
    else if (text_equal(group, RBAC_GROUP))
        error_set(reading->error, RBAC_GROUP " has no kind \"%s\"", type.kind);
    else
        return true;
    return fail_at(reading, object);
}

static bool add_node(struct reading *reading, const cJSON *node, struct type type);

static bool add_items(struct reading *reading, const cJSON *items, struct type type)
{
    const cJSON *item;
    if (items && !cJSON_IsArray(items)) {
        error_set(reading->error, "items must be a list");
        return fail_at(reading, items);
    }
    cJSON_ArrayForEach (item, items)
        if (!add_node(reading, item, type))
            return false;
    return true;
}

static bool add_node(struct reading *reading, const cJSON *node, struct type type)
{
    const char *kind = json_string(node, "kind");

    if (cJSON_IsNull(node))
        return true;
    if (cJSON_IsArray(node))
        return add_items(reading, node, type);
    if (!cJSON_IsObject(node)) {
        error_set(reading->error, "this is plain text, not a Kubernetes object");
        return fail_at(reading, node);
    }
    const struct manifests_observer *observer = &reading->manifests->observer;
    if (observer->document && !text_ends_with(kind, "List"))
        observer->document(observer->context, node,
                           (struct location){reading->input->name, line_of(reading, node)});
    type.api_version = text_or(json_string(node, "apiVersion"), type.api_version);
    type.kind = text_or(kind, type.kind);
    if (text_is_empty(type.kind)) {
        /* Charts and values lie beside manifests, and have none of these. */
        if (!json_member(node, "metadata") && !json_member(node, "rules") &&
            !json_member(node, "roleRef") && !json_member(node, "items"))
            return true;
        error_set(reading->error, "this object has no kind");
        return fail_at(reading, node);
    }

    reading->input->objects_seen++;
    if (!text_ends_with(kind, "List"))
        return add_object(reading, node, type);
    type.kind = arena_strndup(reading->manifests->arena, kind, strlen(kind) - strlen("List"));
    if (!*type.kind)
        type.api_version = NULL;
    return add_items(reading, json_member(node, "items"), type);
}

static int line_at(const char *text, const char *place)
{
    int line = 1;
    for (; text < place; text++)
        line += *text == '\n';
    return line;
}

/* `text` begins on `first_line` of the file. */
static bool read_yaml(struct reading *reading, const char *name, const char *text, size_t length,
                      int first_line)
{
    struct arena scratch = {0};
    struct yaml_reader *reader = yaml_open(&scratch, name, text, length);
    cJSON *document;
    bool valid;

    reading->line = 0;
    while ((valid = yaml_next(reader, &document, reading->error)) && document) {
        valid = add_node(reading, document, (struct type){0});
        if (!valid)
            error_prefix(reading->error, "%s:%d", name, yaml_line(reading->fault) + first_line - 1);
        cJSON_Delete(document);
        if (!valid)
            break;
    }
    arena_free(&scratch);
    return valid;
}

static const char *skip_space(const char *text)
{
    return text + strspn(text, " \t\r\n");
}

/*
 * JSON has a reader of its own because YAML 1.1 takes neither a stream of objects nor an escaped
 * surrogate pair. Whatever turns out not to be JSON goes to the YAML reader.
 */
static bool read_json(struct reading *reading, const char *name, const char *text, size_t length,
                      const char *at)
{
    reading->line = line_at(text, at);
    for (bool first = true; at < text + length; first = false) {
        const char *end = at;
        cJSON *document =
            *at == '{' ? cJSON_ParseWithLengthOpts(at, length - (size_t)(at - text), &end, false)
                       : NULL;
        if (!document && (first || *at != '{'))
            return read_yaml(reading, name, text, length, 1);
        if (!document)
            return FAIL(reading->error, "%s:%d: invalid JSON", name, line_at(text, end));

        bool valid = add_node(reading, document, (struct type){0});
        cJSON_Delete(document);
        if (!valid) {
            /* Only the YAML reader knows lines. */
            error_prefix(reading->error, "%s:%d", name, line_at(text, at));
            (void)read_yaml(reading, name, at, (size_t)(end - at), line_at(text, at));
            return false;
        }
        reading->line += line_at(at, skip_space(end)) - 1;
        at = skip_space(end);
    }
    return true;
}

static bool read_text(struct manifests *manifests, struct input *input, char *text, size_t length,
                      struct error *error)
{
    struct reading reading = {.manifests = manifests, .input = input, .error = error};
    const char *name = input->name;

    helm_text_blank(text, length);
    const char *start = skip_space(text + (text_starts_with(text, "\xef\xbb\xbf") ? 3 : 0));
    if (*start == '{' ? read_json(&reading, name, text, length, start)
                      : read_yaml(&reading, name, text, length, 1))
        return true;

    const char *hole = strstr(text, "{{");
    if (hole && strchr(" -.", hole[2]))
        return FAIL_HINT(error,
                         "line %d looks like an unrendered Helm template: pipe the output of helm "
                         "template to -f -",
                         line_at(text, hole));
    const char *odd_space = strstr(text, "\xc2\xa0");
    if (odd_space)
        return FAIL_HINT(error,
                         "line %d has a no-break space, which YAML does not take for a space",
                         line_at(text, odd_space));
    return FAIL_HINT(error, "nothing was judged; correct the file and run again");
}

void input_read(struct manifests *manifests, struct input *input, char *text, size_t length)
{
    struct error error;
    if (!read_text(manifests, input, text, length, &error))
        input->fault = memcpy(arena_alloc(manifests->arena, sizeof error), &error, sizeof error);
}

bool manifests_add_rendered(struct manifests *manifests, const char *name, const char *namespace,
                            char *text, size_t length, struct error *error)
{
    struct input *input = store_add_input(manifests, name);

    input->namespace = arena_strdup(manifests->arena, text_or(namespace, input->namespace));
    input_read(manifests, input, text, length);
    if (input->fault)
        *error = *input->fault;
    return !input->fault;
}

bool manifests_add_text(struct manifests *manifests, const char *name, char *text, size_t length,
                        struct error *error)
{
    return manifests_add_rendered(manifests, name, NULL, text, length, error);
}
