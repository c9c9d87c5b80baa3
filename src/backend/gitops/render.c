/* Rendering one thing, and what becomes of its output or its failure. */
#include "render.h"

#include "notice.h"
#include "signs.h"
#include "tools.h"

/* For output that belongs with `outer`, and was asked for at `location`. */
static struct provenance *origin_within(struct input *input, const struct provenance *outer,
                                        struct location location, const char *namespace)
{
    struct provenance *origin = arena_alloc(input->arena, sizeof *origin);
    *origin = (struct provenance){.rendered = true,
                                  .location = location,
                                  .folder = outer->folder,
                                  .environment = outer->environment,
                                  .root = outer->root,
                                  .cluster = outer->cluster,
                                  .namespace = text_or(namespace, input->options->namespace),
                                  .argument = outer->argument};
    return origin;
}

/* For what a reference installs. One Argo CD or Flux may serve many clusters. */
static struct provenance *origin_of_install(struct input *input, const struct document *from,
                                            const char *namespace)
{
    static const char *const paths[] = {"spec.destination.server", "spec.destination.name",
                                        "spec.kubeConfig.secretRef.name"};
    struct provenance *origin = origin_within(input, from->origin, from->location, namespace);

    if (from->form == FORM_APPLICATION && from->origin->file)
        origin->root = arena_printf(
            input->arena, "-f %s",
            text_shell_quote(input->arena, path_shown(input, from->origin->file->real)));
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        origin->cluster = text_or(json_string(from->tree, paths[i]), origin->cluster);
    if (text_equal(origin->cluster, "in-cluster") ||
        text_equal(origin->cluster, "https://kubernetes.default.svc"))
        origin->cluster = NULL;
    return origin;
}

static struct provenance *origin_of_tree(struct input *input, const struct tree *tree,
                                         size_t argument)
{
    const struct provenance own = {
        .folder = tree->folder,
        .environment = arena_printf(
            input->arena, "-k %s", text_shell_quote(input->arena, path_shown(input, tree->folder))),
        .argument = argument};
    return origin_within(input, &own, (struct location){tree->file->path, 1}, NULL);
}

static bool add_output(struct input *input, const struct provenance *origin, const char *name,
                       struct buf *text, struct error *error)
{
    input->origin = origin;
    bool added = !text->data || manifests_add_rendered(input->manifests, name, origin->namespace,
                                                       text->data, text->length, error);
    buf_free(text);
    return added;
}

/* Adds what the commands of `output` made of `title`, and says so. */
static bool accept(struct input *input, const struct provenance *origin, const char *title,
                   struct output *output, struct error *error)
{
    struct arena *arena = input->arena;

    if (text_starts_with(output->commands.items[0], "helm") || ++input->outputs <= NOTICE_MAX_SHOWN)
        manifests_add_diagnostic(input->manifests, NULL, DIAGNOSTIC_RENDERED,
                                 "%s was rendered with `%s`.", title,
                                 strings_join(arena, &output->commands, "` and `"))
            ->location = origin->location;
    return add_output(input, origin, arena_printf(arena, "%s (rendered)", origin->location.file),
                      &output->text, error);
}

static void replace_files(struct input *input, const struct files *files)
{
    VEC_EACH (struct file *const, file, files) {
        if ((*file)->is_replaced)
            continue;
        file_mark(input, &(*file)->is_replaced);
        manifests_exclude(input->manifests, (*file)->real);
    }
}

static void replace(struct input *input, const struct contents *contents)
{
    replace_files(input, &contents->resources);
    replace_files(input, &contents->settings);
    VEC_EACH (struct tree *const, tree, &contents->trees)
        (*tree)->is_built = true;
}

/* Whether it is the first time that this is asked. */
static bool is_new(struct input *input, const char *key)
{
    bool seen = map_get(&input->rendered, key);
    map_put(input->arena, &input->rendered, key, input);
    return !seen;
}

static const char *origin_key(struct input *input, const struct provenance *origin)
{
    return arena_printf(input->arena, "%s %s %s %s", origin->environment, text_or(origin->root, ""),
                        text_or(origin->cluster, ""), origin->namespace);
}

static const char *folder_key(struct input *input, const struct folder_install *install,
                              const struct provenance *origin)
{
    struct arena *arena = input->arena;
    struct buf key = {0};

    buf_printf(&key, "%p %s %s %s", (void *)install->tree, origin_key(input, origin),
               install->changes && install->changes->child ? json_compact(arena, install->changes)
                                                           : "",
               install->post_build ? json_compact(arena, install->post_build) : "");
    VEC_EACH (struct tree *const, component, &install->components)
        buf_printf(&key, " %p", (void *)*component);
    return buf_take(&key, arena);
}

/* Whether something in it may install an autoscaler, lead to one, or bear on its verdict. */
static bool may_matter(struct input *input, struct tree *tree, const struct contents *contents)
{
    relevance_learn(input);
    const struct summary *summary = tree_summary(input, tree);
    if (summary->component || summary->relevant.count > 0)
        return true;
    for (size_t i = 0; i < contents->resources.count; i++) {
        VEC_EACH (struct document *const, each, &contents->resources.items[i]->documents) {
            const struct installs installs = installs_of(input, *each);
            bool matters = installs.folders.count > 0 || (*each)->form == FORM_APPLICATION_SET;
            VEC_EACH (const struct chart_install, chart, &installs.charts)
                matters |= chart->component != NULL;
            if (matters)
                return true;
        }
    }
    return false;
}

