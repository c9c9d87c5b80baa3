/* Argo CD's Application. */
#include "install.h"
#include "signs.h"

#include "drarbac/base/buf.h"

#include <string.h>

/* The source that a value file's $NAME stands for, or NULL. */
static const cJSON *source_named(const struct document *application, const char *name,
                                 size_t length)
{
    const cJSON *sources = json_array(application->tree, "spec.sources");
    const cJSON *source;

    cJSON_ArrayForEach (source, sources) {
        const char *ref = text_or(json_string(source, "ref"), "");
        if (strlen(ref) == length && strncmp(ref, name, length) == 0)
            return source;
    }
    return NULL;
}

/*
 * The real path of a value file of this repository, or NULL. Sets `absent` if the repository is
 * plainly this one and lacks the file.
 */
static const char *find_value_file(struct input *input, const struct chart_install *install,
                                   const char *url, const char *name, bool *absent)
{
    struct arena *arena = input->arena;
    const struct provenance *origin = install->from->origin;

    if (*name == '$') {
        size_t length = strcspn(name, "/");
        const cJSON *source = source_named(install->from, name + 1, length - 1);
        if (!source)
            return NULL;
        url = json_string(source, "repoURL");
        name += length;
    }
    if (*name != '/') {
        *absent = true;
        return path_real(arena, path_join(arena, install->folder, name));
    }
    const char *top = arena_strndup(arena, name, 1 + strcspn(name + 1, "/"));
    *absent = repository_find(input, origin, url, top) != NULL;
    return repository_find(input, origin, url, name);
}

static void add_value_file(struct input *input, struct chart_install *install, const char *url,
                           const char *name, bool optional)
{
    bool absent = false;

    if (strstr(name, "://") || strpbrk(name + (*name != '\0'), "*?[$")) {
        chart_refuse(input, install, "one of its value files is a URL, a pattern or a variable");
        return;
    }
    if (!install->folder && *name != '$') {
        *VEC_PUSH(input->arena, &install->values) =
            (struct values){.in_chart = name, .optional = optional};
        return;
    }
    const char *real = find_value_file(input, install, url, name, &absent);
    if (path_is_file(real) && repository_allows(input, install->from->origin, real)) {
        VEC_PUSH(input->arena, &install->values)->path = real;
        file_mark(input, &file_at(input, real)->is_setting);
    } else if (real || !absent || !optional) {
        chart_refuse(input, install, "its value file %s is not in this repository", name);
    }
}

/* As Argo CD passes it: a comma is part of the value, except in a list written {a,b}. */
static void add_parameter(struct input *input, struct chart_install *install,
                          const cJSON *parameter)
{
    const char *name = text_or(json_string(parameter, "name"), "");
    const char *value = text_or(json_string(parameter, "value"), "");
    bool is_list = *value == '{' && text_ends_with(value, "}");
    struct buf flag = {0};

    if (strchr(value, '$'))
        chart_refuse(input, install, "its parameter %s holds a variable", name);
    if (json_member(parameter, "value") && !json_string(parameter, "value"))
        chart_refuse(input, install, "the value of its parameter %s needs quotes", name);
    buf_printf(&flag,
               "--set%s=%s=", cJSON_IsTrue(json_member(parameter, "forceString")) ? "-string" : "",
               name);
    for (const char *at = value; *at; at++) {
        if (*at == ',' && !is_list && (at == value || at[-1] != '\\'))
            buf_add_char(&flag, '\\');
        buf_add_char(&flag, *at);
    }
    strings_add(input->arena, &install->parameters, buf_take(&flag, input->arena));
}

static void read_helm(struct input *input, struct chart_install *install, const cJSON *source)
{
    struct arena *arena = input->arena;
    const cJSON *helm = json_member(source, "helm");
    const cJSON *parameters = json_array(helm, "parameters");
    const cJSON *parameter;
    struct strings files = json_strings(arena, helm, "valueFiles");
    struct strings apis = json_strings(arena, helm, "apiVersions");
    const cJSON *spec = json_member(install->from->tree, "spec");

    install->release = text_or(json_string(helm, "releaseName"), install->from->name);
    install->namespace =
        text_or(json_string(helm, "namespace"),
                text_or(json_string(spec, "destination.namespace"), input->options->namespace));
    VEC_EACH (const char *const, file, &files)
        add_value_file(input, install, json_string(source, "repoURL"), *file,
                       cJSON_IsTrue(json_member(helm, "ignoreMissingValueFiles")));
    /* Where both are set, `values` is not merged but ignored. */
    chart_add_values(
        input, install,
        json_member(helm, json_member(helm, "valuesObject") ? "valuesObject" : "values"));
    cJSON_ArrayForEach (parameter, parameters)
        add_parameter(input, install, parameter);
    if (cJSON_GetArraySize(json_array(helm, "fileParameters")) > 0)
        chart_refuse(input, install, "it has fileParameters");

    if (json_string(helm, "kubeVersion"))
        strings_add(arena, &install->flags,
                    arena_printf(arena, "--kube-version=%s", json_string(helm, "kubeVersion")));
    VEC_EACH (const char *const, api, &apis)
        strings_add(arena, &install->flags, arena_printf(arena, "--api-versions=%s", *api));
    if (cJSON_IsTrue(json_member(helm, "skipSchemaValidation")))
        strings_add(arena, &install->flags, "--skip-schema-validation");
    chart_recognise(input, install);
}

