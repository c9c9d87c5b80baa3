/* `kustomize build`, or else `kubectl kustomize`. */
#include "signs.h"
#include "tools.h"

#include "drarbac/base/process.h"

#include <string.h>

static bool holds_a_flag(const cJSON *chart)
{
    const cJSON *field;
    cJSON_ArrayForEach (field, chart)
        if (text_starts_with(cJSON_GetStringValue(field), "-") && !strchr(field->valuestring, '\n'))
            return true;
    return false;
}

/* Kustomize hands these words to git and helm as they are. */
static bool check_words(const struct tree *tree, struct error *error)
{
    const cJSON *charts = json_array(tree->spec, "helmCharts");
    const cJSON *chart;
    bool found = false;

    VEC_EACH (const char *const, entry, &tree->elsewhere)
        found |= **entry == '-' || strstr(*entry, "=-") || strstr(*entry, "=%2");
    cJSON_ArrayForEach (chart, charts)
        found |= holds_a_flag(chart);
    return !found || FAIL(error,
                          "%s has a chart or a remote resource with a word that begins "
                          "with \"-\", which a program would take for a flag",
                          tree->file->path);
}

static bool are_allowed(struct input *input, const struct provenance *origin,
                        const struct files *files, const struct tree *tree, bool *outside)
{
    VEC_EACH (struct file *const, file, files) {
        if (tree->file && path_is_within((*file)->real, tree->folder))
            continue;
        *outside = true;
        if (!repository_allows(input, origin, (*file)->real))
            return false;
    }
    return true;
}

/*
 * Flux lets a kustomization list files outside its own folder. So do we, if every file that it can
 * name is known, and lies in the repository.
 */
static bool may_read_outside(struct input *input, const struct provenance *origin,
                             const struct contents *contents)
{
    bool outside = false;

    VEC_EACH (struct tree *const, each, &contents->trees)
        if ((*each)->elsewhere.count > 0 || ((*each)->file && !(*each)->spec) ||
            !are_allowed(input, origin, &(*each)->resources, *each, &outside) ||
            !are_allowed(input, origin, &(*each)->settings, *each, &outside))
            return false;
    return outside && !contents_use(contents, "transformers") &&
           !contents_use(contents, "generators") && !contents_use(contents, "validators") &&
           !contents_use(contents, "helmCharts");
}

/*
 * Flux and Argo CD edit the kustomization, where we lay another over it. These are the cases in
 * which that is not the same.
 */
static const char *overlay_obstacle(struct input *input, const struct folder_install *install)
{
    const cJSON *own = install->tree->spec;
    const cJSON *images = json_array(own, "images");
    const cJSON *added = json_array(install->changes, "images");
    const cJSON *patches = json_array(install->changes, "patches");
    const cJSON *image;

    if ((json_member(own, "namePrefix") && json_member(install->changes, "namePrefix")) ||
        (json_member(own, "nameSuffix") && json_member(install->changes, "nameSuffix")))
        return "both it and its kustomization change the names of objects";
    cJSON_ArrayForEach (image, images) {
        const char *name = json_string(image, "name");
        const cJSON *other;
        if (!sign_in_image(input, name) && !sign_in_image(input, json_string(image, "newName")))
            continue;
        bool clash = patches && strstr(json_compact(input->arena, patches), "image");
        cJSON_ArrayForEach (other, added)
            clash |= text_equal(json_string(other, "name"), name) &&
                     (json_member(image, "newName") || !json_member(other, "newTag"));
        if (clash)
            return "both it and its kustomization change the image";
    }
    return NULL;
}

/* Kustomize takes no absolute path for a folder. */
static void add_path(struct input *input, cJSON *list, const char *overlay, const char *real)
{
    struct buf path = {0};
    for (const char *slash = overlay; (slash = strchr(slash, '/')); slash++)
        buf_add(&path, "../");
    buf_add(&path, real + 1);
    json_add_string(list, NULL, buf_take(&path, input->arena));
}

static const char *write_overlay(struct input *input, const struct folder_install *install,
                                 struct error *error)
{
    struct arena *arena = input->arena;
    const struct tree *tree = install->tree;
    const char *obstacle = overlay_obstacle(input, install);
    const char *folder = obstacle ? NULL : temporary_folder(input, error);

    if (obstacle)
        error_set(error, "%s", obstacle);
    if (!folder)
        return NULL;
    cJSON *spec = json_copy(arena, install->changes);
    cJSON *resources = json_add_array(spec, "resources");
    cJSON *components = json_add_array(spec, "components");
    if (tree->file) {
        add_path(input, resources, folder, tree->folder);
    } else {
        VEC_EACH (struct file *const, file, &tree->resources)
            add_path(input, resources, folder, (*file)->real);
        VEC_EACH (struct tree *const, base, &tree->bases)
            add_path(input, resources, folder, (*base)->folder);
    }
    VEC_EACH (struct tree *const, component, &install->components)
        add_path(input, components, folder, (*component)->folder);
    const char *text = json_compact(arena, spec);
    return temporary_write(path_join(arena, folder, "kustomization.yaml"), text, strlen(text),
                           error)
               ? folder
               : NULL;
}

bool store_kustomize_build(struct input *input, const struct folder_install *install,
                     const struct provenance *origin, struct output *output, struct error *error)
{
    struct arena *arena = input->arena;
    const struct contents contents = tree_contents(input, folder_whole(input, install));
    bool standalone = process_find(arena, "kustomize");
    struct strings words = {0};

    if (!standalone && !process_find(arena, "kubectl"))
        return FAIL(error, "neither kustomize nor kubectl is in PATH");
    VEC_EACH (struct tree *const, tree, &contents.trees)
        if (!check_words(*tree, error))
            return false;
    if (contents_use(&contents, "helmCharts") && !input->options->render)
        return FAIL(error, "it has helmCharts, and helm is run only with --render");

    bool as_it_is = install->tree->file && install->components.count == 0 &&
                    !(install->changes && install->changes->child);
    const char *folder =
        as_it_is ? path_shown(input, install->tree->folder) : write_overlay(input, install, error);
    if (!folder)
        return false;
    strings_add(arena, &words, standalone ? "kustomize" : "kubectl");
    strings_add(arena, &words, standalone ? "build" : "kustomize");
    if (contents_use(&contents, "helmCharts"))
        strings_add(arena, &words, "--enable-helm");
    if (may_read_outside(input, origin, &contents))
        strings_add(arena, &words, "--load-restrictor=LoadRestrictionsNone");
    /* A plain word such as github.com/a/b would be taken for a URL. */
    strings_add(arena, &words,
                *folder == '/' || *folder == '.' ? folder : arena_printf(arena, "./%s", folder));
    return tool_run(input, &words, output, error);
}
