#include "wording.h"

const char *verdict_word(enum verdict verdict)
{
    static const char *const words[] = {[VERDICT_OK] = "OK",
                                        [VERDICT_GAPS] = "GAPS",
                                        [VERDICT_BLOCKED] = "BLOCKED",
                                        [VERDICT_UNKNOWN] = "UNKNOWN"};
    return words[verdict];
}

const char *counted(struct arena *arena, size_t count, const char *noun)
{
    return arena_printf(arena, "%zu %s%s", count, noun, count == 1 ? "" : "s");
}

bool diagnostic_tells_of_missing(const struct diagnostic *diagnostic)
{
    return diagnostic_kind(diagnostic) == DIAGNOSTIC_KIND_EFFECT &&
           diagnostic->permissions.count > 0;
}

const char *diagnostic_label(const struct diagnostic *diagnostic)
{
    static const char *const labels[] = {
        [DIAGNOSTIC_KIND_UNKNOWN] = "Unknown", [DIAGNOSTIC_KIND_BLOCKER] = "Blocked",
        [DIAGNOSTIC_KIND_EFFECT] = "Effect",   [DIAGNOSTIC_KIND_EVIDENCE] = "Evidence",
        [DIAGNOSTIC_KIND_CAUSE] = "Cause",     [DIAGNOSTIC_KIND_OWNER] = "Owner",
        [DIAGNOSTIC_KIND_WARNING] = "Warning", [DIAGNOSTIC_KIND_HEADS_UP] = "Heads-up",
        [DIAGNOSTIC_KIND_NOTE] = "Note",
    };

    if (diagnostic->id == DIAGNOSTIC_RECOVERY)
        return "Recovery";
    return diagnostic_tells_of_missing(diagnostic) ? "Missing"
                                                   : labels[diagnostic_kind(diagnostic)];
}

const char *finding_supposition(struct arena *arena, const struct finding *finding)
{
    const struct install *install = finding->install;

    if (!finding->is_what_if)
        return NULL;
    if (install->target.known && install->release.version.known &&
        version_compare(install->target, install->release.version) != 0)
        return arena_printf(arena, "with release %s", version_text(arena, install->target));
    return "after the change that your flags describe";
}

const char *source_heading(const struct cluster_report *report)
{
    return report->error ? "Not checked" : report->server ? "The cluster" : "The files";
}

const char *fix_invitation(const struct check_output *output, const struct cluster_report *report)
{
    if (!report->server)
        return output->reads_pipe ? "To print the patch, pipe the same input to:"
                                  : "To print the patch:";
    if (report->findings.items->install->principal->is_caller)
        return "An administrator can grant what is missing:";
    return output->reads_pipe ? "To grant what is missing, pipe the same input to:"
                              : "To grant what is missing:";
}
