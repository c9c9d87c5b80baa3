#include "drarbac/needs/requirement.h"

bool condition_is_about(const struct condition *condition, enum condition_subject subject)
{
    return condition && condition->about == subject;
}

bool condition_equal(const struct condition *left, const struct condition *right)
{
    return left && right
               ? text_equal(left->premise, right->premise) && text_equal(left->doubt, right->doubt)
               : left == right;
}

bool requirement_is_certain(const struct requirement *requirement)
{
    return requirement->level == NEED_REQUIRED && !requirement->condition;
}

bool requirement_can_fail(const struct requirement *requirement)
{
    return requirement->level == NEED_REQUIRED || requirement->required_if == REQUIRED_IF_ABSENT ||
           requirement->required_if == REQUIRED_IF_CLAIMS;
}

static int strength(const struct requirement *requirement)
{
    if (requirement->level == NEED_REQUIRED)
        return requirement->condition ? 2 : 3;
    return requirement->required_if != REQUIRED_IF_NOTHING;
}

const struct requirement *requirements_find(const struct requirements *list,
                                            struct permission permission)
{
    VEC_EACH (const struct requirement, requirement, list)
        if (permission_equal(requirement->permission, permission))
            return requirement;
    return NULL;
}

void requirements_add(struct arena *arena, struct requirements *list,
                      struct requirement requirement)
{
    const struct requirement *earlier = requirements_find(list, requirement.permission);

    if (!earlier)
        *VEC_PUSH(arena, list) = requirement;
    else if (strength(&requirement) > strength(earlier))
        list->items[earlier - list->items] = requirement;
}

static size_t count_with(const struct permissions *set, const struct review *review,
                         enum decision decision)
{
    size_t count = 0;
    VEC_EACH (const struct permission, permission, set) {
        const struct question *question = review_find(review, *permission);
        count += question && question->decision == decision;
    }
    return count;
}

const struct permissions *requirement_alternative(const struct requirement *requirement,
                                                  const struct review *review)
{
    const struct permissions *unanswered = NULL;

    if (requirement->alternatives.count == 0 ||
        !decision_is_refusal(review_decision(review, requirement->permission)))
        return NULL;
    VEC_EACH (const struct permissions, set, &requirement->alternatives) {
        size_t allowed = count_with(set, review, DECISION_ALLOWED);
        if (allowed == set->count)
            return set;
        if (!unanswered && allowed + count_with(set, review, DECISION_UNKNOWN) == set->count)
            unanswered = set;
    }
    return unanswered;
}
