#include "keep.h"

#include "drarbac/base/yaml.h"

#include <string.h>

/* The objects of a long list mostly share these with the one before. */
static const char *shared_copy(struct arena *arena, const char *text, const char *before)
{
    return text_equal(text, before) ? before : arena_strdup(arena, text);
}

void keep_document(const struct parsing *parsing, struct document document, const cJSON *object)
{
    struct arena *arena = parsing->arena;
    struct contents *contents = parsing->contents;
    size_t count = contents->documents.count;
    const struct document last =
        count > 0 ? *contents->documents.items[count - 1] : (struct document){0};
    struct document *kept = arena_alloc(arena, sizeof *kept);

    *kept = document;
    kept->address = parsing->address;
    if (document.type != DOCUMENT_OBJECT) {
        kept->kind_name = shared_copy(arena, document.kind_name, last.kind_name);
        kept->group = shared_copy(arena, document.group, last.group);
    }
    kept->name = shared_copy(arena, document.name, last.name);
    kept->namespace = shared_copy(arena, document.namespace, last.namespace);
    kept->fault = arena_strdup(arena, document.fault);
    kept->text = object ? json_compact(arena, object) : NULL;
    *VEC_PUSH(arena, &contents->documents) = kept;
}

struct unread *keep_fault(const struct parsing *parsing, int line, const struct error *error)
{
    struct unread *fault =
        unread_add(parsing->arena, &parsing->contents->unread, DIAGNOSTIC_UNREAD_INPUT,
                   (struct location){parsing->name, line}, "%s", error->message);
    fault->hint = arena_strdup(parsing->arena, text_or(error->hint, FAULT_HINT));
    return fault;
}

/* The object in which pod specs are looked for. */
struct holder {
    const struct parsing *parsing;
    struct arena scratch;
    struct document about;
    const cJSON *object;
    bool is_judged; /* its pods are those of a workload that a check can judge */
};

/* An object with the identity, the labels and the owners of the holder. */
static cJSON *new_object(struct holder *holder)
{
    cJSON *object = json_new_object(&holder->scratch);
    cJSON *metadata = json_add_object(object, "metadata");

    json_add_string(object, "kind", holder->about.kind_name);
    json_add_string(metadata, "name", holder->about.name);
    json_add_string(metadata, "namespace", holder->about.namespace);
    json_add_copy(metadata, "labels", json_at(holder->object, "metadata.labels"));
    json_add_copy(metadata, "ownerReferences", json_at(holder->object, "metadata.ownerReferences"));
    return object;
}

static void keep_pod_spec(struct holder *holder, const cJSON *spec)
{
    struct document document = holder->about;

    if (cJSON_GetArraySize(json_array(spec, "resourceClaims")) > 0) {
        cJSON *pod = new_object(holder);
        cJSON *copy = json_add_copy(pod, "spec", spec);
        if (text_is_empty(json_string(spec, "schedulerName")))
            json_add_string(copy, "schedulerName", "default-scheduler");
        document.type = DOCUMENT_POD;
        keep_document(holder->parsing, document, pod);
    }
    if (holder->is_judged)
        return;
    cJSON *workload = new_object(holder);
    json_add_copy(json_add_object(json_add_object(workload, "spec"), "template"), "spec", spec);
    document.type = DOCUMENT_OTHER_WORKLOAD;
    document.component = mention_in_workload(holder->parsing->focus, workload);
    if (document.component)
        keep_document(holder->parsing, document, workload);
}

static void find_pod_specs(struct holder *holder, const cJSON *node)
{
    if (json_array(node, "containers")) {
        keep_pod_spec(holder, node);
        return;
    }
    for (const cJSON *child = node->child; child; child = child->next)
        if (child->child)
            find_pod_specs(holder, child);
}

