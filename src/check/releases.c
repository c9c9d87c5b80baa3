/* A program whose release is not one of the catalog's: what the releases that it could be need. */
#include "stages.h"

#include <stdlib.h>

/* The catalog writes "the last release of a major" with this minor, as in 0.99. */
enum { LAST_MINOR = 99 };

struct candidate {
    struct version release;
    struct requirements requirements;
};

struct versions {
    struct version *items;
    size_t count;
    size_t capacity;
};

struct survey {
    struct arena *arena;
    struct version oldest;
    struct version newest;
    struct versions releases;
};

static void add_release(struct survey *survey, struct version release)
{
    if (!release.known || !version_within(release, survey->oldest, survey->newest))
        return;
    release.patch = release.has_patch ? release.patch : 0;
    release.has_patch = true;
    VEC_EACH (const struct version, earlier, &survey->releases)
        if (version_compare(*earlier, release) == 0)
            return;
    *VEC_PUSH(survey->arena, &survey->releases) = release;
}

/* Adds the first release of a range, and the first after it. */
static void add_bounds(struct survey *survey, struct version from, struct version until)
{
    add_release(survey, from);
    if (until.has_patch)
        until.patch++;
    else if (until.minor++ == LAST_MINOR)
        until = (struct version){.known = true, .major = until.major + 1};
    add_release(survey, until);
}

static void add_ranges(struct survey *survey, const struct release_ranges *ranges)
{
    VEC_EACH (const struct release_range, range, ranges)
        add_bounds(survey, range->from, range->until);
}

static int compare_newest_first(const void *left, const void *right)
{
    return version_compare(*(const struct version *)right, *(const struct version *)left);
}

static struct version later_of(struct version left, struct version right)
{
    return right.known && (!left.known || version_compare(right, left) > 0) ? right : left;
}

struct version releases_oldest_likely(const struct assessment *assessment)
{
    const struct program *program = &assessment->program;
    struct version oldest = assessment->install->release.at_least;

    /* A switch that is one value of a flag, or a gate's removal, is newer than that setting. */
    VEC_EACH (const struct switch_state, state, &assessment->switches)
        if (state->given && state->state != STATE_UNKNOWN && state->which->values.count == 0 &&
            !state->which->fatal_with)
            oldest = later_of(oldest, state->which->from);
    VEC_EACH (const struct compatibility, row, &program->component->compatibility)
        if (program->kubernetes.known &&
            version_compare(version_parse(row->name), program->kubernetes) <= 0)
            oldest = later_of(oldest, row->from);
    return oldest;
}

/* One for each stretch of releases in which the catalog has no change, newest first. */
static struct versions distinct_releases(struct arena *arena, const struct assessment *assessment)
{
    const struct component *component = assessment->install->component;
    const struct version least = assessment->install->release.at_least;
    struct survey survey = {.arena = arena,
                            .oldest = least.known ? least : component->oldest,
                            .newest = component->newest};
    const struct version none = {0};

    /* With no `oldest`, the first stretch begins with the very first release. */
    add_release(&survey, survey.oldest.known ? survey.oldest : (struct version){.known = true});
    add_release(&survey, releases_oldest_likely(assessment));
    VEC_EACH (const struct need, need, &component->needs) {
        add_bounds(&survey, need->from, need->until);
        add_ranges(&survey, &need->releases);
    }
    VEC_EACH (const struct catalog_switch, which, &component->switches) {
        add_bounds(&survey, which->from, which->until);
        add_bounds(&survey, which->locked_from, none);
        add_ranges(&survey, &which->on_by_default_in);
        add_ranges(&survey, &which->alpha_in);
        add_ranges(&survey, &which->beta_in);
    }
    VEC_EACH (const struct parameter, parameter, &component->parameters)
        add_bounds(&survey, parameter->from, none);
    if (survey.releases.count > 1)
        qsort(survey.releases.items, survey.releases.count, sizeof(struct version),
              compare_newest_first);
    return survey.releases;
}

enum release_standing release_standing(const struct program *program)
{
    const struct component *component = program->component;

    if (!component->name || component->unversioned)
        return RELEASE_IN_CATALOG;
    if (!program->version.known)
        return RELEASE_UNREADABLE;
    if (component_is_newer(component, program->version))
        return RELEASE_NEWER;
    return version_within(program->version, component->oldest, (struct version){0})
               ? RELEASE_IN_CATALOG
               : RELEASE_OLDER;
}

