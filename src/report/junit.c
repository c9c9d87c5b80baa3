/*
 * The report as JUnit XML: a suite for each cluster and a case for each finding. Some case fails,
 * or has an error, exactly when the exit code is not 0.
 */
#include "ci.h"
#include "writers.h"

#include "drarbac/base/product.h"

#include <string.h>

struct test_case {
    const char *name;
    struct location location;
    enum verdict verdict;
    const char *error; /* why the check failed, or NULL */
    struct diagnostics diagnostics;
    struct strings facts; /* lines before the diagnostics */
    struct strings fix;   /* lines after them */
};

struct tally {
    size_t tests;
    size_t failures;
    size_t errors;
};

struct suite {
    struct arena *arena;
    const struct check_output *output;
    const char *name;
    struct map case_names;
    struct tally tally;
    struct buf cases;
};

/* One line of text, for an attribute or an element. */
static const char *xml(struct arena *arena, const char *text)
{
    static const struct {
        const char *from;
        const char *to;
    } escapes[] = {
        {"&", "&amp;"},
        {"<", "&lt;"},
        {">", "&gt;"},
        {"\"", "&quot;"},
        /* U+FFFE and U+FFFF are valid UTF-8, but not XML. */
        {"\xef\xbf\xbe", "\\xef\\xbf\\xbe"},
        {"\xef\xbf\xbf", "\\xef\\xbf\\xbf"},
        /* GitLab and Jenkins take what follows as the path of a file to attach. */
        {"[ATTACHMENT|", "\\x5bATTACHMENT|"},
    };
    struct buf escaped = {0};

    for (const char *at = text_escape(arena, text); *at;) {
        size_t i = 0;
        while (i < COUNT_OF(escapes) && !text_starts_with(at, escapes[i].from))
            i++;
        if (i < COUNT_OF(escapes)) {
            buf_add(&escaped, escapes[i].to);
            at += strlen(escapes[i].from);
        } else {
            buf_add_char(&escaped, *at++);
        }
    }
    return buf_take(&escaped, arena);
}

static const char *case_body(struct arena *arena, const struct test_case *test)
{
    struct buf body = {0};

    VEC_EACH (const char *const, fact, &test->facts)
        buf_printf(&body, "%s\n", xml(arena, *fact));
    if (test->error)
        buf_printf(&body, "Error: %s\n", xml(arena, test->error));
    VEC_EACH (const struct diagnostic, diagnostic, &test->diagnostics) {
        buf_printf(&body, "%s: %s", diagnostic_label(diagnostic),
                   xml(arena, ci_message(arena, diagnostic)));
        if (diagnostic->location.file)
            buf_printf(&body, " (%s:%d)", xml(arena, diagnostic->location.file),
                       diagnostic->location.line);
        buf_add_char(&body, '\n');
        if (diagnostic->command)
            buf_printf(&body, "  %s\n", xml(arena, diagnostic->command));
    }
    VEC_EACH (const char *const, line, &test->fix)
        buf_printf(&body, "%s\n", xml(arena, *line));
    return buf_take(&body, arena);
}

/* The first thing that fails it. Diagnostics are sorted with the gravest first. */
static const char *case_message(struct arena *arena, const struct test_case *test)
{
    if (test->error)
        return test->error;
    VEC_EACH (const struct diagnostic, diagnostic, &test->diagnostics)
        if (test->verdict != VERDICT_OK || diagnostic_kind(diagnostic) == DIAGNOSTIC_KIND_WARNING)
            return ci_message(arena, diagnostic);
    return verdict_name(test->verdict);
}

