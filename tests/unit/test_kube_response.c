#include "../../src/kube/http/redact.h"
#include "../../src/kube/http/response.h"
#include "support.h"

#define TOKEN "0123456789abcdefghijklmnop"

static struct reply reply_to(struct arena *arena, int status, const char *body)
{
    struct strings secrets = {0};
    strings_add(arena, &secrets, TOKEN);
    return response_to_reply(arena, &(struct response){.status = status, .body = bytes_of(body)},
                             "https://api", &secrets);
}

static void only_a_whole_object_is_ok(void **state)
{
    static const char *const spoiled[] = {"", "null", "[]", "{\"a\":", "{}{}", "{} x", "<html>"};
    assert_true(reply_to(*state, 201, " {\"a\": 1}\n").ok);
    for (size_t i = 0; i < COUNT_OF(spoiled); i++) {
        struct reply reply = reply_to(*state, 200, spoiled[i]);
        assert_false(reply.ok);
        assert_null(reply.json);
        assert_holds(reply.error.message, "HTTP 200");
    }
    assert_false(response_to_reply(*state, &(struct response){.status = 200, .body = {"{}\0x", 4}},
                                   "", &(struct strings){0})
                     .ok);
}

static void commas_in_strings_do_not_count_as_values(void **state)
{
    char *commas = arena_alloc(*state, RESPONSE_MAX_VALUES + 1);
    memset(commas, ',', RESPONSE_MAX_VALUES);
    assert_true(reply_to(*state, 200, arena_printf(*state, "{\"a\": \"\\\"%s\"}", commas)).ok);
    struct reply dense = reply_to(*state, 200, arena_printf(*state, "{\"a\\\\\": [%s]}", commas));
    assert_holds(dense.error.message, "JSON values");
}

static void a_status_differs_from_a_proxys_page(void **state)
{
    struct reply real =
        reply_to(*state, 403, "{\"kind\":\"Status\",\"message\":\"no: " TOKEN "\"}");
    assert_string_equal(json_string(real.json, "message"), "no: " REDACTED);
    assert_string_equal(real.error.message, "no: " REDACTED " (HTTP 403)");

    struct reply page = reply_to(*state, 403, "\n<h1>Forbidden</h1>");
    assert_null(page.json);
    assert_holds(page.error.message, "HTML page (HTTP 403)");
    assert_holds(page.error.hint, "proxy");
}

static void warnings_are_unquoted_and_need_code_299(void **state)
{
    struct header headers[] = {
        {"warning", "299 - \"a, \\\"b\\\"\" \"date\", 199 - \"c\", 299 x \"d\""},
        {"Warnings", "299 - \"e\""},
        {"WARNING", "299 - \"open"},
    };
    struct response response = {.headers = {headers, COUNT_OF(headers), 0}};
    struct strings warnings = response_warnings(*state, &response);
    assert_string_equal(strings_join(*state, &warnings, "|"), "a, \"b\"|d");
}

static int64_t retry_after(const char *value)
{
    struct header header = {"retry-after", value};
    return response_retry_after_ms(&(struct response){.headers = {&header, 1, 0}});
}

static void retry_after_is_whole_seconds(void **state)
{
    (void)state;
    assert_int_equal(retry_after("2"), 2000);
    assert_int_equal(retry_after("99999999999999999999999"), 86400000);
    assert_int_equal(retry_after("-1"), -1);
    assert_int_equal(retry_after(""), -1);
    assert_int_equal(retry_after("Fri, 31 Dec 1999 23:59:59 GMT"), -1);
}

static void secrets_are_hidden_even_when_cut(void **state)
{
    struct strings secrets = {0};
    strings_add(*state, &secrets, TOKEN);
    strings_add(*state, &secrets, "admin");
    strings_add(*state, &secrets, "");
    assert_string_equal(redact(*state, "admin " TOKEN TOKEN " 0123456789abcdefg... 012", &secrets),
                        "admin " REDACTED REDACTED " " REDACTED "... 012");
    assert_string_equal(redact_url(*state, "https://me:pass@login/in?code=1#2"),
                        "https://login/in");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(only_a_whole_object_is_ok),
        ARENA_TEST(commas_in_strings_do_not_count_as_values),
        ARENA_TEST(a_status_differs_from_a_proxys_page),
        ARENA_TEST(warnings_are_unquoted_and_need_code_299),
        ARENA_TEST(retry_after_is_whole_seconds),
        ARENA_TEST(secrets_are_hidden_even_when_cut),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
