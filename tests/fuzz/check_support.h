/* A whole check of manifests, rendered in every format, with what must hold of any result. */
#ifndef DRARBAC_TESTS_FUZZ_CHECK_SUPPORT_H
#define DRARBAC_TESTS_FUZZ_CHECK_SUPPORT_H

#include "drarbac/check/run.h"
#include "drarbac/explain/explain.h"
#include "drarbac/plan/policy.h"
#include "drarbac/report/format.h"
#include "drarbac/snapshot/snapshot.h"

#include <assert.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static struct buf printed;

static inline void keep_printed(const char *text)
{
    buf_add(&printed, text);
}

static inline void check_report(struct arena *arena, const struct cluster_report *report)
{
    struct check_output output = {.print = keep_printed};

    *VEC_PUSH(arena, &output.reports) = report;
    for (const struct format *format = format_table; format->name; format++) {
        if (!format->check)
            continue;
        keep_printed(format->check(arena, (struct style){.width = 80}, &output));
        const char *text = buf_take(&printed, arena);
        assert(!strchr(text, '\033'));
        if (text_equal(format->name, "json") || text_equal(format->name, "sarif"))
            assert(cJSON_IsObject(json_adopt(arena, cJSON_Parse(text))));
    }
    VEC_EACH (const struct finding, finding, &report->findings)
        VEC_EACH (const struct access, access, &finding->accesses)
            assert(report->verdict != VERDICT_OK || access->level != NEED_REQUIRED ||
                   access->question->decision == DECISION_ALLOWED);
    VEC_EACH (const struct patch, patch, &report->plan.patches)
        VEC_EACH (const struct permission, grant, &patch->grants)
            assert(!policy_forbids(*grant));
}

static inline void check_source(struct arena *arena, const struct check_options *options,
                                const struct source *source, const struct authorizer *authorizer)
{
    struct check_result result = check_run(arena, options, source, authorizer);

    explain_result(arena, options, source, &result);
    struct cluster_report report =
        report_make(arena, &result, plan_fix(arena, options, source->abilities, &result));
    check_report(arena, &report);
}

static inline void check_text(struct arena *arena, const struct check_options *options,
                              const char *text, size_t length)
{
    struct input input = {.arena = arena, .focus.catalog = options->catalog};
    struct contents contents = {0};
    const struct parsing parsing = input_parsing(&input, arena, "f", &contents);
    const struct batch *batch = &(struct batch){.contents = &contents};
    struct buf copy = {0};
    struct source source;
    struct authorizer authorizer;

    VEC_EACH (const struct component, component, &options->catalog->components)
        *VEC_PUSH(arena, &input.focus.components) = component;
    buf_append(&copy, text, length);
    parse_manifests(&parsing, &copy);
    snapshot_open(
        snapshot_new(arena, &input.focus, (struct version){0}, &(struct batches){&batch, 1, 1}),
        arena, &source, &authorizer);
    check_source(arena, options, &source, &authorizer);
}

#endif
