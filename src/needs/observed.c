#include "drarbac/needs/observed.h"

#define UNKNOWN_EFFECT "Its log shows that it asks for this. What fails without it is not known."
#define HARMLESS_EFFECT "It logs errors, and records no events."

static struct permission unnamed(struct permission permission)
{
    permission.name = NULL;
    return permission;
}

/* A cache that may list goes on to watch. */
static void add_with_watch(struct arena *arena, struct permissions *list,
                           struct permission permission)
{
    *VEC_PUSH(arena, list) = permission;
    if (text_equal(permission.verb, "list"))
        *VEC_PUSH(arena, list) = permission_with_verb(permission, "watch");
}

void observed_add_questions(struct arena *arena, const struct denials *denials,
                            struct review *review)
{
    struct permissions asked = {0};

    for (size_t i = 0; i < denials->count; i++) {
        add_with_watch(arena, &asked, denials->items[i]->permission);
        add_with_watch(arena, &asked, unnamed(denials->items[i]->permission));
    }
    VEC_EACH (const struct permission, permission, &asked)
        review_add(arena, review, *permission);
}

bool denial_is_history(const struct denial *denial, const struct review *review)
{
    return review_decision(review, denial->permission) == DECISION_ALLOWED;
}

/* Returns whether the catalog knows the need. If so, the log has settled any doubt about it. */
static bool confirm_known(struct requirements *list, struct permission permission)
{
    bool known = false;

    VEC_EACH (struct requirement, requirement, list) {
        if (!requirement->need || !permission_covers(requirement->permission, permission))
            continue;
        known = true;
        requirement->condition = NULL;
        requirement->alternatives.count = 0;
        if (requirement->required_if != REQUIRED_IF_NOTHING)
            requirement->level = NEED_REQUIRED;
    }
    return known;
}

static bool is_one_of_several(const struct denials *open, const struct denial *denial)
{
    for (size_t i = 0; denial->permission.name && i < open->count; i++) {
        struct permission other = open->items[i]->permission;
        if (!text_equal(other.name, denial->permission.name) &&
            permission_equal(unnamed(other), unnamed(denial->permission)))
            return true;
    }
    return false;
}

static struct requirement logged_requirement(struct permission permission,
                                             const struct resources *harmless)
{
    struct requirement requirement = {
        .permission = permission, .effect = UNKNOWN_EFFECT, .origin = ORIGIN_LOG};

    VEC_EACH (const struct resource, resource, harmless) {
        if (resource_equal(*resource, permission.resource) && !verb_is_read(permission.verb)) {
            requirement.level = NEED_RECOMMENDED;
            requirement.effect = HARMLESS_EFFECT;
        }
    }
    return requirement;
}

struct requirements observed_requirements(struct arena *arena, const struct requirements *known,
                                          const struct denials *denials,
                                          const struct review *review,
                                          const struct resources *harmless,
                                          struct need_filter filter)
{
    struct requirements list = {0};
    struct denials open = {0};

    for (size_t i = 0; i < denials->count; i++)
        if (!denial_is_history(denials->items[i], review) &&
            need_filter_keeps(filter, denials->items[i]->permission, NEED_REQUIRED))
            *VEC_PUSH(arena, &open) = denials->items[i];
    if (open.count == 0)
        return *known;

    VEC_EACH (const struct requirement, requirement, known)
        *VEC_PUSH(arena, &list) = *requirement;
    for (size_t i = 0; i < open.count; i++) {
        struct permission logged = open.items[i]->permission;
        struct permissions needed = {0};
        add_with_watch(arena, &needed,
                       is_one_of_several(&open, open.items[i]) && !confirm_known(&list, logged)
                           ? unnamed(logged)
                           : logged);
        VEC_EACH (const struct permission, permission, &needed)
            if (!confirm_known(&list, *permission))
                requirements_add(arena, &list, logged_requirement(*permission, harmless));
    }
    return list;
}
