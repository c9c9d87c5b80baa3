#include "proxy.h"

#include "drarbac/base/text.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <netinet/in.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

/* An IPv4 address is kept in its IPv6-mapped form. */
enum { ADDRESS_BITS = 128, IPV4_BITS = 32, IPV4_OFFSET = 12 };

struct destination {
    const char *host; /* in lower case, without brackets */
    const char *port;
    bool is_address;
    struct in6_addr address;
};

static char *lower_case(char *text)
{
    for (char *at = text; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    return text;
}

static char *without_brackets(char *host)
{
    if (*host != '[' || !text_ends_with(host, "]"))
        return host;
    host[strlen(host) - 1] = '\0';
    return host + 1;
}

static bool parse_address(const char *text, struct in6_addr *address)
{
    *address = (struct in6_addr){.s6_addr = {[10] = 0xff, [11] = 0xff}};
    return inet_pton(AF_INET, text, address->s6_addr + IPV4_OFFSET) == 1 ||
           inet_pton(AF_INET6, text, address) == 1;
}

static bool is_in_network(const struct destination *to, const char *network, long prefix_bits)
{
    struct in6_addr base;
    if (!to->is_address || !parse_address(network, &base) ||
        !IN6_IS_ADDR_V4MAPPED(&base) != !IN6_IS_ADDR_V4MAPPED(&to->address))
        return false;
    for (long bit = 0; bit < prefix_bits; bit++)
        if ((base.s6_addr[bit / 8] ^ to->address.s6_addr[bit / 8]) & (0x80 >> bit % 8))
            return false;
    return true;
}

static bool matches_cidr(const struct destination *to, const char *network, const char *size)
{
    long width = strchr(network, ':') ? ADDRESS_BITS : IPV4_BITS;
    char *end;
    long bits = strtol(size, &end, 10);
    return isdigit((unsigned char)*size) && !*end && bits <= width &&
           is_in_network(to, network, ADDRESS_BITS - width + bits);
}

/* ".example" and "*.example" cover what is below the domain; "example" covers itself too. */
static bool matches_domain(const char *host, const char *domain)
{
    if (text_starts_with(domain, "*."))
        domain++;
    if (!*domain || !text_ends_with(host, domain))
        return false;
    size_t before = strlen(host) - strlen(domain);
    return *domain == '.' || before == 0 || host[before - 1] == '.';
}

static bool matches_entry(const struct destination *to, char *entry)
{
    if (text_equal(entry, "*"))
        return true;
    char *slash = strchr(entry, '/');
    if (slash) {
        *slash = '\0';
        return matches_cidr(to, entry, slash + 1);
    }
    char *colon = strrchr(entry, ':');
    if (colon && (colon == strchr(entry, ':') || colon[-1] == ']')) {
        if (colon[1] && !text_equal(colon + 1, to->port))
            return false;
        *colon = '\0';
    }
    const char *host = without_brackets(entry);
    return to->is_address ? is_in_network(to, host, ADDRESS_BITS) : matches_domain(to->host, host);
}

static bool is_exempt(struct arena *arena, const struct url *server)
{
    struct destination to = {
        .host = without_brackets(lower_case(arena_strdup(arena, server->host))),
        .port = arena_printf(arena, "%d", server->port),
    };
    to.is_address = parse_address(to.host, &to.address);
    if (text_equal(to.host, "localhost") || matches_cidr(&to, "127.0.0.0", "8") ||
        is_in_network(&to, "::1", ADDRESS_BITS))
        return true;

    const char *list = text_or(getenv("NO_PROXY"), text_or(getenv("no_proxy"), ""));
    struct strings entries = text_split(arena, list, ',');
    for (size_t i = 0; i < entries.count; i++)
        if (matches_entry(&to, lower_case(text_trim(arena, entries.items[i]))))
            return true;
    return false;
}

static bool is_proxy_scheme(const char *scheme)
{
    return text_equal(scheme, "http") || text_equal(scheme, "https") ||
           text_equal(scheme, "socks5");
}

/* The value is never shown: it may hold a password. */
static bool refuse(const char *setting, struct error *error)
{
    error_set(error, "%s is not the URL of a proxy", setting);
    return FAIL_HINT(error, "write http://, https:// or socks5:// and then HOST:PORT, "
                            "with any password percent-encoded");
}

bool proxy_choose(struct arena *arena, const struct url *server, const char *configured,
                  struct url *proxy, struct error *error)
{
    *proxy = (struct url){0};
    if (configured)
        return (strstr(configured, "://") && url_parse(arena, configured, proxy) &&
                is_proxy_scheme(proxy->scheme)) ||
               refuse("proxy-url", error);

    const char *variable = url_is_tls(server) ? "HTTPS_PROXY" : "HTTP_PROXY";
    if (text_is_empty(getenv(variable)))
        variable = lower_case(arena_strdup(arena, variable));
    const char *value = getenv(variable);
    if (text_is_empty(value) || is_exempt(arena, server))
        return true;
    return (url_parse(arena, value, proxy) &&
            (is_proxy_scheme(proxy->scheme) || text_equal(proxy->scheme, "socks5h"))) ||
           refuse(variable, error);
}
