#include "inspect.h"

#include "commands.h"
#include "console.h"

#include "drarbac/check/run.h"
#include "drarbac/explain/change.h"
#include "drarbac/explain/explain.h"

static bool lists_grants(const struct settings *settings)
{
    return settings->arguments->command->flag == FOR_GRANTS;
}

static struct cluster_report report_grants(struct arena *arena, const struct source *source,
                                           struct check_result *result)
{
    const struct grants *grants = grants_list(arena, source, result);

    return (struct cluster_report){.error = result->error,
                                   .verdict = result->verdict,
                                   .kubernetes = result->kubernetes,
                                   .findings = result->findings,
                                   .diagnostics = result->diagnostics,
                                   .grants = grants};
}

struct cluster_report inspect_source(struct arena *arena, const struct settings *settings,
                                     const struct source *source,
                                     const struct authorizer *authorizer,
                                     const struct check_result *today)
{
    struct check_result result = check_run(arena, &settings->check, source, authorizer);

    if (lists_grants(settings))
        return report_grants(arena, source, &result);
    explain_result(arena, &settings->check, source, &result);
    if (today)
        explain_change(arena, today, &result);
    return report_make(arena, &result,
                       plan_fix(arena, &settings->check, source->abilities, &result));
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

/* Sets the report's context and server, or its failure. */
static struct client *open_client(struct arena *arena, struct arena *connection,
                                  const struct settings *settings, const struct kubeconfig *config,
                                  struct client_log log, struct cluster_report *report)
{
    struct error error;

    report->context = text_or(settings->connection.context, kubeconfig_current_context(config));
    struct client *client = client_open(connection, config, &settings->connection, log, &error);
    if (client)
        report->server = arena_strdup(arena, client_server(client));
    else
        report_fail(arena, report, &error);
    return client;
}

struct cluster *inspect_context(struct arena *arena, struct arena *connection,
                                const struct settings *settings, const struct kubeconfig *config,
                                struct client_log log, struct cluster_report *report)
{
    struct client *client = open_client(arena, connection, settings, config, log, report);

    if (!client)
        return NULL;
    struct cluster *cluster = cluster_new(arena, client, settings->check.catalog);
    struct source source = cluster_source(cluster);
    /* `grants` reads the roles anyway, and so needs no right to ask the authorizer. */
    struct authorizer authorizer =
        cluster_authorizer(cluster, settings->arguments->from_rbac ||
                                        (lists_grants(settings) && !settings->check.self));
    struct cluster_report checked = inspect_source(arena, settings, &source, &authorizer, NULL);
    checked.context = report->context;
    checked.server = report->server;
    *report = checked;
    return cluster;
}

static void log_line(void *context, const char *line)
{
    (void)context;
    console_say("%s", line);
}

struct client *inspect_connect(struct arena *arena, const struct settings *settings,
                               struct cluster_report *report)
{
    struct error error;
    const struct kubeconfig *config = inspect_prepare(arena, settings, &error);

    if (config)
        return open_client(arena, arena, settings, config, (struct client_log){log_line, NULL},
                           report);
    report_fail(arena, report, &error);
    return NULL;
}

void inspect(struct arena *arena, const struct settings *settings, struct inspection *inspection)
{
    struct error error;

    *inspection = (struct inspection){0};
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
