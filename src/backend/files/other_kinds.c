/* What is kept of objects that a check lists or notices, and does not look up by name. */
#include "objects.h"

#include "drarbac/base/yaml.h"
#include "drarbac/workload/recognise.h"

#include <string.h>

static const struct {
    const char *kind;
    const char *plural;
} node_groups[] = {{"MachineDeployment", "machinedeployments"},
                   {"MachineSet", "machinesets"},
                   {"MachinePool", "machinepools"},
                   {"NodePool", "nodepools"},
                   {"CapacityBuffer", "capacitybuffers"}};

/* The object in which pod specs are looked for. */
struct search_within {
    struct arena *scratch;
    const struct parsed *parsed;
    bool is_checked_kind;
    const char *namespace;
    const char *name;
    int found; /* pod specs, so far */
};

static struct entry new_entry(const struct search_within *within, enum entry_type type,
                              const char *key)
{
    return (struct entry){.input = within->parsed->input,
                          .line = within->parsed->line,
                          .type = type,
                          .wholeness = WHOLE,
                          .key = key};
}

static void add_copy(cJSON *parent, const char *key, const cJSON *value)
{
    if (value)
        cJSON_AddItemToObject(parent, key, must_allocate(cJSON_Duplicate(value, true)));
}

/* An object with the type and the identity of the one that is searched. */
static cJSON *new_object(const struct search_within *within, const cJSON *labels)
{
    cJSON *object = json_new_object(within->scratch);
    cJSON *metadata = json_add_object(object, "metadata");

    json_add_string(object, "apiVersion", within->parsed->api_version);
    json_add_string(object, "kind", within->parsed->kind);
    json_add_string(metadata, "name", within->name);
    json_add_string(metadata, "namespace", within->namespace);
    add_copy(metadata, "labels", labels);
    return object;
}

static void add_pod_spec(struct search_within *within, const cJSON *spec)
{
    struct arena *scratch = within->scratch;
    struct manifests *manifests = within->parsed->manifests;
    const cJSON *metadata = json_member(within->parsed->node, "metadata");
    const char *key = store_key(scratch, within->parsed->kind, within->namespace, within->name);

    /* With generateName, many objects have no name. */
    if (!*within->name || within->found++ > 0)
        key = arena_printf(scratch, "%s (%zu)", key, manifests->entries.count);
    if (cJSON_GetArraySize(json_array(spec, "resourceClaims")) > 0) {
        cJSON *pod = new_object(within, json_member(metadata, "labels"));
        add_copy(pod, "spec", spec);
        if (text_is_empty(json_string(spec, "schedulerName")))
            json_add_string(json_member(pod, "spec"), "schedulerName", "default-scheduler");
        store_add_entry(manifests,
                        new_entry(within, ENTRY_POD, arena_printf(scratch, "pod of %s", key)), pod);
    }
    if (within->is_checked_kind)
        return;
    cJSON *workload = new_object(within, json_member(metadata, "labels"));
    add_copy(json_member(workload, "metadata"), "ownerReferences",
             json_member(metadata, "ownerReferences"));
    add_copy(json_add_object(json_add_object(workload, "spec"), "template"), "spec", spec);
    /* A custom kind may have the name of a built-in one, and must not replace that. */
    if (workload_is_of_interest(manifests->catalog, workload))
        store_add_entry(
            manifests,
            new_entry(within, ENTRY_OTHER_WORKLOAD, arena_printf(scratch, "other %s", key)),
            workload);
}

static void find_pod_specs(struct search_within *within, const cJSON *node)
{
    if (json_array(node, "containers")) {
        add_pod_spec(within, node);
        return;
    }
    for (const cJSON *child = node->child; child; child = child->next)
        if (child->child)
            find_pod_specs(within, child);
}

/* A ClusterResourceSet, for one, applies the manifests that a ConfigMap holds as text. */
static void find_in_text(struct search_within *within, const char *text)
{
    if (!text || !strstr(text, "containers") || !strstr(text, "apiVersion"))
        return;
    struct yaml_reader *reader = yaml_open(within->scratch, within->name, text, strlen(text));
    struct error ignored;

    within->is_checked_kind = false;
    for (cJSON *document; yaml_next(reader, &document, &ignored) && document;) {
        find_pod_specs(within, document);
        cJSON_Delete(document);
    }
}

static void add_resource(const struct search_within *within, enum entry_type type,
                         const char *group, const char *plural, const cJSON *object)
{
    struct manifests *manifests = within->parsed->manifests;
    struct resource *resource = arena_alloc(manifests->arena, sizeof *resource);
    const char *kind = arena_printf(within->scratch, "%s.%s", within->parsed->kind, group);
    struct entry entry =
        new_entry(within, type, store_key(within->scratch, kind, within->namespace, within->name));

    *resource = (struct resource){arena_strdup(manifests->arena, group),
                                  arena_strdup(manifests->arena, plural), ""};
    entry.resource = resource;
    store_add_entry(manifests, entry, object);
}

void other_kinds_add(struct arena *scratch, const struct parsed *parsed, const char *group,
                     bool is_checked_kind)
{
    const cJSON *object = parsed->node;
    struct search_within within = {.scratch = scratch,
                                   .parsed = parsed,
                                   .is_checked_kind = is_checked_kind,
                                   .namespace =
                                       text_or(object_namespace(object), parsed->input->namespace),
                                   .name = text_or(object_name(object), "")};

    if (text_equal(parsed->kind, "CustomResourceDefinition")) {
        const char *defined_group = json_string(object, "spec.group");
        const char *plural = json_string(object, "spec.names.plural");
        if (defined_group && plural)
            add_resource(&within, ENTRY_DEFINITION, defined_group, plural, NULL);
        return;
    }
    for (size_t i = 0; i < COUNT_OF(node_groups); i++) {
        if (!text_equal(parsed->kind, node_groups[i].kind))
            continue;
        cJSON *copy = new_object(&within, json_at(object, "metadata.labels"));
        add_copy(json_member(copy, "metadata"), "annotations",
                 json_at(object, "metadata.annotations"));
        add_copy(json_member(copy, "metadata"), "ownerReferences",
                 json_at(object, "metadata.ownerReferences"));
        add_copy(copy, "spec", json_member(object, "spec"));
        add_resource(&within, ENTRY_NODE_GROUP, group, node_groups[i].plural, copy);
    }
    find_pod_specs(&within, object);

    const cJSON *data = text_equal(parsed->kind, "ConfigMap") ? json_member(object, "data") : NULL;
    const cJSON *value;
    cJSON_ArrayForEach (value, data)
        find_in_text(&within, cJSON_GetStringValue(value));
}
