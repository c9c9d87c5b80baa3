/* What the files that speak to libcurl share. */
#ifndef DRARBAC_KUBE_HTTP_CURL_H
#define DRARBAC_KUBE_HTTP_CURL_H

#include "http.h"

#include <curl/curl.h>

#if LIBCURL_VERSION_NUM < 0x075400
#error "libcurl 7.84 or later is needed, for curl_easy_nextheader()"
#endif

/*
 * A handle with all that is the same for every request, or NULL if this libcurl lacks an option
 * that safety depends on. What it borrows is put in `arena`.
 */
CURL *http_new_handle(struct arena *arena, const struct endpoint *endpoint,
                      const struct credential *credential);

/* Lets the handle trust a bundle in which several roots have one name. */
void http_choose_issuer_by_signature(CURL *handle);

/* Fills the outcome and the error for a transfer that failed; `detail` is libcurl's own text. */
void http_explain(CURL *handle, CURLcode code, const char *detail, const struct endpoint *endpoint,
                  struct response *response);

#endif
