#include "support.h"

#include "drarbac/report/format.h"

#include <string.h>

static void shows_a_gap_that_no_diagnostic_names(void **state)
{
    static const char *const formats[] = {"sarif", "junit", "markdown"};
    const struct component component = {.name = "scaler"};
    const struct principal principal = {.account = {"a", "b"}, .has_account = true};
    const struct install install = {.component = &component, .principal = &principal};
    const struct requirement requirement = {
        .permission = permission_of((struct resource){"", "nodes", ""}, "list")};
    const struct question question = {.permission = requirement.permission,
                                      .decision = DECISION_NOT_ALLOWED};
    struct access access = {
        .question = &question, .level = NEED_REQUIRED, .requirement = &requirement};
    struct finding finding = {
        .install = &install, .accesses = {&access, 1, 1}, .verdict = VERDICT_GAPS};
    const struct cluster_report *report =
        &(struct cluster_report){.verdict = VERDICT_GAPS, .findings = {&finding, 1, 1}};
    const struct check_output output = {.reports = {&report, 1, 1}};

    for (size_t i = 0; i < COUNT_OF(formats); i++)
        assert_non_null(strstr(format_named(formats[i])->check(*state, (struct style){0}, &output),
                               "It lacks list on nodes."));
}

int main(void)
{
    const struct CMUnitTest tests[] = {ARENA_TEST(shows_a_gap_that_no_diagnostic_names)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
