#include "../../src/kube/http/url.h"
#include "drarbac/base/encoding.h"
#include "support.h"

static void base64_survives_a_round_trip(void **state)
{
    char data[40];
    for (size_t length = 0; length < sizeof data; length++) {
        struct bytes decoded;
        data[length] = (char)(length * 89);
        assert_true(
            base64_decode(*state, base64_encode(*state, (struct bytes){data, length}), &decoded));
        assert_int_equal(decoded.length, length);
        assert_memory_equal(decoded.data, data, length);
        assert_int_equal(decoded.data[length], 0);
    }
}

static void base64_is_as_strict_as_in_go(void **state)
{
    static const char *const invalid[] = {"YQ", "YQ=", "Y===", "YQ==YQ==", "YW Jj", "YW-_", "===="};
    struct bytes decoded;
    for (size_t i = 0; i < COUNT_OF(invalid); i++)
        assert_false(base64_decode(*state, invalid[i], &decoded));
    assert_true(base64_decode(*state, "YW\r\nJjZA=\n=\n", &decoded));
    assert_string_equal(decoded.data, "abcd");
    assert_true(base64_decode_url(*state, "fn5-Pz8_YQ", &decoded));
    assert_string_equal(decoded.data, "~~~???a");
}

static void percent_encoding_leaves_only_unreserved_bytes(void **state)
{
    assert_string_equal(url_escape(*state, "a-Z._~9:/ %?\xc3\xa9"), "a-Z._~9%3A%2F%20%25%3F%C3%A9");
}

static void timestamps_honour_their_offset(void **state)
{
    static const char *const same[] = {"2030-01-02T03:04:05Z", "2030-01-02T03:04:05.999999999Z",
                                       "2030-01-02T08:34:05+05:30", "2030-01-01T19:04:05-08:00"};
    static const char *const invalid[] = {"", "2030-01-02", "2030-01-02T03:04:05",
                                          "2030-13-02T03:04:05Z", "2030-01-02T03:04:05Zx"};
    int64_t seconds;
    (void)state;
    for (size_t i = 0; i < COUNT_OF(same); i++) {
        assert_true(timestamp_parse(same[i], &seconds));
        assert_int_equal(seconds, 1893553445);
    }
    for (size_t i = 0; i < COUNT_OF(invalid); i++)
        assert_false(timestamp_parse(invalid[i], &seconds));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(base64_survives_a_round_trip),
        ARENA_TEST(base64_is_as_strict_as_in_go),
        ARENA_TEST(percent_encoding_leaves_only_unreserved_bytes),
        ARENA_TEST(timestamps_honour_their_offset),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
