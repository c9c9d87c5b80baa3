/* Exec credential plugins: client.authentication.k8s.io, v1 and v1beta1. */
#ifndef DRARBAC_KUBE_EXEC_PLUGIN_H
#define DRARBAC_KUBE_EXEC_PLUGIN_H

#include "login.h"

/* Checks the user's `exec`, which kubectl does even when it will not run it. */
MUST_CHECK bool exec_plugin_check(const struct user_profile *user, struct error *error);

/*
 * Gives `login` the credential of the checked plugin, from its cache or, if kuberc allows, from a
 * new run. --request-timeout binds the plugin unless it has the terminal, where a person may be
 * logging in.
 */
MUST_CHECK bool exec_plugin_obtain(struct arena *arena, struct login *login, struct error *error);

/*
 * Reads what a plugin printed. The message continues a sentence whose subject is the plugin, and
 * quotes none of the output.
 */
MUST_CHECK bool exec_output_read(struct arena *arena, struct bytes output, const char *api_version,
                                 struct credential *credential, struct error *error);

#endif
