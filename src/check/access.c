/* From requirements and answers to the table of grants and gaps. */
#include "stages.h"

#include "drarbac/needs/identity.h"
#include "drarbac/patch/patch.h"

#include <fnmatch.h>

/* The pods of one scheduler. */
struct claim_search {
    bool any_claim;
    struct object_listings listings;
};

static bool is_refused(const struct assessment *assessment, const struct requirement *requirement)
{
    return decision_is_refusal(review_decision(assessment->review, requirement->permission));
}

static bool names_a_lease(const struct requirement *requirement)
{
    return requirement->required_if == REQUIRED_IF_ABSENT && requirement->object_name &&
           requirement->permission.namespace;
}

void accesses_add_lookups(const struct context *context, const struct assessment *assessment,
                          struct lookups *lookups)
{
    const struct principal *principal = assessment->install->principal;

    VEC_EACH (const struct requirement, requirement, &assessment->requirements) {
        const char *namespace = requirement->permission.namespace;
        if (!namespace || !name_is_label(namespace) || !is_refused(assessment, requirement))
            continue;
        if (names_a_lease(requirement))
            lookups_add(context->arena, lookups, KIND_LEASE, namespace, requirement->object_name);
        if (!principal->is_caller)
            patch_add_lookups(context->arena, lookups, principal->account, namespace);
    }
}

static void visit_pod(void *context, const cJSON *pod)
{
    const cJSON *claims = json_array(pod, "spec.resourceClaims");
    const char *phase = json_string(pod, "status.phase");

    if (claims && claims->child && !text_equal(phase, "Succeeded") && !text_equal(phase, "Failed"))
        ((struct claim_search *)context)->any_claim = true;
}

const struct claim_search *claim_search_start(const struct context *context,
                                              const struct assessment *assessment,
                                              struct object_listings *listings)
{
    struct arena *arena = context->arena;
    const struct mounted_config *config = &assessment->launch.config;
    bool matters = false;

    VEC_EACH (const struct requirement, requirement, &assessment->requirements)
        matters |=
            requirement->required_if == REQUIRED_IF_CLAIMS && is_refused(assessment, requirement);
    if (!matters || config->unseen)
        return NULL;

    struct claim_search *search = arena_alloc(arena, sizeof *search);
    struct strings names =
        config_values(arena, config, assessment->install->component->scheduler_names_config);
    if (names.count == 0)
        strings_add(arena, &names, "default-scheduler");
    VEC_EACH (const char *const, name, &names) {
        struct object_listing *listing = *VEC_PUSH(arena, listings) =
            arena_alloc(arena, sizeof *listing);
        *VEC_PUSH(arena, &search->listings) = listing;
        *listing = (struct object_listing){.resource = {"", "pods", ""},
                                           .field_selector =
                                               arena_printf(arena, "spec.schedulerName=%s", *name),
                                           .visit = visit_pod,
                                           .context = search};
    }
    return search;
}

/* NULL unless the requirement is to create a lease, and that was looked up. */
static const struct lookup *lease_of(const struct context *context,
                                     const struct requirement *requirement)
{
    return names_a_lease(requirement)
               ? lookups_find(context->objects, KIND_LEASE, requirement->permission.namespace,
                              requirement->object_name)
               : NULL;
}

/* Files are for a fresh install, which has no lease yet. */
static bool lease_is_absent(const struct context *context, const struct requirement *requirement)
{
    const struct lookup *lease = lease_of(context, requirement);
    return !context->abilities.proves_absence || (lease && lease->outcome == LOOKUP_ABSENT);
}

/* A role in a file proves nothing: a chart may name OpenShift's kinds wherever it is installed. */
static bool serves_any(const struct discovery *discovery, const struct resources *resources)
{
    VEC_EACH (const struct resource, resource, resources)
        if (!discovery->assumed && discovery_serves(discovery, *resource, NULL) == SERVING_YES)
            return true;
    return false;
}

/* Why the cluster's objects that would make it required were not read, or NULL. */
static const char *unread_objects(const struct context *context,
                                  const struct assessment *assessment,
                                  const struct requirement *requirement)
{
    const struct lookup *lease = lease_of(context, requirement);
    const struct claim_search *claims =
        requirement->required_if == REQUIRED_IF_CLAIMS ? assessment->claims : NULL;

    if (!context->abilities.proves_absence)
        return NULL;
    if (lease && lease->outcome != LOOKUP_FOUND && lease->outcome != LOOKUP_ABSENT)
        return lease->problem;
    for (size_t i = 0; claims && !claims->any_claim && i < claims->listings.count; i++)
        if (claims->listings.items[i]->outcome != LOOKUP_FOUND)
            return claims->listings.items[i]->problem;
    return NULL;
}

/* If the lease or the pods that decide it could not be read, makes it required on a condition. */
static const struct requirement *in_view_of_objects(const struct context *context,
                                                    const struct assessment *assessment,
                                                    const struct requirement *requirement)
{
    const char *problem = unread_objects(context, assessment, requirement);
    const bool is_lease = requirement->required_if == REQUIRED_IF_ABSENT;

    if (!problem || requirement->condition || requirement->level == NEED_REQUIRED)
        return requirement;
    struct requirement *copy = arena_alloc(context->arena, sizeof *copy);
    struct condition *condition = arena_alloc(context->arena, sizeof *condition);
    *condition = (struct condition){
        .about = ABOUT_OBJECTS,
        .is_supposed = true,
        .partial = is_lease ? "lease not seen" : "pods not seen",
        .premise = is_lease ? "If its lease does not exist, it lacks"
                            : "If one of its pods has a claim, it lacks",
        .doubt = arena_printf(context->arena, "That could not be seen: %s.", problem)};
    *copy = *requirement;
    copy->level = NEED_REQUIRED;
    copy->condition = condition;
    return copy;
}

