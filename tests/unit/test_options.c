#include "core_support.h"

#include "../../src/cli/settings.h"

/* The error for a command line, or NULL. */
static const char *resolve(struct arena *arena, const char *line, struct settings *settings)
{
    struct arguments *arguments = arena_alloc(arena, sizeof *arguments);
    struct strings words = text_split(arena, line, ' ');
    struct error error;

    *settings = (struct settings){.arguments = arguments};
    if (arguments_parse(arena, &words, arguments, &error) &&
        settings_resolve(arena, arguments, settings, &error))
        return NULL;
    return error_text(arena, &error);
}

static void takes_every_spelling(void **state)
{
    static const char *const lines[] = {
        "check -o json -n a -R -f x",
        "check -ojson -na -Rfx",
        "-o=json -n=a -R=true check -f=x",
        "--output json --namespace=a --recursive --filename x check",
        "check -o yaml -o json -A --all_namespaces=false -n a -Rf x --",
    };
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        struct settings settings;
        expect_text(lines[i], resolve(*state, lines[i], &settings), NULL);
        expect_text(lines[i], settings.arguments->output, "json");
        expect_text(lines[i], settings.check.namespace, "a");
        expect_text(lines[i], strings_join(*state, &settings.arguments->files, " "), "x");
        assert_true(settings.arguments->recursive);
    }
}

static void refuses_with_the_next_step(void **state)
{
    static const char *const rows[][2] = {
        {"chekc", "did you mean \"check\"?"},
        {"check --contex=a", "did you mean --context?"},
        {"check --kube", "unknown flag --kube"},
        {"check -namespace a", "did you mean --namespace?"},
        {"check --context", "--context needs a value"},
        {"check --yes", "check does not take --yes"},
        {"fix --all-contexts", "with --context for each"},
        {"check -o helm-values", "--output=wide|json|yaml|sarif|junit|markdown"},
        {"fix --dry-run server", "write --dry-run=server"},
        {"fix --dry-run=maybe", "client|server|none"},
        {"check --self=maybe", "takes true or false"},
        {"check --service-account=", "empty value"},
        {"check --service-account karpenter", "NAMESPACE/NAME"},
        {"check --service-account a:b/c", "NAMESPACE/NAME"},
        {"check --component kapenter", "kai-scheduler, karpenter, kube-scheduler"},
        {"check --target-version latest", "such as 1.35"},
        {"check --target-version 1.35 --target-version 1.36", "one COMPONENT=VERSION"},
        {"check --target-version cluster-autoscaler=1.14", "from 1.22"},
        {"check --component karpenter --target-version cluster-autoscaler=1.35",
         "another component"},
        {"check --all-contexts --token x", "every cluster"},
        {"check --contexts a --user x", "every cluster"},
        {"check --concurrency 0", "from 1 to"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct settings settings;
        expect_part(rows[i][0], resolve(*state, rows[i][0], &settings), rows[i][1]);
    }
}

static void never_repeats_a_credential(void **state)
{
    struct settings settings;

    assert_null(
        resolve(*state, "fix --token SECRET -s https://u:SECRET@h --context it's", &settings));
    assert_string_equal(invocation_connection_text(*state, &settings.check.invocation),
                        " --token TOKEN -s URL --context 'it'\\''s'");
    assert_string_equal(resolve(*state, "check --tokn=SECRET", &settings),
                        "unknown flag --tokn; did you mean --token?");
    assert_null(strstr(resolve(*state, "check SECRET", &settings), "SECRET"));
}

static void reads_durations(void **state)
{
    static const struct {
        const char *text;
        int64_t milliseconds; /* -1 if it is refused */
    } rows[] = {{"0", 0},       {"5", 5000},  {"1m30s", 90000}, {"1.5s", 1500},
                {"250ms", 250}, {"1ns", 1},   {"", -1},         {"-1s", -1},
                {"1.5", -1},    {"1e3s", -1}, {"5x", -1},       {"infs", -1}};
    (void)state;
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        int64_t milliseconds = -1;
        assert_int_equal(duration_parse(rows[i].text, &milliseconds), rows[i].milliseconds >= 0);
        assert_int_equal(milliseconds, rows[i].milliseconds);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(takes_every_spelling),
        ARENA_TEST(refuses_with_the_next_step),
        ARENA_TEST(never_repeats_a_credential),
        ARENA_TEST(reads_durations),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
