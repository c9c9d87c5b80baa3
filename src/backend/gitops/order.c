/* The order in which things are rendered: each once, after whatever changes or supplies it. */
#include "notice.h"
#include "render.h"
#include "tools.h"

#include "drarbac/base/interrupt.h"

/* Each step tells whether it did anything. With `patient`, it leaves what another may yet install.
 */

/* Drops from `waiting` what is built. */
static bool build_trees(struct rendering *rendering, struct trees *waiting, bool patient)
{
    size_t kept = 0;
    bool any = false;

    VEC_EACH (struct tree *const, each, waiting) {
        struct tree *tree = *each;
        if (tree->is_base || tree->is_component || tree->is_built)
            continue;
        if (rendering->failed || (patient ? tree->is_claimed : any)) {
            waiting->items[kept++] = tree;
        } else {
            render_tree(rendering, tree);
            any = true;
        }
    }
    waiting->count = kept;
    return any;
}

static bool follow_folders(struct rendering *rendering, bool patient, bool with_claimed)
{
    struct input *input = rendering->input;
    bool any = false;

    for (size_t i = 0; !rendering->failed && i < input->references.count && (patient || !any);
         i++) {
        struct document *reference = input->references.items[i];
        const struct file *file = reference->origin->file;
        if (reference->folders_done || (patient && input->arrivals < reference->waits_for) ||
            (file && file->is_claimed && !with_claimed) || !document_counts(input, reference))
            continue;
        if (reference_is_patch(reference) || document_is_superseded(input, reference) ||
            (patient && !substitution_is_ready(input, reference))) {
            reference->waits_for = input->arrivals + 1;
            continue;
        }
        reference->folders_done = true;
        const struct installs installs = installs_of(input, reference);
        VEC_EACH (const struct folder_install, install, &installs.folders) {
            any = true;
            if (install->tree)
                render_folder(rendering, install);
            else
                notice_absent_folder(input, install);
        }
    }
    return any;
}

static bool render_charts(struct rendering *rendering)
{
    struct input *input = rendering->input;
    size_t count = input->references.count;

    for (size_t i = 0; !rendering->failed && i < count; i++) {
        struct document *reference = input->references.items[i];
        if (reference->charts_done || !document_counts(input, reference) ||
            document_is_superseded(input, reference))
            continue;
        reference->charts_done = true;
        const struct installs installs = installs_of(input, reference);
        VEC_EACH (const struct chart_install, install, &installs.charts)
            if ((install->component || install->makes_references) && !rendering->failed)
                render_chart(rendering, install);
    }
    return input->references.count > count;
}

bool render_all(struct input *input, struct error *error)
{
    struct rendering rendering = {.input = input, .error = error};
    struct trees waiting = {0};

    VEC_EACH (struct file *const, file, &input->files) {
        struct tree *tree = tree_of_file(input, *file);
        if (tree)
            *VEC_PUSH(input->arena, &waiting) = tree;
    }
    /* Charts come last, as their sources and values may come from any build. */
    while (!rendering.failed && !interrupt_signal() &&
           (build_trees(&rendering, &waiting, true) || follow_folders(&rendering, true, false) ||
            follow_folders(&rendering, false, false) || build_trees(&rendering, &waiting, false) ||
            follow_folders(&rendering, false, true) || render_charts(&rendering)))
        continue;
    return interrupt_signal() ? FAIL(error, "rendering was interrupted") : !rendering.failed;
}
