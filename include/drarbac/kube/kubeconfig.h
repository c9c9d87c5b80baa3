/* kubeconfig files, found and merged as kubectl does. */
#ifndef DRARBAC_KUBE_KUBECONFIG_H
#define DRARBAC_KUBE_KUBECONFIG_H

#include "drarbac/base/error.h"
#include "drarbac/base/text.h"

/* Read-only once loaded, so threads may share it. */
struct kubeconfig;

enum kubeconfig_section { KUBECONFIG_CONTEXTS, KUBECONFIG_CLUSTERS, KUBECONFIG_USERS };

/*
 * Loads `path` or, if it is NULL, $KUBECONFIG or the home file. Finding no file is no error: the
 * result is then empty. It ends with `arena`. NULL on failure.
 */
MUST_CHECK struct kubeconfig *kubeconfig_load(struct arena *arena, const char *path,
                                              struct error *error);
/* The names in a section, sorted. */
struct strings kubeconfig_names(struct arena *arena, const struct kubeconfig *config,
                                enum kubeconfig_section section);
/* NULL if none is set. */
const char *kubeconfig_current_context(const struct kubeconfig *config);

#endif
