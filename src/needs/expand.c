#include "expand.h"

#include <fnmatch.h>
#include <string.h>

/* What a wildcard is asked about where no template kind is known. */
#define USUAL_TEMPLATE_GROUP "infrastructure.cluster.x-k8s.io"

static struct permission permission_for(struct permission scope, struct resource resource,
                                        const char *verb)
{
    /* The authorizer sees no name when an object is created. */
    bool nameless = text_equal(verb, "create") && !*resource.subresource;
    return (struct permission){resource, verb, scope.namespace, nameless ? NULL : scope.name};
}

/* Adds one requirement for each verb, like `common`, and returns the index of the first. */
static size_t add_verbs(const struct expansion *expansion, struct requirements *list,
                        struct requirement common, struct resource resource)
{
    size_t first = list->count;
    VEC_EACH (const char *const, verb, &common.need->verbs) {
        struct requirement *added = VEC_PUSH(expansion->arena, list);
        *added = common;
        added->permission = permission_for(common.permission, resource, *verb);
    }
    return first;
}

/* The requirements from `first` on are also met by the need's verbs on any one of `others`. */
static void accept_any_of(const struct expansion *expansion, struct requirements *list,
                          size_t first, const struct resources *others)
{
    VEC_EACH (const struct resource, other, others) {
        struct permissions set = {0};
        VEC_EACH (const char *const, verb, &expansion->common.need->verbs)
            *VEC_PUSH(expansion->arena, &set) =
                permission_for(expansion->common.permission, *other, *verb);
        for (size_t i = first; i < list->count; i++)
            *VEC_PUSH(expansion->arena, &list->items[i].alternatives) = set;
    }
}

/*
 * A grant for just the namespaces of the node groups, or with `by_name` for just the groups, does
 * as well as one for the whole scope. `resource` picks the groups of one kind, and NULL all.
 */
static void accept_narrower(const struct expansion *expansion, struct requirement *requirement,
                            const char *resource, bool by_name)
{
    struct permissions set = {0};
    VEC_EACH (const struct node_group, group, &expansion->groups->groups) {
        struct permission narrow = requirement->permission;
        narrow.namespace = group->namespace;
        narrow.name = by_name ? group->name : NULL;
        if (resource && !text_equal(group->resource, resource))
            continue;
        if (by_name)
            *VEC_PUSH(expansion->arena, &set) = narrow;
        else
            permissions_add_once(expansion->arena, &set, narrow);
    }
    if (set.count > 0)
        *VEC_PUSH(expansion->arena, &requirement->alternatives) = set;
}

static struct requirement depending_on_objects(const struct expansion *expansion,
                                               const char *premise, const char *doubt)
{
    struct requirement common = expansion->common;
    struct condition *condition = arena_alloc(expansion->arena, sizeof *condition);

    *condition = (struct condition){.about = ABOUT_OBJECTS, .premise = premise, .doubt = doubt};
    common.condition = condition;
    return common;
}

static struct requirement depending_on_listing(const struct expansion *expansion)
{
    return depending_on_objects(expansion, "Depending on its node groups, it may lack",
                                arena_printf(expansion->arena, "They could not be listed: %s.",
                                             expansion->groups->problem));
}

static bool has_groups_of(const struct node_groups *groups, const char *resource)
{
    VEC_EACH (const struct node_group, group, &groups->groups)
        if (text_equal(group->resource, resource))
            return true;
    return false;
}

static void expand_node_groups(const struct expansion *expansion, struct requirements *list)
{
    const struct node_groups *groups = expansion->groups;

    if (groups->groups.count == 0 && !groups->problem && expansion->resources.count > 0)
        accept_any_of(expansion, list,
                      add_verbs(expansion, list, expansion->common, expansion->resources.items[0]),
                      &expansion->resources);
    VEC_EACH (const struct resource, resource, &expansion->resources) {
        if (!has_groups_of(groups, resource->name)) {
            if (groups->problem)
                add_verbs(expansion, list, depending_on_listing(expansion), *resource);
            continue;
        }
        for (size_t i = add_verbs(expansion, list, expansion->common, *resource); i < list->count;
             i++) {
            accept_narrower(expansion, &list->items[i], resource->name, false);
            accept_narrower(expansion, &list->items[i], resource->name, true);
        }
    }
}

