/* Flux's HelmRelease and Kustomization. */
#include "install.h"
#include "signs.h"

#include <string.h>

/* The object that `reference` names. If it is missing, that is an obstacle for now. */
static const struct document *follow(struct input *input, struct chart_install *install,
                                     const struct document *from, const cJSON *reference)
{
    const char *problem;
    const struct document *found = document_find(input, from, json_string(reference, "kind"),
                                                 json_string(reference, "namespace"),
                                                 json_string(reference, "name"), &problem);
    if (!found && !install->obstacle) {
        install->obstacle = problem;
        install->obstacle_may_lift = true;
    }
    return found;
}

/* The URL of the GitRepository that `from` takes its files from, if that is in the input. */
static const char *source_url(struct input *input, const struct document *from,
                              const cJSON *reference)
{
    const char *problem;
    const struct document *source = document_find(input, from, json_string(reference, "kind"),
                                                  json_string(reference, "namespace"),
                                                  json_string(reference, "name"), &problem);
    return source && text_equal(source->kind, "GitRepository")
               ? json_string(source->tree, "spec.url")
               : NULL;
}

static void read_chart_spec(struct input *input, struct chart_install *install,
                            const struct document *from, const cJSON *spec)
{
    const cJSON *reference = json_member(spec, "sourceRef");
    const cJSON *files = json_array(spec, "valuesFiles");

    install->chart = json_string(spec, "chart");
    install->version = json_string(spec, "version");
    if (!install->chart) {
        chart_refuse(input, install, "it names no chart");
    } else if (text_equal(json_string(reference, "kind"), "HelmRepository")) {
        const struct document *source = follow(input, install, from, reference);
        install->repository = source ? text_or(json_string(source->tree, "spec.url"), "") : NULL;
        install->plain_http = source && cJSON_IsTrue(json_at(source->tree, "spec.insecure"));
    } else {
        install->folder = repository_find(input, from->origin, source_url(input, from, reference),
                                          install->chart);
        if (!install->folder || !chart_at(input, install->folder)) {
            install->folder = NULL;
            chart_refuse(input, install, "its chart %s is not in this repository", install->chart);
        }
    }
    if (json_member(spec, "version") && !install->version)
        chart_refuse(input, install, "its chart's version is not a string");
    /* They replace the chart's own values, which helm can do only if those come first. */
    if (json_member(spec, "valuesFile") ||
        (files && files->child &&
         (files->child->next || !text_equal(cJSON_GetStringValue(files->child), "values.yaml"))))
        chart_refuse(input, install, "its valuesFiles replace the chart's own values");
}

static void read_oci_repository(struct input *input, struct chart_install *install,
                                const cJSON *spec)
{
    const char *digest = json_string(spec, "ref.digest");

    install->chart = text_or(json_string(spec, "url"), "");
    install->plain_http = cJSON_IsTrue(json_member(spec, "insecure"));
    if (digest)
        install->chart = arena_printf(input->arena, "%s@%s", install->chart, digest);
    else
        install->version = text_or(json_string(spec, "ref.semver"),
                                   text_or(json_string(spec, "ref.tag"), "latest"));
    if (!digest && json_at(spec, "ref.semverFilter"))
        chart_refuse(input, install, "helm cannot apply the semverFilter of its OCIRepository");
}

static void read_chart(struct input *input, struct chart_install *install, const cJSON *spec)
{
    const cJSON *reference = json_member(spec, "chartRef");
    if (!reference) {
        read_chart_spec(input, install, install->from, json_at(spec, "chart.spec"));
        return;
    }
    const struct document *source = follow(input, install, install->from, reference);
    if (!source)
        install->chart = json_string(reference, "name");
    else if (text_equal(source->kind, "OCIRepository"))
        read_oci_repository(input, install, json_member(source->tree, "spec"));
    else if (text_equal(source->kind, "HelmChart"))
        read_chart_spec(input, install, source, json_member(source->tree, "spec"));
    else
        chart_refuse(input, install, "its chart comes from a source of kind %s", source->kind);
}

/* Whether merging `values` could undo what was set at `path`. */
static bool overrides(struct arena *arena, const cJSON *values, const char *path)
{
    struct strings keys = text_split(arena, arena_strndup(arena, path, strcspn(path, "[\\")), '.');
    for (size_t i = 0; i < keys.count && cJSON_IsObject(values); i++) {
        values = cJSON_GetObjectItemCaseSensitive(values, keys.items[i]);
        if (i + 2 == keys.count && strchr(path, '\\'))
            break;
    }
    return values != NULL;
}

/* Helm applies --set last. Releases of Flux differ in that, so a key set twice is no answer. */
static void check_targets(struct input *input, struct chart_install *install,
                          const struct strings *targets, const cJSON *values)
{
    VEC_EACH (const char *const, target, targets)
        if (overrides(input->arena, values, *target))
            chart_refuse(input, install, "both a targetPath and later values set %s", *target);
}

