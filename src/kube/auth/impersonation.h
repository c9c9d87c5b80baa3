/* Whom a kubeconfig's user and the --as flags ask to act as. */
#ifndef DRARBAC_KUBE_IMPERSONATION_H
#define DRARBAC_KUBE_IMPERSONATION_H

#include "drarbac/base/error.h"
#include "drarbac/base/json.h"
#include "drarbac/kube/flags.h"

/* Fills the empty `headers` with lines "Name: value". Each flag replaces only its own field. */
MUST_CHECK bool impersonation_headers(struct arena *arena, const cJSON *user,
                                      const struct connection_flags *flags, struct strings *headers,
                                      struct error *error);

#endif
