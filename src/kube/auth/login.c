#include "login.h"

#include "../config/config_file.h"
#include "../config/pem.h"
#include "exec_plugin.h"
#include "plugin_cache.h"

#include <time.h>

/* The `exp` claim of a JWT, or 0. */
static double token_expiry(struct arena *arena, const char *token)
{
    struct strings parts = text_split(arena, token, '.');
    struct bytes claims;
    if (parts.count != 3 || !base64_decode_url(arena, parts.items[1], &claims))
        return 0;
    const cJSON *expiry = json_member(json_adopt(arena, cJSON_Parse(claims.data)), "exp");
    return cJSON_IsNumber(expiry) ? expiry->valuedouble : 0;
}

static bool has_passed(double moment)
{
    return moment <= (double)time(NULL);
}

static bool has_token(const struct user_profile *user)
{
    return user->token || user->token_file;
}

static bool uses_plugin(const struct user_profile *user)
{
    return user->exec && !has_token(user) && !user->username && !pem_is_given(&user->certificate);
}

static const char *conflict_in(const struct user_profile *user)
{
    if ((user->token && user->password) || (has_token(user) && user->username))
        return "both a token and a user name or password";
    if (user->exec && user->auth_provider)
        return "both exec and auth-provider";
    if (pem_is_given(&user->certificate) && !pem_is_given(&user->key))
        return "a client certificate but no client-key";
    return NULL;
}

static bool check_user(const struct user_profile *user, struct error *error)
{
    const char *conflict = conflict_in(user);
    if (conflict) {
        error_set(error, "%s has %s", user->label, conflict);
        return FAIL_HINT(error, "leave it one complete way to log in");
    }
    return !user->exec || exec_plugin_check(user, error);
}

static bool check_provider(const struct user_profile *user, struct error *error)
{
    const char *name = text_or(json_string(user->auth_provider, "name"), "");
    if (!text_equal(name, "oidc")) {
        error_set(error, "%s has the auth-provider \"%s\", which kubectl no longer supports",
                  user->label, name);
        return FAIL_HINT(error, "use %s instead",
                         text_equal(name, "gcp")     ? "gke-gcloud-auth-plugin"
                         : text_equal(name, "azure") ? "kubelogin"
                                                     : "an exec credential plugin");
    }
    if (text_is_empty(json_string(user->auth_provider, "config.idp-issuer-url")) ||
        text_is_empty(json_string(user->auth_provider, "config.client-id")))
        return FAIL(error, "the oidc provider of %s needs idp-issuer-url and client-id",
                    user->label);
    return true;
}

/* Refreshing would rotate the refresh token, which only a rewritten kubeconfig could keep. */
static const char *stored_oidc_token(struct arena *arena, const struct user_profile *user,
                                     struct error *error)
{
    const char *token = text_or(json_string(user->auth_provider, "config.id-token"), "");
    if (!has_passed(token_expiry(arena, token)))
        return token;
    error_set(error, "the stored OIDC token of %s has expired, or is missing", user->label);
    error_set_hint(error, "have kubectl refresh it, with: kubectl auth whoami");
    return NULL;
}

/* The file wins, even over --token; the inline token stands in for a file that cannot be read. */
static const char *static_token(struct arena *arena, const struct user_profile *user,
                                struct error *error)
{
    struct bytes content;
    const char *role = arena_printf(arena, "tokenFile of %s", user->label);
    if (!user->token_file ||
        !config_file_read_secret(arena, user->token_file, role, &content, error))
        return user->token;
    error_set(error, "the %s is empty", role);
    return text_or(text_trim(arena, content.data), user->token);
}

static bool use_token(const char *token, const struct user_profile *user,
                      struct credential *credential, struct error *error)
{
    if (!token)
        return false;
    if (!fits_in_header(token)) {
        error_set(error, "the token of %s holds a line break or another control character",
                  user->label);
        return FAIL_HINT(error, "write it on one line");
    }
    credential->scheme = "Bearer";
    credential->secret = token;
    return true;
}

static bool use_password(struct arena *arena, const char *name, const char *password,
                         struct credential *credential)
{
    credential->scheme = "Basic";
    credential->secret =
        base64_encode(arena, bytes_of(arena_printf(arena, "%s:%s", name, text_or(password, ""))));
    return true;
}

static bool load_certificate(struct arena *arena, const struct user_profile *user,
                             struct credential *credential, struct error *error)
{
    if (!pem_is_given(&user->certificate))
        return true;
    if (!pem_load(arena, &user->certificate, &credential->certificate, error) ||
        !pem_load(arena, &user->key, &credential->key, error))
        return false;
    if (pem_has_certificate(credential->certificate) && credential->key.length)
        return true;
    error_set(error, "the client certificate or key of %s is empty, or not PEM", user->label);
    return FAIL_HINT(error, "fetch the kubeconfig again");
}

bool login_obtain(struct arena *arena, struct login *login, struct error *error)
{
    const struct user_profile *user = &login->profile->user;
    const struct url *server = &login->endpoint->server;
    struct credential *credential = &login->credential;

    *credential = (struct credential){0};
    login->accepted = false;
    if (!check_user(user, error) || !load_certificate(arena, user, credential, error))
        return false;
    if (server->user)
        return use_password(arena, server->user, server->password, credential);
    /* As in kubectl, a user's credentials never travel in the clear. */
    if (!url_is_tls(server))
        return true;

    if (user->auth_provider && !check_provider(user, error))
        return false;
    if (has_token(user))
        return use_token(static_token(arena, user, error), user, credential, error);
    if (user->username)
        return use_password(arena, user->username, user->password, credential);
    if (user->auth_provider)
        return use_token(stored_oidc_token(arena, user, error), user, credential, error);
    if (uses_plugin(user))
        return exec_plugin_obtain(arena, login, error);
    if (credential->certificate.length)
        return true;
    error_set(error, "the kubeconfig has no credentials for %s", user->label);
    return FAIL_HINT(error, "log in with your provider's tool, or give --user or --token");
}

void login_note_accepted(struct login *login)
{
    login->accepted = true;
    if (login->run)
        plugin_cache_note_accepted(login->run);
}

bool login_is_worth_renewing(const struct login *login)
{
    return login->accepted && (login->profile->user.token_file || login->run);
}

void login_explain_refusal(const struct login *login, struct error *error)
{
    const struct endpoint *endpoint = login->endpoint;
    const struct credential *credential = &login->credential;
    if (!url_is_tls(&endpoint->server)) {
        error_set(error, "%s wants a login (401 Unauthorized), which is never sent over plain http",
                  endpoint->address);
        error_set_hint(error, "give the server as https://");
        return;
    }

    struct arena scratch = {.secret = true};
    const char *day = pem_expired_on(&scratch, credential->certificate);
    double expiry = credential->secret ? token_expiry(&scratch, credential->secret) : 0;
    const char *cause = day ? arena_printf(&scratch, "the client certificate expired on %s", day)
                        : expiry > 0 && has_passed(expiry)
                            ? "the token has expired"
                            : "they have expired, or are for another cluster";
    error_set(error, "%s refused the credentials of %s (401 Unauthorized): %s", endpoint->address,
              login->profile->user.label, cause);
    error_set_hint(error, "log in again, or fetch a new kubeconfig");
    arena_free(&scratch);
}
