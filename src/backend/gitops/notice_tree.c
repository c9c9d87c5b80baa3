/* Whether the files that were read stand for what a kustomization, or a folder's install, makes. */
#include "notice.h"
#include "signs.h"
#include "tools.h"

#include <string.h>

/* Each of these returns a clause that says why they do not, or NULL. */

static const char *why_unread(struct input *input, const struct contents *contents)
{
    VEC_EACH (struct file *const, each, &contents->resources) {
        const struct file *file = *each;
        bool matters = file->component;
        VEC_EACH (struct document *const, document, &file->documents)
            matters |= document_is_relevant(input, *document);
        if (matters && !file->is_input)
            return arena_printf(input->arena, "it includes %s, which is not in the input",
                                file->path);
    }
    return NULL;
}

static const char *why_charts(struct input *input, const struct tree *tree)
{
    const cJSON *charts = json_array(tree->spec, "helmCharts");
    const struct component *found = helm_charts_component(input, tree->spec);

    if (charts || json_member(tree->spec, "generators"))
        VEC_EACH (struct file *const, file, &tree->settings)
            found = sign_or(found, sign_in_file(input, (*file)->real, SIGN_INSTALL));
    return found ? arena_printf(input->arena, "it installs %s from a chart", found->name) : NULL;
}

static const char *why_changed(struct input *input, const struct tree *tree,
                               const struct contents *contents)
{
    struct arena *arena = input->arena;

    VEC_EACH (const char *const, entry, &tree->elsewhere)
        if (sign_in_path(input, *entry))
            return arena_printf(arena, "it includes %s, which is not in the input",
                                text_without_credentials(arena, *entry));
    const char *charts = why_charts(input, tree);
    const char *field =
        charts ? NULL : field_that_matters(input, tree->spec, tree->folder, contents);
    if (!field)
        return charts;
    return arena_printf(arena, "the field `%s`%s%s may change an autoscaler or its roles", field,
                        tree->file ? " of " : "", tree->file ? tree->file->path : "");
}

static const char *why_render(struct input *input, const struct contents *contents)
{
    const char *why = why_unread(input, contents);

    for (size_t i = 0; !why && i < contents->trees.count; i++) {
        struct tree *tree = contents->trees.items[i];
        if (!tree->spec)
            continue;
        /* A component changes what its user lists. */
        const struct contents own = tree->is_component ? *contents : tree_contents(input, tree);
        why = why_changed(input, tree, &own);
    }
    return why;
}

static bool holds_workload(const struct file *file)
{
    VEC_EACH (struct document *const, document, &file->documents)
        if ((*document)->form == FORM_WORKLOAD)
            return true;
    return false;
}

/* A file that lies beside a kustomization, and is not listed, is read but never applied. */
static void notice_unlisted(struct input *input, const struct tree *tree)
{
    struct strings entries = path_entries(input->arena, tree->folder);

    VEC_EACH (const char *const, entry, &entries) {
        struct file *file = path_is_manifest(*entry) ? file_at(input, *entry) : NULL;
        if (!file || !file->is_input || file->is_resource || file->is_setting ||
            file->argument != tree->file->argument)
            continue;
        file_parse(input, file);
        VEC_EACH (struct document *const, each, &file->documents) {
            if (((*each)->form != FORM_ROLE && (*each)->form != FORM_BINDING) ||
                !document_is_relevant(input, *each) || holds_workload(file))
                continue;
            const char *scope =
                arena_printf(input->arena, "-k %s",
                             text_shell_quote(input->arena, path_shown(input, tree->folder)));
            notice_add(input, (*each)->location, notice_command(input, scope),
                       "%s is for an autoscaler, but %s does not list that file, so it may never "
                       "be applied.",
                       document_title(input, *each), tree->file->path);
            return;
        }
    }
}

static void notice_invalid(struct input *input, const struct tree *tree)
{
    bool matters = sign_in_file(input, tree->file->real, SIGN_INSTALL | SIGN_NAME);

    VEC_EACH (struct document *const, each, &input->documents)
        matters |=
            (*each)->form == FORM_WORKLOAD && path_is_within((*each)->origin->folder, tree->folder);
    if (matters)
        notice_add(input, (struct location){tree->file->path, 1}, NULL,
                   "%s may change an autoscaler, but is not a valid kustomization. Correct it and "
                   "run again.",
                   tree->file->path);
}

void notice_kustomizations(struct input *input)
{
    VEC_EACH (struct file *const, file, &input->files) {
        struct tree *tree = tree_of_file(input, *file);
        if (!tree)
            continue;
        notice_unlisted(input, tree);
        if (!tree->spec && !input->options->render)
            notice_invalid(input, tree);
        /* A component that nothing uses changes nothing. */
        if (input->options->render || tree->is_base || tree->is_claimed || tree->is_built ||
            tree->is_component)
            continue;
        const struct contents contents = tree_contents(input, tree);
        const char *why = why_render(input, &contents);
        if (why)
            notice_add(input, (struct location){tree->file->path, 1},
                       notice_command(input, input->options->scope),
                       "The kustomization %s was not built, and %s.", tree->file->path, why);
    }
}

void notice_loose_kustomization(struct input *input, const struct document *document)
{
    struct file everything = {.documents = input->documents};
    struct tree tree = {.folder = document->origin->folder, .spec = document->tree};
    struct contents contents = {0};
    struct strings resources = json_strings(input->arena, document->tree, "resources");

    VEC_EACH (const char *const, entry, &resources)
        if (!path_is_manifest(*entry) || strstr(*entry, "://"))
            strings_add(input->arena, &tree.elsewhere, *entry);
    *VEC_PUSH(input->arena, &contents.trees) = &tree;
    *VEC_PUSH(input->arena, &contents.resources) = &everything;
    const char *why = why_changed(input, &tree, &contents);
    if (why)
        notice_add(input, document->location, NULL,
                   "The kustomization in %s was not built, and %s. Give its folder with -k.",
                   document->location.file, why);
}

static bool has_variable_chart(struct input *input, const struct contents *contents)
{
    VEC_EACH (struct file *const, file, &contents->resources)
        VEC_EACH (struct document *const, each, &(*file)->documents)
            if ((*each)->form == FORM_HELM_RELEASE) {
                const struct installs installs = installs_of(input, *each);
                if (strstr(text_or(installs.charts.items[0].chart, ""), "${"))
                    return true;
            }
    return false;
}

static const char *why_placed(struct input *input, const struct folder_install *install,
                              const struct contents *contents)
{
    const struct documents relevant = contents_relevant(input, contents);

    if (sign_in_tree(input, install->post_build, SIGN_INSTALL) ||
        (has_variable_chart(input, contents) &&
         (install->named || sign_in_tree(input, install->post_build, SIGN_NAME))))
        return "its postBuild may name an autoscaler's chart or image";

    VEC_EACH (struct document *const, each, &relevant) {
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
    const struct contents contents = folder_contents(input, install);
    const struct tree changes = {.folder = install->tree->folder, .spec = install->changes};
    const char *why = why_render(input, &contents);

    why = why ? why : why_changed(input, &changes, &contents);
    why = why ? why : why_placed(input, install, &contents);
    if (install->obstacle &&
        (why || install->named || contents_relevant(input, &contents).count > 0))
        notice_obstacle(input, install->from, install->named, install->obstacle);
    else if (why)
        notice_add(input, install->from->location, notice_command(input, input->options->scope),
                   "%s was not built, and %s.", document_title(input, install->from), why);
}
