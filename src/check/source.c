#include "drarbac/check/source.h"

struct lookup *lookups_find(const struct lookups *list, enum kind kind, const char *namespace,
                            const char *name)
{
    for (size_t i = 0; i < list->count; i++) {
        struct lookup *lookup = list->items[i];
        if (lookup->kind == kind && text_equal(lookup->name, name) &&
            text_equal(lookup->namespace, namespace))
            return lookup;
    }
    return NULL;
}

struct lookup *lookups_add(struct arena *arena, struct lookups *list, enum kind kind,
                           const char *namespace, const char *name)
{
    struct lookup *lookup = lookups_find(list, kind, namespace, name);
    if (!lookup) {
        lookup = arena_alloc(arena, sizeof *lookup);
        *lookup = (struct lookup){.kind = kind, .namespace = namespace, .name = name};
        *VEC_PUSH(arena, list) = lookup;
    }
    return lookup;
}

bool question_is_refused(const struct question *question)
{
    return question->decision == DECISION_NOT_ALLOWED || question->decision == DECISION_DENIED;
}

struct question *review_question(struct arena *arena, struct review *review,
                                 struct permission permission)
{
    for (size_t i = 0; i < review->questions.count; i++)
        if (permission_equal(review->questions.items[i]->permission, permission))
            return review->questions.items[i];

    struct question *question = arena_alloc(arena, sizeof *question);
    question->permission = permission;
    *VEC_PUSH(arena, &review->questions) = question;
    return question;
}