/* A release that exits on one of these flags, or reads an API that is not served, cannot. */
static bool can_run(const struct context *context, const struct install *install,
                    const struct switch_states *switches, const struct requirements *requirements)
{
    const char *why;

    VEC_EACH (const struct switch_state, state, switches)
        if (state->fatal)
            return false;
    VEC_EACH (const struct requirement, requirement, requirements)
        if (requirement_is_certain(requirement) &&
            requirement_serving(context, install, requirement, &why) == SERVING_NO)
            return false;
    return true;
}

static const struct condition *release_condition(struct arena *arena, struct version release,
                                                 bool is_judged)
{
    struct condition *condition = arena_alloc(arena, sizeof *condition);

    *condition = (struct condition){
        .about = ABOUT_RELEASE,
        .is_supposed = is_judged,
        .premise = arena_printf(
            arena, "As release %s it would lack",
            version_text(arena, release.patch > 0 ? release : version_series(release))),
        .doubt = "Its own release may not need that.",
        .remedy = "Say which release to judge with --target-version."};
    return condition;
}

static bool is_needed_as_badly(const struct requirement *requirement,
                               const struct requirements *others)
{
    const struct requirement *other = requirements_find(others, requirement->permission);

    return other && !other->condition &&
           (other->level == NEED_REQUIRED || (requirement->level != NEED_REQUIRED &&
                                              other->required_if == requirement->required_if));
}

/* Makes uncertain each of the judged release's requirements that the candidate does not share. */
static void doubt_the_unshared(const struct candidate *candidate, const struct condition *condition,
                               struct requirements *requirements)
{
    VEC_EACH (struct requirement, requirement, requirements)
        if (!requirement->condition && requirement_can_fail(requirement) &&
            !is_needed_as_badly(requirement, &candidate->requirements))
            requirement->condition = condition;
}

static void add_those_of(struct arena *arena, const struct candidate *candidate,
                         struct requirements *requirements)
{
    const struct condition *condition = release_condition(arena, candidate->release, false);

    VEC_EACH (const struct requirement, requirement, &candidate->requirements) {
        struct requirement added = *requirement;
        /* What hangs on flags that were not seen is told for the judged release alone. */
        if (added.level != NEED_REQUIRED || condition_is_about(added.condition, ABOUT_WORKLOAD))
            continue;
        added.condition = condition;
        requirements_add(arena, requirements, added);
    }
}

bool releases_widen(const struct context *context, const struct assessment *assessment,
                    struct requirements *requirements)
{
    struct arena *arena = context->arena;
    const struct component *component = assessment->install->component;
    const enum release_standing standing = release_standing(&assessment->program);
    VEC(struct candidate) running = {0};
    VEC(struct candidate) blocked = {0};
    struct versions releases = {0};

    if (standing == RELEASE_UNREADABLE)
        releases = distinct_releases(arena, assessment);
    else if (standing == RELEASE_OLDER)
        *VEC_PUSH(arena, &releases) = component->oldest;
    VEC_EACH (const struct version, release, &releases) {
        struct program program = assessment->program;
        program.version = *release;
        struct switch_states switches = program_switches(arena, &program);
        struct candidate candidate = {*release, needs_derive(arena, &program, &switches,
                                                             &assessment->node_groups,
                                                             context->options->filter)
                                                    .requirements};
        if (can_run(context, assessment->install, &switches, &candidate.requirements))
            *VEC_PUSH(arena, &running) = candidate;
        else
            *VEC_PUSH(arena, &blocked) = candidate;
    }

    const struct candidate *candidates = running.count > 0 ? running.items : blocked.items;
    const size_t count = running.count > 0 ? running.count : blocked.count;
    const struct condition *as_judged =
        release_condition(arena, program_release(&assessment->program), true);
    for (size_t i = 0; i < count && standing == RELEASE_UNREADABLE; i++)
        doubt_the_unshared(&candidates[i], as_judged, requirements);
    /* An unlikely release still keeps a gap from being certain, but need not pass. */
    const struct version likely =
        standing == RELEASE_UNREADABLE ? releases_oldest_likely(assessment) : (struct version){0};
    for (size_t i = 0; i < count; i++)
        if (i == 0 || version_within(candidates[i].release, likely, (struct version){0}))
            add_those_of(arena, &candidates[i], requirements);
    return standing == RELEASE_UNREADABLE && running.count > 0;
}