/* An image as `kustomize edit set image` takes it: [OLD=]NAME[:TAG][@DIGEST]. */
static void add_image(struct arena *arena, cJSON *images, const char *text)
{
    const char *equals = strchr(text, '=');
    char *name = arena_strdup(arena, equals ? equals + 1 : text);
    char *digest = strchr(name, '@');
    cJSON *image = json_add_object(images, NULL);

    if (digest) {
        *digest = '\0';
        json_add_string(image, "digest", digest + 1);
    }
    char *tag = strchr(name + (text_base_name(name) - name), ':');
    if (tag) {
        *tag = '\0';
        json_add_string(image, "newTag", tag + 1);
    }
    json_add_string(image, "name",
                    equals ? arena_strndup(arena, text, (size_t)(equals - text)) : name);
    if (equals)
        json_add_string(image, "newName", name);
}

/* Why what is in a folder may not be what Argo CD makes of it, or NULL. */
static const char *obstacle_in(struct input *input, const struct document *application,
                               const cJSON *source, const char *folder)
{
    const char *own = arena_printf(input->arena, ".argocd-source-%s.yaml", application->name);

    if (json_member(source, "plugin"))
        return "a plugin of Argo CD renders it";
    if (folder && (path_is_file(path_join(input->arena, folder, ".argocd-source.yaml")) ||
                   path_is_file(path_join(input->arena, folder, own))))
        return "an .argocd-source file overrides its parameters";
    return NULL;
}

struct tree *argo_tree(struct input *input, const struct document *from, const cJSON *source,
                       const char *folder)
{
    const struct selection selection = {.recursive =
                                            cJSON_IsTrue(json_at(source, "directory.recurse")),
                                        .include = json_string(source, "directory.include"),
                                        .exclude = json_string(source, "directory.exclude")};
    struct tree *tree = tree_at(input, folder, from->origin->argument);

    return tree ? tree : tree_of_manifests(input, folder, selection, from->origin->argument);
}

static void read_folder(struct input *input, struct folder_install *install, const cJSON *source,
                        const char *folder)
{
    static const char *const keys[] = {"patches", "namePrefix", "nameSuffix", "namespace", NULL};
    const struct document *from = install->from;
    const cJSON *kustomize = json_member(source, "kustomize");
    struct strings images = json_strings(input->arena, kustomize, "images");

    install->changes = json_new_object(input->arena);
    install->namespace = json_string(from->tree, "spec.destination.namespace");
    install->tree = folder ? argo_tree(input, from, source, folder) : NULL;
    install->needs_kustomize = install->tree && install->tree->file;
    folder_add_changes(input, install, kustomize, keys);
    cJSON *list = images.count > 0 ? json_add_array(install->changes, "images") : NULL;
    VEC_EACH (const char *const, image, &images)
        add_image(input->arena, list, *image);

    install->named =
        sign_or(sign_or(sign_in_name(input, from->name), sign_in_path(input, install->path)),
                sign_or(sign_in_tree(input, source, SIGN_INSTALL | (folder ? 0 : SIGN_ADDON)),
                        sign_in_tree(input, install->changes, SIGN_INSTALL)));
    if (!folder)
        install->named =
            sign_or(install->named, sign_in_name(input, json_string(source, "repoURL")));
    install->obstacle = text_or(obstacle_in(input, from, source, folder), install->obstacle);
}

static void read_source(struct input *input, const struct document *application,
                        const cJSON *source, struct installs *installs)
{
    struct arena *arena = input->arena;
    const char *url = text_or(json_string(source, "repoURL"), "");
    const char *path = json_string(source, "path");
    const char *chart = text_or(json_string(source, "chart"), NULL);
    bool is_artifact =
        !chart && text_starts_with(url, "oci://") && text_equal(text_or(path, "."), ".");
    const char *folder =
        !chart && path ? repository_find(input, application->origin, url, path) : NULL;

    folder = path_is_folder(folder) ? folder : NULL;
    if (chart || is_artifact || (folder && !tree_at(input, folder, 0) && chart_at(input, folder))) {
        struct chart_install *install = VEC_PUSH(arena, &installs->charts);
        *install =
            (struct chart_install){.from = application,
                                   .folder = folder,
                                   .chart = is_artifact ? url : chart,
                                   .version = json_string(source, "targetRevision"),
                                   .obstacle = obstacle_in(input, application, source, folder)};
        /* Argo CD writes a registry without its scheme. */
        if (chart)
            install->repository = strstr(url, "://") ? url : arena_printf(arena, "oci://%s", url);
        if (json_member(source, "targetRevision") && !install->version)
            chart_refuse(input, install, "its targetRevision needs quotes");
        read_helm(input, install, source);
    } else if (path) {
        struct folder_install *install = VEC_PUSH(arena, &installs->folders);
        *install = (struct folder_install){.from = application, .path = path};
        read_folder(input, install, source, folder);
    }
}

const cJSON *argo_single_source(const cJSON *spec)
{
    const cJSON *source = json_member(spec, "source");
    return source ? source : json_at(spec, "sourceHydrator.drySource");
}

void store_argo_read_application(struct input *input, const struct document *application,
                           struct installs *installs)
{
    const cJSON *sources = json_array(application->tree, "spec.sources");
    const cJSON *source;

    cJSON_ArrayForEach (source, sources)
        read_source(input, application, source, installs);
    if (cJSON_GetArraySize(sources) == 0)
        read_source(input, application, argo_single_source(json_member(application->tree, "spec")),
                    installs);
}
