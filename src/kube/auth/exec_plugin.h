/* Exec credential plugins: client.authentication.k8s.io, v1 and v1beta1. */
#ifndef DRARBAC_KUBE_EXEC_PLUGIN_H
#define DRARBAC_KUBE_EXEC_PLUGIN_H

#include "../http/credential.h"
#include "../http/endpoint.h"

/* Checks the user's `exec`, which kubectl does even when it will not run it. */
MUST_CHECK bool exec_plugin_check(const struct user_profile *user, struct error *error);

/*
 * Runs the checked plugin, if kuberc allows it. `timeout_ms` binds it unless it has the terminal,
 * where a person may be logging in.
 */
MUST_CHECK bool exec_plugin_run(struct arena *arena, const struct profile *profile,
                                const struct endpoint *endpoint, int64_t timeout_ms,
                                struct credential *credential, struct error *error);

/*
 * Reads what a plugin printed. The message continues a sentence whose subject is the plugin, and
 * quotes none of the output.
 */
MUST_CHECK bool exec_output_read(struct arena *arena, struct bytes output, const char *api_version,
                                 struct credential *credential, struct error *error);

#endif
