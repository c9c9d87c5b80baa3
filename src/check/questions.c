/* What to ask an authorizer about an install. */
#include "stages.h"

#include "drarbac/needs/identity.h"

#include <stdlib.h>
#include <string.h>

/* The order of the matrix's columns; verbs that a server adds come last. */
static const char *const usual_verbs[] = {"get",    "list",  "watch",  "create",
                                          "update", "patch", "delete", "deletecollection"};

static size_t verb_rank(const char *verb)
{
    size_t rank = 0;
    while (rank < COUNT_OF(usual_verbs) && !text_equal(usual_verbs[rank], verb))
        rank++;
    return rank;
}

static int compare_permissions(const void *left_pointer, const void *right_pointer)
{
    const struct permission *left = left_pointer;
    const struct permission *right = right_pointer;
    int order = strcmp(left->resource.name, right->resource.name);

    order = order ? order : strcmp(left->resource.subresource, right->resource.subresource);
    order = order ? order : (int)verb_rank(left->verb) - (int)verb_rank(right->verb);
    return order ? order : strcmp(left->verb, right->verb);
}

struct permissions questions_matrix(const struct context *context,
                                    const struct requirements *requirements)
{
    struct arena *arena = context->arena;
    struct permissions matrix = {0};

    VEC_EACH (const struct served_resource, served, &context->discovery->resources)
        if (resource_is_dra(served->resource))
            VEC_EACH (const char *const, verb, &served->verbs)
                permissions_add_once(arena, &matrix, permission_of(served->resource, *verb));
    VEC_EACH (const struct requirement, requirement, requirements) {
        struct permission permission = requirement->permission;
        if (!resource_is_dra(permission.resource) || permission.namespace || permission.name)
            continue;
        permissions_add_once(arena, &matrix, permission);
        if (permission_is_cluster_wide_read(permission))
            permissions_add_once(arena, &matrix, permission_with_verb(permission, "get"));
    }
    if (matrix.count > 1)
        qsort(matrix.items, matrix.count, sizeof *matrix.items, compare_permissions);
    return matrix;
}

static void add_requirements(struct arena *arena, struct review *review,
                             const struct requirements *requirements)
{
    VEC_EACH (const struct requirement, requirement, requirements) {
        review_add(arena, review, requirement->permission);
        if (requirement->beside.name)
            review_add(arena, review, permission_of(requirement->beside, "list"));
    }
}

/*
 * RBAC tells of a binding to an absent role only where it refuses a request in that binding's
 * namespace. Asking for a resource that does not exist costs far less than reading every binding.
 */
static void add_probes(const struct context *context, const struct assessment *assessment,
                       struct review *review)
{
    struct permission probe = {{"", "drarbac-probes", ""}, "get", review->account.namespace, NULL};

    if (!context->abilities.proves_absence || review->of_caller)
        return;
    review_add(context->arena, review, probe);
    VEC_EACH (const struct requirement, requirement, &assessment->needs.requirements) {
        probe.namespace = requirement->permission.namespace;
        if (probe.namespace)
            review_add(context->arena, review, probe);
    }
}

bool questions_met_missing_role(const struct review *review)
{
    for (size_t i = 0; i < review->questions.count; i++) {
        const char *reason = text_or(review->questions.items[i]->reason, "");
        if (strstr(reason, "role." RBAC_GROUP " \"") && strstr(reason, "\" not found"))
            return true;
    }
    return false;
}

void questions_add_first(const struct context *context, const struct assessment *assessment,
                         struct review *review)
{
    struct arena *arena = context->arena;

    if (!identity_set_by(arena, &assessment->program, &assessment->switches, NULL)) {
        struct permissions matrix = questions_matrix(context, &assessment->needs.requirements);
        VEC_EACH (const struct permission, permission, &matrix)
            review_add(arena, review, *permission);
        review_add(arena, review, permission_of((struct resource){"", "nodes", ""}, "list"));
    }
    add_requirements(arena, review, &assessment->needs.requirements);
    VEC_EACH (const struct upgrade, upgrade, &assessment->upgrades)
        add_requirements(arena, review, &upgrade->added);
    add_probes(context, assessment, review);
    observed_add_questions(arena, &assessment->denials, review);
}

static void add_unless_asked(struct arena *arena, const struct review *asked, struct review *review,
                             struct permission permission)
{
    if (!review_find(asked, permission))
        review_add(arena, review, permission);
}

static void add_alternatives(struct arena *arena, const struct requirements *requirements,
                             const struct review *asked, struct review *review)
{
    VEC_EACH (const struct requirement, requirement, requirements) {
        if (!decision_is_refusal(review_decision(asked, requirement->permission)))
            continue;
        VEC_EACH (const struct permissions, set, &requirement->alternatives)
            VEC_EACH (const struct permission, permission, set)
                add_unless_asked(arena, asked, review, *permission);
    }
}

void questions_add_second(const struct context *context, const struct assessment *assessment,
                          struct review *review)
{
    struct arena *arena = context->arena;

    add_alternatives(arena, &assessment->requirements, assessment->review, review);
    VEC_EACH (const struct upgrade, upgrade, &assessment->upgrades)
        add_alternatives(arena, &upgrade->added, assessment->review, review);
}
