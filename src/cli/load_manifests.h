/* From the arguments of -f and -k to a set of manifests. */
#ifndef DRARBAC_CLI_LOAD_MANIFESTS_H
#define DRARBAC_CLI_LOAD_MANIFESTS_H

#include "drarbac/backend/manifests.h"
#include "settings.h"

/* Adds all that the arguments hold to `manifests`, which is then ready to be finished. */
MUST_CHECK bool load_manifests(struct arena *arena, const struct settings *settings,
                               const struct strings *files, const struct strings *kustomizations,
                               struct manifests *manifests, struct error *error);

#endif
