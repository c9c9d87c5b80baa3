/* From files and parsed documents to the records that the rest of this folder works on. */
#include "signs.h"

#include "drarbac/api/object.h"
#include "drarbac/base/file.h"
#include "drarbac/base/yaml.h"
#include "drarbac/workload/recognise.h"

#include <string.h>

static const struct {
    const char *group; /* how apiVersion begins */
    const char *kind;
    enum form form;
} forms[] = {
    {"apps/", "Deployment", FORM_WORKLOAD},
    {"apps/", "StatefulSet", FORM_WORKLOAD},
    {"apps/", "DaemonSet", FORM_WORKLOAD},
    {"batch/", "CronJob", FORM_WORKLOAD},
    {"v1", "ServiceAccount", FORM_ACCOUNT},
    {"v1", "ConfigMap", FORM_CONFIG_MAP},
    {RBAC_GROUP "/", "Role", FORM_ROLE},
    {RBAC_GROUP "/", "ClusterRole", FORM_ROLE},
    {RBAC_GROUP "/", "RoleBinding", FORM_BINDING},
    {RBAC_GROUP "/", "ClusterRoleBinding", FORM_BINDING},
    {"source.toolkit.fluxcd.io/", NULL, FORM_SOURCE},
    {"helm.cattle.io/", "HelmChartConfig", FORM_SOURCE},
    {"helm.toolkit.fluxcd.io/", "HelmRelease", FORM_HELM_RELEASE},
    {"kustomize.toolkit.fluxcd.io/", "Kustomization", FORM_FLUX_KUSTOMIZATION},
    {"argoproj.io/", "Application", FORM_APPLICATION},
    {"argoproj.io/", "ApplicationSet", FORM_APPLICATION_SET},
    {"helm.cattle.io/", "HelmChart", FORM_K3S_CHART},
    {"kustomize.config.k8s.io/", NULL, FORM_KUSTOMIZATION},
};

/* Kubernetes' own bulky objects name no chart, so they are not searched for one. */
static const char *const built_in[] = {"v1",
                                       "apps/",
                                       "apiextensions.k8s.io/",
                                       "discovery.k8s.io/",
                                       "events.k8s.io/",
                                       "resource.k8s.io/"};

static enum form form_of(const cJSON *tree)
{
    const char *kind = json_string(tree, "kind");
    const char *version = text_or(json_string(tree, "apiVersion"), "");

    for (size_t i = 0; kind && i < COUNT_OF(forms); i++)
        if ((!forms[i].kind || text_equal(kind, forms[i].kind)) &&
            text_starts_with(version, forms[i].group))
            return forms[i].form;
    for (size_t i = 0; kind && i < COUNT_OF(built_in); i++)
        if (text_starts_with(version, built_in[i]))
            return FORM_NONE;
    /* A CI workflow may list charts, to lint or publish them. */
    return !kind && json_member(tree, "jobs") ? FORM_NONE : FORM_FOREIGN;
}

/* What has no kind is often a chart's values, which switch nothing on by themselves. */
static const struct component *installed_by_foreign(const struct input *input, const cJSON *tree)
{
    const char *kind = json_string(tree, "kind");

    /* OpenShift runs an autoscaler for its kind ClusterAutoscaler. */
    return sign_or(sign_in_name(input, kind),
                   sign_in_tree(input, tree, SIGN_CHART | (kind ? SIGN_ADDON : 0)));
}

static const struct component *component_of(const struct input *input, const cJSON *workload)
{
    const cJSON *containers = object_containers(workload);
    const cJSON *container;

    VEC_EACH (const struct component *const, component, &input->options->components) {
        bool runs = workload_suspect(*component, workload);
        cJSON_ArrayForEach (container, containers)
            runs |= container_runs(*component, containers, container);
        if (runs && !workload_is_excluded(*component, workload))
            return *component;
    }
    return NULL;
}

