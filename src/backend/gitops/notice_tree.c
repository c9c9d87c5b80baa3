/* Whether the files that were read stand for what a kustomization, or a folder's install, makes. */
#include "notice.h"
#include "signs.h"
#include "tools.h"

#include <string.h>

/* Each of these returns a clause that says why they do not, or NULL. */

static const char *why_charts(struct input *input, const struct tree *tree)
{
    const cJSON *charts = json_array(tree->spec, "helmCharts");
    const struct component *found = helm_charts_component(input, tree);

    if (charts || json_member(tree->spec, "generators"))
        VEC_EACH (struct file *const, file, &tree->settings)
            found = sign_or(found, sign_in_file(input, (*file)->real, SIGN_INSTALL));
    return found ? arena_printf(input->arena, "it installs %s from a chart", found->name) : NULL;
}

static const char *why_changed(struct input *input, const struct tree *tree,
                               const struct summary *summary)
{
    struct arena *arena = input->arena;

    VEC_EACH (const char *const, entry, &tree->elsewhere)
        if (sign_in_path(input, *entry))
            return arena_printf(arena, "it includes %s, which is not in the input",
                                store_without_credentials(arena, *entry));
    const char *charts = why_charts(input, tree);
    const char *field =
        charts ? NULL : field_that_matters(input, tree->spec, tree->folder, summary);
    if (!field)
        return charts;
    return arena_printf(arena, "the field `%s`%s%s may change an autoscaler or its roles", field,
                        tree->file ? " of " : "", tree->file ? tree->file->path : "");
}

/* A component changes what its user lists, so it is judged anew for each. */
static const char *why_components(struct input *input, struct tree *tree,
                                  const struct summary *summary)
{
    const char *why = tree->spec ? why_changed(input, tree, summary) : NULL;

    tree->visit = input->visit;
    VEC_EACH (struct tree *const, base, &tree->bases)
        if (!why && (*base)->is_component && (*base)->visit != input->visit)
            why = why_components(input, *base, summary);
    return why;
}

static const char *why_below(struct input *input, struct tree *tree)
{
    if (tree->is_judged)
        return tree->why_build;
    tree->is_judged = true;

    const struct summary *summary = tree_summary(input, tree);
    input->visit++;
    const char *why = tree->is_component ? NULL : why_components(input, tree, summary);
    VEC_EACH (struct tree *const, base, &tree->bases)
        why = why ? why : why_below(input, *base);
    return tree->why_build = why;
}

static const char *why_render(struct input *input, struct tree *tree)
{
    const struct summary *summary = tree_summary(input, tree);

    if (summary->unread)
        return arena_printf(input->arena, "it includes %s, which is not in the input",
                            summary->unread->path);
    if (summary->has_cycle && summary->relevant.count > 0)
        return "its bases include each other";
    return why_below(input, tree);
}

/* The real paths of all folders that have an autoscaler's workload somewhere below them. */
static struct map folders_with_workloads(struct input *input)
{
    struct map folders = {0};

    VEC_EACH (struct document *const, each, &input->documents)
        for (const char *folder = (*each)->origin->folder;
             (*each)->form == FORM_WORKLOAD && !map_get(&folders, folder);
             folder = path_folder(input->arena, folder))
            map_put(input->arena, &folders, folder, input);
    return folders;
}

static void notice_invalid(struct input *input, const struct tree *tree,
                           const struct map *with_workloads)
{
    bool matters = map_get(with_workloads, tree->folder) ||
                   sign_in_file(input, tree->file->real, SIGN_INSTALL | SIGN_NAME);

    if (matters)
        notice_add(input, (struct location){tree->file->path, 1}, NULL,
                   "%s may change an autoscaler, but is not a valid kustomization. Correct it and "
                   "run again.",
                   tree->file->path);
}

void notice_kustomizations(struct input *input)
{
    const struct map with_workloads = folders_with_workloads(input);

    VEC_EACH (struct file *const, file, &input->files) {
        struct tree *tree = tree_of_file(input, *file);
        if (!tree)
            continue;
        if (!tree->spec && !input->options->render)
            notice_invalid(input, tree, &with_workloads);
        if (input->options->render || !tree_stands_alone(tree))
            continue;
        const char *why = why_render(input, tree);
        if (why)
            notice_add(input, (struct location){tree->file->path, 1}, input->render_command,
                       "The kustomization %s was not built, and %s.", tree->file->path, why);
    }
}

struct summary notice_summary_of_all(struct input *input)
{
    struct summary all = {0};

    VEC_EACH (struct document *const, each, &input->documents)
        if (document_is_relevant(input, *each))
            *VEC_PUSH(input->arena, &all.relevant) = *each;
    return all;
}

void notice_loose_kustomization(struct input *input, const struct document *document,
                                struct summary all)
{
    struct tree tree = {.folder = document->origin->folder, .spec = document->tree};
    struct strings resources = json_strings(input->arena, document->tree, "resources");

    VEC_EACH (const char *const, entry, &resources)
        if (!store_path_is_manifest(*entry) || strstr(*entry, "://"))
            strings_add(input->arena, &tree.elsewhere, *entry);
    all.has_elsewhere = tree.elsewhere.count > 0;
    all.adds_labels = json_member(tree.spec, "labels") || json_member(tree.spec, "commonLabels");
    const char *why = why_changed(input, &tree, &all);
    if (why)
        notice_add(input, document->location, NULL,
                   "The kustomization in %s was not built, and %s. Give its folder with -k.",
                   document->location.file, why);
}

static const char *why_placed(struct input *input, const struct folder_install *install,
                              const struct summary *summary)
{
    if (sign_in_tree(input, install->post_build, SIGN_INSTALL) ||
        (summary->has_variable_chart &&
         (install->named || sign_in_tree(input, install->post_build, SIGN_NAME))))
        return "its postBuild may name an autoscaler's chart or image";

    VEC_EACH (struct document *const, each, &summary->relevant) {
        const struct document *document = *each;
        if (install->post_build && strstr(document_essence(input->arena, document), "${"))
            return "its postBuild sets variables of an autoscaler or its roles";
        if (install->namespace && !document->namespace && *document_namespace(document) &&
            !text_equal(document_namespace(document), install->namespace))
            return "its destination sets the namespace of an autoscaler or its roles";
    }
    return NULL;
}

void notice_folder(struct input *input, const struct folder_install *install)
{
    struct tree *whole = folder_whole(input, install);
    const struct summary *summary = tree_summary(input, whole);
    const struct tree changes = {.folder = install->tree->folder, .spec = install->changes};
    const char *why = why_render(input, whole);

    why = why ? why : why_changed(input, &changes, summary);
    why = why ? why : why_placed(input, install, summary);
    if (install->obstacle && (why || install->named || summary->relevant.count > 0))
        notice_obstacle(input, install->from, install->named, install->obstacle);
    else if (why)
        notice_add(input, install->from->location, input->render_command,
                   "%s was not built, and %s.", store_document_title(input, install->from), why);
}
