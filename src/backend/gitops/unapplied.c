/* Roles and bindings that were read, but that the tool which installs their folder never applies.
 */
#include "notice.h"

static bool has_workload(const struct documents *documents)
{
    VEC_EACH (struct document *const, document, documents)
        if ((*document)->form == FORM_WORKLOAD)
            return true;
    return false;
}

/*
 * The tree that ought to list the file: the kustomization beside it, or else the nearest tree above
 * it, if that installs an autoscaler. NULL if there is none.
 */
static const struct tree *tree_around(struct input *input, const struct provenance *origin)
{
    for (const char *folder = origin->folder; folder[1];
         folder = path_folder(input->arena, folder)) {
        struct tree *tree = map_get(&input->trees_by_path, folder);
        if (tree && tree->file->argument != origin->argument)
            return NULL;
        if (tree && folder == origin->folder)
            return tree;
        tree = tree ? tree : map_get(&input->plain_trees_by_path, folder);
        if (tree)
            return has_workload(&tree_summary(input, tree)->relevant) ? tree : NULL;
    }
    return NULL;
}

static void notice_unlisted(struct input *input, const struct document *grant,
                            const struct tree *tree)
{
    const char *folder = path_shown(input, tree->folder);

    if (tree->file)
        notice_add(
            input, grant->location,
            notice_command(
                input, arena_printf(input->arena, "-k %s", text_shell_quote(input->arena, folder))),
            "%s is for an autoscaler, but %s does not list that file, so it may never be applied.",
            store_document_title(input, grant), tree->file->path);
    else
        notice_add(input, grant->location, NULL,
                   "%s is for an autoscaler, but the reference that installs %s leaves that file "
                   "out, so it may never be applied. Include the file, or give only the reference "
                   "to -f, with --render.",
                   store_document_title(input, grant), folder);
}

/* It changes nothing until a kustomization lists it, unless the user gave it as an argument. */
static void pass_over_component(struct input *input, struct tree *tree)
{
    const struct summary *summary = tree_summary(input, tree);

    if (summary->component || summary->relevant.count == 0 ||
        map_get(&input->named_folders, tree->folder))
        return;
    VEC_EACH (struct file *const, file, &tree->resources)
        if ((*file)->listings == 1)
            manifests_exclude(input->manifests, (*file)->real);
    manifests_add_diagnostic(
        input->manifests, NULL, DIAGNOSTIC_PASSED_OVER,
        "Nothing in the input uses the component %s, so its roles and bindings do not count.",
        tree->file->path)
        ->location = (struct location){tree->file->path, 1};
}

void notice_unapplied(struct input *input)
{
    const struct file *last = NULL;

    VEC_EACH (struct file *const, file, &input->files) {
        struct tree *tree = tree_of_file(input, *file);
        if (tree && tree->is_component && !tree->is_base && !tree->is_claimed && !tree->is_built)
            pass_over_component(input, tree);
    }
    VEC_EACH (struct document *const, each, &input->documents) {
        struct file *file = (*each)->origin->file;
        if (((*each)->form != FORM_ROLE && (*each)->form != FORM_BINDING) || !file ||
            file == last || !file->is_input || file->is_resource || file->is_setting ||
            !document_is_relevant(input, *each))
            continue;
        last = file;
        const struct tree *tree = tree_around(input, (*each)->origin);
        if (!tree)
            continue;
        file_parse(input, file);
        if (!has_workload(&file->documents))
            notice_unlisted(input, *each, tree);
    }
}
