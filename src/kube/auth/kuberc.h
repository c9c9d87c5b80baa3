/* The credential plugin policy in kubectl's preferences file. */
#ifndef DRARBAC_KUBE_KUBERC_H
#define DRARBAC_KUBE_KUBERC_H

#include "drarbac/kube/client.h"

/*
 * Whether the policy in `path` (if NULL: $KUBERC, or ~/.kube/kuberc) lets `command` run. A file
 * that cannot be read or decoded allows nothing if a flag or variable names it,
 * and, as in kubectl, is only a warning in `log` if it is the default one.
 */
MUST_CHECK bool kuberc_allows(struct arena *arena, const char *path, const char *command,
                              struct client_log log, struct error *error);

#endif