static struct resources matches_of(const struct expansion *expansion)
{
    struct resources all = {0};
    VEC_EACH (const struct resource, pattern, &expansion->common.need->resources_like) {
        struct resources matches =
            discovery_match(expansion->arena, expansion->discovery, *pattern);
        VEC_EACH (const struct resource, match, &matches)
            *VEC_PUSH(expansion->arena, &all) = *match;
    }
    return all;
}

/* With no group in sight, the most that can be told is whether it may read any template at all. */
static void expand_unseen_templates(const struct expansion *expansion, struct requirements *list)
{
    const struct resource any = {USUAL_TEMPLATE_GROUP, "*", ""};
    struct resources matches = matches_of(expansion);

    if (!expansion->groups->problem || expansion->common.level != NEED_REQUIRED) {
        struct requirement common = depending_on_objects(
            expansion, "It may lack",
            "It must read the machine templates that its node groups name, and may read none. No "
            "node group was seen, so their kind is not known.");
        accept_any_of(expansion, list, add_verbs(expansion, list, common, any), &matches);
        return;
    }

    struct permissions every = {0};
    VEC_EACH (const struct resource, match, &matches)
        VEC_EACH (const char *const, verb, &expansion->common.need->verbs)
            if (strstr(match->name, "machinetemplate") || strstr(match->name, "machinepool"))
                *VEC_PUSH(expansion->arena, &every) =
                    permission_for(expansion->common.permission, *match, *verb);
    for (size_t i = add_verbs(expansion, list, depending_on_listing(expansion), any);
         i < list->count && every.count > 0; i++)
        *VEC_PUSH(expansion->arena, &list->items[i].alternatives) = every;
}

static void expand_templates(const struct expansion *expansion, struct requirements *list)
{
    const struct node_groups *groups = expansion->groups;
    struct requirement common = expansion->common;

    common.origin = ORIGIN_INSTALL;
    struct requirement certain = common;
    if (common.required_if == REQUIRED_IF_OBJECTS)
        certain.level = NEED_REQUIRED;
    VEC_EACH (const struct resource, template, &groups->empty_templates)
        add_verbs(expansion, list, certain, *template);
    VEC_EACH (const struct node_group, group, &groups->groups)
        if (group->template.name &&
            !requirements_find(list, permission_for(common.permission, group->template,
                                                    common.need->verbs.items[0])))
            add_verbs(expansion, list, common, group->template);
    if (groups->groups.count == 0 || groups->problem)
        expand_unseen_templates(expansion, list);
}

/* Of several matches, the others may be left over from another provider. */
static void expand_matches(const struct expansion *expansion, struct requirements *list)
{
    struct resources matches = matches_of(expansion);
    struct requirement common = expansion->common;

    common.origin = ORIGIN_INSTALL;
    if (matches.count > 0)
        accept_any_of(expansion, list, add_verbs(expansion, list, common, matches.items[0]),
                      &matches);
}

static void expand_plain(const struct expansion *expansion, struct requirements *list)
{
    const struct need *need = expansion->common.need;

    VEC_EACH (const struct resource, resource, &expansion->resources)
        add_verbs(expansion, list, expansion->common, *resource);
    VEC_EACH (struct requirement, requirement, list) {
        if (need->per == PER_NODE_GROUP_NAMESPACE && !expansion->groups->problem)
            accept_narrower(expansion, requirement, NULL, false);
        VEC_EACH (const char *const, verb, &need->or_verbs) {
            struct permissions *set = VEC_PUSH(expansion->arena, &requirement->alternatives);
            *VEC_PUSH(expansion->arena, set) = permission_with_verb(requirement->permission, *verb);
        }
    }
}

