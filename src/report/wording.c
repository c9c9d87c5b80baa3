#include "wording.h"

#include <string.h>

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

static bool is_within_character(char byte)
{
    return ((unsigned char)byte & 0xc0) == 0x80;
}

/* It cuts at spaces if that costs little, and never between the bytes of one character. */
static const char *without_middle(struct arena *arena, const char *text, size_t most_bytes)
{
    const size_t length = strlen(text);
    size_t head = most_bytes / 2;
    size_t tail = length - head;
    while (head > most_bytes / 4 && text[head] != ' ')
        head--;
    while (length - tail > most_bytes / 4 && text[tail - 1] != ' ')
        tail++;
    while (head > 0 && is_within_character(text[head]))
        head--;
    while (is_within_character(text[tail]))
        tail++;
    return arena_printf(arena, "%.*s ... %s", (int)head, text, text + tail);
}

const char *shortened(struct arena *arena, const char *text, size_t most_bytes)
{
    const char *stop = strstr(text, ". ");
    const char *last = text;

    if (strlen(text) <= most_bytes)
        return text;
    if (!stop || (size_t)(stop - text) >= most_bytes)
        return without_middle(arena, text, most_bytes);
    while (strstr(last, ". "))
        last = strstr(last, ". ") + 2;

    const size_t first = (size_t)(stop - text) + 1;
    bool has_room = first + strlen(last) <= most_bytes;
    return arena_printf(arena, "%.*s ...%s%s", (int)first, text, has_room ? " " : "",
                        has_room ? last : "");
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

bool finding_is_supposed(const struct finding *finding)
{
    return finding->is_what_if && !finding->fails_today && finding->verdict != VERDICT_UNKNOWN;
}

const char *finding_supposition(struct arena *arena, const struct finding *finding)
{
    const struct supposition *supposed = &finding->supposed;
    struct strings changes = {0};

    if (!finding->is_what_if)
        return NULL;
    if (supposed->release.known)
        strings_add(arena, &changes,
                    arena_printf(arena, "release %s", version_text(arena, supposed->release)));
    if (supposed->kubernetes.known)
        strings_add(
            arena, &changes,
            arena_printf(arena, "Kubernetes %s", version_text(arena, supposed->kubernetes)));
    if (supposed->enables_dra)
        strings_add(arena, &changes, "DRA on");
    return arena_printf(arena, "%swith %s", finding->fails_today ? "today, and " : "",
                        strings_in_prose(arena, &changes));
}

bool finding_passes_in_doubt(const struct cluster_report *report, const struct finding *finding)
{
    return finding->verdict == VERDICT_OK &&
           diagnostics_have(&report->diagnostics, DIAGNOSTIC_KIND_UNKNOWN);
}

const char *source_noun(const struct check_output *output)
{
    return output->first_input ? "environment" : "cluster";
}

const char *source_heading(const struct cluster_report *report)
{
    return report->error ? "Not checked" : report->server ? "The cluster" : "The files";
}

const char *fix_invitation(const struct check_output *output, const struct cluster_report *report)
{
    if (output->first_input)
        return output->reads_pipe ? "To print the patch, pipe the same input to:"
                                  : "To print the patch:";
    if (report->findings.items->install->principal->is_caller)
        return "An administrator can grant what is missing:";
    return output->reads_pipe ? "To grant what is missing, pipe the same input to:"
                              : "To grant what is missing:";
}
