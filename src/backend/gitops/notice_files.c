/* Files that are no manifests, and that nothing here renders: charts, templates and Terraform. */
#include "notice.h"
#include "signs.h"

#include <string.h>

#define TERRAFORM_STEP                                                                            \
    "check the cluster, or pipe the output of helm template, with the same chart and values, to " \
    "-f -"

static bool is_terraform(const char *path)
{
    return text_ends_with(path, ".tf") || text_ends_with(path, ".tofu") ||
           text_ends_with(path, ".tf.json") || text_ends_with(path, ".tfvars") ||
           text_ends_with(path, "terragrunt.hcl");
}

static bool is_helmfile(const char *path)
{
    return (text_starts_with(text_base_name(path), "helmfile") || strstr(path, "/helmfile.d/")) &&
           (store_path_is_manifest(path) || text_ends_with(path, ".gotmpl"));
}

/* Such as a.yaml.j2, which some other tool turns into manifests. */
static bool is_template(const char *path)
{
    static const char *const endings[] = {".gotmpl", ".j2",       ".jinja", ".jinja2", ".template",
                                          ".tftpl",  ".envsubst", ".tmpl",  ".tpl",    ".jsonnet"};
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (text_ends_with(path, endings[i]))
            return !strstr(path, ".md.");
    return false;
}

static bool is_chart(const char *path)
{
    return text_equal(text_base_name(path), "Chart.yaml");
}

bool path_is_noticed(const char *path)
{
    return is_terraform(path) || is_helmfile(path) || is_template(path) ||
           store_path_is_kustomization(path);
}

static void exclude(struct input *input, struct file *file)
{
    file_mark(input, &file->is_setting);
    manifests_exclude(input->manifests, file->real);
}

/* Whether it is part of a chart's source, and not just a file that lies beside one. */
static bool is_in_chart(struct input *input, const struct file *file)
{
    struct arena *arena = input->arena;
    const char *name = text_base_name(file->real);

    if (is_chart(name) || text_starts_with(name, "values") || text_equal(name, "requirements.yaml"))
        if (map_get(&input->charts_by_path, path_folder(arena, file->real)))
            return true;
    for (const char *slash = file->real; (slash = strchr(slash + 1, '/'));)
        if ((text_starts_with(slash, "/templates/") || text_starts_with(slash, "/ci/")) &&
            map_get(&input->charts_by_path,
                    arena_strndup(arena, file->real, (size_t)(slash - file->real))))
            return true;
    return false;
}

void notice_exclude_files(struct input *input)
{
    VEC_EACH (struct file *const, file, &input->files) {
        const struct tree *tree = tree_of_file(input, *file);
        /* Whether an invalid one matters is decided with the others. */
        if (tree && !tree->spec)
            exclude(input, *file);
        if (is_chart((*file)->real))
            chart_at(input, path_folder(input->arena, (*file)->real));
    }
    VEC_EACH (struct file *const, each, &input->files) {
        struct file *file = *each;
        if (file->is_resource)
            continue;
        if (file->is_setting)
            file_parse(input, file);
        /* A whole autoscaler that a generator reads is still judged as it stands. */
        if ((file->is_setting && !file->component) || is_terraform(file->real) ||
            is_helmfile(file->real) || is_in_chart(input, file))
            exclude(input, file);
    }
}

/* A chart below charts/ is fetched for the chart or the kustomization above, which speaks for it.
 */
static bool is_fetched(struct input *input, const char *folder)
{
    for (const char *slash = folder; (slash = strstr(slash + 1, "/charts/"));) {
        const char *above = arena_strndup(input->arena, folder, (size_t)(slash - folder));
        const struct tree *tree = map_get(&input->trees_by_path, above);
        if (map_get(&input->charts_by_path, above) ||
            (tree && json_member(tree->spec, "helmCharts")))
            return true;
    }
    return false;
}

