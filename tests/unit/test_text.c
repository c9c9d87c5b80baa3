#include "core_support.h"

static void escapes_what_steers_a_terminal(void **state)
{
    static const char *const rows[][2] = {
        {"plain caf\xc3\xa9", "plain caf\xc3\xa9"},
        {"\033[2J\n", "\\x1b[2J\\x0a"},
        {"\xc2\x9b", "\\xc2\\x9b"},
        {"\xe2\x80\xae", "\\xe2\\x80\\xae"},
        {"\xff\xc0\xaf\xe2\x80", "\\xff\\xc0\\xaf\\xe2\\x80"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        assert_string_equal(text_escape(*state, rows[i][0]), rows[i][1]);
    assert_string_equal(text_valid_utf8(*state, "a\xffz"), "a\xef\xbf\xbdz");
}

static void quotes_for_a_shell(void **state)
{
    assert_string_equal(text_shell_quote(*state, "arn:aws:eks/prod-1"), "arn:aws:eks/prod-1");
    assert_string_equal(text_shell_quote(*state, ""), "''");
    assert_string_equal(text_shell_quote(*state, "it's $(x)"), "'it'\\''s $(x)'");
}

static void suggests_only_close_words(void **state)
{
    struct strings words = text_split(*state, "check fix context contexts requirements", ' ');
    assert_string_equal(strings_closest(&words, "chekc"), "check");
    assert_string_equal(strings_closest(&words, "contxt"), "context");
    assert_string_equal(strings_closest(&words, "req"), "requirements");
    assert_null(strings_closest(&words, "apply"));
}

static void reads_versions(void **state)
{
    static const char *const rows[][2] = {
        {"v1.35.0", "1.35.0"},
        {"1.26-4", "1.26"},
        {"1.35.0-4.1", "1.35.0"},
        {"1.2.3_x", "1.2.3"},
        {"v1.3.1.2", NULL},
        {"latest", NULL},
        {"1", NULL},
        {"1.35.", NULL},
        {"1.99999999999", NULL},
        {"", NULL},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        expect_text(rows[i][0], version_text(*state, version_parse(rows[i][0])), rows[i][1]);
    assert_int_equal(version_compare(version_parse("1.35.2"), version_parse("1.35")), 0);
    assert_true(version_compare(version_parse("1.9"), version_parse("1.14")) < 0);
    assert_true(version_compare(version_parse("9.46.2"), version_parse("9.46.3")) < 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(escapes_what_steers_a_terminal),
        ARENA_TEST(quotes_for_a_shell),
        ARENA_TEST(suggests_only_close_words),
        ARENA_TEST(reads_versions),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