static void read_binding(struct arena *arena, struct document *binding, const cJSON *tree)
{
    const cJSON *subjects = json_array(tree, "subjects");
    const cJSON *subject;

    binding->role = arena_strdup(arena, text_or(json_string(tree, "roleRef.name"), ""));
    cJSON_ArrayForEach (subject, subjects) {
        const char *name = text_or(json_string(subject, "name"), "");
        const char *namespace =
            text_or(json_string(subject, "namespace"), document_namespace(binding));
        strings_add(arena, &binding->subjects, arena_strdup(arena, name));
        strings_add(arena, &binding->accounts, arena_printf(arena, "%s/%s", namespace, name));
    }
}

/* In YAML or JSON. */
static bool has_reference_kind(const char *text)
{
    for (const char *at = text; (at = strstr(at, "kind"));) {
        at += strlen("kind");
        at += strspn(at, "\"': ");
        if (text_starts_with(at, "Helm") || text_starts_with(at, "Application"))
            return true;
    }
    return false;
}

/* A ClusterResourceSet, for one, applies the references that a ConfigMap holds as text. */
static bool holds_reference(const struct input *input, const cJSON *config_map)
{
    const cJSON *data = json_member(config_map, "data");
    const cJSON *value;

    cJSON_ArrayForEach (value, data)
        if (cJSON_IsString(value) && has_reference_kind(value->valuestring) &&
            sign_in_text(input, value->valuestring, SIGN_CHART))
            return true;
    return false;
}

/* NULL for one that cannot matter. With `whole`, the record borrows the tree. */
static struct document *document_new(struct input *input, const cJSON *tree,
                                     struct location location, bool whole)
{
    struct arena *arena = input->arena;
    enum form form = form_of(tree);
    if (form == FORM_CONFIG_MAP && holds_reference(input, tree))
        form = FORM_FOREIGN;
    const struct component *component = form == FORM_WORKLOAD  ? component_of(input, tree)
                                        : form == FORM_FOREIGN ? installed_by_foreign(input, tree)
                                                               : NULL;
    if (form == FORM_NONE || (!component && (form == FORM_WORKLOAD || form == FORM_FOREIGN)))
        return NULL;

    bool compared = input->options->render || input->options->kustomizations.count > 0;
    struct document *document = arena_alloc(arena, sizeof *document);
    *document = (struct document){
        .form = form,
        .kind = arena_strdup(arena, text_or(json_string(tree, "kind"), "The document")),
        .name = arena_strdup(arena, text_or(object_name(tree), "")),
        .namespace = arena_strdup(arena, text_or(object_namespace(tree), NULL)),
        .location = input->origin->rendered ? input->origin->location : location,
        .origin = input->origin,
        .component = component,
        .aggregates = form == FORM_ROLE && json_member(tree, "aggregationRule"),
    };
    if (whole || compared || form == FORM_WORKLOAD || form >= FORM_SOURCE)
        document->tree = whole ? tree : json_copy(arena, tree);
    if (form == FORM_BINDING)
        read_binding(arena, document, tree);
    return document;
}

static void record(struct input *input, struct document *document)
{
    struct arena *arena = input->arena;

    index_add(input, document);
    *VEC_PUSH(arena, &input->documents) = document;
    if (document->form > FORM_SOURCE)
        *VEC_PUSH(arena, &input->references) = document;
}

void document_learn(struct input *input, const cJSON *tree, struct location location)
{
    struct document *document = document_new(input, tree, location, false);
    input->documents_seen++;
    if (document)
        record(input, document);
}

struct file *file_at(struct input *input, const char *path)
{
    const char *real = path_real(input->arena, path);
    struct file *file = real ? map_get(&input->files_by_path, real) : NULL;

    if (!file && path_is_file(real)) {
        file = arena_alloc(input->arena, sizeof *file);
        *file = (struct file){.path = path_shown(input, real), .real = real};
        map_put(input->arena, &input->files_by_path, real, file);
    }
    return file;
}