static void add_case(struct suite *suite, const struct test_case *test)
{
    struct arena *arena = suite->arena;
    struct buf *out = &suite->cases;
    bool is_error = test->verdict == VERDICT_UNKNOWN;
    bool passes = test->verdict == VERDICT_OK &&
                  !(suite->output->fails_on_warning &&
                    diagnostics_have(&test->diagnostics, DIAGNOSTIC_KIND_WARNING));
    const char *element = passes ? "system-out" : is_error ? "error" : "failure";
    /* GitLab shows only the first case of a name. */
    size_t occurrence = ci_occurrence(arena, &suite->case_names, test->name);

    buf_printf(out, "    <testcase classname=\"%s\" name=\"%s%s\"", xml(arena, suite->name),
               xml(arena, test->name),
               occurrence > 1 ? arena_printf(arena, " (%zu)", occurrence) : "");
    if (test->location.file)
        buf_printf(out, " file=\"%s\" line=\"%d\"",
                   xml(arena, ci_relative_path(arena, suite->output, test->location.file)),
                   test->location.line);
    buf_printf(out, ">\n      <%s", element);
    if (!passes)
        buf_printf(out, " type=\"%s\" message=\"%s\"",
                   test->verdict == VERDICT_OK ? "warning" : verdict_name(test->verdict),
                   xml(arena, case_message(arena, test)));
    buf_printf(out, ">%s</%s>\n    </testcase>\n", case_body(arena, test), element);
    suite->tally.tests++;
    suite->tally.errors += is_error;
    suite->tally.failures += !passes && !is_error;
}

static struct test_case case_of_finding(const struct suite *suite,
                                        const struct cluster_report *report,
                                        const struct finding *finding)
{
    struct arena *arena = suite->arena;
    const char *supposition = finding_supposition(arena, finding);
    const char *version = ci_version(arena, finding);
    struct test_case test = {.name = ci_subject(arena, finding),
                             .location = finding->install->workload.location,
                             .verdict = finding->verdict,
                             .diagnostics = finding->diagnostics};

    strings_add(arena, &test.facts,
                arena_printf(arena, "Verdict: %s", verdict_name(finding->verdict)));
    if (supposition)
        strings_add(arena, &test.facts, arena_printf(arena, "What if: %s", supposition));
    if (finding->partial)
        strings_add(arena, &test.facts, arena_printf(arena, "Partial check: %s", finding->partial));
    if (version)
        strings_add(arena, &test.facts, arena_printf(arena, "Version: %s", version));
    if (ci_is_mended(report, finding)) {
        strings_add(arena, &test.fix, fix_invitation(suite->output, report));
        strings_add(arena, &test.fix, arena_printf(arena, "  %s", report->plan.command));
    }
    return test;
}

/* Always there, so that a cluster which fails today turns a known case red. */
static struct test_case case_of_search(struct arena *arena, const struct cluster_report *report)
{
    return (struct test_case){.name = "search",
                              .verdict = ci_search_verdict(report),
                              .error = report->error ? error_text(arena, report->error) : NULL,
                              .diagnostics = report->diagnostics};
}

static const char *tally_attributes(struct arena *arena, struct tally tally)
{
    return arena_printf(arena, "tests=\"%zu\" failures=\"%zu\" errors=\"%zu\"", tally.tests,
                        tally.failures, tally.errors);
}

const char *check_as_junit(struct arena *arena, struct style style,
                           const struct check_output *output)
{
    struct tally total = {0};
    struct buf suites = {0};

    (void)style;
    for (size_t i = 0; i < output->reports.count; i++) {
        const struct cluster_report *report = output->reports.items[i];
        const struct test_case search = case_of_search(arena, report);
        struct suite suite = {
            .arena = arena, .output = output, .name = ci_source_name(output, report)};

        VEC_EACH (const struct finding, finding, &report->findings) {
            const struct test_case test = case_of_finding(&suite, report, finding);
            add_case(&suite, &test);
        }
        add_case(&suite, &search);
        buf_printf(&suites, "  <testsuite name=\"%s\" %s>\n%s  </testsuite>\n",
                   xml(arena, suite.name), tally_attributes(arena, suite.tally),
                   buf_take(&suite.cases, arena));
        total.tests += suite.tally.tests;
        total.failures += suite.tally.failures;
        total.errors += suite.tally.errors;
    }
    return arena_printf(arena,
                        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                        "<testsuites name=\"" PRODUCT_NAME "\" %s>\n%s</testsuites>\n",
                        tally_attributes(arena, total), buf_take(&suites, arena));
}
