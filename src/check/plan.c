/* Which accounts get a patch, and what each patch grants. */
#include "stages.h"
#include "suggest.h"

#include "drarbac/check/patch.h"

static bool lists_nodes(const struct holder *holder)
{
    return holder->lists_nodes && holder->lists_nodes->decision == DECISION_ALLOWED;
}

/* Anyone who can create a Deployment can name its image after an autoscaler. */
static bool is_trusted(const struct holder *holder)
{
    return holder->named || lists_nodes(holder);
}

static void warn_if_unproven(struct check *check, struct finding *finding)
{
    const struct holder *holder = finding->holder;
    bool withheld = !holder->named && finding_gaps(check->arena, finding).count > 0;

    if (!holder->lists_nodes || lists_nodes(holder) ||
        (holder->lists_nodes->decision == DECISION_UNKNOWN && !withheld))
        return;
    remark_add(check->arena, &finding->remarks, REMARK_WARNING, "cannot-list-nodes",
               withheld ? suggest_fix_of_account(check, finding) : NULL,
               "This account cannot list nodes, as every working autoscaler can, so it may be a "
               "look-alike.%s",
               withheld ? " It gets no patch unless you vouch for it by name." : "");
}

static void add_gaps(struct arena *arena, struct patch *patch, const struct finding *finding)
{
    VEC_EACH (const struct cell, cell, &finding->cells) {
        if (!cell_is_gap(cell))
            continue;
        struct resource resource = cell->question->permission.resource;
        permissions_add_once(arena, &patch->gaps, cell->question->permission);
        /* All its verbs, so that the patch does not lean on the half that another role gives. */
        VEC_EACH (const struct demand, demand, &finding->scenario.demands)
            if (resource_equal(demand->permission.resource, resource))
                patch_grant(arena, &patch->grants, demand->permission);
    }
}

static void ask_about_all(struct arena *arena, struct review *review,
                          const struct component *component)
{
    VEC_EACH (const struct need, need, &component->needs)
        VEC_EACH (const struct resource, resource, &need->resources)
            VEC_EACH (const char *const, verb, &need->verbs)
                review_question(arena, review, permission_of(*resource, *verb));
}

/*
 * Where our role cannot be read, reviews of all that a patch can hold tell what rests on it.
 * False if one of them got no answer.
 */
static bool learn_held(struct check *check, const struct holder *holder, struct permissions *held)
{
    struct arena *arena = check->arena;
    const struct catalog *catalog = check->options->catalog;
    const char *name = patch_name(arena, holder->review.account);
    struct review review = {.of_caller = holder->review.of_caller,
                            .account = holder->review.account,
                            .uid = holder->review.uid};

    ask_about_all(arena, &review, &catalog->unnamed);
    VEC_EACH (const struct component, component, &catalog->components)
        ask_about_all(arena, &review, component);
    check->authorizer->ask(check->authorizer->self, (struct review *const[]){&review}, 1);
    for (size_t i = 0; i < review.questions.count; i++) {
        const struct question *question = review.questions.items[i];
        if (question->decision == DECISION_UNKNOWN)
            return false;
        if (!text_equal(question->granted_by, name))
            continue;
        for (size_t j = 0; j < review.questions.count; j++)
            if (resource_equal(review.questions.items[j]->permission.resource,
                               question->permission.resource))
                patch_grant(arena, held, review.questions.items[j]->permission);
    }
    return true;
}

/* Why the holder's patch cannot safely be made, or NULL. */
static const char *obstacle(struct check *check, const struct holder *holder,
                            struct permissions *held)
{
    struct arena *arena = check->arena;
    const struct lookup *const both[] = {holder->own_role, holder->own_binding};
    const char *conflict = patch_conflict(arena, holder, held);

    if (conflict)
        return arena_printf(arena, "%s, and is never taken over. Rename or delete it first",
                            conflict);
    for (size_t i = 0; i < COUNT_OF(both); i++)
        if (both[i] && both[i]->outcome == LOOKUP_FAILED)
            return arena_printf(arena, "what an earlier one granted is not known: %s",
                                both[i]->problem);
    bool unseen = !holder->own_role || holder->own_role->outcome == LOOKUP_UNSEEN;
    if (unseen && check->source->abilities.proves_absence && !learn_held(check, holder, held))
        return "what an earlier one granted is not known, as its role cannot be read and a review "
               "got no answer";
    return NULL;
}

/* Returns the verdict of the finding's gaps once the plan is carried out. */
static enum verdict plan_for(struct check *check, struct finding *finding)
{
    struct arena *arena = check->arena;
    const struct holder *holder = finding->holder;
    struct patch *patch = NULL;

    if (finding_gaps(arena, finding).count == 0)
        return VERDICT_OK;
    if (!holder->has_account || !is_trusted(holder) || finding_lacks_account(finding))
        return VERDICT_GAPS;

    VEC_EACH (struct patch, earlier, &check->report->patches)
        if (earlier->holder == holder)
            patch = earlier;
    if (!patch) {
        struct permissions held;
        const char *problem = obstacle(check, holder, &held);
        if (problem) {
            remark_add(arena, &finding->remarks, REMARK_WARNING, "name-taken", NULL,
                       "There is no patch: %s.", problem);
            return VERDICT_UNKNOWN;
        }
        patch = VEC_PUSH(arena, &check->report->patches);
        *patch = (struct patch){
            .holder = holder, .name = patch_name(arena, holder->review.account), .grants = held};
    }
    add_gaps(arena, patch, finding);
    return VERDICT_OK;
}

void stage_plan(struct check *check)
{
    struct cluster_report *report = check->report;

    VEC_EACH (struct finding, finding, &report->findings) {
        if (!finding->other_identity)
            warn_if_unproven(check, finding);
        enum verdict left = plan_for(check, finding);
        if (finding->verdict != VERDICT_GAPS)
            left = verdict_worst(left, finding->verdict);
        report->verdict_after_fix = verdict_worst(report->verdict_after_fix, left);
    }
    VEC_EACH (struct patch, patch, &report->patches)
        patch_build(check->arena, patch);
    if (report->patches.count > 0)
        report->fix_command = suggest_fix(check);
}
