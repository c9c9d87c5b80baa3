#include "tree.h"

#include "signs.h"

#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>

static const char *const file_names[] = {"kustomization.yaml", "kustomization.yml",
                                         "Kustomization"};

static struct tree *load(struct input *input, const char *folder, size_t argument, int depth);

bool store_path_is_kustomization(const char *path)
{
    for (size_t i = 0; i < COUNT_OF(file_names); i++)
        if (text_equal(text_base_name(path), file_names[i]))
            return true;
    return false;
}

static struct file *use_file(struct input *input, const char *path, size_t argument)
{
    struct file *file = file_at(input, path);
    if (file && !file->is_input && !file->parsed)
        file->argument = argument;
    return file;
}

static void add_resource(struct input *input, struct tree *tree, struct file *file)
{
    file_mark(input, &file->is_resource);
    file->listings++;
    file_parse(input, file);
    *VEC_PUSH(input->arena, &tree->resources) = file;
}

static const char *entry_path(struct input *input, const struct tree *tree, const char *entry)
{
    return *entry == '/' ? entry : path_join(input->arena, tree->folder, entry);
}

void tree_refuse_depth(struct input *input, const char *path)
{
    input->unread = arena_printf(
        input->arena, "at %s, kustomizations are nested deeper than the limit of %d levels", path,
        TREE_MAX_DEPTH);
}

static void add_base(struct input *input, struct tree *tree, struct tree *base)
{
    base->is_base = true;
    if (base->height >= TREE_MAX_DEPTH) {
        tree_refuse_depth(input, tree->file->path);
        return;
    }
    if (base->height >= tree->height)
        tree->height = base->height + 1;
    *VEC_PUSH(input->arena, &tree->bases) = base;
}

static void add_entries(struct input *input, struct tree *tree, const char *key, int depth)
{
    struct strings entries = json_strings(input->arena, tree->spec, key);
    size_t argument = tree->file->argument;

    VEC_EACH (const char *const, entry, &entries) {
        const char *path = entry_path(input, tree, *entry);
        struct file *file = use_file(input, path, argument);
        struct tree *base = file ? NULL : load(input, path, argument, depth + 1);
        if (file) {
            add_resource(input, tree, file);
        } else if (base && base != tree) {
            add_base(input, tree, base);
        } else {
            strings_add(input->arena, &tree->elsewhere, *entry);
        }
    }
}

/* Many fields name files, and more may come, so any string that is a file's path counts. */
static void add_settings(struct input *input, struct tree *tree, const cJSON *node)
{
    const char *text = cJSON_GetStringValue(node);
    if (text && !strchr(text, '\n')) {
        /* A generator's file may be written KEY=PATH. */
        const char *path = strchr(text, '=') ? strchr(text, '=') + 1 : text;
        struct file *file = use_file(input, entry_path(input, tree, path), tree->file->argument);
        if (file) {
            file_mark(input, &file->is_setting);
            *VEC_PUSH(input->arena, &tree->settings) = file;
        }
    }
    for (const cJSON *child = node->child; child; child = child->next)
        if (node != tree->spec || !text_equal(child->string, "resources"))
            add_settings(input, tree, child);
}

static struct tree *load(struct input *input, const char *folder, size_t argument, int depth)
{
    struct arena *arena = input->arena;
    const char *real = path_real(arena, folder);
    struct tree *tree = real ? map_get(&input->trees_by_path, real) : NULL;
    struct file *file = NULL;

    if (tree || !real)
        return tree;
    for (size_t i = 0; i < COUNT_OF(file_names) && !file; i++)
        file = use_file(input, path_join(arena, real, file_names[i]), argument);
    if (file && depth > TREE_MAX_DEPTH)
        tree_refuse_depth(input, file->path);
    if (!file || depth > TREE_MAX_DEPTH)
        return NULL;

    tree = arena_alloc(arena, sizeof *tree);
    map_put(arena, &input->trees_by_path, real, tree);
    file_parse(input, file);
    *tree = (struct tree){.folder = real, .file = file};
    if (file->trees.count == 0 || !cJSON_IsObject(file->trees.items[0]))
        return tree;
    tree->spec = file->trees.items[0];
    /* A Flux Kustomization is often saved under this name too. */
    if (text_starts_with(json_string(tree->spec, "apiVersion"), "kustomize.toolkit.")) {
        map_put(arena, &input->trees_by_path, real, NULL);
        return NULL;
    }
    tree->is_component = text_equal(json_string(tree->spec, "kind"), "Component");
    add_entries(input, tree, "resources", depth);
    add_entries(input, tree, "bases", depth);
    add_entries(input, tree, "components", depth);
    add_settings(input, tree, tree->spec);
    return tree;
}

struct tree *tree_at(struct input *input, const char *folder, size_t argument)
{
    return load(input, folder, argument, 0);
}

struct tree *tree_of_file(struct input *input, const struct file *file)
{
    if (!store_path_is_kustomization(file->real))
        return NULL;
    return tree_at(input, path_folder(input->arena, file->real), file->argument);
}

bool tree_stands_alone(const struct tree *tree)
{
    return !tree->is_base && !tree->is_claimed && !tree->is_built && !tree->is_component;
}

