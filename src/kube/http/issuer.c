/*
 * While a cluster's CA is being replaced, its bundle holds two roots of one name. Where no key
 * identifier tells them apart, OpenSSL takes the first and fails on its signature, while Go tries
 * both. Here a certificate counts as the issuer only if its key made the signature. That accepts
 * no issuer that OpenSSL would refuse, and the chain is then verified as always.
 */
#include "http_curl.h"

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#define QUOTE(number) #number
#define VERSION_START(major) "OpenSSL/" QUOTE(major) "."

static int has_signed(X509_STORE_CTX *unused, X509 *subject, X509 *issuer)
{
    (void)unused;
    /* libcurl would report a failed attempt that is left in the queue as the handshake's error. */
    ERR_set_mark();
    int match = X509_check_issued(issuer, subject);
    /* OpenSSL judges key usage later, and lets a server's own certificate be trusted without it. */
    bool signer = (match == X509_V_OK || match == X509_V_ERR_KEYUSAGE_NO_CERTSIGN) &&
                  X509_verify(subject, X509_get0_pubkey(issuer)) == 1;
    ERR_pop_to_mark();
    return signer;
}

static CURLcode prepare_context(CURL *handle, void *context, void *unused)
{
    (void)handle;
    (void)unused;
    X509_STORE_set_check_issued(SSL_CTX_get_cert_store(context), has_signed);
    return CURLE_OK;
}

void http_choose_issuer_by_signature(CURL *handle)
{
    /* The context of any other TLS library is not one that our OpenSSL may touch. */
    if (text_starts_with(curl_version_info(CURLVERSION_NOW)->ssl_version,
                         VERSION_START(OPENSSL_VERSION_MAJOR)))
        curl_easy_setopt(handle, CURLOPT_SSL_CTX_FUNCTION, prepare_context);
}
