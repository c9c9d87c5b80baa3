/*
 * The authorizer answers for a namespace that does not exist, but no Role can be made there. A
 * deleted namespace takes its RoleBindings with it, so a log may show refusals that need no
 * mending.
 */
#include "stages.h"

struct namespace_search {
    struct arena *arena;
    struct object_listing listing;
    struct map existing;
};

static bool is_logged_in_a_namespace(const struct requirement *requirement)
{
    return requirement->origin == ORIGIN_LOG && requirement->permission.namespace;
}

/* Whether a patch would need a Role in a namespace that may not exist. */
static bool is_refused_elsewhere(const struct assessment *assessment,
                                 const struct requirement *requirement)
{
    const struct principal *principal = assessment->install->principal;
    const char *namespace = requirement->permission.namespace;

    return namespace && !principal->is_caller && !text_equal(namespace, "kube-system") &&
           !text_equal(namespace, principal->account.namespace) &&
           decision_is_refusal(review_decision(assessment->review, requirement->permission));
}

static bool any_is_in_doubt(const struct assessment *assessments, size_t count)
{
    for (size_t i = 0; i < count; i++)
        VEC_EACH (const struct requirement, requirement, &assessments[i].requirements)
            if (is_logged_in_a_namespace(requirement) ||
                is_refused_elsewhere(&assessments[i], requirement))
                return true;
    return false;
}

static void note_namespace(void *context, const cJSON *object)
{
    struct namespace_search *search = context;
    map_put(search->arena, &search->existing, arena_strdup(search->arena, object_name(object)),
            search);
}

const struct namespace_search *namespace_search_start(const struct context *context,
                                                      const struct assessment *assessments,
                                                      size_t count,
                                                      struct object_listings *listings)
{
    if (!context->abilities.proves_absence || !any_is_in_doubt(assessments, count))
        return NULL;
    struct namespace_search *search = arena_alloc(context->arena, sizeof *search);
    *search = (struct namespace_search){.arena = context->arena,
                                        .listing = {.resource = {"", "namespaces", ""},
                                                    .visit = note_namespace,
                                                    .context = search}};
    *VEC_PUSH(context->arena, listings) = &search->listing;
    return search;
}

struct requirements namespace_search_filter(const struct namespace_search *search,
                                            const struct requirements *requirements,
                                            struct strings *absent)
{
    struct requirements kept = {0};

    if (search->listing.outcome != LOOKUP_FOUND)
        return *requirements;
    VEC_EACH (const struct requirement, requirement, requirements) {
        const char *namespace = requirement->permission.namespace;
        if (is_logged_in_a_namespace(requirement) && !map_get(&search->existing, namespace))
            strings_add_once(search->arena, absent, namespace);
        else
            *VEC_PUSH(search->arena, &kept) = *requirement;
    }
    return kept;
}

struct strings namespace_search_absent(const struct namespace_search *search,
                                       const struct requirements *requirements)
{
    struct strings absent = {0};

    if (!search || search->listing.outcome != LOOKUP_FOUND)
        return absent;
    VEC_EACH (const struct requirement, requirement, requirements) {
        const char *namespace = requirement->permission.namespace;
        if (namespace && !map_get(&search->existing, namespace))
            strings_add_once(search->arena, &absent, namespace);
    }
    return absent;
}
