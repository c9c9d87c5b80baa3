/* A chart's source in a folder: whether it, or a chart that it wraps, installs a component. */
#include "drarbac/base/path.h"
#include "drarbac/install/load.h"

#include <string.h>

const cJSON *chart_dependencies(const struct part *chart)
{
    return json_array(chart->spec, "dependencies");
}

const struct component *chart_dependency_component(const struct focus *focus,
                                                   const cJSON *dependency)
{
    const char *name = json_string(dependency, "name");

    return mention_is_of_other_software(focus, name)
               ? NULL
               : mention_or(mention_in_name(focus, name),
                            mention_in_name(focus, json_string(dependency, "alias")));
}

/* Whether a path from the chart's folder is part of its source, and does not just lie beside it. */
static bool is_source(const char *path)
{
    static const char *const beginnings[] = {"Chart.",     "requirements.", "values",
                                             "templates/", "charts/",       "crds/",
                                             "ci/",        "tests/",        "files/"};
    for (size_t i = 0; i < COUNT_OF(beginnings); i++)
        if (text_starts_with(path, beginnings[i]))
            return true;
    return false;
}

static void add_dependency(struct graph *graph, struct part *part, const cJSON *dependency)
{
    struct arena *arena = graph->input->arena;
    const char *repository = json_string(dependency, "repository");
    const char *real;

    if (text_starts_with(repository, "file://") &&
        checkout_resolve(arena, part->checkout, part->real, repository + strlen("file://"),
                         &real) == RESOLVED &&
        part_of_chart(graph, part->checkout, real))
        *VEC_PUSH(arena, &part->links) =
            (struct link){.part = part_of_chart(graph, part->checkout, real), .entry = dependency};
    else
        part->gist.component = mention_or(
            part->gist.component, chart_dependency_component(&graph->input->focus, dependency));
}

static void adopt_requirements(struct input *input, struct part *part, struct file *file)
{
    const cJSON *trees = file_trees(input, input->arena, file);

    if (!part->spec || !trees || chart_dependencies(part))
        return;
    cJSON *spec = json_copy(input->arena, part->spec);
    json_add_copy(spec, "dependencies", json_array(trees->child, "dependencies"));
    part->spec = spec;
}

/* Adds a template to `text`, and tells whether it makes a workload. */
static bool read_template(struct part *part, const char *path, const char *template,
                          struct buf *text)
{
    part->makes_references |= strstr(template, "helm.toolkit.fluxcd.io/") ||
                              strstr(template, "kustomize.toolkit.fluxcd.io/") ||
                              strstr(template, "helm.cattle.io/") ||
                              (strstr(template, "argoproj.io/") && strstr(template, "repoURL"));
    part->makes_bindings |= strstr(template, "RoleBinding") != NULL;
    buf_printf(text, "%s\n", template);
    /* A template that says no kind takes its whole object from a library chart. */
    return strstr(template, "containers") || strstr(template, "kind: Deployment") ||
           (path_is_manifest(path) && strstr(template, "include ") && !strstr(template, "kind:"));
}

/* A template that reads the chart's other files may well put them out as they are. */
static void add_other_manifests(struct input *input, const struct listing *listing,
                                struct buf *text)
{
    VEC_EACH (const struct found_file, found, &listing->files) {
        struct arena scratch = {0};
        if (path_is_manifest(found->path) && strchr(found->path, '/') &&
            (text_starts_with(found->path, "files/") || !is_source(found->path)))
            buf_printf(text, "%s\n", file_text(input, &scratch, found->file));
        arena_free(&scratch);
    }
}

void chart_load(struct graph *graph, struct part *part)
{
    struct input *input = graph->input;
    const struct focus *focus = &input->focus;
    const struct listing *listing = graph_listing(graph, part->checkout, part->real);
    struct buf text = {0};
    bool has_workload = false;
    const cJSON *dependency;

    VEC_EACH (const struct found_file, found, &listing->files) {
        struct arena scratch = {0};
        const char *name = text_base_name(found->path);
        if (!is_source(found->path))
            continue;
        *VEC_PUSH(input->arena, &part->own) = found->file;
        if (text_equal(found->path, "requirements.yaml"))
            adopt_requirements(input, part, found->file);
        else if (strstr(found->path, "templates/") && !text_equal(name, "NOTES.txt"))
            has_workload |=
                read_template(part, name, file_text(input, &scratch, found->file), &text);
        else if (text_starts_with(found->path, "values") || text_equal(name, "values.yaml"))
            buf_printf(&text, "%s\n", file_text(input, &scratch, found->file));
        else if (text_starts_with(found->path, "charts/") &&
                 (text_ends_with(name, ".tgz") || text_equal(name, "Chart.yaml")))
            part->gist.component = mention_or(
                part->gist.component,
                mention_in_name(focus, *name == 'C' ? path_folder(&scratch, found->path) : name));
        arena_free(&scratch);
    }
    if (strstr(buf_text(&text), ".Files"))
        add_other_manifests(input, listing, &text);
    gist_add_text(input->arena, focus, &part->gist, buf_text(&text),
                  SIGNS_OF_TEXT | (part->makes_references ? SIGN_ANY_NAME : 0));
    buf_free(&text);
    cJSON_ArrayForEach (dependency, chart_dependencies(part))
        add_dependency(graph, part, dependency);

    /* A chart of NodePools is often called karpenter. */
    if (has_workload)
        part->gist.component = mention_or(
            part->gist.component,
            mention_in_name(focus, text_or(json_string(part->spec, "name"), part->real)));
    part->obstacle = listing->problem;
    if (!part->spec) {
        part->obstacle = arena_printf(input->arena, "%s is not valid", part->file->path);
        part->leads_anywhere = !file_add_gist(input, part->file, &part->gist, SIGN_ANY_NAME);
    }
}