void file_mark(struct input *input, bool *flag)
{
    input->revision += !*flag;
    *flag = true;
}

char *store_file_text(struct input *input, struct arena *arena, const char *path, size_t *length)
{
    struct buf content = {0};
    struct error error;
    bool read = input->bytes_read <= MANIFESTS_MAX_BYTES
                    ? file_read(path, MANIFESTS_MAX_BYTES, &content, &error)
                    : FAIL(&error,
                           "with %s the files that the input refers to are larger than "
                           "the limit of %d MiB",
                           path, MANIFESTS_MAX_BYTES >> 20);

    if (!read && !input->unread)
        input->unread = error_text(input->arena, &error);
    input->bytes_read += content.length;
    if (length)
        *length = content.length;
    return buf_take(&content, arena);
}

/* Fills `trees`, and tells whether all of the text was valid. */
static bool read_documents(const char *text, size_t length, cJSON *trees)
{
    struct arena scratch = {0};
    struct yaml_reader *reader = yaml_open(&scratch, "", text, length);
    struct error error;
    cJSON *tree;
    bool valid;

    while ((valid = yaml_next(reader, &tree, &error)) && tree)
        cJSON_AddItemToArray(trees, tree);
    arena_free(&scratch);
    return valid;
}

const cJSON *documents_of_text(struct arena *arena, const char *text)
{
    cJSON *trees = json_adopt(arena, must_allocate(cJSON_CreateArray()));
    return read_documents(text, strlen(text), trees) ? trees : NULL;
}

struct provenance *origin_of_file(struct input *input, struct file *file)
{
    struct arena *arena = input->arena;
    struct provenance *origin = arena_alloc(arena, sizeof *origin);
    const char *folder = path_folder(arena, file->real);

    *origin =
        (struct provenance){.file = file,
                            .folder = folder,
                            .environment = arena_printf(
                                arena, "-f %s", text_shell_quote(arena, path_shown(input, folder))),
                            .namespace = input->options->namespace,
                            .argument = file->argument};
    return origin;
}

static void add_tree(struct input *input, struct file *file, const cJSON *tree)
{
    const cJSON *items = json_array(tree, "items");
    const cJSON *item;

    if (items && text_ends_with(json_string(tree, "kind"), "List")) {
        cJSON_ArrayForEach (item, items)
            add_tree(input, file, item);
        return;
    }
    *VEC_PUSH(input->arena, &file->trees) = tree;
    struct document *document =
        document_new(input, tree, (struct location){file->path, yaml_line(tree)}, true);
    if (document) {
        *VEC_PUSH(input->arena, &file->documents) = document;
        if (!file->is_input)
            record(input, document);
    }
    /* References have a notice of their own, and the image is what tells of other workloads. */
    if (document && document->form == FORM_WORKLOAD)
        file->component = sign_or(file->component, document->component);
    else if (!document && json_member(tree, "spec") && !json_at(tree, "spec.versions"))
        file->component = sign_or(file->component, sign_in_tree(input, tree, SIGN_IMAGE));
}

void file_parse(struct input *input, struct file *file)
{
    if (file->parsed)
        return;
    file->parsed = true;

    struct arena scratch = {0};
    const struct provenance *outer = input->origin;
    cJSON *trees = json_adopt(input->arena, must_allocate(cJSON_CreateArray()));
    const cJSON *tree;
    size_t length;
    const char *text = store_file_text(input, &scratch, file->real, &length);

    if (!read_documents(text, length, trees))
        file->component = sign_in_text(input, text, SIGN_INSTALL);
    input->origin = origin_of_file(input, file);
    cJSON_ArrayForEach (tree, trees)
        if (!cJSON_IsNull(tree))
            add_tree(input, file, tree);
    input->origin = outer;
    arena_free(&scratch);
}
