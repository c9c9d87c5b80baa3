#include "endpoint.h"

#include "../config/pem.h"
#include "proxy.h"

#include <string.h>

static bool read_server(struct arena *arena, const char *text, struct endpoint *endpoint,
                        struct error *error)
{
    struct url *server = &endpoint->server;
    if (!url_parse(arena, text, server) ||
        !(url_is_tls(server) || text_equal(server->scheme, "http"))) {
        /* The value is not shown: it may hold a password. */
        error_set(error, "the cluster's server is not a valid URL");
        return FAIL_HINT(error, "write it as https://HOST:PORT");
    }
    endpoint->address = url_text(arena, server);
    return true;
}

static bool read_tls_name(struct arena *arena, const char *name, struct endpoint *endpoint,
                          struct error *error)
{
    if (!name || !url_is_tls(&endpoint->server))
        return true;

    struct url parsed;
    bool bare_ipv6 = strchr(name, ':') && *name != '[';
    if (strpbrk(name, "/@?#") ||
        !url_parse(arena, bare_ipv6 ? arena_printf(arena, "[%s]", name) : name, &parsed)) {
        error_set(error, "tls-server-name is not a host name");
        return FAIL_HINT(error,
                         "give a name from the server's certificate, with no scheme or port");
    }
    endpoint->tls_name = parsed.host;
    return true;
}

static bool read_trust(struct arena *arena, const struct cluster_profile *cluster,
                       struct endpoint *endpoint, struct error *error)
{
    if (!pem_load(arena, &cluster->authority, &endpoint->roots, error))
        return false;
    if (!url_is_tls(&endpoint->server) && !url_is_tls(&endpoint->proxy))
        return true;

    endpoint->insecure = cluster->insecure;
    endpoint->own_authority = pem_is_given(&cluster->authority);
    if (endpoint->own_authority && endpoint->insecure) {
        error_set(error, "both a certificate authority and insecure-skip-tls-verify are given");
        return FAIL_HINT(error, "remove one of them");
    }
    if (endpoint->own_authority && !pem_has_certificate(endpoint->roots)) {
        error_set(error, "the cluster's certificate authority holds no PEM certificate");
        return FAIL_HINT(error, "fetch the kubeconfig again");
    }
    if (!endpoint->own_authority && !endpoint->insecure) {
        struct system_roots roots = pem_system_roots(arena);
        endpoint->roots = roots.pem;
        endpoint->roots_folder = roots.hashed_folder;
    }
    return true;
}

bool endpoint_resolve(struct arena *arena, const struct cluster_profile *cluster,
                      struct endpoint *endpoint, struct error *error)
{
    *endpoint = (struct endpoint){.compress = !cluster->disable_compression};
    return read_server(arena, cluster->server, endpoint, error) &&
           read_tls_name(arena, cluster->tls_server_name, endpoint, error) &&
           proxy_choose(arena, &endpoint->server, cluster->proxy_url, &endpoint->proxy, error) &&
           read_trust(arena, cluster, endpoint, error);
}