static void notice_chart_source(struct input *input, const struct file *file)
{
    struct arena *arena = input->arena;
    const struct chart_source *chart = chart_at(input, path_folder(arena, file->real));

    if (!chart->component || chart->is_claimed || is_fetched(input, chart->folder))
        return;
    const char *shown = path_shown(input, chart->folder);
    const char *folder = text_shell_quote(
        arena, *shown == '.' || *shown == '/' ? shown : arena_printf(arena, "./%s", shown));
    /* Its progress would spoil the manifests, so it is a command of its own. */
    const char *fetch = json_array(chart->metadata, "dependencies")
                            ? arena_printf(arena, "helm dependency update %s && ", folder)
                            : "";
    notice_add(input, (struct location){file->path, 1},
               arena_printf(arena, "%shelm template %s | %s", fetch, folder,
                            notice_command(input, "-f -")),
               "The chart of %s installs %s, and was not rendered. Give helm your own values and "
               "namespace.",
               file->path, chart->component->name);
}

static void notice_helmfile(struct input *input, const struct file *file)
{
    const struct component *component = sign_in_file(input, file->real, SIGN_INSTALL);
    if (component)
        notice_add(
            input, (struct location){file->path, 1},
            arena_printf(input->arena, "helmfile --file %s template | %s",
                         text_shell_quote(input->arena, file->path), notice_command(input, "-f -")),
            "The helmfile %s installs %s, and was not rendered.", file->path, component->name);
}

static void notice_template(struct input *input, const struct file *file)
{
    const char *stem =
        arena_strndup(input->arena, file->real, (size_t)(strrchr(file->real, '.') - file->real));
    const struct file *output = map_get(&input->files_by_path, stem);

    /* One that -f names is read as it stands, and one beside its output needs no reading. */
    if (file->is_setting || file->is_resource || file->is_named || (output && output->is_input))
        return;
    const struct component *component = sign_in_file(input, file->real, SIGN_INSTALL);
    if (component)
        notice_add(input, (struct location){file->path, 1}, NULL,
                   "The template %s installs %s, and was not rendered. Pipe its output to -f -.",
                   file->path, component->name);
}

/* Tells whether the file plainly installs an autoscaler. */
static bool notice_terraform(struct input *input, const struct file *file)
{
    const struct component *component = sign_in_file(input, file->real, SIGN_INSTALL | SIGN_SWITCH);
    if (component)
        notice_add(input, (struct location){file->path, 1}, input->options->command,
                   "Terraform installs %s in %s, and is not read: " TERRAFORM_STEP ".",
                   component->name, file->path);
    return component;
}

void notice_hint_terraform(const struct input *input, struct error *error)
{
    VEC_EACH (struct file *const, file, &input->files)
        if (is_terraform((*file)->real))
            error_set_hint(error, "Terraform files are not read: " TERRAFORM_STEP);
}

bool notice_files(struct input *input, struct error *error)
{
    const struct file *terraform = NULL;
    bool installs = false;

    VEC_EACH (struct file *const, each, &input->files) {
        const struct file *file = *each;
        if (is_chart(file->real)) {
            notice_chart_source(input, file);
        } else if (is_helmfile(file->real)) {
            notice_helmfile(input, file);
        } else if (strstr(file->real, "/.terraform/")) {
            continue;
        } else if (is_template(file->real)) {
            notice_template(input, file);
        } else if (is_terraform(file->real)) {
            terraform = terraform ? terraform : file;
            installs |= notice_terraform(input, file);
        }
    }
    if (!terraform || installs)
        return true;
    if (input->documents_seen == 0 && input->reported == 0) {
        error_set(error, "the files hold no Kubernetes object");
        notice_hint_terraform(input, error);
        return false;
    }
    manifests_add_diagnostic(
        input->manifests, NULL, DIAGNOSTIC_TERRAFORM,
        "Terraform files are not read. If they install an autoscaler, " TERRAFORM_STEP ".")
        ->location = (struct location){terraform->path, 1};
    return true;
}
