/* A source of an Application that is a chart. */
#include "argo.h"

#include "drarbac/base/path.h"

#include <string.h>

/* The source that a path such as $values/a.yaml begins with, or NULL. */
static const cJSON *source_named_by(struct draft *draft, const char *path)
{
    const cJSON *sources = json_array(draft->spec, "sources");
    const char *name = arena_strndup(draft->arena, path, strcspn(path, "/"));
    const cJSON *source;

    cJSON_ArrayForEach (source, sources)
        if (*name == '$' && text_equal(json_string(source, "ref"), name + 1))
            return source;
    return NULL;
}

/* The file of the checkout that a path means; NULL after refusing it, or if it may be missing. */
static struct file *find_file(struct draft *draft, const cJSON *source, const char *folder,
                              const char *written, bool is_optional)
{
    const struct checkout *checkout = draft->reference->checkout;
    const cJSON *other = source_named_by(draft, written);
    const char *path = argo_expand(draft, other ? written + strcspn(written, "/") : written);
    const char *real = NULL;
    enum resolution resolution = RESOLVED_OUTSIDE;

    if (strstr(path, "://") || strpbrk(path, "*?[")) {
        DRAFT_REFUSE(draft, "one of its value files is a URL or a pattern");
        return NULL;
    }
    /* A path from the root is looked for by its first folder, as the file itself may be missing. */
    if (other && *path)
        folder = argo_locate(draft, other,
                             arena_strndup(draft->arena, path, 1 + strcspn(path + 1, "/"))) ||
                         argo_locate(draft, other, ".")
                     ? draft->root
                     : NULL;
    else if (*path == '/')
        folder = argo_locate(draft, source, text_or(json_string(source, "path"), ".")) ? draft->root
                                                                                       : NULL;
    if (folder)
        resolution =
            checkout_resolve(draft->arena, checkout, folder, path + strspn(path, "/"), &real);
    if (resolution == RESOLVED && path_is_file(real))
        return input_file(draft->graph->input, checkout, real);
    if (resolution != RESOLVED_TO_NOTHING || !is_optional)
        DRAFT_REFUSE(draft, "its value file %s is not in this checkout", written);
    return NULL;
}

static void add_value_file(struct draft *draft, const cJSON *source, const char *folder,
                           const char *path)
{
    struct recipe *recipe = draft->recipe;
    bool is_optional = cJSON_IsTrue(json_at(source, "helm.ignoreMissingValueFiles"));
    bool names_source = *path == '$' && !text_starts_with(path + 1 + (path[1] == '{'), "ARGOCD_");

    if (!folder && !names_source && !strstr(path, "://")) {
        *VEC_PUSH(draft->arena, &recipe->values) = (struct values_layer){
            .form = VALUES_IN_CHART, .text = argo_expand(draft, path), .is_optional = is_optional};
        return;
    }
    if (names_source && !source_named_by(draft, path))
        DRAFT_REFUSE(draft, "its value file %s is not in any of its sources", path);
    struct file *file = find_file(draft, source, folder, path, is_optional);
    if (file)
        recipe_add_values_file(draft->graph, draft->arena, recipe, &recipe->values, file);
}

/* As Argo CD passes it: a comma is part of the value, except in a list written {a,b}. */
static void add_parameter(struct draft *draft, const cJSON *parameter, enum values_form form)
{
    const char *value = argo_expand(draft, text_or(draft_text(draft, parameter, "value"), ""));
    bool is_list = *value == '{' && text_ends_with(value, "}");
    struct buf setting = {0};

    buf_printf(&setting, "%s=", text_or(json_string(parameter, "name"), ""));
    for (const char *at = value; *at; at++) {
        if (*at == ',' && !is_list && (at == value || at[-1] != '\\'))
            buf_add_char(&setting, '\\');
        buf_add_char(&setting, *at);
    }
    *VEC_PUSH(draft->arena, &draft->recipe->values) =
        (struct values_layer){.form = form, .text = buf_take(&setting, draft->arena)};
}

static void add_file_parameter(struct draft *draft, const cJSON *source, const char *folder,
                               const cJSON *parameter)
{
    struct arena *arena = draft->arena;
    struct file *file =
        find_file(draft, source, folder, text_or(json_string(parameter, "path"), ""), false);

    if (!file)
        return;
    part_link(arena, draft->recipe->whole, part_of_file(draft->graph, file, PART_SETTING), false);
    *VEC_PUSH(arena, &draft->recipe->values) = (struct values_layer){
        .form = VALUES_SET_TREE,
        .text = text_or(json_string(parameter, "name"), ""),
        .tree = json_adopt(
            arena, must_allocate(cJSON_CreateString(file_text(draft->graph->input, arena, file))))};
}

/* In Helm's order: files, then --set, --set-string and --set-file. */
static void read_values(struct draft *draft, const cJSON *source, const char *folder)
{
    const cJSON *helm = json_member(source, "helm");
    const struct strings files = draft_texts(draft, helm, "valueFiles");
    const cJSON *parameters = draft_list(draft, helm, "parameters");
    const cJSON *file_parameters = draft_list(draft, helm, "fileParameters");
    const cJSON *parameter;

    VEC_EACH (const char *const, file, &files)
        add_value_file(draft, source, folder, *file);
    /* Where both are set, `values` is not merged but ignored. */
    draft_add_values(
        draft, json_member(helm, json_member(helm, "valuesObject") ? "valuesObject" : "values"));
    cJSON_ArrayForEach (parameter, parameters)
        if (!cJSON_IsTrue(json_member(parameter, "forceString")))
            add_parameter(draft, parameter, VALUES_SET);
    cJSON_ArrayForEach (parameter, parameters)
        if (cJSON_IsTrue(json_member(parameter, "forceString")))
            add_parameter(draft, parameter, VALUES_SET_STRING);
    cJSON_ArrayForEach (parameter, file_parameters)
        add_file_parameter(draft, source, folder, parameter);
}

static void read_remote_chart(struct draft *draft, const cJSON *source)
{
    const char *url = text_or(json_string(source, "repoURL"), "");
    struct remote_chart *chart = &draft->recipe->chart;

    chart->version = draft_text(draft, source, "targetRevision");
    /* With this scheme the URL is the chart's whole address. Without any, it is a registry. */
    if (text_starts_with(url, "oci://")) {
        chart->name = url;
        draft_suspect(draft, mention_in_name(draft->focus, json_string(source, "chart")));
    } else {
        chart->name = json_string(source, "chart");
        chart->repository = strstr(url, "://") ? url : arena_printf(draft->arena, "oci://%s", url);
    }
}

void argo_read_helm(struct draft *draft, const cJSON *source, const char *folder)
{
    struct recipe *recipe = draft->recipe;

    if (!folder)
        read_remote_chart(draft, source);
    else if (!draft_use_chart(draft, folder))
        draft_miss(draft, NULL,
                   arena_printf(draft->arena, "%s/Chart.yaml", json_string(source, "path")));
    recipe->release = text_or(draft_text(draft, source, "helm.releaseName"), recipe->name);
    recipe->release_namespace = draft_text(draft, source, "helm.namespace");
    recipe->kube_version = draft_text(draft, source, "helm.kubeVersion");
    recipe->api_versions = draft_texts(draft, source, "helm.apiVersions");
    read_values(draft, source, folder);
    draft_finish_chart(draft);
}
