/* How much of what a program needs was checked, and as which release. */
#include "stages.h"

#include "drarbac/needs/identity.h"
#include "drarbac/rbac/built_in.h"

const char *coverage_limit(const struct context *context, const struct assessment *assessment)
{
    struct arena *arena = context->arena;
    const struct check_options *options = context->options;
    const struct component *component = assessment->install->component;

    if (options->filter.dra_only || component->dra_only)
        return "DRA only";
    if (options->filter.reads_only)
        return "reads only";
    if (!assessment->install->workload.object)
        return "no workload seen";
    if (options->ignore_other_identity &&
        other_identities_of(arena, &assessment->program, &assessment->switches).count > 0)
        return "own account only";
    return NULL;
}

static void note_no_workload(struct arena *arena, const struct assessment *assessment,
                             struct diagnostics *said)
{
    if (!assessment->install->component->name)
        diagnostic_add(arena, said, DIAGNOSTIC_NO_WORKLOAD,
                       "No known workload runs as it, so only the three DRA reads%s are checked. "
                       "--component says what it is.",
                       assessment->denials.count > 0 ? " and what its log shows" : "");
    else if (!assessment->program.flags_known)
        diagnostic_add(arena, said, DIAGNOSTIC_NO_WORKLOAD,
                       "No workload was read, so it is judged with its default flags. Give its own "
                       "after --.%s",
                       component_switch(assessment->install->component, DRA_SWITCH)
                           ? " If DRA is on, add --enable-dra."
                           : "");
    else
        diagnostic_add(arena, said, DIAGNOSTIC_NO_WORKLOAD,
                       "No workload was read, so it is judged by the flags after --.");
}

/* An autoscaler's builds only add warnings. Another component's may need something else. */
static void note_other_builds(struct arena *arena, const struct program *program,
                              struct diagnostics *said)
{
    struct strings vendors =
        component_vendors_with_needs(arena, program->component, program_release(program));

    if (!program->vendor && vendors.count > 0 && program->component->type != COMPONENT_AUTOSCALER)
        diagnostic_add(arena, said, DIAGNOSTIC_NO_WORKLOAD,
                       "Some builds have other needs. If this account runs one, add --vendor %s.",
                       strings_join(arena, &vendors, " or "));
}

static bool is_same_workload(const struct install *left, const struct install *right)
{
    return left->component == right->component && left->workload.kind == right->workload.kind &&
           text_equal(left->workload.namespace, right->workload.namespace) &&
           text_equal(left->workload.name, right->workload.name);
}

/* The installs are sorted, so the containers of one workload are neighbours. */
static bool has_twin(const struct inventory *inventory, const struct install *install)
{
    size_t index = (size_t)(install - inventory->installs.items);
    return (index > 0 && is_same_workload(install - 1, install)) ||
           (index + 1 < inventory->installs.count && is_same_workload(install + 1, install));
}

/* Why a pass shows little, unless a flag asked for less; as a sentence, or NULL. */
static const char *doubt_about_pass(const struct context *context,
                                    const struct assessment *assessment)
{
    if (!assessment->review)
        return "It never acts as its pod's account, so nothing was checked.";
    if (context->options->filter.dra_only || context->options->filter.reads_only ||
        assessment->install->workload.object)
        return NULL;
    return "No workload was seen, so it may need more than was checked.";
}

static void describe_pass(const struct context *context, const struct assessment *assessment,
                          const struct finding *finding, struct diagnostics *said)
{
    struct arena *arena = context->arena;
    const struct check_options *options = context->options;
    const struct component *component = assessment->install->component;
    const char *doubt = doubt_about_pass(context, assessment);

    if (doubt)
        diagnostic_add(arena, said, DIAGNOSTIC_PARTIAL_COVERAGE, "%s%s", doubt,
                       check_reads_logs(options) || !assessment->review
                           ? ""
                           : " To look in its log for refused requests, give it with --log-file.");
    if (options->filter.dra_only || component->dra_only || !component->name)
        diagnostic_add(arena, said, DIAGNOSTIC_COVERAGE,
                       "It has what it needs for DRA (" DRA_GROUP "). Nothing else was checked.");
    else if (options->filter.reads_only)
        diagnostic_add(
            arena, said, DIAGNOSTIC_COVERAGE,
            "It can read what it needs, cluster-wide. Its lease and its writes were not checked.");
    else if (finding->partial || !component->purpose)
        diagnostic_add(arena, said, DIAGNOSTIC_COVERAGE,
                       "It has every required permission that was checked.");
    else
        diagnostic_add(arena, said, DIAGNOSTIC_COVERAGE, "Its permissions let it %s.",
                       component->purpose);
}

struct diagnostics coverage_describe(const struct context *context,
                                     const struct assessment *assessment,
                                     const struct finding *finding)
{
    struct arena *arena = context->arena;
    const struct workload *workload = &assessment->install->workload;
    const cJSON *replicas = json_at(workload->object, "spec.replicas");
    struct diagnostics said = {0};

    if (finding->verdict == VERDICT_OK)
        describe_pass(context, assessment, finding, &said);
    if (assessment->install->release.note)
        diagnostic_add(arena, &said, DIAGNOSTIC_VERSION, "%s", assessment->install->release.note);
    if (!workload->object) {
        note_no_workload(arena, assessment, &said);
        note_other_builds(arena, &assessment->program, &said);
    } else if (has_twin(context->inventory, assessment->install)) {
        diagnostic_add(arena, &said, DIAGNOSTIC_CONTAINER,
                       "This is its container %s. Each container is judged on its own.",
                       text_or(json_string(workload->container, "name"), "with no name"));
    }
    if (assessment->switches.ruled_out.count > 0 && !context->options->filter.dra_only)
        diagnostic_add(arena, &said, DIAGNOSTIC_COVERAGE,
                       "These switches cannot be read. They count as off, as there is no sign that "
                       "they are used: %s.",
                       strings_in_prose(arena, &assessment->switches.ruled_out));
    if (cJSON_IsNumber(replicas) && replicas->valuedouble < 1)
        diagnostic_add(arena, &said, DIAGNOSTIC_SCALED_TO_ZERO,
                       "It is scaled to zero, and is judged as it would start.");
    if (finding->review && finding->review->assumed_roles.count > 0)
        diagnostic_add(arena, &said, DIAGNOSTIC_ASSUMED_ROLE,
                       "The rules of %s were assumed to be those that Kubernetes %s ships.",
                       strings_in_prose(arena, &finding->review->assumed_roles),
                       version_text(arena, built_in_release(&context->options->catalog->built_in,
                                                            context->options->kubernetes)));
    return said;
}
