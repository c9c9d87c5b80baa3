/* Starts that are neither manifests nor rendered: what each may install, and what to do about it.
 */
#include "stages.h"

#include "drarbac/base/path.h"

#include <string.h>

static bool is_terraform(const char *path)
{
    return text_ends_with(path, ".tf") || text_ends_with(path, ".tofu") ||
           text_ends_with(path, ".tf.json") || text_ends_with(path, ".tfvars") ||
           text_ends_with(path, ".hcl");
}

static bool is_helmfile(const char *path)
{
    return (text_starts_with(text_base_name(path), "helmfile") || strstr(path, "helmfile.d/")) &&
           (path_is_manifest(path) || text_ends_with(path, ".gotmpl"));
}

bool path_is_of_other_tool(const char *path)
{
    return is_terraform(path) || is_helmfile(path);
}

/* As a.yaml.j2 does beside a.yaml, which is read in its place. */
static bool lies_beside_its_output(struct arena *arena, const char *real)
{
    const char *dot = strrchr(text_base_name(real), '.');
    const char *output = dot ? arena_strndup(arena, real, (size_t)(dot - real)) : "";
    return path_is_manifest(output) && path_is_file(output);
}

/* By custom, the modules that a root calls lie in its folder `modules`. */
static const char *root_module_of(struct arena *arena, const char *path)
{
    const char *modules = text_starts_with(path, "modules/") ? path : strstr(path, "/modules/");

    return modules ? text_or(arena_strndup(arena, path, (size_t)(modules - path)), ".")
                   : path_folder(arena, path);
}

/* Why it was not read, and what to do, as sentences. */
static const char *advise(struct arena *arena, const struct start *start, struct unread *unread)
{
    const char *path = start->shown;

    if (start->left_out) {
        unread->step = start->left_out_step;
        return start->left_out;
    }
    if (start->part->type == PART_CHART) {
        unread->step = STEP_CHART;
        unread->subject = path;
        return "It is a chart that nothing here installs, so its values are not known. Name it, "
               "and add "
               "your own with --values.";
    }
    if (is_helmfile(path)) {
        unread->step = STEP_PIPE;
        unread->subject =
            arena_printf(arena, "helmfile --file %s template", text_shell_quote(arena, path));
        return "It is a helmfile, which is not rendered. This command runs the repository's own "
               "code: "
               "its hooks, and the commands in its templates.";
    }
    if (is_terraform(path) || strstr(text_base_name(path), ".tfstate")) {
        const char *folder = root_module_of(arena, path);
        const char *program =
            arena_printf(arena, "%s%s%s", text_ends_with(path, ".tofu") ? "tofu" : "terraform",
                         text_equal(folder, ".") ? "" : " -chdir=",
                         text_equal(folder, ".") ? "" : text_shell_quote(arena, folder));
        unread->step = STEP_PIPE;
        unread->subject =
            arena_printf(arena, "%s plan -out=tfplan && %s show -json tfplan", program, program);
        return "Terraform's own files are not read. Check the plan of the root module that uses "
               "it. Planning "
               "runs the configuration's providers, with your credentials.";
    }
    unread->step = STEP_EXCLUDE;
    return "It is no manifest. If something is made from it, pipe that to -f -.";
}

const struct unreads *start_notice(struct loader *loader, struct start *start)
{
    struct arena *arena = loader->input.arena;
    struct unread unread = {.id = DIAGNOSTIC_NOT_RENDERED};

    if (start->is_noticed)
        return &start->unread;
    start->is_noticed = true;
    if (start->part->type == PART_SETTING && lies_beside_its_output(arena, start->part->real))
        return &start->unread;
    reach_describe(&loader->graph, arena, start->part, &unread);
    if (!unread.gist.component && !unread.always_bears && unread.gist.words.count == 0 &&
        start->part->type == PART_SETTING)
        return &start->unread;
    unread.location = (struct location){start->part->file->path, 1};
    const char *advice = advise(arena, start, &unread);
    unread.message =
        arena_printf(arena, "%s %s. %s", start->shown, unread_threat(arena, &unread), advice);
    *VEC_PUSH(arena, &start->unread) = unread;
    return &start->unread;
}
