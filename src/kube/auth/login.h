/* Obtains the credential of a profile's user, with kubectl's order of precedence. */
#ifndef DRARBAC_KUBE_LOGIN_H
#define DRARBAC_KUBE_LOGIN_H

#include "../http/credential.h"
#include "../http/endpoint.h"

/* May run a plugin, for which `timeout_ms` is. Calling it again renews the credential. */
MUST_CHECK bool login_obtain(struct arena *arena, const struct profile *profile,
                             const struct endpoint *endpoint, int64_t timeout_ms,
                             struct credential *credential, struct error *error);
/* Whether a second login_obtain() could give another credential. */
bool login_is_renewable(const struct user_profile *user);
/* Says why the server may have answered 401, and what to do. */
void login_explain_refusal(struct arena *arena, const struct user_profile *user,
                           const struct endpoint *endpoint, const struct credential *credential,
                           struct error *error);

#endif
