#include "drarbac/base/shape.h"
#include "support.h"

static const struct shape shapes[] = {
    {"rules[].verbs[]", SHAPE_STRING},
    {"rules[].name", SHAPE_REQUIRED_STRING},
    {"extra.*[]", SHAPE_STRING},
    {"tls.on", SHAPE_BOOL},
    {"tls.key", SHAPE_BASE64},
    {"more", SHAPE_MAP},
    {0},
};

static void faults_name_their_path_and_their_node(void **state)
{
    static const struct {
        const char *document, *message, *node;
    } cases[] = {
        {"[]", "the document must be a map", "[]"},
        {"{\"rules\": {}}", "rules must be a list", "{}"},
        {"{\"rules\": [{\"verbs\": \"get\"}]}", "rules[].verbs must be a list", "\"get\""},
        {"{\"rules\": [{\"verbs\": [\"a\", 1]}]}",
         "rules[].verbs[] must be a string: put it in quotes", "1"},
        {"{\"rules\": [{\"name\": null}]}", "rules[].name is missing", "{\"name\":null}"},
        {"{\"extra\": {\"a\": [], \"b\": [[]]}}", "extra.*[] must be a string", "[]"},
        {"{\"tls\": {\"on\": \"true\"}}", "tls.on must be true or false, without quotes",
         "\"true\""},
        {"{\"tls\": {\"key\": \"YQ\"}}",
         "tls.key must be base64: look for spaces in it, or a lost end", "\"YQ\""},
        {"{\"more\": 1}", "more must be a map", "1"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct error error;
        const cJSON *fault =
            shape_fault(json_adopt(*state, cJSON_Parse(cases[i].document)), shapes, &error);
        assert_non_null(fault);
        assert_string_equal(error.message, cases[i].message);
        assert_string_equal(json_compact(*state, fault), cases[i].node);
    }
}

static void nulls_and_unknown_keys_pass(void **state)
{
    struct error error;
    const char *document = "{\"rules\": [null, {\"name\": \"a\", \"verbs\": [null]}], \"Tls\": 1}";
    assert_null(
        shape_fault(must_allocate(json_adopt(*state, cJSON_Parse(document))), shapes, &error));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(faults_name_their_path_and_their_node),
        ARENA_TEST(nulls_and_unknown_keys_pass),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
