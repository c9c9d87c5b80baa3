/* The credential plugin policy in kubectl's preferences file. */
#ifndef DRARBAC_KUBE_KUBERC_H
#define DRARBAC_KUBE_KUBERC_H

#include "drarbac/base/encoding.h"
#include "drarbac/base/error.h"

/*
 * Whether the policy in `path` (if NULL: $KUBERC, or ~/.kube/kuberc) lets `command` run. A policy
 * that cannot be read allows nothing.
 */
MUST_CHECK bool kuberc_allows(struct arena *arena, const char *path, const char *command,
                              struct error *error);

#endif
