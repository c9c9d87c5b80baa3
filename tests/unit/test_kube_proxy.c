#include "../../src/kube/http/proxy.h"
#include "drarbac/base/text.h"
#include "support.h"

static struct url chosen(struct arena *arena, const char *address, const char *configured)
{
    struct url server;
    struct url proxy;
    struct error error;
    assert_true(url_parse(arena, address, &server));
    assert_true(proxy_choose(arena, &server, configured, &proxy, &error));
    return proxy;
}

static void no_proxy_follows_go(void **state)
{
    static const struct {
        const char *list, *server;
        bool direct;
    } cases[] = {
        {"", "https://api.example", false},
        {"", "https://localhost:1", true},
        {"", "https://127.9.9.9", true},
        {"", "https://[::1]", true},
        {"a, * ,b", "https://api.example", true},
        {"example", "https://example", true},
        {"EXAMPLE", "https://api.Example", true},
        {"example", "https://notexample", false},
        {".example", "https://example", false},
        {".example", "https://api.example", true},
        {"*.example", "https://api.example", true},
        {"*.example", "https://example", false},
        {"api.example:443", "https://api.example", true},
        {"api.example:443", "https://api.example:6443", false},
        {"10.0.0.0/9", "https://10.127.0.1", true},
        {"10.0.0.0/9", "https://10.128.0.1", false},
        {"10.0.0.0/33,10.0.0.0/,10.0.0.0/-1", "https://10.0.0.0", false},
        {"0.0.0.0/0", "https://api.example", false},
        {"0.0.0.0/0", "https://[fd00::1]", false},
        {"::/0", "https://10.0.0.1", false},
        {"fd00::/8", "https://[fd00::1]", true},
        {"fd00:0::1", "https://[fd00::1]", true},
        {"[fd00::1]:6443", "https://[fd00::1]:6443", true},
        {"[fd00::1]:6443", "https://[fd00::1]", false},
        {"10.0.0.1:443", "https://10.0.0.1", true},
        {".0.1", "https://10.0.0.1", false},
        {",:,:443,[,]", "https://api.example", false},
    };
    setenv("HTTPS_PROXY", "proxy.example:3128", 1);
    unsetenv("no_proxy");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        setenv("NO_PROXY", cases[i].list, 1);
        if (!chosen(*state, cases[i].server, NULL).host != cases[i].direct)
            fail_msg("NO_PROXY=%s for %s", cases[i].list, cases[i].server);
    }
}

static void the_variable_fits_the_scheme_and_capitals_win(void **state)
{
    unsetenv("NO_PROXY");
    unsetenv("no_proxy");
    setenv("HTTPS_PROXY", "upper", 1);
    setenv("https_proxy", "lower", 1);
    setenv("HTTP_PROXY", "", 1);
    setenv("http_proxy", "plain", 1);
    assert_string_equal(chosen(*state, "https://api.example", NULL).host, "upper");
    assert_string_equal(chosen(*state, "http://api.example", NULL).host, "plain");
}

static void a_proxy_has_gos_default_ports(void **state)
{
    assert_int_equal(chosen(*state, "https://a", "http://proxy").port, 80);
    assert_int_equal(chosen(*state, "https://a", "https://proxy/").port, 443);
    assert_int_equal(chosen(*state, "https://a", "socks5://proxy").port, 1080);
}

static void a_url_is_shown_without_its_credentials(void **state)
{
    struct url url;
    assert_true(url_parse(*state, "HTTPS://m%65:p%40ss@[fd00::1]:6443/a/b//?c=d#e", &url));
    assert_string_equal(url_text(*state, &url), "https://[fd00::1]:6443/a/b");
    assert_string_equal(url.user, "me");
    assert_string_equal(url.password, "p@ss");
    assert_false(url_parse(*state, "https://", &url));
    assert_false(url_parse(*state, "https://a\r\nb", &url));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(no_proxy_follows_go),
        ARENA_TEST(the_variable_fits_the_scheme_and_capitals_win),
        ARENA_TEST(a_proxy_has_gos_default_ports),
        ARENA_TEST(a_url_is_shown_without_its_credentials),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
