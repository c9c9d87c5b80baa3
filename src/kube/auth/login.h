/* Obtains the credential of a profile's user, with kubectl's order of precedence. */
#ifndef DRARBAC_KUBE_LOGIN_H
#define DRARBAC_KUBE_LOGIN_H

#include "../http/credential.h"
#include "../http/endpoint.h"
#include "drarbac/kube/client.h"

/* The caller sets the first group of members, which are borrowed, and zeroes the second. */
struct login {
    const struct profile *profile;
    const struct endpoint *endpoint;
    const struct connection_flags *flags;
    struct plugin_cache *plugins; /* needed only if the user has a plugin */
    struct client_log log;

    struct credential credential;
    struct plugin_run *run; /* that gave the credential, if a plugin did */
    bool accepted;          /* a server has taken the credential */
};

/*
 * Fills in the credential, perhaps by running a plugin. Calling it again renews the credential.
 * `arena` should be one for secrets.
 */
MUST_CHECK bool login_obtain(struct arena *arena, struct login *login, struct error *error);
/* Records that the server has taken the credential. */
void login_note_accepted(struct login *login);
/* After a 401: whether the credential used to work, and login_obtain() could give a newer one. */
bool login_is_worth_renewing(const struct login *login);
/* Says why the server may have answered 401, and what to do. */
void login_explain_refusal(const struct login *login, struct error *error);

#endif