static void note_failure(struct input *input, const char *title, struct location location,
                         const char *cause)
{
    manifests_add_diagnostic(input->manifests, NULL, DIAGNOSTIC_PASSED_OVER,
                             "%s could not be built: %s. Its files hold no autoscaler.", title,
                             cause)
        ->location = location;
}

bool render_argument(struct input *input, const char *folder, size_t argument, struct error *error)
{
    const struct folder_install install = {.tree = tree_at(input, folder, argument)};
    struct output output = {0};

    if (!install.tree) {
        error_set(error, "%s is not a folder with a kustomization.yaml", folder);
        return FAIL_HINT(error, "-k takes a local kustomization; give plain manifests with -f");
    }
    const struct provenance *origin = origin_of_tree(input, install.tree, argument);
    if (!store_kustomize_build(input, &install, origin, &output, error)) {
        error_prefix(error, "cannot build %s", folder);
        return false;
    }
    const struct contents contents = tree_contents(input, install.tree);
    replace(input, &contents);
    is_new(input, folder_key(input, &install, origin));
    return accept(input, origin, install.tree->file->path, &output, error);
}

void render_tree(struct rendering *rendering, struct tree *tree)
{
    struct input *input = rendering->input;
    const struct folder_install install = {.tree = tree};
    const struct provenance *origin = origin_of_tree(input, tree, tree->file->argument);
    const struct contents contents = tree_contents(input, tree);
    struct output output = {0};
    struct error cause;

    tree->is_built = true;
    is_new(input, folder_key(input, &install, origin));
    if (store_kustomize_build(input, &install, origin, &output, &cause)) {
        replace(input, &contents);
        rendering->failed |= !accept(input, origin, tree->file->path, &output, rendering->error);
    } else if (!tree->spec || may_matter(input, tree, &contents)) {
        replace(input, &contents);
        notice_add(input, origin->location, NULL,
                   "The kustomization %s could not be built: %s. Correct that and run again.",
                   tree->file->path, cause.message);
    } else {
        note_failure(input, tree->file->path, origin->location, cause.message);
    }
}

/* Argo CD applies a folder's files as they are, so nothing has to run. */
static void add_files(struct rendering *rendering, const struct provenance *origin,
                      const struct contents *contents)
{
    struct input *input = rendering->input;

    for (size_t i = 0; !rendering->failed && i < contents->resources.count; i++) {
        const struct file *file = contents->resources.items[i];
        struct provenance *own =
            origin_within(input, origin, (struct location){file->path, 1}, origin->namespace);
        struct arena scratch = {0};
        struct buf text = {0};
        size_t length;
        const char *content = store_file_text(input, &scratch, file->real, &length);

        buf_append(&text, content, length);
        arena_free(&scratch);
        rendering->failed = !add_output(input, own, file->path, &text, rendering->error);
    }
}

void render_folder(struct rendering *rendering, const struct folder_install *install)
{
    struct input *input = rendering->input;
    const struct document *from = install->from;
    const struct provenance *origin = origin_of_install(input, from, install->namespace);
    struct tree *whole = folder_whole(input, install);
    const struct contents contents = tree_contents(input, whole);
    struct output output = {0};
    struct error cause;

    if (!is_new(input, folder_key(input, install, origin)))
        return;
    if (install->obstacle) {
        error_set(&cause, "%s", install->obstacle);
    } else if (!install->needs_kustomize) {
        replace(input, &contents);
        add_files(rendering, origin, &contents);
        return;
    } else if (store_kustomize_build(input, install, origin, &output, &cause)) {
        replace(input, &contents);
        substitute(input, install, &output.text);
        rendering->failed |=
            !accept(input, origin, store_document_title(input, from), &output, rendering->error);
        return;
    }
    if (may_matter(input, whole, &contents) || install->named) {
        replace(input, &contents);
        notice_obstacle(input, from, sign_or(tree_summary(input, whole)->component, install->named),
                        cause.message);
    } else {
        note_failure(input, store_document_title(input, from), from->location, cause.message);
    }
}

void render_chart(struct rendering *rendering, const struct chart_install *install)
{
    struct input *input = rendering->input;
    const struct document *from = install->from;
    struct output output = {0};
    struct error cause;

    /* A folder that installs itself brings each of its references a second time. */
    if (!is_new(input, arena_printf(input->arena, "%s %s %s", origin_key(input, from->origin),
                                    text_or(install->folder, text_or(install->chart, "")),
                                    json_compact(input->arena, from->tree))))
        return;
    if (helm_render(input, install, &output, &cause))
        rendering->failed |= !accept(input, origin_of_install(input, from, install->namespace),
                                     store_document_title(input, from), &output, rendering->error);
    else if (install->component)
        notice_obstacle(input, from, install->component, cause.message);
    else
        note_failure(input, store_document_title(input, from), from->location, cause.message);
    buf_free(&output.text);
}
