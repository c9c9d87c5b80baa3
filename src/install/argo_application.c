/* Argo CD's Application: its destination, and which tool takes each of its sources. */
#include "argo.h"

#include "drarbac/base/path.h"

#include <string.h>

static const char *cluster_of(struct draft *draft)
{
    static const char *const own[] = {"", "in-cluster", "https://kubernetes.default.svc",
                                      "https://kubernetes.default.svc:443",
                                      "https://kubernetes.default.svc.cluster.local"};
    const char *cluster = text_or(json_string(draft->spec, "destination.server"),
                                  json_string(draft->spec, "destination.name"));

    if (text_ends_with(cluster, "/"))
        cluster = arena_strndup(draft->arena, cluster, strlen(cluster) - 1);
    for (size_t i = 0; i < COUNT_OF(own); i++)
        if (text_equal(text_or(cluster, ""), own[i]))
            return NULL;
    return text_without_credentials(draft->arena, cluster);
}

static void read_doubts(struct draft *draft)
{
    const struct strings options =
        json_strings(draft->arena, draft->spec, "syncPolicy.syncOptions");

    if (text_equal(object_annotation(draft->object, "argocd.argoproj.io/skip-reconcile"), "true"))
        DRAFT_DOUBT(draft, "not reconciled",
                    "it is marked skip-reconcile, so Argo CD does not apply it");
    if (strings_have(&options, "RespectIgnoreDifferences=true"))
        draft_doubt_kept_fields(draft, "ignoreDifferences");
}

/* The source with what the files in its folder say of it. They cannot move it elsewhere. */
static const cJSON *overridden(struct draft *draft, const cJSON *source, const char *folder)
{
    const char *names[] = {
        ".argocd-source.yaml",
        arena_printf(draft->arena, ".argocd-source-%s.yaml", draft->recipe->name)};
    const struct checkout *checkout = draft->reference->checkout;
    cJSON *merged = json_copy(draft->arena, source);

    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *real;
        if (checkout_resolve(draft->arena, checkout, folder, names[i], &real) != RESOLVED)
            continue;
        struct file *file = input_file(draft->graph->input, checkout, real);
        const cJSON *trees = file_trees(draft->graph->input, draft->arena, file);
        if (!trees)
            DRAFT_REFUSE(draft, "%s is not valid YAML", file->path);
        values_merge(merged, trees ? trees->child : NULL);
        part_link(draft->arena, draft->recipe->whole,
                  part_of_file(draft->graph, file, PART_SETTING), false);
        *VEC_PUSH(draft->arena, &draft->recipe->value_places) = (struct location){file->path, 1};
    }
    edits_set(merged, "path", json_string(source, "path"));
    edits_set(merged, "repoURL", json_string(source, "repoURL"));
    draft_check_fields(draft, "ApplicationSource", "its .argocd-source file", merged);
    return merged;
}

static bool is_set(const cJSON *node)
{
    for (const cJSON *child = node ? node->child : NULL; child; child = child->next)
        if (is_set(child) || cJSON_IsTrue(child) || !text_is_empty(cJSON_GetStringValue(child)))
            return true;
    return false;
}

static void read_folder(struct draft *draft, const cJSON *source, const char *folder)
{
    const struct checkout *checkout = draft->reference->checkout;
    bool has_helm = is_set(json_member(source, "helm")) || json_at(source, "helm.valuesObject");
    bool has_kustomize = is_set(json_member(source, "kustomize"));
    bool has_directory = is_set(json_member(source, "directory"));

    if (has_helm + has_kustomize + has_directory > 1)
        DRAFT_REFUSE(draft, "one source has settings of several tools, which Argo CD refuses");
    /* Where no field picks the tool, the folder does. */
    if (!has_helm && !has_kustomize && !has_directory) {
        has_kustomize = part_of_kustomization(draft->graph, checkout, folder);
        has_helm = !has_kustomize && part_of_chart(draft->graph, checkout, folder);
    }
    (has_helm        ? argo_read_helm
     : has_kustomize ? argo_read_kustomize
                     : argo_read_directory)(draft, source, folder);
    /* A plugin may make anything of the folder, so its names count too. */
    if (json_member(source, "plugin"))
        draft_miss(draft, NULL, json_string(source, "path"));
}

static void read_source(const struct reference *reference, const cJSON *source,
                        struct recipes *recipes)
{
    const char *url = json_string(source, "repoURL");
    const char *path = text_or(json_string(source, "path"), NULL);
    bool is_chart = !text_is_empty(json_string(source, "chart")) ||
                    (text_starts_with(url, "oci://") && text_equal(text_or(path, "."), "."));

    /* It only offers its files to the other sources. */
    if (url && !is_chart && !path)
        return;
    struct draft draft = draft_begin(reference, recipes, APPLIER_ARGO_CD);
    draft.recipe->cluster = cluster_of(&draft);
    draft.recipe->namespace = draft_text(&draft, draft.spec, "destination.namespace");
    draft_check_fields(&draft, "ApplicationSource", "its source", source);
    read_doubts(&draft);
    if (!url) {
        gist_add_word(draft.arena, &draft.recipe->whole->gist, draft.recipe->name, TOPIC_WORKLOAD);
        DRAFT_REFUSE(&draft, "it does not say where its source is, so it may be a patch; give its "
                             "kustomization to -k");
    }
    const char *folder = is_chart || !path ? NULL : argo_locate(&draft, source, path);
    if (is_chart)
        argo_read_helm(&draft, source, NULL);
    else if (path_is_folder(folder))
        read_folder(&draft, overridden(&draft, source, folder), folder);
    else
        draft_miss(&draft, url, text_or(path, "."));
}

void argo_read_application(const struct reference *reference, struct recipes *recipes)
{
    const cJSON *spec = json_member(document_tree(reference->arena, reference->document), "spec");
    const cJSON *hydrated = json_at(spec, "sourceHydrator.drySource");
    const cJSON *sources = hydrated ? NULL : json_array(spec, "sources");
    const cJSON *source;

    cJSON_ArrayForEach (source, sources)
        read_source(reference, source, recipes);
    if (cJSON_GetArraySize(sources) == 0)
        read_source(reference, hydrated ? hydrated : json_member(spec, "source"), recipes);
}
