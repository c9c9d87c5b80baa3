#include "ci.h"

const char *ci_source_name(const struct check_output *output, const struct cluster_report *report)
{
    return text_or(report->context, output->first_input ? "files" : "cluster");
}

enum verdict ci_search_verdict(const struct cluster_report *report)
{
    if (report->error || diagnostics_have(&report->diagnostics, DIAGNOSTIC_KIND_UNKNOWN))
        return VERDICT_UNKNOWN;
    return report->findings.count == 0 ? report->verdict : VERDICT_OK;
}

const char *ci_subject(struct arena *arena, const struct finding *finding)
{
    const char *component = finding->install->component->name;
    const char *install = install_text(arena, finding->install);

    return component ? arena_printf(arena, "%s, %s", component, install) : install;
}

const char *ci_version(struct arena *arena, const struct finding *finding)
{
    struct version running = finding->install->release.version;
    const char *version = version_text(arena, running);
    const char *judged = version_text(arena, finding->judged_release);

    if (!judged || (version && version_compare(running, finding->judged_release) == 0))
        return version;
    return version ? arena_printf(arena, "%s, checked as %s", version, judged)
                   : arena_printf(arena, "checked as %s", judged);
}

bool ci_is_mended(const struct cluster_report *report, const struct finding *finding)
{
    if (finding->verdict == VERDICT_OK || !finding_is_mendable(finding))
        return false;
    VEC_EACH (const struct patch, patch, &report->plan.patches)
        if (patch->principal == finding->install->principal)
            return true;
    return diagnostics_find(&finding->diagnostics, DIAGNOSTIC_WITHHELD) != NULL;
}

const char *ci_message(struct arena *arena, const struct diagnostic *diagnostic)
{
    if (!diagnostic_tells_of_missing(diagnostic))
        return diagnostic->message;
    return arena_printf(arena, "It lacks %s. %s",
                        permissions_in_prose(arena, &diagnostic->permissions), diagnostic->message);
}

static void add_steps(struct arena *arena, struct strings *steps, const char *path)
{
    struct strings parts = text_split(arena, path, '/');

    VEC_EACH (const char *const, part, &parts) {
        if (text_equal(*part, "..") && steps->count > 0 &&
            !text_equal(steps->items[steps->count - 1], ".."))
            steps->count--;
        else if (**part && !text_equal(*part, "."))
            strings_add(arena, steps, *part);
    }
}

const char *ci_relative_path(struct arena *arena, const struct check_output *output,
                             const char *path)
{
    struct strings here = {0};
    struct strings there = {0};
    struct strings way = {0};
    size_t shared = 0;

    add_steps(arena, &here, text_or(output->directory, ""));
    if (*path != '/')
        add_steps(arena, &there, text_or(output->directory, ""));
    add_steps(arena, &there, path);
    while (shared < here.count && shared < there.count &&
           text_equal(here.items[shared], there.items[shared]))
        shared++;
    for (size_t i = shared; i < here.count; i++)
        strings_add(arena, &way, "..");
    for (size_t i = shared; i < there.count; i++)
        strings_add(arena, &way, there.items[i]);
    return text_or(strings_join(arena, &way, "/"), ".");
}

size_t ci_occurrence(struct arena *arena, struct map *seen, const char *key)
{
    size_t *count = map_get(seen, key);

    if (!count) {
        count = arena_alloc(arena, sizeof *count);
        map_put(arena, seen, key, count);
    }
    return ++*count;
}
