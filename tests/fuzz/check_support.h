/* A whole check of manifests, rendered in every format, with what must hold of any result. */
#ifndef DRARBAC_TESTS_FUZZ_CHECK_SUPPORT_H
#define DRARBAC_TESTS_FUZZ_CHECK_SUPPORT_H

#include "drarbac/backend/manifests.h"
#include "drarbac/check/check.h"
#include "drarbac/report/report.h"

#include <assert.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline void check_report(struct arena *arena, const struct cluster_report *report)
{
    struct page page = {.arena = arena, .style = {.width = 100, .wide = true}};

    report_write(&page, report);
    assert(!strchr(page_take(&page), '\033'));
    assert(cJSON_IsObject(
        json_adopt(arena, cJSON_Parse(json_pretty(arena, report_document(arena, &report, 1))))));
    VEC_EACH (const struct finding, finding, &report->findings)
        VEC_EACH (const struct cell, cell, &finding->cells)
            assert(report->verdict != VERDICT_OK || cell->level != NEED_REQUIRED ||
                   cell->question->decision == DECISION_ALLOWED);
    VEC_EACH (const struct patch, patch, &report->patches)
        VEC_EACH (const struct permission, grant, &patch->grants)
            assert(permission_is_grantable(*grant));
}

static inline void check_text(struct arena *arena, const struct check_options *options,
                              const char *text, size_t length)
{
    struct manifests *manifests = manifests_new(arena, options->catalog, "default");
    struct cluster_report report = {0};
    struct source source;
    struct authorizer authorizer;
    struct error error = {0};

    if (manifests_add_text(manifests, "f", arena_strndup(arena, text, length), length, &error) &&
        manifests_finish(manifests, &source, &authorizer, &error)) {
        check_run(arena, options, &source, &authorizer, &report);
        check_report(arena, &report);
    } else {
        assert(error.message[0]);
    }
}

#endif
