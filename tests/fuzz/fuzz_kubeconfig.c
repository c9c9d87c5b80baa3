/* A kubeconfig's way from bytes to a credential, short of opening its files or running its plugin.
 */
#include "../../src/kube/auth/exec_plugin.h"
#include "../../src/kube/auth/impersonation.h"
#include "../../src/kube/auth/login.h"

#include <assert.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void log_in(struct arena *arena, struct profile *profile)
{
    struct user_profile *user = &profile->user;
    struct endpoint endpoint;
    struct login login = {.profile = profile, .endpoint = &endpoint};
    struct error error;

    profile->cluster.authority.path = NULL;
    user->certificate.path = user->key.path = user->token_file = NULL;
    if (user->exec && !exec_plugin_check(user, &error))
        return;
    user->exec = NULL;

    if (!endpoint_resolve(arena, &profile->cluster, &endpoint, &error) ||
        !login_obtain(arena, &login, &error))
        return;
    assert(!login.credential.secret || fits_in_header(login.credential.secret));
    assert(fits_in_header(endpoint.address) && fits_in_header(text_or(endpoint.tls_name, "")));
    assert(!(endpoint.insecure && endpoint.own_authority));
    login_explain_refusal(&login, &error);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    struct error error;
    struct kubeconfig *config = kubeconfig_new(&arena);
    struct bytes content = {arena_strndup(&arena, (const char *)data, size), size};

    setenv("SSL_CERT_FILE", "/dev/null", 0);
    setenv("SSL_CERT_DIR", "/dev/null", 0);
    setenv("HTTPS_PROXY", "proxy.example:3128", 0);
    setenv("NO_PROXY", ".internal,10.0.0.0/8,[fd00::1]:6443", 0);
    unsetenv("KUBERNETES_SERVICE_HOST");

    if (kubeconfig_add(config, "folder/config", content, &error)) {
        struct strings contexts = kubeconfig_names(&arena, config, KUBECONFIG_CONTEXTS);
        strings_add(&arena, &contexts, NULL);
        for (size_t i = 0; i < contexts.count; i++) {
            struct connection_flags flags = {.context = contexts.items[i]};
            struct profile profile;
            struct strings headers = {0};
            if (profile_resolve(&arena, config, &flags, "", &profile, &error) &&
                impersonation_headers(&arena, profile.user.fields, &flags, &headers, &error))
                log_in(&arena, &profile);
        }
    }
    arena_free(&arena);
    return 0;
}
