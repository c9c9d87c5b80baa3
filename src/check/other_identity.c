/* What a program does as someone other than its pod's account, and how to check that. */
#include "stages.h"

#include "drarbac/base/product.h"
#include "drarbac/needs/identity.h"

static const char *command_for(struct arena *arena, const struct finding *finding,
                               const struct other_identity *identity)
{
    const char *release = version_text(arena, finding->judged_release);

    return arena_printf(arena,
                        "%s%s" PRODUCT_COMMAND
                        " check --kubeconfig ITS_KUBECONFIG --self --component %s%s%s%s%s --%s%s",
                        strings_join(arena, &identity->variables, " "),
                        identity->variables.count > 0 ? " " : "", finding->install->component->name,
                        release ? " --target-version " : "", text_or(release, ""),
                        finding->dra && finding->dra->state != STATE_OFF ? " --enable-dra" : "",
                        identity->is_sole ? "" : " --ignore-other-identity",
                        identity->flags.count > 0 ? " " : "",
                        strings_join(arena, &identity->flags, " "));
}

struct diagnostics other_identity_describe(const struct context *context,
                                           const struct assessment *assessment,
                                           const struct finding *finding)
{
    struct arena *arena = context->arena;
    struct other_identities identities =
        other_identities_of(arena, &assessment->program, &assessment->switches);
    bool ignored = context->options->ignore_other_identity;
    bool has_gaps = accesses_gaps(arena, &finding->accesses).count > 0;
    struct diagnostics said = {0};

    VEC_EACH (const struct other_identity, identity, &identities)
        diagnostic_add(
            arena, &said,
            ignored || has_gaps ? DIAGNOSTIC_OTHER_IDENTITY_NOTE : DIAGNOSTIC_OTHER_IDENTITY,
            "It reaches %s as the user of %s, not as its pod's account, and that user was not "
            "checked. Check it as below, or with --context and --service-account in place of "
            "--kubeconfig and --self.%s",
            text_or(identity->side, "the cluster that it serves"), identity->set_by,
            assessment->review && !ignored
                ? " --ignore-other-identity judges what its own account does, and no more."
                : "")
            ->command = command_for(arena, finding, identity);
    return said;
}
