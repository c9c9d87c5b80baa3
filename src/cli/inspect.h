/* One check of one source, from the settings to the report. */
#ifndef DRARBAC_CLI_INSPECT_H
#define DRARBAC_CLI_INSPECT_H

#include "drarbac/backend/cluster.h"
#include "settings.h"

struct inspection {
    struct cluster_report report; /* any failure is in here */
    struct cluster *cluster;      /* NULL for files, or if it could not be opened */
};

/*
 * Runs the check on one source, and plans its patch. Any failure is in the report. If the source is
 * a change to a cluster, `today` is the check of that cluster; else NULL.
 */
struct cluster_report inspect_source(struct arena *arena, const struct settings *settings,
                                     const struct source *source,
                                     const struct authorizer *authorizer,
                                     const struct check_result *today);
/*
 * Opens the chosen context, and puts its name and server in the report. On failure it puts the
 * error there, and returns NULL.
 */
struct client *inspect_connect(struct arena *arena, const struct settings *settings,
                               struct cluster_report *report);
/* Checks the chosen context. Everything lives in `arena`. */
void inspect(struct arena *arena, const struct settings *settings, struct inspection *inspection);
/* Loads the kubeconfig and readies the HTTP library, both until `arena` ends. NULL on failure. */
MUST_CHECK const struct kubeconfig *
inspect_prepare(struct arena *arena, const struct settings *settings, struct error *error);
/*
 * Checks the context that `settings` names in `config`; threads may call it at once. The report
 * lives in `arena`. Returns the cluster, usable until `connection` is freed, or NULL.
 */
struct cluster *inspect_context(struct arena *arena, struct arena *connection,
                                const struct settings *settings, const struct kubeconfig *config,
                                struct client_log log, struct cluster_report *report);
int verdict_exit_status(enum verdict verdict);

#endif
