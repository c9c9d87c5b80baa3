/* What is wrong with an install, and does not stop it. */
#include "stages.h"

#include "drarbac/check/suggest.h"

static bool are_told_as_one(const struct access *left, const struct access *right)
{
    return access_is_warning(left) && access_is_warning(right) &&
           text_equal(left->requirement->effect, right->requirement->effect) &&
           condition_equal(left->requirement->condition, right->requirement->condition);
}

static void warn_of_recommended(const struct context *context, const struct finding *finding,
                                struct diagnostics *said)
{
    struct arena *arena = context->arena;
    struct permissions told = {0};

    VEC_EACH (const struct access, first, &finding->accesses) {
        if (!access_is_warning(first) || permissions_have(&told, first->question->permission))
            continue;
        const struct condition *condition = first->requirement->condition;
        struct permissions lacking = {0};
        VEC_EACH (const struct access, access, &finding->accesses)
            if (are_told_as_one(first, access))
                *VEC_PUSH(arena, &lacking) = *VEC_PUSH(arena, &told) = access->question->permission;
        diagnostic_add(arena, said, DIAGNOSTIC_RECOMMENDED, "%s %s. %s%s%s",
                       condition ? condition->premise : "It lacks",
                       permissions_in_prose(arena, &lacking), first->requirement->effect,
                       condition ? " " : "", condition ? condition->doubt : "")
            ->permissions = lacking;
    }
}

static void warn_of_skew(struct arena *arena, const struct program *program,
                         struct diagnostics *said)
{
    const struct component *component = program->component;
    const char *kubernetes = version_text(arena, version_series(program->kubernetes));

    if (!program->version.known || !kubernetes)
        return;
    /* Kubernetes lets a scheduler lag behind the API server. */
    if (component->follows_kubernetes && component->type != COMPONENT_SCHEDULER &&
        version_compare(version_series(program->version), program->kubernetes) != 0)
        diagnostic_add(arena, said, DIAGNOSTIC_VERSION_SKEW,
                       "Release %s is made for Kubernetes %s, not for %s.",
                       version_text(arena, version_series(program->version)),
                       version_text(arena, version_series(program->version)), kubernetes);
    VEC_EACH (const struct compatibility, row, &component->compatibility) {
        bool is_last = row == &component->compatibility.items[component->compatibility.count - 1];
        int order = version_compare(program->kubernetes, version_parse(row->name));
        if ((order == 0 || (order > 0 && is_last)) &&
            version_compare(program->version, row->from) < 0)
            diagnostic_add(arena, said, DIAGNOSTIC_VERSION_SKEW,
                           "Release %s does not support Kubernetes %s, which takes %s or later.",
                           version_text(arena, program->version), kubernetes,
                           version_text(arena, row->from));
    }
}

static bool runs_only_autoscalers(const struct context *context, const struct principal *principal)
{
    VEC_EACH (const struct install, install, &context->inventory->installs)
        if (install->principal == principal &&
            (!install->component->name || install->component->type != COMPONENT_AUTOSCALER))
            return false;
    return !map_get(&context->inventory->shared_accounts,
                    account_text(context->arena, principal->account));
}

static void note_unneeded_writes(const struct context *context, const struct finding *finding,
                                 struct diagnostics *said)
{
    struct permissions writes = {0};

    VEC_EACH (const struct access, access, &finding->accesses)
        if (!access->requirement && access->question->decision == DECISION_ALLOWED &&
            !verb_is_read(access->question->permission.verb))
            *VEC_PUSH(context->arena, &writes) = access->question->permission;
    if (writes.count > 0 && runs_only_autoscalers(context, finding->install->principal))
        diagnostic_add(context->arena, said, DIAGNOSTIC_UNNEEDED_WRITE,
                       "It may write in " DRA_GROUP ", which it does not need to.")
            ->permissions = writes;
}

struct diagnostics advice_describe(const struct context *context,
                                   const struct assessment *assessment,
                                   const struct finding *finding)
{
    struct diagnostics said = {0};

    warn_of_recommended(context, finding, &said);
    /* With another identity it serves another cluster, whose release is not known. */
    if (finding->should_list_nodes)
        warn_of_skew(context->arena, &assessment->program, &said);
    note_unneeded_writes(context, finding, &said);
    return said;
}
