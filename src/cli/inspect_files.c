#include "inspect_files.h"

#include "inspect.h"
#include "load_manifests.h"

struct cluster_reports inspect_files(struct arena *arena, const struct settings *settings)
{
    const struct arguments *arguments = settings->arguments;
    struct manifests *manifests =
        manifests_new(arena, settings->check.catalog, text_or(arguments->namespace, "default"));
    struct cluster_report *report = arena_alloc(arena, sizeof *report);
    struct cluster_reports reports = {0};
    struct source source;
    struct authorizer authorizer;
    struct error error;

    if (load_manifests(arena, settings, &arguments->files, &arguments->kustomizations, manifests,
                       &error) &&
        manifests_finish(manifests, &source, &authorizer, &error))
        *report = inspect_source(arena, settings, &source, &authorizer);
    else
        report_fail(arena, report, &error);
    *VEC_PUSH(arena, &reports) = report;
    return reports;
}
