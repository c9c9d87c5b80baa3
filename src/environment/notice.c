/* Files that are not read, such as scripts: what each may install, and what to do about it. */
#include "stages.h"

#include "drarbac/base/path.h"

#include <string.h>

enum { DEEPEST_MODULE = 8 };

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

/* Whether it is a template such as a.yaml.j2, beside the a.yaml that is read in its place. */
static bool lies_beside_its_output(struct arena *arena, const char *real)
{
    const char *dot = strrchr(text_base_name(real), '.');
    const char *output = dot ? arena_strndup(arena, real, (size_t)(dot - real)) : "";
    return path_is_manifest(output) && path_is_file(output);
}

/* Whether a line of a .tf file in `from` reads `source = "./PATH"`, and that leads to `folder`. */
static bool calls_module(struct arena *arena, const char *text, const char *from,
                         const char *folder)
{
    for (const char *at = text; (at = strstr(at, "source"));) {
        at += strlen("source");
        at += strspn(at, " \t=");
        if (!text_starts_with(at, "\"./") && !text_starts_with(at, "\"../"))
            continue;
        const char *path = arena_strndup(arena, at + 1, strcspn(at + 1, "\"\n"));
        if (text_equal(path_clean(arena, path_join(arena, from, path)), folder))
            return true;
    }
    return false;
}

/* The first of Terraform's files that calls the module in a real folder; NULL if none does. */
static const struct start *caller_of(struct input *input, const struct starts *starts,
                                     const char *folder)
{
    VEC_EACH (struct start *const, start, &starts->all) {
        struct file *file = (*start)->part ? (*start)->part->file : NULL;
        if (!file || !file->real || !is_terraform(file->real))
            continue;
        struct arena scratch = {0};
        bool calls = calls_module(&scratch, file_text(input, &scratch, file),
                                  path_folder(&scratch, file->real), folder);
        arena_free(&scratch);
        if (calls)
            return *start;
    }
    return NULL;
}

/* The folder to plan. NULL for a module, by its folder's name, that nothing in the input calls. */
static const char *root_module_of(struct input *input, const struct starts *starts,
                                  const struct start *start)
{
    /* Modules that call each other in a circle have no root. */
    for (int depth = 0; depth < DEEPEST_MODULE && start->part->file->real; depth++) {
        const struct start *caller =
            caller_of(input, starts, path_folder(input->arena, start->part->file->real));
        if (!caller)
            break;
        start = caller;
    }
    return text_starts_with(start->shown, "modules/") || strstr(start->shown, "/modules/")
               ? NULL
               : path_folder(input->arena, start->shown);
}

static const char *advise_plan(struct input *input, const struct starts *starts,
                               const struct start *start, struct unread *unread)
{
    struct arena *arena = input->arena;
    /* Finding the root reads every file, so it is done only for the few that may install. */
    const char *folder = unread_may_install(unread) ? root_module_of(input, starts, start) : NULL;
    const char *program = text_ends_with(start->shown, ".tofu") ? "tofu" : "terraform";

    if (!folder)
        return arena_printf(arena,
                            "Terraform's own files are not read. In the root module that uses it, "
                            "run %s plan -out=tfplan && %s show -json tfplan | kubectl drarbac "
                            "check --render -f -",
                            program, program);
    if (!text_equal(folder, "."))
        program = arena_printf(arena, "%s -chdir=%s", program, text_shell_quote(arena, folder));
    unread->step = STEP_PIPE;
    unread->subject =
        arena_printf(arena, "%s plan -out=tfplan && %s show -json tfplan", program, program);
    return "Terraform's own files are not read. Check the plan of the root module that uses it. "
           "Planning runs the configuration's providers, with your credentials.";
}

/* Why it was not read, and what to do, as sentences. */
static const char *advise(struct input *input, const struct starts *starts,
                          const struct start *start, struct unread *unread)
{
    struct arena *arena = input->arena;
    const char *path = start->shown;

    if (start->left_out) {
        unread->step = start->left_out_step;
        return start->left_out;
    }
    if (start->part->type == PART_CHART) {
        unread->step = STEP_CHART;
        unread->subject = path;
        return "It is a chart that nothing here installs, so its values are not known. Name it, "
               "and add your own with --values.";
    }
    if (is_helmfile(path)) {
        unread->step = STEP_PIPE;
        unread->subject =
            arena_printf(arena, "helmfile --file %s template", text_shell_quote(arena, path));
        return "It is a helmfile, which is not rendered. This command runs the repository's own "
               "code: its hooks, and the commands in its templates.";
    }
    if (is_terraform(path) || strstr(text_base_name(path), ".tfstate"))
        return advise_plan(input, starts, start, unread);
    unread->step = STEP_EXCLUDE;
    return "It is not a manifest. If manifests are made from it, pipe them to -f -.";
}

const struct unreads *start_notice(struct loader *loader, const struct starts *starts,
                                   struct start *start)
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
    const char *advice = advise(&loader->input, starts, start, &unread);
    unread.message =
        arena_printf(arena, "%s %s. %s", start->shown, unread_threat(arena, &unread), advice);
    *VEC_PUSH(arena, &start->unread) = unread;
    return &start->unread;
}
