/* The steps from the arguments to a set of manifests. */
#include "notice.h"
#include "render.h"
#include "tools.h"

struct loading {
    struct input input;
    const struct provenance
        *stream;        /* of stdin or a pipe, which lie in no repository but this one */
    struct map origins; /* of files, by the path that they were given under */
    const char *path;   /* the argument that is being read */
    size_t argument;
    bool reads_files;
};

static void see_file(void *context, const char *path)
{
    struct loading *loading = context;
    struct input *input = &loading->input;
    struct file *file =
        store_path_is_manifest(path) || path_is_noticed(path) || text_equal(loading->path, path)
            ? file_at(input, path)
            : NULL;
    if (!file)
        return;
    if (!file->is_input)
        *VEC_PUSH(input->arena, &input->files) = file;
    file->is_input = true;
    file->is_named |= text_equal(loading->path, path);
    file->path = path;
    file->argument = loading->argument;
    map_put(input->arena, &loading->origins, path, origin_of_file(input, file));
}

static void see_document(void *context, const cJSON *document, struct location location)
{
    struct loading *loading = context;

    if (loading->reads_files) {
        const struct provenance *origin = map_get(&loading->origins, location.file);
        loading->input.origin = origin ? origin : loading->stream;
    }
    document_learn(&loading->input, document, location);
}

static void name_folder(struct input *input, const char *path)
{
    const char *real = path_is_folder(path) ? path_real(input->arena, path) : NULL;
    if (real)
        map_put(input->arena, &input->named_folders, real, input);
}

static bool read_files(struct loading *loading, struct error *error)
{
    struct input *input = &loading->input;
    const struct gitops_options *options = input->options;

    loading->reads_files = true;
    VEC_EACH (const char *const, path, &options->files) {
        struct provenance *stream = arena_alloc(input->arena, sizeof *stream);
        *stream =
            (struct provenance){.folder = input->current_folder,
                                .environment = arena_printf(input->arena, "-f %s",
                                                            text_shell_quote(input->arena, *path)),
                                .namespace = options->namespace,
                                .argument = ++loading->argument};
        loading->stream = stream;
        loading->path = *path;
        name_folder(input, *path);
        if (!manifests_add_path(input->manifests, *path, options->recursive, error)) {
            if (input->documents_seen == 0)
                notice_hint_terraform(input, error);
            return false;
        }
    }
    loading->reads_files = false;
    return true;
}

static bool load(struct loading *loading, struct error *error)
{
    struct input *input = &loading->input;
    const struct gitops_options *options = input->options;

    input->render_command = notice_command(input, options->scope);
    if (!read_files(loading, error))
        return false;
    notice_exclude_files(input);
    VEC_EACH (const char *const, folder, &options->kustomizations) {
        name_folder(input, *folder);
        if (!render_argument(input, *folder, ++loading->argument, error))
            return false;
    }
    notice_claims(input);
    if (options->render && !render_all(input, error))
        return false;

    /* Folders that references led to may have shown more files to be patches or templates. */
    notice_exclude_files(input);
    relevance_learn(input);
    notice_kustomizations(input);
    notice_references(input);
    notice_unapplied(input);
    notice_uneven_grants(input);
    if (options->render || options->kustomizations.count > 0)
        notice_environments(input);
    if (!notice_files(input, error))
        return false;
    notice_finish(input);
    return true;
}

bool gitops_load(struct arena *arena, const struct gitops_options *options,
                 struct manifests *manifests, struct error *error)
{
    struct loading loading = {.input = {.arena = arena,
                                        .options = options,
                                        .manifests = manifests,
                                        .current_folder = text_or(path_real(arena, "."), "/")}};

    manifests_observe(manifests, (struct manifests_observer){&loading, see_document, see_file});
    bool loaded = load(&loading, error);
    manifests_observe(manifests, (struct manifests_observer){0});
    temporary_remove(&loading.input);
    return loaded;
}