/* As accept_narrower(), for the buffers' targets: those of `resource`, or all if it is NULL. */
static void accept_buffers(const struct expansion *expansion, struct requirement *requirement,
                           const struct resource *resource, bool by_name)
{
    struct permissions *set = VEC_PUSH(expansion->arena, &requirement->alternatives);

    VEC_EACH (const struct buffer_target, target, &expansion->buffers->targets) {
        struct permission narrow = requirement->permission;
        narrow.namespace = target->namespace;
        narrow.name = by_name ? target->name : NULL;
        if (!resource || resource_equal(target->resource, *resource))
            permissions_add_once(expansion->arena, set, narrow);
    }
}

static struct requirement depending_on_buffers(const struct expansion *expansion)
{
    return depending_on_objects(expansion, "Depending on its capacity buffers, it may lack",
                                arena_printf(expansion->arena, "They could not be listed: %s.",
                                             expansion->buffers->listing.problem));
}

static bool is_like(const struct need *need, struct resource resource)
{
    VEC_EACH (const struct resource, pattern, &need->resources_like)
        if (fnmatch(pattern->group, resource.group, 0) == 0 &&
            fnmatch(pattern->name, resource.name, 0) == 0)
            return true;
    return false;
}

static void expand_buffer_targets(const struct expansion *expansion, struct requirements *list)
{
    struct requirement common = expansion->common;

    common.origin = ORIGIN_INSTALL;
    VEC_EACH (const struct buffer_target, target, &expansion->buffers->targets) {
        struct resource resource = target->resource;
        if (!resource_is_plain(resource) || !is_like(common.need, resource) ||
            discovery_serves(expansion->discovery, resource, NULL) == SERVING_NO ||
            requirements_find(list, permission_of(resource, common.need->verbs.items[0])))
            continue;
        for (size_t i = add_verbs(expansion, list, common, resource); i < list->count; i++)
            accept_buffers(expansion, &list->items[i], &resource, true);
    }
    /* Unlisted buffers may name any kind. Only a wildcard grants all, so its lack only warns. */
    if (listing_failed(&expansion->buffers->listing) && common.level == NEED_REQUIRED) {
        common = depending_on_buffers(expansion);
        common.level = NEED_RECOMMENDED;
        add_verbs(expansion, list, common, (struct resource){"*", "*", "scale"});
    }
}

static void expand_buffer_namespaces(const struct expansion *expansion, struct requirements *list)
{
    bool has_targets = expansion->buffers->targets.count > 0;
    bool is_unlisted = listing_failed(&expansion->buffers->listing);
    struct requirement common =
        is_unlisted && !has_targets ? depending_on_buffers(expansion) : expansion->common;

    if (!has_targets && !is_unlisted && common.need->required_where.count > 0)
        return;
    if ((has_targets || is_unlisted) && common.required_if == REQUIRED_IF_OBJECTS)
        common.level = NEED_REQUIRED;
    VEC_EACH (const struct resource, resource, &expansion->resources)
        add_verbs(expansion, list, common, *resource);
    VEC_EACH (struct requirement, requirement, list)
        if (has_targets)
            accept_buffers(expansion, requirement, NULL, false);
}

struct requirements need_expand(const struct expansion *expansion)
{
    const struct need *need = expansion->common.need;
    struct requirements list = {0};

    if (need->per == PER_NODE_TEMPLATE)
        expand_templates(expansion, &list);
    else if (need->per == PER_BUFFER_TARGET && expansion->buffers)
        expand_buffer_targets(expansion, &list);
    else if (need->per == PER_BUFFER_NAMESPACE && expansion->buffers)
        expand_buffer_namespaces(expansion, &list);
    else if (need->resources_like.count > 0 && need->per != PER_BUFFER_TARGET)
        expand_matches(expansion, &list);
    else if (need->per == PER_NODE_GROUP)
        expand_node_groups(expansion, &list);
    else
        expand_plain(expansion, &list);
    return list;
}
