#include "url.h"

#include "drarbac/base/text.h"

#include <curl/curl.h>
#include <stdlib.h>
#include <string.h>

static char *part(struct arena *arena, CURLU *parsed, CURLUPart which, unsigned flags)
{
    char *text = NULL;
    char *copy =
        curl_url_get(parsed, which, &text, flags) == CURLUE_OK ? arena_strdup(arena, text) : NULL;
    curl_free(text);
    return copy;
}

static int default_port(const struct url *url)
{
    if (text_starts_with(url->scheme, "socks"))
        return 1080;
    return url_is_tls(url) ? 443 : 80;
}

static bool take_parts(struct arena *arena, CURLU *parsed, struct url *url)
{
    const char *port = part(arena, parsed, CURLUPART_PORT, 0);
    char *path = part(arena, parsed, CURLUPART_PATH, 0);

    url->scheme = part(arena, parsed, CURLUPART_SCHEME, 0);
    url->host = part(arena, parsed, CURLUPART_HOST, 0);
    if (!url->scheme || text_is_empty(url->host) || !path)
        return false;
    url->port = port ? (int)strtol(port, NULL, 10) : default_port(url);
    url->authority = port ? arena_printf(arena, "%s:%s", url->host, port) : url->host;
    for (size_t length = strlen(path); length && path[length - 1] == '/';)
        path[--length] = '\0';
    url->path = path;
    url->user = text_or(part(arena, parsed, CURLUPART_USER, CURLU_URLDECODE), NULL);
    url->password = text_or(part(arena, parsed, CURLUPART_PASSWORD, CURLU_URLDECODE), "");
    return true;
}

bool url_parse(struct arena *arena, const char *text, struct url *url)
{
    const char *whole = strstr(text, "://") ? text : arena_printf(arena, "http://%s", text);
    CURLU *parsed = must_allocate(curl_url());
    bool valid =
        curl_url_set(parsed, CURLUPART_URL, whole, CURLU_NON_SUPPORT_SCHEME) == CURLUE_OK &&
        take_parts(arena, parsed, url);
    curl_url_cleanup(parsed);
    return valid;
}

const char *url_text(struct arena *arena, const struct url *url)
{
    return arena_printf(arena, "%s://%s%s", url->scheme, url->authority, url->path);
}

bool url_is_tls(const struct url *url)
{
    return text_equal(url->scheme, "https");
}

const char *url_escape(struct arena *arena, const char *text)
{
    char *escaped = must_allocate(curl_easy_escape(NULL, text, 0));
    const char *copy = arena_strdup(arena, escaped);
    curl_free(escaped);
    return copy;
}