static enum need_level level_of(const struct context *context, const struct assessment *assessment,
                                const struct requirement *requirement)
{
    const struct need *need = requirement->need;

    if (need && need->required_where.count > 0 && requirement->level != NEED_REQUIRED)
        return serves_any(context->discovery, &need->required_where) ? NEED_REQUIRED : NEED_NONE;
    if (requirement->required_if == REQUIRED_IF_ABSENT && lease_is_absent(context, requirement))
        return NEED_REQUIRED;
    if (requirement->required_if == REQUIRED_IF_CLAIMS && assessment->claims &&
        assessment->claims->any_claim)
        return NEED_REQUIRED;
    return requirement->level;
}

static const struct denial *observed_denial(const struct assessment *assessment,
                                            struct permission permission)
{
    for (size_t i = 0; i < assessment->denials.count; i++) {
        const struct denial *denial = assessment->denials.items[i];
        if (permission_covers(permission, denial->permission) &&
            !denial_is_history(denial, assessment->review))
            return denial;
    }
    return NULL;
}

/* Puts the access in the place of its question, if the matrix or another requirement made one. */
static void put(struct arena *arena, struct accesses *accesses, struct access access)
{
    VEC_EACH (struct access, earlier, accesses) {
        if (earlier->question != access.question)
            continue;
        if (!earlier->requirement || access.level < earlier->level)
            *earlier = access;
        return;
    }
    *VEC_PUSH(arena, accesses) = access;
}

static void add_matrix(const struct context *context, const struct assessment *assessment,
                       struct accesses *accesses)
{
    struct permissions matrix = questions_matrix(context, &assessment->requirements);

    VEC_EACH (const struct permission, permission, &matrix) {
        const struct question *question = review_find(assessment->review, *permission);
        /* Upstream's roles grant `get` beside a cache's reads, though nothing calls it. */
        bool customary =
            text_equal(permission->verb, "get") &&
            requirements_find(&assessment->requirements, permission_with_verb(*permission, "list"));
        if (question)
            *VEC_PUSH(context->arena, accesses) = (struct access){
                .question = question, .level = customary ? NEED_RECOMMENDED : NEED_NONE};
    }
}

/*
 * A cluster can serve the node classes of several providers. If this account may list one
 * provider's and not another's, the other is not its own.
 */
static bool is_another_providers(const struct assessment *assessment, struct resource kind)
{
    if (!decision_is_refusal(review_decision(assessment->review, permission_of(kind, "list"))))
        return false;
    VEC_EACH (const struct requirement, requirement, &assessment->requirements) {
        const struct need *need = requirement->need;
        if (!need || need->resources_like.count == 0 || need->per != PER_NOTHING)
            continue;
        const struct permissions *met = requirement_alternative(requirement, assessment->review);
        return !resource_equal(kind, (met ? met->items[0] : requirement->permission).resource);
    }
    return false;
}

/* Whether it is the wildcard for unknown machine templates, and a log has named the real kind. */
static bool is_named_by_log(const struct assessment *assessment, const struct requirement *unseen)
{
    if (!condition_is_about(unseen->condition, ABOUT_OBJECTS))
        return false;
    VEC_EACH (const struct requirement, logged, &assessment->requirements)
        VEC_EACH (const struct resource, pattern, &unseen->need->resources_like)
            if (logged->origin == ORIGIN_LOG && is_refused(assessment, logged) &&
                fnmatch(pattern->name, logged->permission.resource.name, 0) == 0 &&
                fnmatch(pattern->group, logged->permission.resource.group, 0) == 0)
                return true;
    return false;
}

struct accesses accesses_build(const struct context *context, const struct assessment *assessment)
{
    struct arena *arena = context->arena;
    const struct review *review = assessment->review;
    struct accesses accesses = {0};

    if (!review)
        return accesses;
    if (!identity_set_by(arena, &assessment->program, &assessment->switches, NULL))
        add_matrix(context, assessment, &accesses);
    VEC_EACH (const struct requirement, requirement, &assessment->requirements) {
        if ((requirement->beside.name && is_another_providers(assessment, requirement->beside)) ||
            is_named_by_log(assessment, requirement))
            continue;
        const struct permissions *alternative = requirement_alternative(requirement, review);
        struct access access = {.question = review_find(review, requirement->permission),
                                .requirement =
                                    in_view_of_objects(context, assessment, requirement)};
        access.level = level_of(context, assessment, access.requirement);
        if (!alternative) {
            access.observed = observed_denial(assessment, requirement->permission);
            put(arena, &accesses, access);
            continue;
        }
        VEC_EACH (const struct permission, permission, alternative) {
            access.question = review_find(review, *permission);
            put(arena, &accesses, access);
        }
    }
    return accesses;
}
