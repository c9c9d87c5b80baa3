/* A chart's source in a folder: whether it, or a chart that it wraps, installs an autoscaler. */
#include "install.h"
#include "signs.h"

#include <string.h>
#include <sys/stat.h>

static void read_templates(struct input *input, struct chart_source *chart, const char *folder,
                           bool *has_workload)
{
    struct arena scratch = {0};
    struct strings entries = path_entries(&scratch, folder);

    VEC_EACH (const char *const, entry, &entries) {
        struct stat status;
        if (lstat(*entry, &status) == 0 && S_ISDIR(status.st_mode)) {
            read_templates(input, chart, *entry, has_workload);
        } else if (path_is_file(*entry)) {
            const char *text = store_file_text(input, &scratch, *entry, NULL);
            bool makes_references = strstr(text, "helm.toolkit.fluxcd.io/") ||
                                    (strstr(text, "argoproj.io/") && strstr(text, "repoURL"));
            chart->makes_references |= makes_references;
            chart->component = sign_or(
                chart->component,
                sign_in_text(input, text, SIGN_INSTALL | (makes_references ? SIGN_NAME : 0)));
            /* A template that says no kind takes its whole object from a library chart. */
            *has_workload |=
                strstr(text, "containers") || strstr(text, "kind: Deployment") ||
                (store_path_is_manifest(*entry) && strstr(text, "include ") && !strstr(text, "kind:"));
        }
    }
    arena_free(&scratch);
}

static void read_dependencies(struct input *input, struct chart_source *chart, const cJSON *owner)
{
    const cJSON *dependencies = json_array(owner, "dependencies");
    const cJSON *dependency;

    cJSON_ArrayForEach (dependency, dependencies) {
        const char *name = json_string(dependency, "name");
        chart->component = sign_or(chart->component, sign_in_name(input, name));
        if (!chart_is_other_software(input, name))
            chart->component =
                sign_or(chart->component, sign_in_name(input, json_string(dependency, "alias")));
    }
}

static const cJSON *first_document(struct input *input, const char *folder, const char *name)
{
    struct file *file = file_at(input, path_join(input->arena, folder, name));
    if (!file)
        return NULL;
    file_parse(input, file);
    return file->trees.count > 0 ? file->trees.items[0] : NULL;
}

struct chart_source *chart_at(struct input *input, const char *folder)
{
    struct arena *arena = input->arena;
    struct chart_source *chart = map_get(&input->charts_by_path, folder);
    bool has_workload = false;

    if (chart || !path_is_file(path_join(arena, folder, "Chart.yaml")))
        return chart;
    chart = arena_alloc(arena, sizeof *chart);
    *chart = (struct chart_source){.folder = folder,
                                   .metadata = first_document(input, folder, "Chart.yaml")};
    map_put(arena, &input->charts_by_path, folder, chart);

    read_dependencies(input, chart, chart->metadata);
    read_dependencies(input, chart, first_document(input, folder, "requirements.yaml"));
    read_templates(input, chart, path_join(arena, folder, "templates"), &has_workload);
    /* A chart of NodePools is often called karpenter. */
    if (has_workload || !chart->metadata)
        chart->component =
            sign_or(chart->component,
                    sign_in_name(input, text_or(json_string(chart->metadata, "name"), folder)));

    if (!cJSON_IsObject(chart->metadata))
        chart->component =
            sign_or(chart->component,
                    sign_in_file(input, path_join(arena, folder, "Chart.yaml"), SIGN_NAME));

    struct strings entries = path_entries(arena, folder);
    VEC_EACH (const char *const, entry, &entries)
        if (!chart->component && text_starts_with(text_base_name(*entry), "values"))
            chart->component = sign_in_file(
                input, *entry, SIGN_INSTALL | (chart->makes_references ? SIGN_NAME : 0));

    entries = path_entries(arena, path_join(arena, folder, "charts"));
    VEC_EACH (const char *const, entry, &entries) {
        const char *real = path_real(arena, *entry);
        const struct chart_source *inner = path_is_folder(real) ? chart_at(input, real) : NULL;
        chart->component =
            sign_or(chart->component, inner ? inner->component : sign_in_name(input, *entry));
    }
    return chart;
}
