#include "inspect.h"

#include "commands.h"
#include "console.h"
#include "drarbac/backend/manifests.h"

static void inspect_files(struct arena *arena, const struct settings *settings,
                          struct cluster_report *report)
{
    const struct arguments *arguments = settings->arguments;
    struct manifests *manifests =
        manifests_new(arena, settings->check.catalog, text_or(arguments->namespace, "default"));
    struct source source;
    struct authorizer authorizer;
    struct error error;
    bool read = true;

    VEC_EACH (const char *const, path, &arguments->files)
        read = read && manifests_add_path(manifests, *path, arguments->recursive, &error);
    if (read && manifests_finish(manifests, &source, &authorizer, &error))
        check_run(arena, &settings->check, &source, &authorizer, report);
    else
        report_fail(arena, report, &error);
}

static void stop_library(void *unused)
{
    (void)unused;
    client_library_stop();
}

const struct kubeconfig *inspect_prepare(struct arena *arena, const struct settings *settings,
                                         struct error *error)
{
    client_library_start();
    arena_defer(arena, stop_library, NULL);
    return kubeconfig_load(arena, text_or(settings->arguments->kubeconfig, NULL), error);
}

struct cluster *inspect_context(struct arena *arena, struct arena *connection,
                                const struct settings *settings, const struct kubeconfig *config,
                                struct client_log log, struct cluster_report *report)
{
    struct error error;

    report->context = text_or(settings->connection.context, kubeconfig_current_context(config));
    struct client *client = client_open(connection, config, &settings->connection, log, &error);
    if (!client) {
        report_fail(arena, report, &error);
        return NULL;
    }
    report->server = arena_strdup(arena, client_server(client));

    struct cluster *cluster = cluster_new(arena, client, settings->check.catalog);
    struct source source = cluster_source(cluster);
    struct authorizer authorizer = cluster_authorizer(cluster);
    check_run(arena, &settings->check, &source, &authorizer, report);
    return cluster;
}

static void log_line(void *context, const char *line)
{
    (void)context;
    console_say("%s", line);
}

void inspect(struct arena *arena, const struct settings *settings, struct inspection *inspection)
{
    struct error error;

    *inspection = (struct inspection){0};
    if (settings->arguments->files.count > 0) {
        inspect_files(arena, settings, &inspection->report);
        return;
    }
    const struct kubeconfig *config = inspect_prepare(arena, settings, &error);
    if (config)
        inspection->cluster =
            inspect_context(arena, arena, settings, config, (struct client_log){log_line, NULL},
                            &inspection->report);
    else
        report_fail(arena, &inspection->report, &error);
}

int verdict_exit_status(enum verdict verdict)
{
    return verdict == VERDICT_OK        ? EXIT_OK
           : verdict == VERDICT_UNKNOWN ? EXIT_UNKNOWN
                                        : EXIT_MISSING;
}
