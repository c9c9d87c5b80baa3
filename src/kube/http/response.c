#include "response.h"

#include "drarbac/base/buf.h"
#include "redact.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { EXCERPT_LENGTH = 200, LONGEST_RETRY_AFTER_S = 86400 };

static const char not_the_api_hint[] =
    "check the kubeconfig's server, and log in to any proxy, VPN or gateway in front of it";

static const char *first_header(const struct response *response, const char *name)
{
    VEC_EACH (const struct header, header, &response->headers)
        if (strcasecmp(header->name, name) == 0)
            return header->value;
    return "";
}

/* Reads the quoted string at `at`, and returns what follows it; NULL if it has no end. */
static const char *unquote(const char *at, struct buf *text)
{
    for (at++; *at && *at != '"'; at++) {
        if (*at == '\\' && at[1])
            at++;
        buf_add_char(text, *at);
    }
    return *at ? at + 1 : NULL;
}

/* A header is a list of: CODE AGENT "TEXT", each perhaps followed by "DATE". */
static void add_warnings(struct arena *arena, const char *header, struct strings *warnings)
{
    for (const char *quote; header && (quote = strchr(header, '"'));) {
        bool wanted = text_starts_with(header + strspn(header, ", "), "299 ");
        struct buf text = {0};
        header = unquote(quote, &text);
        if (header && wanted && text.length)
            strings_add(arena, warnings, buf_take(&text, arena));
        buf_free(&text);
    }
}

struct strings response_warnings(struct arena *arena, const struct response *response)
{
    struct strings warnings = {0};
    VEC_EACH (const struct header, header, &response->headers)
        if (strcasecmp(header->name, "Warning") == 0)
            add_warnings(arena, header->value, &warnings);
    return warnings;
}

int64_t response_retry_after_ms(const struct response *response)
{
    const char *value = first_header(response, "Retry-After");
    char *end;
    long seconds = strtol(value, &end, 10);
    if (!isdigit((unsigned char)*value) || *end)
        return -1;
    return (int64_t)(seconds < LONGEST_RETRY_AFTER_S ? seconds : LONGEST_RETRY_AFTER_S) * 1000;
}

/* An upper bound, within a factor of two, on the nodes that parsing `json` would allocate. */
static size_t count_values(const char *json)
{
    size_t count = 1;
    bool in_string = false;
    for (const char *at = json; *at; at++) {
        if (*at == '"')
            in_string = !in_string;
        else if (in_string)
            at += *at == '\\' && at[1];
        else
            count += *at == ',' || *at == '[' || *at == '{';
    }
    return count;
}

static bool is_too_dense(struct bytes body)
{
    return body.length > RESPONSE_MAX_VALUES && count_values(body.data) > RESPONSE_MAX_VALUES;
}

static const cJSON *parse_object(struct arena *arena, struct bytes body)
{
    if (!body.length || strlen(body.data) != body.length)
        return NULL;
    const cJSON *tree =
        json_adopt(arena, cJSON_ParseWithLengthOpts(body.data, body.length + 1, NULL, true));
    return cJSON_IsObject(tree) ? tree : NULL;
}

/* The start of `text`, on one line. */
static const char *excerpt(struct arena *arena, const char *text)
{
    char *line = text_trim(arena, arena_strndup(arena, text, strnlen(text, EXCERPT_LENGTH)));
    for (char *at = line; (at = strpbrk(at, "\r\n\t"));)
        *at = ' ';
    if (text_ends_with(line, "."))
        line[strlen(line) - 1] = '\0';
    return line;
}

static const char *hint_for_status(int status)
{
    if (status == 403)
        return "ask an administrator for that permission, or use another context";
    if (status == 429)
        return "the server is overloaded; try again later";
    return status >= 500 ? "try again later, and check the health of the API server" : "";
}

/* For an answer from a proxy or a gateway. `body` is shown only for a failure, and is redacted. */
static void explain_foreign(struct arena *arena, int status, const char *body, const char *address,
                            struct error *error)
{
    const char *start = body + strspn(body, " \t\r\n");
    if (*start == '<')
        error_set(error, "%s answered with an HTML page (HTTP %d), not as a Kubernetes API server",
                  address, status);
    else if (status < 300)
        error_set(error, "%s answered with something other than a JSON object (HTTP %d)", address,
                  status);
    else
        error_set(error, "%s answered HTTP %d%s%s", address, status, *start ? ": " : "",
                  excerpt(arena, start));
    bool temporary = status == 429 || status >= 500;
    error_set_hint(error, "%s", temporary ? hint_for_status(status) : not_the_api_hint);
}

static void explain_redirect(struct arena *arena, const struct response *response,
                             const char *address, const struct strings *secrets,
                             struct error *error)
{
    const char *target = redact(arena, first_header(response, "Location"), secrets);
    error_set(error, "%s redirects to \"%s\" (HTTP %d), and redirects are never followed", address,
              excerpt(arena, redact_url(arena, target)), response->status);
    error_set_hint(error, "%s", not_the_api_hint);
}

struct reply response_to_reply(struct arena *arena, const struct response *response,
                               const char *address, const struct strings *secrets)
{
    if (response->outcome != OUTCOME_ANSWERED)
        return (struct reply){.error = response->error};

    struct reply reply = {.status = response->status};
    if (response->streamed) {
        reply.ok = true;
        return reply;
    }
    if (is_too_dense(response->body)) {
        error_set(&reply.error, "%s sent more than the limit of %d JSON values in one answer",
                  address, RESPONSE_MAX_VALUES);
        error_set_hint(&reply.error, "check that it is the API server, or narrow with -n");
        return reply;
    }
    if (reply.status >= 200 && reply.status < 300) {
        reply.json = parse_object(arena, response->body);
        reply.ok = reply.json != NULL;
        if (!reply.ok)
            explain_foreign(arena, reply.status, response->body.data, address, &reply.error);
        return reply;
    }
    if (reply.status < 400) {
        explain_redirect(arena, response, address, secrets, &reply.error);
        return reply;
    }

    /* Callers quote a failure's body, and gateways echo the request's headers in theirs. */
    const char *body = redact(arena, response->body.data, secrets);
    reply.json = is_too_dense(bytes_of(body)) ? NULL : parse_object(arena, bytes_of(body));
    const char *message = json_string(reply.json, "message");
    if (text_equal(json_string(reply.json, "kind"), "Status") && !text_is_empty(message)) {
        error_set(&reply.error, "%s (HTTP %d)", redact(arena, message, secrets), reply.status);
        error_set_hint(&reply.error, "%s", hint_for_status(reply.status));
    } else {
        explain_foreign(arena, reply.status, body, address, &reply.error);
    }
    return reply;
}
