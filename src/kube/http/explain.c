/* Turns libcurl's failures into a cause and a next step. */
#include "http_curl.h"

#include <openssl/x509_vfy.h>
#include <string.h>

struct failure {
    CURL *handle;
    const char *detail;
    const struct endpoint *endpoint;
    const char *proxy; /* as messages show it, or NULL */
    struct error *error;
};

static const char proxy_hint[] = "check proxy-url in the kubeconfig, or HTTPS_PROXY and NO_PROXY";
static const char network_hint[] =
    "check the kubeconfig's server, that the cluster is up, and any VPN or tunnel that it needs";

static long number(CURL *handle, CURLINFO which)
{
    long value = 0;
    curl_easy_getinfo(handle, which, &value);
    return value;
}

static enum outcome explain_no_connection(const struct failure *failure, const char *cause)
{
    const char *address = failure->endpoint->address;
    if (failure->proxy)
        error_set(failure->error, "cannot reach %s through the proxy %s: %s", address,
                  failure->proxy, cause);
    else
        error_set(failure->error, "cannot connect to %s: %s", address, cause);
    error_set_hint(failure->error, "%s", failure->proxy ? proxy_hint : network_hint);
    return OUTCOME_UNREACHABLE;
}

static enum outcome explain_tunnel(struct arena *arena, const struct failure *failure, long status)
{
    explain_no_connection(failure, arena_printf(arena, "it refused the tunnel (HTTP %ld)", status));
    if (status == 407 || status == 401)
        error_set_hint(failure->error, "give the proxy's user and password in its URL");
    return OUTCOME_UNREACHABLE;
}

static enum outcome explain_certificate(const struct failure *failure)
{
    const struct endpoint *endpoint = failure->endpoint;
    long result = number(failure->handle, CURLINFO_SSL_VERIFYRESULT);
    bool dated = result == X509_V_ERR_CERT_HAS_EXPIRED || result == X509_V_ERR_CERT_NOT_YET_VALID ||
                 strstr(failure->detail, "expired");
    const char *or_proxy = url_is_tls(&endpoint->proxy) ? ", or of its proxy," : "";
    struct error *error = failure->error;

    if (strstr(failure->detail, "subject name")) {
        error_set(error, "the certificate of %s%s is not valid for the name %s", endpoint->address,
                  or_proxy, text_or(endpoint->tls_name, endpoint->server.host));
        error_set_hint(error, "set tls-server-name to a name that it is valid for");
    } else if (dated) {
        error_set(error, "the certificate of %s%s has expired or is not yet valid",
                  endpoint->address, or_proxy);
        error_set_hint(error, "check this machine's clock, or have the certificate renewed");
    } else {
        error_set(error, "the certificate of %s%s is signed by an unknown authority (%s)",
                  endpoint->address, or_proxy, failure->detail);
        error_set_hint(error, "%s",
                       endpoint->own_authority
                           ? "only the kubeconfig's certificate-authority is trusted: fetch the "
                             "kubeconfig again, or add the CA of a proxy that inspects TLS"
                           : "give the cluster's CA with --certificate-authority or SSL_CERT_FILE");
    }
    return OUTCOME_PERMANENT;
}

static enum outcome explain_unusable(const struct failure *failure, const char *what)
{
    error_set(failure->error, "cannot use %s (%s)", what, failure->detail);
    error_set_hint(failure->error, "fetch the kubeconfig again");
    return OUTCOME_PERMANENT;
}

static enum outcome explain_loss(const struct failure *failure)
{
    error_set(failure->error, "the connection to %s broke before a whole answer came (%s)",
              failure->endpoint->address, failure->detail);
    error_set_hint(failure->error, "try again, and check any proxy or load balancer in between");
    return OUTCOME_LOST;
}

static enum outcome explain_handshake(const struct failure *failure)
{
    const char *address = failure->endpoint->address;
    /* This is how an RSA signature fails against the key of another CA with the same name. */
    if (strstr(failure->detail, "padding"))
        return explain_certificate(failure);
    if (strstr(failure->detail, "wrong version number")) {
        error_set(failure->error, "%s does not speak TLS", address);
        error_set_hint(failure->error, "check the scheme and the port of the server and any proxy");
        return OUTCOME_PERMANENT;
    }
    error_set(failure->error, "the TLS handshake with %s failed (%s)", address, failure->detail);
    error_set_hint(failure->error, "%s", network_hint);
    return OUTCOME_LOST;
}

static enum outcome explain(struct arena *arena, const struct failure *failure, CURLcode code)
{
    long tunnel_status = number(failure->handle, CURLINFO_HTTP_CONNECTCODE);
    int system_error = (int)number(failure->handle, CURLINFO_OS_ERRNO);
    if (tunnel_status >= 300)
        return explain_tunnel(arena, failure, tunnel_status);

    switch (code) {
    case CURLE_COULDNT_RESOLVE_HOST:
    case CURLE_COULDNT_RESOLVE_PROXY:
        return explain_no_connection(failure, "no such host");
    case CURLE_COULDNT_CONNECT:
        return explain_no_connection(failure,
                                     system_error ? strerror(system_error) : failure->detail);
    case CURLE_PROXY:
    case CURLE_OPERATION_TIMEDOUT:
        return explain_no_connection(failure, failure->detail);
    case CURLE_PEER_FAILED_VERIFICATION:
        return explain_certificate(failure);
    case CURLE_SSL_CACERT_BADFILE:
        return explain_unusable(failure, "the certificate authority");
    case CURLE_SSL_CERTPROBLEM:
        return explain_unusable(failure, "the client certificate and key, which must be a "
                                         "matching pair in unencrypted PEM");
    case CURLE_SSL_CONNECT_ERROR:
        return explain_handshake(failure);
    default:
        return explain_loss(failure);
    }
}

void http_explain(CURL *handle, CURLcode code, const char *detail, const struct endpoint *endpoint,
                  struct response *response)
{
    struct arena scratch = {0};
    struct failure failure = {
        .handle = handle,
        .detail = text_or(detail, curl_easy_strerror(code)),
        .endpoint = endpoint,
        .proxy = endpoint->proxy.host ? url_text(&scratch, &endpoint->proxy) : NULL,
        .error = &response->error,
    };
    response->outcome = explain(&scratch, &failure, code);
    arena_free(&scratch);
}