/* A ClusterResourceSet, for one, applies the manifests that a ConfigMap holds as text. */
static void find_in_text(struct holder *holder, const char *text)
{
    const struct parsing *parsing = holder->parsing;

    if (!text || !strstr(text, "apiVersion"))
        return;
    const cJSON *trees =
        strstr(text, "containers")
            ? yaml_read_all(&holder->scratch, text, strlen(text), parsing->alias_bytes)
            : NULL;
    holder->is_judged = false;
    if (trees)
        find_pod_specs(holder, trees);
    const struct component *component = strstr(text, "Helm") || strstr(text, "Application")
                                            ? mention_in_text(parsing->focus, text, SIGN_CHART)
                                            : NULL;
    if (component) {
        struct unread *unread = unread_add(
            parsing->arena, &parsing->contents->unread, DIAGNOSTIC_NOT_RENDERED,
            holder->about.location,
            "ConfigMap %s in %s holds a reference to the chart of %s. Give that text to -f, with "
            "--render, or check the cluster.",
            holder->about.name, parsing->name, component->name);
        unread->gist.component = component;
        unread->step = STEP_CLUSTER;
    }
}

/* Kubernetes' own objects are many, and no check lists them. */
static bool is_custom_group(const char *group)
{
    static const char *const built_in[] = {"",
                                           "apps",
                                           "autoscaling",
                                           "batch",
                                           "policy",
                                           "admissionregistration.k8s.io",
                                           "apiregistration.k8s.io",
                                           "discovery.k8s.io",
                                           "events.k8s.io",
                                           "networking.k8s.io",
                                           DRA_GROUP,
                                           "storage.k8s.io"};

    for (size_t i = 0; i < COUNT_OF(built_in); i++)
        if (text_equal(group, built_in[i]))
            return false;
    return true;
}

static void keep_custom(struct holder *holder)
{
    const struct focus *focus = holder->parsing->focus;
    struct document document = holder->about;
    cJSON *copy = json_copy(&holder->scratch, holder->object);
    /* A kustomization among manifests cannot be built, so only look for images in it. */
    unsigned signs = text_equal(document.group, "kustomize.config.k8s.io") ? SIGN_IMAGE : 0;

    json_remove(json_member(copy, "metadata"), "managedFields");
    document.type = DOCUMENT_CUSTOM;
    /* OpenShift runs an autoscaler for its kind ClusterAutoscaler. */
    document.component = mention_or(mention_in_name(focus, document.kind_name),
                                    mention_in_tree(focus, copy, signs | SIGN_CHART | SIGN_ADDON));
    /* The release that uses it may have any name. */
    if (text_equal(document.kind_name, "OCIRepository"))
        document.component = mention_in_name(focus, json_string(copy, "spec.url"));
    keep_document(holder->parsing, document, copy);
}

/* Without their schemas, which are most of a definition. */
static const cJSON *served_versions(struct arena *scratch, const cJSON *definition)
{
    const cJSON *versions = json_array(definition, "spec.versions");
    cJSON *served = json_add_array(json_new_object(scratch), "versions");
    const cJSON *version;

    cJSON_ArrayForEach (version, versions) {
        if (!cJSON_IsTrue(json_member(version, "served")))
            continue;
        cJSON *kept = json_add_object(served, NULL);
        json_add_string(kept, "name", json_string(version, "name"));
        json_add_copy(kept, "subresources", json_member(version, "subresources"));
    }
    return served;
}

void keep_other_uses(const struct parsing *parsing, struct document about, const cJSON *object)
{
    struct holder holder = {.parsing = parsing,
                            .about = about,
                            .object = object,
                            .is_judged = about.type == DOCUMENT_OBJECT};
    const cJSON *data =
        text_equal(about.kind_name, "ConfigMap") ? json_member(object, "data") : NULL;
    const cJSON *value;

    if (text_equal(about.kind_name, "CustomResourceDefinition")) {
        about.type = DOCUMENT_DEFINITION;
        about.group = json_string(object, "spec.group");
        about.name = json_string(object, "spec.names.plural");
        if (about.group && about.name)
            keep_document(parsing, about, served_versions(&holder.scratch, object));
        arena_free(&holder.scratch);
        return;
    }
    if (!holder.is_judged && is_custom_group(about.group))
        keep_custom(&holder);
    find_pod_specs(&holder, object);
    cJSON_ArrayForEach (value, data)
        find_in_text(&holder, cJSON_GetStringValue(value));
    arena_free(&holder.scratch);
}
