#include "transfer.h"

#include <string.h>
#include <strings.h>

/* libcurl walks all the headers to hand out each one, so their number needs a limit too. */
enum { MAX_HEADER_BYTES = 1 << 20, MAX_HEADER_LINES = 1000 };

static size_t keep(struct transfer *transfer, const char *bytes, size_t length)
{
    if (length > HTTP_MAX_REPLY_BYTES - *transfer->reply_bytes) {
        transfer->too_large = true;
        return 0;
    }
    *transfer->reply_bytes += length;
    buf_append(&transfer->body, bytes, length);
    return length;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): libcurl fixes the signature. */
static size_t count_header(char *line, size_t size, size_t count, void *pointer)
{
    struct transfer *transfer = pointer;
    (void)line;
    transfer->header_bytes += size * count;
    transfer->too_large |=
        ++transfer->header_lines > MAX_HEADER_LINES || transfer->header_bytes > MAX_HEADER_BYTES;
    return transfer->too_large ? 0 : size * count;
}

/* An API server sends none, but a gateway's session may end at any time, with a sign-in page. */
static bool is_html(const char *type)
{
    return type && strncasecmp(type, "text/html", strlen("text/html")) == 0;
}

static bool is_for_streaming(const struct transfer *transfer)
{
    long status = 0;
    const char *type = NULL;
    curl_easy_getinfo(transfer->handle, CURLINFO_RESPONSE_CODE, &status);
    curl_easy_getinfo(transfer->handle, CURLINFO_CONTENT_TYPE, &type);
    return transfer->request->take_bytes && status / 100 == 2 && !is_html(type);
}

static size_t keep_body(char *bytes, size_t size, size_t count, void *pointer)
{
    struct transfer *transfer = pointer;
    const struct http_request *request = transfer->request;
    size_t length = size * count;
    if (!is_for_streaming(transfer))
        return keep(transfer, bytes, length);
    if (length && !transfer->stopped) {
        transfer->streamed = true;
        transfer->stopped = !request->take_bytes(request->context, bytes, length);
    }
    return transfer->stopped ? 0 : length;
}

void transfer_make_idle(struct transfer *transfer)
{
    if (transfer->reply_bytes)
        *transfer->reply_bytes -= transfer->body.length;
    transfer->header_bytes = 0;
    transfer->header_lines = 0;
    arena_free(&transfer->arena);
    buf_free(&transfer->body);
    transfer->owner = NULL;
    transfer->too_large = false;
    transfer->streamed = false;
    transfer->stopped = false;
    transfer->detail[0] = '\0';
}

struct transfer *transfer_new(struct arena *arena, CURL *handle, const struct endpoint *endpoint)
{
    struct transfer *transfer = arena_alloc(arena, sizeof *transfer);
    transfer->endpoint = endpoint;
    transfer->handle = handle;
    curl_easy_setopt(handle, CURLOPT_PRIVATE, transfer);
    curl_easy_setopt(handle, CURLOPT_ERRORBUFFER, transfer->detail);
    curl_easy_setopt(handle, CURLOPT_HEADERFUNCTION, count_header);
    curl_easy_setopt(handle, CURLOPT_HEADERDATA, transfer);
    curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, keep_body);
    curl_easy_setopt(handle, CURLOPT_WRITEDATA, transfer);
    return transfer;
}

static void copy_headers(struct transfer *transfer, struct response *response)
{
    struct arena *arena = &transfer->arena;
    for (struct curl_header *header = NULL;
         (header = curl_easy_nextheader(transfer->handle, CURLH_HEADER, -1, header));)
        *VEC_PUSH(arena, &response->headers) =
            (struct header){arena_strdup(arena, header->name), arena_strdup(arena, header->value)};
}

static void read_answer(struct transfer *transfer, struct response *response)
{
    long status = 0;
    long version = 0;
    curl_easy_getinfo(transfer->handle, CURLINFO_RESPONSE_CODE, &status);
    curl_easy_getinfo(transfer->handle, CURLINFO_HTTP_VERSION, &version);
    if (status < 200) {
        http_explain(transfer->handle, CURLE_GOT_NOTHING, NULL, transfer->endpoint, response);
        return;
    }
    response->outcome = OUTCOME_ANSWERED;
    response->status = (int)status;
    response->multiplexed = version == CURL_HTTP_VERSION_2_0;
    copy_headers(transfer, response);
    response->body = (struct bytes){buf_text(&transfer->body), transfer->body.length};
    response->streamed = is_for_streaming(transfer);
}

void transfer_read(struct transfer *transfer, CURLcode result, struct response *response)
{
    const struct endpoint *endpoint = transfer->endpoint;
    response->streamed = transfer->streamed;
    if (transfer->too_large) {
        error_set(&response->error,
                  "%s sent more than the limit of %d MiB, or %d MiB or %d lines of headers",
                  endpoint->address, HTTP_MAX_REPLY_BYTES >> 20, MAX_HEADER_BYTES >> 20,
                  MAX_HEADER_LINES);
        error_set_hint(&response->error, "check that it is the API server, or narrow with -n");
    } else if (result != CURLE_OK && !transfer->stopped) {
        http_explain(transfer->handle, result, transfer->detail, endpoint, response);
    } else {
        read_answer(transfer, response);
    }
}
