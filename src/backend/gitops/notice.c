/* The wording of notices, and those of references. */
#include "notice.h"

#include "tools.h"

void notice_add(struct input *input, struct location location, const char *command,
                const char *format, ...)
{
    va_list arguments;

    if (++input->reported > NOTICE_MAX_SHOWN)
        return;
    va_start(arguments, format);
    const char *message = arena_vprintf(input->arena, format, arguments);
    va_end(arguments);
    struct diagnostic *diagnostic =
        manifests_add_diagnostic(input->manifests, NULL, DIAGNOSTIC_NOT_RENDERED, "%s", message);
    diagnostic->command = command;
    diagnostic->location = location;
}

const char *notice_command(const struct input *input, const char *scope)
{
    const struct gitops_options *options = input->options;
    bool has_namespace = !text_equal(options->namespace, "default");

    return arena_printf(input->arena, "%s %s%s%s --render%s", options->command, scope,
                        has_namespace ? " -n " : "",
                        has_namespace ? text_shell_quote(input->arena, options->namespace) : "",
                        options->program_flags);
}

void notice_obstacle(struct input *input, const struct document *reference,
                     const struct component *component, const char *obstacle)
{
    const char *step = text_ends_with(obstacle, " is not in the input")
                           ? "Add the file that holds it with -f"
                           : "Pipe the real manifests to -f -";

    notice_add(input, reference->location, input->options->command,
               "%s %s %s, and cannot be rendered: %s. %s, or check the cluster that it runs in.",
               store_document_title(input, reference), component ? "installs" : "may install or change",
               component ? component->name : "an autoscaler", obstacle, step);
}

void notice_absent_folder(struct input *input, const struct folder_install *install)
{
    if (install->named)
        notice_obstacle(
            input, install->from, install->named,
            arena_printf(input->arena, "its folder %s is not in this repository", install->path));
    else
        strings_add(input->arena, &input->not_followed, store_document_title(input, install->from));
}

/*
 * Tells whether the tree holds `own`, the file of the reference. One that installs itself, as
 * Flux's first does, begins the chain, so neither that file nor the trees above it wait for it.
 */
static bool claim(struct tree *tree, const struct file *own)
{
    bool holds = false;

    if (tree->is_walked && (!tree->spared || tree->spared == own))
        return tree->spared != NULL;
    tree->is_walked = true;
    tree->spared = NULL;
    VEC_EACH (struct file *const, file, &tree->resources) {
        if (own && *file == own)
            holds = true;
        else
            (*file)->is_claimed = true;
    }
    VEC_EACH (struct tree *const, base, &tree->bases)
        holds |= claim(*base, own);
    tree->spared = holds ? own : NULL;
    tree->is_claimed |= !holds;
    return holds;
}

void notice_claims(struct input *input)
{
    /* Reading a folder adds to the references. */
    for (size_t i = 0; i < input->references.count; i++) {
        const struct document *reference = input->references.items[i];
        const struct file *file = reference->origin->file;
        if (reference_is_patch(reference) ||
            !(document_counts(input, reference) || (file && file->is_resource)))
            continue;
        const struct installs installs = installs_of(input, reference);
        VEC_EACH (const struct folder_install, install, &installs.folders) {
            if (!install->tree)
                continue;
            struct tree *whole = *VEC_PUSH(input->arena, &input->installed) =
                folder_whole(input, install);
            claim(whole, file && !file->is_claimed ? file : NULL);
        }
    }
}

/* Whether a build may yet bring a source, a namespace or the value of a variable. */
static bool build_may_help(const struct input *input, const struct chart_install *install)
{
    const struct file *file = install->from->origin->file;
    if (install->obstacle && !install->obstacle_may_lift)
        return false;
    if (file && file->is_resource)
        return true;
    VEC_EACH (struct file *const, other, &input->files)
        if (install->obstacle && store_path_is_kustomization((*other)->real))
            return true;
    return false;
}

static void notice_chart(struct input *input, const struct chart_install *install)
{
    const char *obstacle = store_helm_obstacle(input, install);

    if (obstacle && (input->reported >= NOTICE_MAX_SHOWN || !build_may_help(input, install)))
        notice_obstacle(input, install->from, install->component, obstacle);
    else
        notice_add(input, install->from->location, input->render_command,
                   "%s installs %s from a chart, which was not rendered.",
                   store_document_title(input, install->from), install->component->name);
}

static void notice_installs(struct input *input, const struct document *reference)
{
    const struct installs installs = installs_of(input, reference);

    VEC_EACH (const struct chart_install, install, &installs.charts) {
        if (install->component)
            notice_chart(input, install);
        else if (install->makes_references && input->charts_of_references++ == 0)
            manifests_add_diagnostic(
                input->manifests, NULL, DIAGNOSTIC_PASSED_OVER,
                "%s has a chart that makes further Applications or HelmReleases. No name there "
                "suggests an autoscaler; only rendering it can tell.",
                store_document_title(input, reference))
                ->command = input->render_command;
    }
    VEC_EACH (const struct folder_install, install, &installs.folders)
        (install->tree ? notice_folder : notice_absent_folder)(input, install);
}

void notice_references(struct input *input)
{
    const struct summary all = notice_summary_of_all(input);

    for (size_t i = 0; i < input->references.count; i++) {
        const struct document *reference = input->references.items[i];
        const struct file *file = reference->origin->file;

        if (!document_counts(input, reference))
            continue;
        if (reference->form == FORM_APPLICATION_SET)
            notice_application_set(input, reference);
        else if (reference->form == FORM_FOREIGN)
            notice_obstacle(input, reference, reference->component,
                            "it is for a tool other than Flux, Argo CD and k3s");
        else if (reference->form == FORM_KUSTOMIZATION &&
                 !(file && store_path_is_kustomization(file->real)))
            notice_loose_kustomization(input, reference, all);
        else if (!input->options->render && !document_is_superseded(input, reference))
            notice_installs(input, reference);
    }
}

void notice_finish(struct input *input)
{
    const struct strings *absent = &input->not_followed;

    if (input->reported > NOTICE_MAX_SHOWN)
        manifests_add_diagnostic(input->manifests, NULL, DIAGNOSTIC_NOT_RENDERED,
                                 "The same goes for %zu more, which are not shown.",
                                 input->reported - NOTICE_MAX_SHOWN);
    if (input->outputs > NOTICE_MAX_SHOWN)
        manifests_add_diagnostic(input->manifests, NULL, DIAGNOSTIC_RENDERED,
                                 "%zu more kustomizations were built; stderr lists the commands.",
                                 input->outputs - NOTICE_MAX_SHOWN);
    if (input->unread)
        manifests_add_diagnostic(input->manifests, NULL, DIAGNOSTIC_UNREAD_INPUT,
                                 "The input refers to a file that could not be read: %s.",
                                 input->unread);
    if (absent->count > 0)
        manifests_add_diagnostic(
            input->manifests, NULL, DIAGNOSTIC_PASSED_OVER,
            "%s%s installs a folder that is not in this repository. No name there suggests an "
            "autoscaler.",
            absent->items[0],
            absent->count > 1 ? arena_printf(input->arena, ", like %zu more,", absent->count - 1)
                              : "");
}
