/*
 * Needs that a field of some object makes required, as a NodePool's terminationGracePeriod makes
 * Karpenter delete pods. The objects are listed only if the permission is refused.
 */
#include "stages.h"

#include <string.h>

struct field_search {
    struct arena *arena;
    const struct need *need;
    struct object_listing listing;
    const char *first; /* by name, of the objects that set the field; or NULL */
};

static void visit(void *context, const cJSON *object)
{
    struct field_search *search = context;
    const cJSON *field = json_at(object, search->need->object_field);
    const char *name = text_or(object_name(object), "with no name");

    if (field && !cJSON_IsNull(field) && (!search->first || strcmp(name, search->first) < 0))
        search->first = arena_strdup(search->arena, name);
}

static const struct field_search *search_for(const struct field_searches *searches,
                                             const struct need *need)
{
    VEC_EACH (struct field_search *const, search, searches)
        if ((*search)->need == need)
            return *search;
    return NULL;
}

struct field_searches field_searches_start(struct arena *arena, const struct assessment *assessment,
                                           struct object_listings *listings)
{
    struct field_searches searches = {0};

    VEC_EACH (const struct requirement, requirement, &assessment->requirements) {
        const struct need *need = requirement->need;
        if (requirement->required_if != REQUIRED_IF_OBJECTS || !need->objects ||
            requirement->level == NEED_REQUIRED || search_for(&searches, need) ||
            !decision_is_refusal(review_decision(assessment->review, requirement->permission)))
            continue;
        struct field_search *search = *VEC_PUSH(arena, &searches) =
            arena_alloc(arena, sizeof *search);
        *search =
            (struct field_search){.arena = arena,
                                  .need = need,
                                  .listing = {.resource = resource_parse(arena, need->objects),
                                              .visit = visit,
                                              .context = search}};
        *VEC_PUSH(arena, listings) = &search->listing;
    }
    return searches;
}

static const struct condition *unlisted(const struct field_search *search)
{
    struct condition *condition = arena_alloc(search->arena, sizeof *condition);

    *condition = (struct condition){
        .about = ABOUT_OBJECTS,
        .premise = arena_printf(search->arena, "If one of the %s sets %s, it lacks",
                                search->need->objects, search->need->object_field),
        .doubt =
            arena_printf(search->arena, "They could not be listed: %s.", search->listing.problem)};
    return condition;
}

void field_searches_apply(const struct field_searches *searches, struct requirements *requirements)
{
    VEC_EACH (struct requirement, requirement, requirements) {
        const struct field_search *search = search_for(searches, requirement->need);
        if (!search || requirement->level == NEED_REQUIRED)
            continue;
        if (search->first) {
            requirement->level = NEED_REQUIRED;
            requirement->effect =
                arena_printf(search->arena, "%s That is set in %s/%s.", requirement->effect,
                             search->listing.resource.name, search->first);
        } else if (listing_failed(&search->listing)) {
            requirement->level = NEED_REQUIRED;
            requirement->condition = unlisted(search);
        }
    }
}
