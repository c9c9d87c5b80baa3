/* Whether a container gets the token of its pod's service account. */
#ifndef DRARBAC_WORKLOAD_TOKEN_H
#define DRARBAC_WORKLOAD_TOKEN_H

#include "drarbac/workload/workload.h"

/*
 * "its pod" or "its ServiceAccount", if that sets automountServiceAccountToken to false and the
 * container mounts no token itself. Otherwise NULL. `account` is NULL if it was not seen.
 */
const char *token_withheld_by(const struct workload *workload, const cJSON *account);

#endif
