#include "inspect_files.h"

#include "inspect.h"
#include "load_manifests.h"

#include "drarbac/base/interrupt.h"

struct finished_files {
    const struct settings *settings;
    struct source source;
    struct authorizer authorizer;
};

static enum verdict judge(void *context, struct arena *arena)
{
    const struct finished_files *files = context;
    return inspect_source(arena, files->settings, &files->source, &files->authorizer).verdict;
}

static struct cluster_report *inspect_together(struct arena *arena, const struct settings *settings,
                                               const struct strings *paths,
                                               const struct strings *kustomizations)
{
    struct manifests *manifests = manifests_new(arena, settings->check.catalog,
                                                text_or(settings->arguments->namespace, "default"));
    struct cluster_report *report = arena_alloc(arena, sizeof *report);
    struct finished_files files = {.settings = settings};
    struct error error;

    manifests_assume_kubernetes(manifests, settings->check.kubernetes);
    VEC_EACH (const struct account, account, &settings->check.accounts)
        manifests_name_account(manifests, *account);
    if (load_manifests(arena, settings, paths, kustomizations, manifests, &error) &&
        manifests_finish(manifests, &files.source, &files.authorizer, &error)) {
        manifests_compare_versions(manifests, (struct manifests_judge){judge, &files});
        *report = inspect_source(arena, settings, &files.source, &files.authorizer);
    } else {
        report_fail(arena, report, &error);
    }
    return report;
}

/* `flag` is -f or -k. The commands that the report suggests have it. */
static struct cluster_report *inspect_alone(struct arena *arena, const struct settings *settings,
                                            const char *flag, const char *path)
{
    struct settings *own = arena_alloc(arena, sizeof *own);
    const struct strings none = {0};
    struct strings one = {0};

    *own = *settings;
    strings_add(arena, &one, path);
    own->check.invocation.files = text_equal(flag, "-f") ? one : none;
    own->check.invocation.kustomizations = text_equal(flag, "-f") ? none : one;

    struct cluster_report *report = text_equal(flag, "-f")
                                        ? inspect_together(arena, own, &one, &none)
                                        : inspect_together(arena, own, &none, &one);
    report->context = path;
    return report;
}

struct cluster_reports inspect_files(struct arena *arena, const struct settings *settings)
{
    const struct arguments *arguments = settings->arguments;
    struct cluster_reports reports = {0};

    if (!arguments->each) {
        *VEC_PUSH(arena, &reports) =
            inspect_together(arena, settings, &arguments->files, &arguments->kustomizations);
        return reports;
    }
    VEC_EACH (const char *const, path, &arguments->files)
        if (!interrupt_signal())
            *VEC_PUSH(arena, &reports) = inspect_alone(arena, settings, "-f", *path);
    VEC_EACH (const char *const, path, &arguments->kustomizations)
        if (!interrupt_signal())
            *VEC_PUSH(arena, &reports) = inspect_alone(arena, settings, "-k", *path);
    return reports;
}
