/* Where an install and its grants come from. */
#include "stages.h"

#include "drarbac/patch/patch.h"

#include <string.h>

struct chart_origin chart_origin_of(struct arena *arena, const struct install *install,
                                    const cJSON *object)
{
    const char *label =
        text_or(object_label(object, "helm.sh/chart"), object_label(object, "chart"));
    const struct vendor *vendor = install->release.vendor;
    struct chart_origin origin = {.chart = label};

    /* NAME-VERSION, where both may hold hyphens. */
    for (const char *at = label; at && !origin.version.known && (at = strchr(at, '-')); at++) {
        origin.version = version_parse(at + 1);
        if (origin.version.known)
            origin.chart = arena_strndup(arena, label, (size_t)(at - label));
    }
    VEC_EACH (const struct chart, chart, &install->component->charts)
        if (text_equal(chart->chart, origin.chart) &&
            (!chart->vendor || (vendor && text_equal(chart->vendor, vendor->name))))
            origin.known = chart;
    return origin;
}

void origin_add_lookups(const struct context *context, const struct assessment *assessment,
                        struct lookups *lookups)
{
    const struct principal *principal = assessment->install->principal;

    if (principal->is_caller)
        return;
    const char *patch = patch_name(context->arena, principal->account);
    VEC_EACH (const struct requirement, requirement, &assessment->requirements) {
        const struct question *question = review_find(assessment->review, requirement->permission);
        if (!question->granted_by)
            continue;
        lookups_add(context->arena, lookups, question->granted_by_kind,
                    question_role_namespace(question), question->granted_by);
        /* Of two roles that grant it an answer names either, so ours is looked for by name. */
        if (question->permission.namespace)
            lookups_add(context->arena, lookups, KIND_ROLE, question->permission.namespace, patch);
    }
}
