/* Sets libcurl up to connect as Go's HTTP client would. */
#include "drarbac/base/product.h"
#include "http_curl.h"

#include <sys/socket.h>

/* nghttp2 refuses to send a header block over 64 KiB. */
enum { LONGEST_HTTP2_SECRET = 56 << 10 };

/* Collects failures, so that no option is lost unnoticed. */
struct setup {
    CURL *handle;
    bool failed;
};

static void set_number(struct setup *setup, CURLoption option, long value)
{
    setup->failed |= curl_easy_setopt(setup->handle, option, value) != CURLE_OK;
}

static void set_text(struct setup *setup, CURLoption option, const char *value)
{
    setup->failed |= curl_easy_setopt(setup->handle, option, value) != CURLE_OK;
}

static void set_blob(struct setup *setup, CURLoption option, struct bytes value)
{
    struct curl_blob blob = {(void *)value.data, value.length, CURL_BLOB_NOCOPY};
    if (value.length)
        setup->failed |= curl_easy_setopt(setup->handle, option, &blob) != CURLE_OK;
}

/* libcurl has each TLS option twice: for the server and for a proxy. */
struct tls_options {
    CURLoption version, verify_peer, verify_host, roots_file, roots_folder, roots;
    CURLoption certificate, key, key_password;
};

static const struct tls_options server_tls = {
    CURLOPT_SSLVERSION,   CURLOPT_SSL_VERIFYPEER, CURLOPT_SSL_VERIFYHOST,
    CURLOPT_CAINFO,       CURLOPT_CAPATH,         CURLOPT_CAINFO_BLOB,
    CURLOPT_SSLCERT_BLOB, CURLOPT_SSLKEY_BLOB,    CURLOPT_KEYPASSWD,
};

static const struct tls_options proxy_tls = {
    CURLOPT_PROXY_SSLVERSION,   CURLOPT_PROXY_SSL_VERIFYPEER, CURLOPT_PROXY_SSL_VERIFYHOST,
    CURLOPT_PROXY_CAINFO,       CURLOPT_PROXY_CAPATH,         CURLOPT_PROXY_CAINFO_BLOB,
    CURLOPT_PROXY_SSLCERT_BLOB, CURLOPT_PROXY_SSLKEY_BLOB,    CURLOPT_PROXY_KEYPASSWD,
};

static void set_tls(struct setup *setup, const struct tls_options *options,
                    const struct endpoint *endpoint, const struct credential *credential)
{
    set_number(setup, options->version, CURL_SSLVERSION_TLSv1_2);
    set_number(setup, options->verify_peer, !endpoint->insecure);
    set_number(setup, options->verify_host, endpoint->insecure ? 0 : 2);
    /* The built-in file and folder would stay trusted beside our roots. */
    set_text(setup, options->roots_file, NULL);
    set_text(setup, options->roots_folder, endpoint->roots_folder);
    set_blob(setup, options->roots, endpoint->roots);
    set_blob(setup, options->certificate, credential->certificate);
    set_blob(setup, options->key, credential->key);
    /* Otherwise OpenSSL asks the terminal for the password of an encrypted key. */
    set_text(setup, options->key_password, "");
}

static void set_proxy(struct arena *arena, struct setup *setup, const struct url *proxy)
{
    /* Empty strings keep libcurl from reading the environment by its own rules. */
    set_text(setup, CURLOPT_NOPROXY, "");
    if (!proxy->host) {
        set_text(setup, CURLOPT_PROXY, "");
        return;
    }
    /* Go lets a SOCKS proxy resolve the name. */
    const char *scheme = text_equal(proxy->scheme, "socks5") ? "socks5h" : proxy->scheme;
    set_text(setup, CURLOPT_PROXY,
             arena_printf(arena, "%s://%s:%d", scheme, proxy->host, proxy->port));
    set_number(setup, CURLOPT_SUPPRESS_CONNECT_HEADERS, 1);
    set_number(setup, CURLOPT_SOCKS5_AUTH, CURLAUTH_BASIC);
    if (proxy->user) {
        set_text(setup, CURLOPT_PROXYUSERNAME, proxy->user);
        set_text(setup, CURLOPT_PROXYPASSWORD, proxy->password);
    }
}

/* The URL has the TLS name, so the connection must be led to the real host. */
static void set_real_host(struct arena *arena, struct setup *setup, const struct url *server)
{
    struct curl_slist *route = arena_alloc(arena, sizeof *route);
    route->data = arena_printf(arena, "::%s:%d", server->host, server->port);
    setup->failed |= curl_easy_setopt(setup->handle, CURLOPT_CONNECT_TO, route) != CURLE_OK;
}

/* Another thread may be starting a program. macOS lacks the flag; see process.c for its way. */
#ifndef SOCK_CLOEXEC
#define SOCK_CLOEXEC 0
#endif

static curl_socket_t open_private_socket(void *unused, curlsocktype purpose,
                                         struct curl_sockaddr *address)
{
    (void)unused;
    (void)purpose;
    return socket(address->family, address->socktype | SOCK_CLOEXEC, address->protocol);
}

/* Inside a proxy's TLS, libcurl 7.88 overlooks the end of an HTTP/2 reply. 8.14 does not. */
static bool suits_http2(const struct endpoint *endpoint, const struct credential *credential)
{
    return bytes_of(credential->secret).length <= LONGEST_HTTP2_SECRET &&
           (!url_is_tls(&endpoint->proxy) ||
            curl_version_info(CURLVERSION_NOW)->version_num >= CURL_VERSION_BITS(8, 14, 0));
}

CURL *http_new_handle(struct arena *arena, const struct endpoint *endpoint,
                      const struct credential *credential)
{
    struct setup setup = {must_allocate(curl_easy_init()), false};

    set_number(&setup, CURLOPT_NOSIGNAL, 1);
    set_number(&setup, CURLOPT_PATH_AS_IS, 1);
    set_text(&setup, CURLOPT_USERAGENT, PRODUCT_NAME "/" PRODUCT_VERSION);
    set_proxy(arena, &setup, &endpoint->proxy);
    if (url_is_tls(&endpoint->server))
        set_tls(&setup, &server_tls, endpoint, credential);
    if (url_is_tls(&endpoint->proxy))
        set_tls(&setup, &proxy_tls, endpoint, credential);
    if (endpoint->tls_name)
        set_real_host(arena, &setup, &endpoint->server);

    if (!endpoint->insecure)
        http_choose_issuer_by_signature(setup.handle);

    /* A libcurl without these is only slower. */
    CURL *handle = setup.handle;
    curl_easy_setopt(
        handle, CURLOPT_HTTP_VERSION,
        (long)(suits_http2(endpoint, credential) ? CURL_HTTP_VERSION_2TLS : CURL_HTTP_VERSION_1_1));
    curl_easy_setopt(handle, CURLOPT_TCP_KEEPALIVE, 1L);
    curl_easy_setopt(handle, CURLOPT_OPENSOCKETFUNCTION, open_private_socket);
    if (endpoint->compress && curl_version_info(CURLVERSION_NOW)->features & CURL_VERSION_LIBZ)
        curl_easy_setopt(handle, CURLOPT_ACCEPT_ENCODING, "gzip");
#if LIBCURL_VERSION_NUM >= 0x075700
    /* Otherwise giving up on a transfer waits for its name look-up. */
    curl_easy_setopt(handle, CURLOPT_QUICK_EXIT, 1L);
#endif

    if (!setup.failed)
        return handle;
    curl_easy_cleanup(handle);
    return NULL;
}
