#include "transfer.h"

#include <openssl/crypto.h>
#include <stdlib.h>
#include <string.h>

struct http {
    struct arena arena;
    const struct endpoint *endpoint;
    const struct credential *credential;
    const char *base_url;
    struct strings common_headers;
    CURLM *multi;
    struct transfer *transfers;
    struct transfer *taken; /* whose response the caller is reading */
    VEC(void *) refused;    /* owners of requests that libcurl would not start */
    size_t in_flight;
    size_t reply_bytes;
    size_t optional_reply_bytes;
    bool serial; /* the server has answered without HTTP/2 */
};

void http_library_start(void)
{
    /* libcurl would write the session keys, and so our credentials, to the file that this names. */
    unsetenv("SSLKEYLOGFILE");
    /* Freeing OpenSSL's tables as the process exits would only cost time. */
    (void)OPENSSL_init_crypto(OPENSSL_INIT_NO_ATEXIT, NULL);
    CURLcode result = curl_global_init(CURL_GLOBAL_DEFAULT);
    must_allocate(result == CURLE_OK ? &result : NULL);
}

void http_library_stop(void)
{
    curl_global_cleanup();
}

static struct transfer *idle_transfer(struct http *http)
{
    for (struct transfer *known = http->transfers; known; known = known->next)
        if (!known->owner)
            return known;

    CURL *handle = http_new_handle(&http->arena, http->endpoint, http->credential);
    if (!handle)
        return NULL;
    struct transfer *transfer = transfer_new(&http->arena, handle, http->endpoint);
    transfer->next = http->transfers;
    http->transfers = transfer;
    return transfer;
}

/* With HTTP/2 the limit of one also stops a storm of connections when that one is lost. */
static void set_serial(struct http *http, bool serial)
{
    http->serial = serial;
    curl_multi_setopt(http->multi, CURLMOPT_MAX_HOST_CONNECTIONS,
                      serial ? (long)HTTP_MAX_CONNECTIONS : 1L);
}

struct http *http_open(const struct endpoint *endpoint, const struct credential *credential)
{
    struct http *http = must_allocate(calloc(1, sizeof *http));
    struct arena *arena = &http->arena;
    const struct url *server = &endpoint->server;

    arena->secret = true;
    http->endpoint = endpoint;
    http->credential = credential;
    http->multi = must_allocate(curl_multi_init());
    curl_multi_setopt(http->multi, CURLMOPT_MAXCONNECTS, (long)HTTP_MAX_CONNECTIONS);
    set_serial(http, false);

    http->base_url = endpoint->address;
    if (endpoint->tls_name) {
        http->base_url =
            arena_printf(arena, "https://%s:%d%s", endpoint->tls_name, server->port, server->path);
        strings_add(arena, &http->common_headers,
                    arena_printf(arena, "Host: %s", server->authority));
    }
    /* An empty Expect keeps libcurl from spending a round trip before a large body. */
    strings_add(arena, &http->common_headers, "Expect:");
    if (credential->secret)
        strings_add(
            arena, &http->common_headers,
            arena_printf(arena, "Authorization: %s %s", credential->scheme, credential->secret));
    return http;
}

void http_close(struct http *http)
{
    if (!http)
        return;
    for (struct transfer *transfer = http->transfers; transfer; transfer = transfer->next)
        curl_multi_remove_handle(http->multi, transfer->handle);
    curl_multi_cleanup(http->multi);
    for (struct transfer *transfer = http->transfers; transfer; transfer = transfer->next) {
        curl_easy_cleanup(transfer->handle);
        transfer_make_idle(transfer);
    }
    arena_free(&http->arena);
    free(http);
}

/* Puts `lines` before `rest`. curl_slist_append() would leave a copy of the token in the heap. */
static struct curl_slist *prepend_headers(struct arena *arena, const struct strings *lines,
                                          struct curl_slist *rest)
{
    for (size_t i = lines->count; i-- > 0;) {
        char *line = (char *)lines->items[i];
        size_t name_length = strcspn(line, ":");
        /* libcurl drops "Name:", and sends an empty value for "Name;". */
        if (text_equal(line + name_length, ": "))
            line = arena_printf(arena, "%.*s;", (int)name_length, line);
        struct curl_slist *first = arena_alloc(arena, sizeof *first);
        *first = (struct curl_slist){line, rest};
        rest = first;
    }
    return rest;
}

static bool describe(const struct http *http, struct transfer *transfer,
                     const struct http_request *request)
{
    CURL *handle = transfer->handle;
    struct buf url = {0};

    struct curl_slist *own = prepend_headers(&transfer->arena, &request->headers, NULL);
    curl_easy_setopt(handle, CURLOPT_HTTPHEADER,
                     prepend_headers(&transfer->arena, &http->common_headers, own));
    if (request->body)
        curl_easy_setopt(handle, CURLOPT_POSTFIELDS, request->body);
    else
        curl_easy_setopt(handle, CURLOPT_HTTPGET, 1L);
    curl_easy_setopt(handle, CURLOPT_PIPEWAIT, (long)!http->serial);

    buf_printf(&url, "%s%s", http->base_url, request->path);
    bool accepted = curl_easy_setopt(handle, CURLOPT_CUSTOMREQUEST, request->method) == CURLE_OK &&
                    curl_easy_setopt(handle, CURLOPT_URL, buf_text(&url)) == CURLE_OK;
    buf_free(&url);
    return accepted;
}

void http_start(struct http *http, const struct http_request *request, void *owner)
{
    struct transfer *transfer = idle_transfer(http);
    if (transfer && describe(http, transfer, request) &&
        curl_multi_add_handle(http->multi, transfer->handle) == CURLM_OK) {
        transfer->owner = owner;
        transfer->request = request;
        transfer->reply_bytes =
            request->optional ? &http->optional_reply_bytes : &http->reply_bytes;
        http->in_flight++;
        return;
    }
    if (transfer)
        transfer_make_idle(transfer);
    *VEC_PUSH(&http->arena, &http->refused) = owner;
}

void http_cancel(struct http *http, const void *owner)
{
    for (struct transfer *transfer = http->transfers; transfer; transfer = transfer->next) {
        if (transfer->owner == owner && transfer != http->taken) {
            curl_multi_remove_handle(http->multi, transfer->handle);
            transfer_make_idle(transfer);
            http->in_flight--;
        }
    }
}

void http_advance(struct http *http, int wait_ms)
{
    int running = 0;
    curl_multi_perform(http->multi, &running);
    if ((size_t)running == http->in_flight && !http->refused.count)
        curl_multi_poll(http->multi, NULL, 0, wait_ms, NULL);
}

void *http_take(struct http *http, struct response *response)
{
    if (http->taken)
        transfer_make_idle(http->taken);
    http->taken = NULL;

    *response = (struct response){.outcome = OUTCOME_PERMANENT};
    if (http->refused.count) {
        error_set(&response->error, "libcurl refused an option that this connection needs");
        error_set_hint(&response->error, "use a release binary, or libcurl 7.84+ with OpenSSL");
        return http->refused.items[--http->refused.count];
    }

    int queued;
    const CURLMsg *message = curl_multi_info_read(http->multi, &queued);
    if (!message)
        return NULL;
    char *pointer = NULL;
    curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &pointer);
    http->taken = (void *)pointer;
    transfer_read(http->taken, message->data.result, response);
    if (response->outcome == OUTCOME_ANSWERED)
        set_serial(http, !response->multiplexed);
    curl_multi_remove_handle(http->multi, http->taken->handle);
    http->in_flight--;
    return http->taken->owner;
}
