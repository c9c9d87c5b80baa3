#include "inspect_files.h"

#include "console.h"
#include "inspect.h"

#include "drarbac/base/interrupt.h"
#include "drarbac/environment/environment.h"

static void announce(const char *command)
{
    console_say("Running %s", command);
}

/* `alone` is the argument that --each has set apart, or NULL. */
static void add_reports(struct arena *arena, struct loader *loader, const struct settings *settings,
                        const char *alone, struct cluster_reports *reports)
{
    struct file_environments environments = {0};
    struct error error;

    if (!loader_load(loader, &settings->check, &environments, &error)) {
        struct cluster_report *report = arena_alloc(arena, sizeof *report);
        report_fail(arena, report, &error);
        report->context = alone;
        *VEC_PUSH(arena, reports) = report;
        return;
    }
    VEC_EACH (const struct file_environment, environment, &environments) {
        struct cluster_report *report = arena_alloc(arena, sizeof *report);
        struct settings *own = arena_alloc(arena, sizeof *own);
        *own = *settings;
        own->check.invocation.environment = environment->name;
        *report = inspect_source(arena, own, &environment->source, &environment->authorizer, NULL);
        report->context = text_or(environment->name, alone);
        *VEC_PUSH(arena, reports) = report;
    }
}

/* The commands that its reports suggest have that argument alone. */
static void add_reports_of_each(struct arena *arena, struct loader *loader,
                                const struct settings *settings, const struct strings *paths,
                                struct cluster_reports *reports)
{
    bool are_files = paths == &settings->arguments->files;

    for (size_t i = 0; i < paths->count && !interrupt_signal(); i++) {
        struct settings *own = arena_alloc(arena, sizeof *own);
        *own = *settings;
        own->check.invocation.files = (struct strings){paths->items + i, are_files, are_files};
        own->check.invocation.kustomizations =
            (struct strings){paths->items + i, !are_files, !are_files};
        add_reports(arena, loader, own, paths->items[i], reports);
    }
}

static bool refuse_several(struct arena *arena, const struct file_environments *environments,
                           struct error *error)
{
    struct strings names = {0};

    VEC_EACH (const struct file_environment, environment, environments)
        strings_add(arena, &names, text_shell_quote(arena, environment->name));
    error_set(error, "--with-cluster takes one environment, and the files have %s",
              strings_in_prose(arena, &names));
    return FAIL_HINT(error, "choose this cluster's with --environment");
}

static void inspect_change(struct arena *arena, struct loader *loader,
                           const struct settings *settings, struct cluster_report *report)
{
    const struct catalog *catalog = settings->check.catalog;
    struct client *client = inspect_connect(arena, settings, report);
    struct file_environments environments = {0};
    struct check_result today;
    struct error error;

    if (!client)
        return;
    struct baseline *baseline =
        baseline_new(arena, cluster_source_for_reading(cluster_new(arena, client, catalog)),
                     catalog, client_namespace(client));
    if (!loader_lay_over(loader, &settings->check, baseline, &today, &error) ||
        !loader_load(loader, &settings->check, &environments, &error) ||
        (environments.count > 1 && !refuse_several(arena, &environments, &error))) {
        report_fail(arena, report, &error);
        return;
    }
    struct cluster_report checked = inspect_source(arena, settings, &environments.items->source,
                                                   &environments.items->authorizer, &today);
    checked.context = report->context;
    checked.server = report->server;
    *report = checked;
}

struct cluster_reports inspect_files(struct arena *arena, const struct settings *settings)
{
    struct loader *loader = loader_new(arena, &settings->check, announce);
    struct cluster_reports reports = {0};

    console_withhold(arena, loader_sensitive(loader));
    if (settings->arguments->with_cluster) {
        struct cluster_report *report = arena_alloc(arena, sizeof *report);
        inspect_change(arena, loader, settings, report);
        *VEC_PUSH(arena, &reports) = report;
    } else if (settings->arguments->each) {
        add_reports_of_each(arena, loader, settings, &settings->arguments->files, &reports);
        add_reports_of_each(arena, loader, settings, &settings->arguments->kustomizations,
                            &reports);
    } else {
        add_reports(arena, loader, settings, NULL, &reports);
    }
    return reports;
}

const struct cluster_report *inspect_one_environment(struct arena *arena,
                                                     const struct settings *settings)
{
    const struct cluster_reports reports = inspect_files(arena, settings);
    const struct cluster_report *chosen = NULL;
    struct strings names = {0};
    struct error error;

    VEC_EACH (const struct cluster_report *const, report, &reports) {
        chosen = chosen ? chosen : *report;
        if ((*report)->verdict == VERDICT_OK && (*report)->plan.patches.count == 0)
            continue;
        chosen = *report;
        strings_add(arena, &names, text_shell_quote(arena, text_or(chosen->context, "")));
    }
    if (names.count == 1 && reports.count > 1)
        console_say("Only the environment %s does not pass, so this is about that one.",
                    names.items[0]);
    if (names.count <= 1)
        return chosen;
    struct cluster_report *refusal = arena_alloc(arena, sizeof *refusal);
    error_set(&error, "a patch is for one environment, and several here do not pass: %s",
              strings_in_prose(arena, &names));
    error_set_hint(&error, "choose one with --environment");
    report_fail(arena, refusal, &error);
    return refusal;
}
