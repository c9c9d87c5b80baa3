#include "drarbac/explain/change.h"

static bool has_same_workload(const struct install *left, const struct install *right)
{
    return left->workload.kind == right->workload.kind &&
           text_equal(left->workload.namespace, right->workload.namespace) &&
           text_equal(left->workload.name, right->workload.name);
}

/* 0 if they are different installs. A change may rename a workload, or give it another account. */
static int likeness(const struct install *left, const struct install *right)
{
    bool has_same_account = account_equal(left->principal->account, right->principal->account);

    if (left->component != right->component)
        return 0;
    if (!left->workload.object || !has_same_workload(left, right))
        return has_same_account;
    return 2 + text_equal(json_string(left->workload.container, "name"),
                          json_string(right->workload.container, "name"));
}

static const struct finding *counterpart(const struct finding *finding,
                                         const struct findings *others)
{
    const struct finding *best = NULL;
    int most = 0;

    VEC_EACH (const struct finding, other, others) {
        int score = likeness(finding->install, other->install);
        best = score > most ? other : best;
        most = score > most ? score : most;
    }
    return best;
}

enum standing { STANDING_NO_GAP, STANDING_GAP, STANDING_UNKNOWN, STANDING_COUNT };

static enum standing standing_in(const struct finding *finding, struct permission permission)
{
    VEC_EACH (const struct access, access, &finding->accesses)
        if (access->level == NEED_REQUIRED && access->question->decision != DECISION_ALLOWED &&
            permission_equal(access->question->permission, permission))
            return access_is_gap(access) ? STANDING_GAP : STANDING_UNKNOWN;
    return STANDING_NO_GAP;
}

/* Sorts the gaps of `finding` by their standing in `other`, which may be NULL. */
static void sort_gaps(struct arena *arena, const struct finding *finding,
                      const struct finding *other, struct permissions sorted[STANDING_COUNT])
{
    const struct permissions gaps = accesses_gaps(arena, &finding->accesses);

    VEC_EACH (const struct permission, gap, &gaps) {
        struct permissions *list = &sorted[other ? standing_in(other, *gap) : STANDING_NO_GAP];
        *VEC_PUSH(arena, list) = *gap;
    }
}

static void tell(struct arena *arena, struct finding *finding, enum diagnostic_id id,
                 const char *lead, struct permissions permissions)
{
    if (permissions.count > 0)
        diagnostic_add(arena, &finding->diagnostics, id, "%s: %s.", lead,
                       permissions_in_prose(arena, &permissions))
            ->permissions = permissions;
}

static void compare_blockers(struct arena *arena, const struct finding *before,
                             struct finding *finding)
{
    bool has_old = false;
    bool has_new = false;

    VEC_EACH (const struct diagnostic, said, &finding->diagnostics) {
        if (diagnostic_kind(said) != DIAGNOSTIC_KIND_BLOCKER)
            continue;
        bool is_old = before && diagnostics_find(&before->diagnostics, said->id);
        has_old |= is_old;
        has_new |= !is_old;
    }
    if (has_new)
        diagnostic_add(arena, &finding->diagnostics, DIAGNOSTIC_BROUGHT_BY_CHANGE,
                       "The change brings %s blocks it.", has_old ? "some of what" : "what");
    if (has_old)
        diagnostic_add(arena, &finding->diagnostics, DIAGNOSTIC_THERE_TODAY,
                       "It is blocked today already.");
}

static void compare(struct arena *arena, const struct finding *before, struct finding *finding)
{
    struct permissions gaps[STANDING_COUNT] = {0};
    struct permissions old_gaps[STANDING_COUNT] = {0};

    sort_gaps(arena, finding, before, gaps);
    tell(arena, finding, DIAGNOSTIC_BROUGHT_BY_CHANGE, "The change brings these gaps",
         gaps[STANDING_NO_GAP]);
    tell(arena, finding, DIAGNOSTIC_THERE_TODAY, "These gaps are there today already",
         gaps[STANDING_GAP]);
    tell(arena, finding, DIAGNOSTIC_PERHAPS_TODAY,
         "Whether these gaps are there today is not known", gaps[STANDING_UNKNOWN]);
    compare_blockers(arena, before, finding);
    if (before)
        sort_gaps(arena, before, finding, old_gaps);
    tell(arena, finding, DIAGNOSTIC_MENDED_BY_CHANGE, "The change mends these gaps",
         old_gaps[STANDING_NO_GAP]);
    finding->fails_today =
        before && (before->verdict == VERDICT_GAPS || before->verdict == VERDICT_BLOCKED);
}

void explain_change(struct arena *arena, const struct check_result *today,
                    struct check_result *after)
{
    if (after->error)
        return;
    VEC_EACH (struct finding, finding, &after->findings)
        compare(arena, counterpart(finding, &today->findings), finding);
    VEC_EACH (const struct finding, before, &today->findings)
        if (before->install->workload.object && !counterpart(before, &after->findings))
            diagnostic_add(arena, &after->diagnostics, DIAGNOSTIC_REMOVED_BY_CHANGE,
                           "After the change, %s no longer runs in %s.",
                           before->install->component->name, install_text(arena, before->install));
}
