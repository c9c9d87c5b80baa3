/* When a verdict is firm. */
#include "stages.h"

const char *certainty_settle(const struct context *context, struct diagnostics *diagnostics)
{
    struct diagnostics settled = {0};
    const char *limit = NULL;

    VEC_EACH (const struct diagnostic, said, diagnostics) {
        struct diagnostic next = *said;
        if (said->partial && context->options->allow_partial) {
            next.id = DIAGNOSTIC_PARTIAL_COVERAGE;
            limit = text_or(limit, said->partial);
        } else if (said->partial) {
            next.message = arena_printf(context->arena,
                                        "%s To accept a pass without that, add --allow-partial.",
                                        said->message);
        }
        diagnostics_merge(context->arena, &settled, &(struct diagnostics){&next, 1, 1});
    }
    *diagnostics = settled;
    return limit;
}
