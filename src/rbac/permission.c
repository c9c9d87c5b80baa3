#include "drarbac/rbac/permission.h"

#include "drarbac/base/map.h"

bool verb_is_read(const char *verb)
{
    return text_equal(verb, "get") || text_equal(verb, "list") || text_equal(verb, "watch");
}

struct permission permission_of(struct resource resource, const char *verb)
{
    return (struct permission){.resource = resource, .verb = verb};
}

struct permission permission_with_verb(struct permission permission, const char *verb)
{
    permission.verb = verb;
    return permission;
}

bool permission_is_cluster_wide_read(struct permission permission)
{
    return verb_is_read(permission.verb) && !*permission.resource.subresource &&
           !permission.namespace && !permission.name;
}

bool permission_same_target(struct permission left, struct permission right)
{
    return resource_equal(left.resource, right.resource) &&
           text_equal(left.namespace, right.namespace) && text_equal(left.name, right.name);
}

bool permission_equal(struct permission left, struct permission right)
{
    return text_equal(left.verb, right.verb) && permission_same_target(left, right);
}

bool permission_covers(struct permission wide, struct permission narrow)
{
    return resource_equal(wide.resource, narrow.resource) && text_equal(wide.verb, narrow.verb) &&
           (!wide.namespace || text_equal(wide.namespace, narrow.namespace)) &&
           (!wide.name || text_equal(wide.name, narrow.name));
}

bool permissions_have(const struct permissions *list, struct permission permission)
{
    VEC_EACH (const struct permission, item, list)
        if (permission_equal(*item, permission))
            return true;
    return false;
}

bool permissions_cover(const struct permissions *list, struct permission permission)
{
    VEC_EACH (const struct permission, item, list)
        if (permission_covers(*item, permission))
            return true;
    return false;
}

void permissions_add_once(struct arena *arena, struct permissions *list,
                          struct permission permission)
{
    if (!permissions_have(list, permission))
        *VEC_PUSH(arena, list) = permission;
}

/* Words that share a key, in the order in which the keys first came. */
struct group {
    struct permission first;
    const char *verbs;
    struct strings words;
};

struct groups {
    VEC(struct group *) list;
    struct map index;
};

static struct group *group_for(struct arena *arena, struct groups *groups, const char *key,
                               struct permission permission)
{
    struct group *group = map_get(&groups->index, key);
    if (!group) {
        group = *VEC_PUSH(arena, &groups->list) = arena_alloc(arena, sizeof *group);
        group->first = permission;
        map_put(arena, &groups->index, key, group);
    }
    return group;
}

static const char *scope_in_prose(struct arena *arena, struct permission permission)
{
    return arena_printf(arena, "%s%s%s%s", permission.name ? " named " : "",
                        text_or(permission.name, ""), permission.namespace ? " in " : "",
                        text_or(permission.namespace, ""));
}

const char *permissions_in_prose(struct arena *arena, const struct permissions *list)
{
    struct arena scratch = {0};
    struct groups targets = {0};
    struct groups clauses = {0};
    struct strings texts = {0};

    VEC_EACH (const struct permission, item, list) {
        const char *key = arena_printf(&scratch, "%s%s", resource_text(&scratch, item->resource),
                                       scope_in_prose(&scratch, *item));
        strings_add_once(&scratch, &group_for(&scratch, &targets, key, *item)->words, item->verb);
    }
    for (size_t i = 0; i < targets.list.count; i++) {
        const struct group *target = targets.list.items[i];
        const char *verbs = strings_in_prose(&scratch, &target->words);
        const char *key =
            arena_printf(&scratch, "%s;%s", verbs, scope_in_prose(&scratch, target->first));
        struct group *clause = group_for(&scratch, &clauses, key, target->first);
        clause->verbs = verbs;
        /* A bare "*" would read as everything in the cluster. */
        strings_add_once(&scratch, &clause->words,
                         text_equal(target->first.resource.name, "*")
                             ? resource_text(&scratch, target->first.resource)
                             : resource_path(&scratch, target->first.resource));
    }
    for (size_t i = 0; i < clauses.list.count; i++) {
        const struct group *clause = clauses.list.items[i];
        strings_add(&scratch, &texts,
                    arena_printf(&scratch, "%s on %s%s", clause->verbs,
                                 strings_in_prose(&scratch, &clause->words),
                                 scope_in_prose(&scratch, clause->first)));
    }
    const char *prose = strings_join(arena, &texts, "; ");
    arena_free(&scratch);
    return prose;
}