static void add_target(struct input *input, struct chart_install *install, const char *path,
                       const char *text)
{
    size_t length = strlen(text);
    bool quoted = length >= 2 && strchr("'\"", *text) && text[length - 1] == *text;
    strings_add(input->arena, &install->parameters,
                quoted ? arena_printf(input->arena, "--set-string=%s=%.*s", path, (int)(length - 2),
                                      text + 1)
                       : arena_printf(input->arena, "--set=%s=%s", path, text));
}

static void read_values(struct input *input, struct chart_install *install, const cJSON *spec)
{
    const cJSON *references = json_array(spec, "valuesFrom");
    const cJSON *reference;
    struct strings targets = {0};

    cJSON_ArrayForEach (reference, references) {
        if (!text_equal(json_string(reference, "kind"), "ConfigMap")) {
            chart_refuse(input, install, "it takes values from Secret %s, and Secrets are not read",
                         text_or(json_string(reference, "name"), ""));
            continue;
        }
        /* Even an optional one may exist in the cluster. */
        const struct document *map = follow(input, install, install->from, reference);
        const char *key = text_or(json_string(reference, "valuesKey"), "values.yaml");
        const char *target = json_string(reference, "targetPath");
        if (!map || !map->tree)
            continue;
        const cJSON *data = json_member(json_member(map->tree, "data"), key);
        if (!cJSON_IsString(data)) {
            if (data || !cJSON_IsTrue(json_member(reference, "optional")))
                chart_refuse(input, install, "ConfigMap %s has no text under the key %s", map->name,
                             key);
        } else if (!text_is_empty(target)) {
            add_target(input, install, target, data->valuestring);
            strings_add(input->arena, &targets, target);
        } else {
            const cJSON *trees = documents_of_text(input->arena, data->valuestring);
            check_targets(input, install, &targets, trees ? trees->child : NULL);
            chart_add_values(input, install, data);
        }
    }
    check_targets(input, install, &targets, json_member(spec, "values"));
    chart_add_values(input, install, json_member(spec, "values"));
}

void store_flux_read_release(struct input *input, struct chart_install *install)
{
    const struct document *from = install->from;
    const cJSON *spec = json_member(from->tree, "spec");
    const char *target = text_or(json_string(spec, "targetNamespace"), NULL);

    install->namespace = text_or(target, document_namespace(from));
    install->release =
        text_or(json_string(spec, "releaseName"),
                target ? arena_printf(input->arena, "%s-%s", target, from->name) : from->name);
    read_chart(input, install, spec);
    read_values(input, install, spec);
    if (cJSON_GetArraySize(json_array(spec, "postRenderers")) > 0)
        chart_refuse(input, install, "its postRenderers change what the chart makes");
    if (cJSON_IsTrue(json_at(spec, "install.disableHooks")))
        strings_add(input->arena, &install->flags, "--no-hooks");
    if (cJSON_IsTrue(json_at(spec, "install.disableSchemaValidation")))
        strings_add(input->arena, &install->flags, "--skip-schema-validation");
    chart_recognise(input, install);
}

void store_flux_read_kustomization(struct input *input, struct folder_install *install)
{
    static const char *const keys[] = {"images", "patches", "namePrefix", "nameSuffix", NULL};
    const struct document *from = install->from;
    const cJSON *spec = json_member(from->tree, "spec");
    const char *url = source_url(input, from, json_member(spec, "sourceRef"));

    install->path = text_or(json_string(spec, "path"), "./");
    install->named =
        sign_or(sign_or(sign_in_name(input, from->name), sign_in_path(input, install->path)),
                sign_in_tree(input, spec, SIGN_INSTALL));
    install->changes = json_new_object(input->arena);
    install->post_build = json_member(spec, "postBuild");
    install->needs_kustomize = true;

    /* An artifact may well be made from this repository, but not if an autoscaler names it. */
    bool is_foreign = !url && sign_in_name(input, json_string(spec, "sourceRef.name"));
    const char *folder =
        is_foreign ? NULL : repository_find(input, from->origin, url, install->path);
    if (path_is_folder(folder)) {
        install->tree = tree_at(input, folder, from->origin->argument);
        if (!install->tree)
            install->tree = tree_of_manifests(
                input, folder, (struct selection){.recursive = true, .with_kustomizations = true},
                from->origin->argument);
    } else {
        install->named = sign_or(
            install->named, sign_in_name(input, text_or(url, json_string(spec, "sourceRef.name"))));
    }
    folder_add_changes(input, install, spec, keys);
    if (!text_is_empty(json_string(spec, "targetNamespace")))
        json_add_string(install->changes, "namespace", json_string(spec, "targetNamespace"));
    if (json_member(spec, "patchesStrategicMerge") || json_member(spec, "patchesJson6902"))
        install->obstacle = "it has patches in a form that Flux has retired";
}
