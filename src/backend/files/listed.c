/* Objects that a check lists, and does not look up by name. */
#include "store.h"

#include <string.h>

static const struct {
    const char *kind;
    const char *plural;
} listed_kinds[] = {{"MachineDeployment", "machinedeployments"},
                    {"MachineSet", "machinesets"},
                    {"MachinePool", "machinepools"}};

static const cJSON *pod_with_claims(const cJSON *node)
{
    if (cJSON_GetArraySize(json_array(node, "spec.resourceClaims")) > 0 &&
        json_array(node, "spec.containers"))
        return node;
    for (const cJSON *child = node->child; child; child = child->next) {
        const cJSON *pod = pod_with_claims(child);
        if (pod)
            return pod;
    }
    return NULL;
}

void listed_keep(struct manifests *manifests, const struct input *input, int line,
                 const char *group, const char *kind, const cJSON *object)
{
    struct arena *arena = manifests->arena;
    const char *namespace = text_or(object_namespace(object), input->namespace);
    const char *name = text_or(object_name(object), "");
    struct entry entry = {.input = input, .line = line, .kind = KIND_COUNT};
    const cJSON *pod = pod_with_claims(object);

    for (size_t i = 0; i < COUNT_OF(listed_kinds); i++)
        if (text_equal(kind, listed_kinds[i].kind))
            entry.resource = (struct resource){group, listed_kinds[i].plural, ""};
    if (text_equal(kind, "CustomResourceDefinition") && json_string(object, "spec.group") &&
        json_string(object, "spec.names.plural")) {
        entry.identity = arena_printf(arena, "%s/%s", kind, name);
        entry.resource =
            (struct resource){arena_strdup(arena, json_string(object, "spec.group")),
                              arena_strdup(arena, json_string(object, "spec.names.plural")), ""};
        store_put(manifests, entry);
        return;
    }
    if (!entry.resource.name && !pod)
        return;
    if (!entry.resource.name)
        entry.resource = (struct resource){"", "pods", ""};
    entry.identity = arena_printf(arena, "%s.%s/%s/%s", kind, group, namespace, name);
    entry.object = must_allocate(cJSON_Duplicate(pod ? pod : object, true));
    cJSON *metadata = json_member(entry.object, "metadata");
    if (!cJSON_IsObject(metadata))
        metadata = json_add_object(entry.object, "metadata");
    json_add_string(metadata, "name", name);
    json_add_string(metadata, "namespace", namespace);
    if (pod && text_is_empty(json_string(pod, "spec.schedulerName")))
        json_add_string(json_member(entry.object, "spec"), "schedulerName", "default-scheduler");
    store_put(manifests, entry);
}

static bool selects(const char *selector, const cJSON *object,
                    const char *(*value_of)(const cJSON *, const char *))
{
    if (!selector)
        return true;
    struct arena scratch = {0};
    size_t length = strcspn(selector, "=");
    const char *value = value_of(object, arena_strndup(&scratch, selector, length));
    arena_free(&scratch);
    return selector[length] ? text_equal(value, selector + length + 1) : value != NULL;
}

void listed_serve(const struct manifests *manifests, struct object_listing *listing)
{
    VEC_EACH (struct entry *const, each, &manifests->entries) {
        const struct entry *entry = *each;
        if (entry->object && resource_equal(entry->resource, listing->resource) &&
            map_get(&manifests->index, entry->identity) == entry &&
            (!listing->namespace ||
             text_equal(listing->namespace, object_namespace(entry->object))) &&
            selects(listing->label_selector, entry->object, object_label) &&
            selects(listing->field_selector, entry->object, json_string))
            listing->visit(listing->context, entry->object);
    }
    listing->outcome = LOOKUP_FOUND;
}
