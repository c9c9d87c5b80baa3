#include "drarbac/rbac/review.h"

const struct question *review_find(const struct review *review, struct permission permission)
{
    for (size_t i = 0; i < review->questions.count; i++)
        if (permission_equal(review->questions.items[i]->permission, permission))
            return review->questions.items[i];
    return NULL;
}

void review_add(struct arena *arena, struct review *review, struct permission permission)
{
    if (review_find(review, permission))
        return;
    struct question *question = arena_alloc(arena, sizeof *question);
    question->permission = permission;
    *VEC_PUSH(arena, &review->questions) = question;
}

enum decision review_decision(const struct review *review, struct permission permission)
{
    const struct question *question = review_find(review, permission);
    return question ? question->decision : DECISION_UNKNOWN;
}

bool decision_is_refusal(enum decision decision)
{
    return decision == DECISION_NOT_ALLOWED || decision == DECISION_DENIED;
}

const char *question_role_namespace(const struct question *question)
{
    return question->granted_by_kind == KIND_ROLE ? question->permission.namespace : NULL;
}