/* A pattern is one glob, or several as {a,b}. */
static bool matches(struct arena *arena, const char *pattern, const char *path)
{
    bool several = *pattern == '{' && text_ends_with(pattern, "}");
    struct strings globs = text_split(
        arena, several ? arena_strndup(arena, pattern + 1, strlen(pattern) - 2) : pattern, ',');
    VEC_EACH (const char *const, glob, &globs)
        if (fnmatch(*glob, path, 0) == 0)
            return true;
    return false;
}

static bool is_selected(struct arena *arena, const struct selection *selection, const char *path)
{
    if (!store_path_is_manifest(path) ||
        (selection->with_kustomizations && text_ends_with(path, ".json")))
        return false;
    return (text_is_empty(selection->include) || matches(arena, selection->include, path)) &&
           (text_is_empty(selection->exclude) || !matches(arena, selection->exclude, path));
}

static void add_manifests(struct input *input, struct tree *tree, const char *folder,
                          const struct selection *selection, size_t argument)
{
    struct strings entries = path_entries(input->arena, folder);

    VEC_EACH (const char *const, entry, &entries) {
        struct stat status;
        if (lstat(*entry, &status) == 0 && S_ISDIR(status.st_mode)) {
            struct tree *base =
                selection->with_kustomizations ? tree_at(input, *entry, argument) : NULL;
            if (base)
                *VEC_PUSH(input->arena, &tree->bases) = base;
            else if (selection->recursive)
                add_manifests(input, tree, *entry, selection, argument);
        } else if (text_ends_with(*entry, ".jsonnet")) {
            tree->has_jsonnet |= !selection->with_kustomizations;
        } else if (is_selected(input->arena, selection, *entry + strlen(tree->folder) + 1)) {
            struct file *file = use_file(input, *entry, argument);
            if (!file)
                continue;
            file_parse(input, file);
            if (file->component ||
                (file->trees.count > 0 && json_string(file->trees.items[0], "kind")))
                add_resource(input, tree, file);
        }
    }
}

struct tree *tree_of_manifests(struct input *input, const char *folder, struct selection selection,
                               size_t argument)
{
    const char *key = arena_printf(input->arena, "%d%d\n%s\n%s\n%s", selection.recursive,
                                   selection.with_kustomizations, text_or(selection.include, ""),
                                   text_or(selection.exclude, ""), folder);
    struct tree *tree = map_get(&input->trees_by_path, key);

    if (!tree) {
        tree = arena_alloc(input->arena, sizeof *tree);
        tree->folder = folder;
        map_put(input->arena, &input->trees_by_path, key, tree);
        map_put(input->arena, &input->plain_trees_by_path, folder, tree);
        add_manifests(input, tree, folder, &selection, argument);
    }
    return tree;
}

static void collect_files(struct input *input, const struct files *files, struct files *into)
{
    VEC_EACH (struct file *const, file, files) {
        if ((*file)->visit != input->visit)
            *VEC_PUSH(input->arena, into) = *file;
        (*file)->visit = input->visit;
    }
}

static void collect(struct input *input, struct tree *tree, struct contents *contents)
{
    if (tree->visit == input->visit)
        return;
    tree->visit = input->visit;
    *VEC_PUSH(input->arena, &contents->trees) = tree;
    collect_files(input, &tree->resources, &contents->resources);
    VEC_EACH (struct tree *const, base, &tree->bases)
        collect(input, *base, contents);
}

struct contents tree_contents(struct input *input, struct tree *tree)
{
    struct contents contents = {0};

    input->visit++;
    collect(input, tree, &contents);
    VEC_EACH (struct tree *const, each, &contents.trees)
        collect_files(input, &(*each)->settings, &contents.settings);
    return contents;
}

static const struct component *sign_in_chart(const struct input *input, const cJSON *chart)
{
    const char *name = json_string(chart, "name");
    const char *release =
        chart_is_other_software(input, name) ? NULL : json_string(chart, "releaseName");
    return sign_or(sign_in_name(input, name), sign_in_name(input, release));
}

const struct component *helm_charts_component(struct input *input, const struct tree *tree)
{
    const cJSON *spec = tree->spec;
    const cJSON *charts = json_array(spec, "helmCharts");
    const struct component *found = sign_or(
        sign_in_tree(input, charts, SIGN_INSTALL),
        sign_in_tree(input, json_member(spec, "helmChartInflationGenerator"), SIGN_INSTALL));
    const cJSON *chart;

    cJSON_ArrayForEach (chart, charts)
        found = sign_or(found, sign_in_chart(input, chart));
    if (!json_member(spec, "generators"))
        return found;
    VEC_EACH (struct file *const, file, &tree->settings) {
        file_parse(input, *file);
        VEC_EACH (const cJSON *const, generator, &(*file)->trees)
            if (text_equal(json_string(*generator, "kind"), "HelmChartInflationGenerator"))
                found = sign_or(found, sign_in_chart(input, *generator));
    }
    return found;
}

bool contents_use(const struct contents *contents, const char *key)
{
    VEC_EACH (struct tree *const, tree, &contents->trees) {
        const cJSON *list = json_member((*tree)->spec, key);
        if (list && list->child)
            return true;
    }
    return false;
}
