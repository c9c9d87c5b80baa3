#include "load_manifests.h"

#include "console.h"
#include "drarbac/backend/gitops.h"
#include "drarbac/base/buf.h"

static void announce(const char *command)
{
    console_say("Running %s", command);
}

static void add_each(struct arena *arena, struct buf *command, const char *flag,
                     const struct strings *values)
{
    VEC_EACH (const char *const, value, values)
        buf_printf(command, " %s %s", flag, text_shell_quote(arena, *value));
}

/* A check with the flags that say what is asked, and none that says of what. */
static const char *check_command(struct arena *arena, const struct settings *settings)
{
    struct invocation asked = settings->check.invocation;

    asked.namespace = NULL;
    asked.program_flags = asked.files = asked.kustomizations = asked.log_files =
        (struct strings){0};
    asked.has_program_flags = asked.recursive = asked.render = asked.allow_writes = false;
    return invocation_text(arena, &asked);
}

static const char *input_flags(struct arena *arena, const struct settings *settings,
                               const struct gitops_options *options)
{
    struct buf flags = {0};

    VEC_EACH (const char *const, path, &options->files)
        buf_printf(&flags, " -f %s",
                   text_shell_quote(arena, text_starts_with(*path, "/dev/") ? "-" : *path));
    add_each(arena, &flags, "-k", &options->kustomizations);
    if (settings->arguments->recursive)
        buf_add(&flags, " -R");
    return text_trim(arena, buf_take(&flags, arena));
}

static const char *program_flags(struct arena *arena, const struct arguments *arguments)
{
    struct buf flags = {0};

    buf_add(&flags, arguments->has_program_flags ? " --" : "");
    VEC_EACH (const char *const, flag, &arguments->program_flags)
        buf_printf(&flags, " %s", text_shell_quote(arena, *flag));
    return buf_take(&flags, arena);
}

bool load_manifests(struct arena *arena, const struct settings *settings,
                    const struct strings *files, const struct strings *kustomizations,
                    struct manifests *manifests, struct error *error)
{
    const struct check_options *check = &settings->check;
    struct gitops_options options = {
        .files = *files,
        .kustomizations = *kustomizations,
        .recursive = settings->arguments->recursive,
        .render = settings->arguments->render,
        .namespace = text_or(settings->arguments->namespace, "default"),
        .kubernetes = check->kubernetes,
        .command = check_command(arena, settings),
        .program_flags = program_flags(arena, settings->arguments),
        .announce = announce,
    };

    options.scope = input_flags(arena, settings, &options);
    VEC_EACH (const struct component, component, &check->catalog->components)
        if (check_selects(check, component))
            *VEC_PUSH(arena, &options.components) = component;
    VEC_EACH (const struct account, account, &check->accounts)
        strings_add(arena, &options.accounts, account->name);
    return gitops_load(arena, &options, manifests, error);
}
