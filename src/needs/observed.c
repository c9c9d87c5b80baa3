#include "drarbac/needs/observed.h"

#include "drarbac/base/map.h"

#include <string.h>

#define UNKNOWN_EFFECT "Its log shows that it asks for this. What fails without it is not known."
#define HARMLESS_EFFECT "It logs errors, and records no events."

enum { MOST_NAMES_ASKED = 20 };

static struct permission unnamed(struct permission permission)
{
    permission.name = NULL;
    return permission;
}

static const char *key_of(struct arena *arena, struct permission permission)
{
    return arena_printf(arena, "%s %s %s %s", permission.verb,
                        resource_text(arena, permission.resource),
                        text_or(permission.namespace, ""), text_or(permission.name, ""));
}

/* Counts one more name for this verb, resource and namespace, and returns how many there are. */
static size_t count_name(struct arena *arena, struct map *names, struct permission permission)
{
    const char *key = key_of(arena, unnamed(permission));
    size_t *count = map_get(names, key);
    if (!count) {
        count = arena_alloc(arena, sizeof *count);
        map_put(arena, names, key, count);
    }
    return ++*count;
}

void denial_add(struct denial *sum, const struct denial *denial)
{
    sum->count += denial->count;
    if (denial->recency > sum->recency) {
        sum->recency = denial->recency;
        sum->last_time = denial->last_time;
    }
}

static struct denials within_limit(struct arena *arena, struct denials all)
{
    if (all.count <= MOST_DENIALS_ASKED)
        return all;
    struct denials kept = {.left_out = all.count - MOST_DENIALS_ASKED};
    struct denials repeats = {0};
    struct map counts = {0};

    for (size_t i = 0; i < all.count; i++) {
        struct permission permission = all.items[i]->permission;
        bool is_first =
            count_name(arena, &counts, permission_of(permission.resource, permission.verb)) == 1;
        struct denials *list = is_first ? &kept : &repeats;
        *VEC_PUSH(arena, list) = all.items[i];
    }
    for (size_t i = 0; i < repeats.count && kept.count < MOST_DENIALS_ASKED; i++)
        *VEC_PUSH(arena, &kept) = repeats.items[i];
    kept.count = MOST_DENIALS_ASKED;
    return kept;
}

struct denials denials_merge(struct arena *arena, const struct denials *denials)
{
    struct denials merged = {0};
    struct map sums = {0};
    struct map names = {0};

    for (size_t i = 0; i < denials->count; i++) {
        struct permission permission = denials->items[i]->permission;
        if (!map_get(&sums, key_of(arena, permission)) &&
            count_name(arena, &names, permission) > MOST_NAMES_ASKED)
            permission = unnamed(permission);
        const char *key = key_of(arena, permission);
        struct denial *sum = map_get(&sums, key);
        if (!sum) {
            sum = arena_alloc(arena, sizeof *sum);
            *sum = (struct denial){.user = denials->items[i]->user, .permission = permission};
            map_put(arena, &sums, key, sum);
            *VEC_PUSH(arena, &merged) = sum;
        }
        denial_add(sum, denials->items[i]);
    }
    merged = within_limit(arena, merged);
    merged.owner_is_checked = denials->owner_is_checked;
    return merged;
}

const struct denial *denials_covered(struct arena *arena, const struct denials *denials,
                                     const struct review *review, struct permission permission)
{
    struct denial sum = {.permission = permission};

    for (size_t i = 0; i < denials->count; i++)
        if (permission_covers(permission, denials->items[i]->permission) &&
            !denial_is_history(denials->items[i], review))
            denial_add(&sum, denials->items[i]);
    return sum.count > 0 ? memcpy(arena_alloc(arena, sizeof sum), &sum, sizeof sum) : NULL;
}

/*
 * The API server logs a driver's refusal with its associated-node verb, and takes the
 * arbitrary-node one as well. Any other permission is returned as it is.
 */
static struct permission on_any_node(struct permission permission)
{
    if (text_equal(permission.verb, "associated-node:update"))
        permission.verb = "arbitrary-node:update";
    if (text_equal(permission.verb, "associated-node:patch"))
        permission.verb = "arbitrary-node:patch";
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
        if (denials->items[i]->permission.name)
            add_with_watch(arena, &asked, unnamed(denials->items[i]->permission));
        if (text_starts_with(denials->items[i]->permission.verb, "associated-node:"))
            *VEC_PUSH(arena, &asked) = on_any_node(denials->items[i]->permission);
    }
    VEC_EACH (const struct permission, permission, &asked)
        review_add(arena, review, *permission);
}

bool denial_is_history(const struct denial *denial, const struct review *review)
{
    return review_decision(review, denial->permission) == DECISION_ALLOWED ||
           (text_starts_with(denial->permission.verb, "associated-node:") &&
            review_decision(review, on_any_node(denial->permission)) == DECISION_ALLOWED);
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

static bool is_one_of_several(struct arena *arena, const struct map *names,
                              struct permission permission)
{
    const size_t *count = map_get(names, key_of(arena, unnamed(permission)));
    return count && *count > 1;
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
    if (open.count == 0 && !denials->owner_is_checked)
        return *known;

    struct map names = {0};
    for (size_t i = 0; i < open.count; i++)
        count_name(arena, &names, open.items[i]->permission);
    VEC_EACH (const struct requirement, requirement, known)
        *VEC_PUSH(arena, &list) = *requirement;
    /* The refusal names no resource, but the catalog knows which owners the program sets. */
    VEC_EACH (const struct requirement, requirement, known)
        if (denials->owner_is_checked &&
            text_equal(requirement->permission.resource.subresource, "finalizers"))
            (void)confirm_known(&list, requirement->permission);
    for (size_t i = 0; i < open.count; i++) {
        struct permission logged = open.items[i]->permission;
        struct permissions needed = {0};
        add_with_watch(arena, &needed,
                       is_one_of_several(arena, &names, logged) && !confirm_known(&list, logged)
                           ? unnamed(logged)
                           : logged);
        VEC_EACH (const struct permission, permission, &needed)
            if (!confirm_known(&list, *permission))
                requirements_add(arena, &list, logged_requirement(*permission, harmless));
    }
    return list;
}
