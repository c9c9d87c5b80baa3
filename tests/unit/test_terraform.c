/* The masking of sensitive values, and the strings of HCL. */
#include "support.h"

#include "drarbac/base/sensitive.h"
#include "drarbac/report/format.h"

#include <string.h>

static void masks_each_part_of_a_value_and_no_syntax(void **state)
{
    static const struct {
        const char *value, *text, *hidden;
    } cases[] = {
        {"Hunter2-plover", "a hunter2-PLOVER.", "a REDACTED."},
        {"--token=wr3n", "--token is wr3n", "--token is REDACTED"},
        {"a-very-long-name", "prefixvery-long", "prefixREDACTED"},
        {"p@$$w0rd!", "is p@$$w0rd!", "is REDACTED"},
        {"x7z", "x7z, not ax7z", "REDACTED, not ax7z"},
        {"snake_case_word", "snake\\_case\\_word", "REDACTED"},
        {"first\"second", "\"first\\\"second\"", "\"REDACTED\""},
        {"aB3{x9]Qz<7k=Lm2", "[aB3{x9]Qz<7k=Lm2]", "[REDACTED]"},
        {"q7|Zx<9k", "| q7\\|Zx&lt;9k |", "| REDACTED |"},
        {"q7&Zx<9k</a>", "<?xml?><a>q7&amp;Zx&lt;9k</a>", "<?xml?><a>REDACTED</a>"},
        {"q7\\$Zx9", "q7\\$Zx9, \"q7\\\\$Zx9\"", "REDACTED, \"REDACTED\""},
        {"q7\"Z\\fx9", "is q7\"Z\\fx9.", "is REDACTED."},
        {"<failure type=\"zq\"", "<?xml?><failure type=\"a\"/>", "<?xml?><failure type=\"a\"/>"},
        {"['plover']", "a: ['plover']", "a: ['REDACTED']"},
        {"Plover441", "UGxvdmVyNDQx", "REDACTED"},
        {"Plover441", "dTpQbG92ZXI0NDE=", "dTpQREDACTED="},
        {"UGxvdmVyNDQx", "Plover441", "REDACTED"},
        {"mplover", "\033[1mplover\033[0m", "\033[1mREDACTED\033[0m"},
        {"nplover", "\"a\\nplover\"", "\"a\\nREDACTED\""},
        {"4412", "{\"line\": 4412, \"pin\": \"4412\"}", "{\"line\": 4412, \"pin\": \"REDACTED\"}"},
        {"plover\xc3\xa4", "plover\xc3\xb6", "REDACTED"},
        {"watch", "list and watch", "list and watch"},
        {"scaler", "helm_release.scaler", "helm_release.scaler"},
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct arena arena = {0};
        struct sensitive sensitive = {.arena = &arena,
                                      .own_words = "list and watch\n--token\ntype"};
        sensitive_add(&sensitive, json_adopt(&arena, cJSON_CreateString(cases[i].value)));
        sensitive_spare(&sensitive, "helm_release.scaler");
        assert_string_equal(sensitive_hide(&arena, &sensitive, cases[i].text), cases[i].hidden);
        arena_free(&arena);
    }
}

static void text_in_hcl_is_never_a_template(void **state)
{
    struct arena arena = {0};
    struct cluster_report report = {0};
    struct patch *patch = VEC_PUSH(&arena, &report.plan.patches);
    struct error error;

    (void)state;
    VEC_PUSH(&arena, &patch->changes)->object = json_adopt(
        &arena, cJSON_Parse("{\"kind\": \"Role\", \"metadata\": {\"name\": \"a:b\", \"labels\": "
                            "{\"${k}\": \"${a} %{b} $c \\\" \\\\ \\n \\b\"}}}"));
    const char *text = format_named("terraform")->patch(&arena, &report, NULL, &error);
    assert_non_null(strstr(text, "resource \"kubernetes_role_v1\" \"a_b\" {\n"));
    assert_non_null(strstr(text, "\"$${k}\" = \"$${a} %%{b} $c \\\" \\\\ \\n \\u0008\"\n"));
    arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(masks_each_part_of_a_value_and_no_syntax),
        cmocka_unit_test(text_in_hcl_is_never_a_template),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
