#include "use.h"

#include "drarbac/plan/policy.h"

#include <fnmatch.h>

const char *grant_use_name(enum grant_use use)
{
    static const char *const names[] = {[GRANT_NOT_IN_CATALOG] = "not-in-catalog",
                                        [GRANT_OPTIONAL] = "optional",
                                        [GRANT_NEEDED] = "needed"};
    return names[use];
}

static bool is_any(const char *word)
{
    return text_equal(word, "*");
}

static bool has_wildcard(struct permission permission)
{
    return is_any(permission.verb) || is_any(permission.resource.group) ||
           is_any(permission.resource.name);
}

const char *grant_danger(struct permission permission)
{
    struct permission any_object = permission_of(permission.resource, permission.verb);

    if (has_wildcard(permission))
        return "a wildcard";
    /* A name that no server has, such as "Nodes", grants nothing. */
    if (!resource_is_plain(permission.resource))
        return NULL;
    if (policy_forbids(any_object))
        return policy_forbids(any_object);

    /* One ConfigMap is dangerous by its name. A rule without names can change that one too. */
    bool changes = text_equal(permission.verb, "update") || text_equal(permission.verb, "patch");
    bool reaches_aws_auth = (permission.name ? text_equal(permission.name, "aws-auth") : changes) &&
                            text_equal(text_or(permission.namespace, "kube-system"), "kube-system");
    any_object.name = "aws-auth";
    return reaches_aws_auth ? policy_forbids(any_object) : NULL;
}

/* As the authorizer matches a rule. */
static bool allows(struct permission held, struct permission asked)
{
    struct resource have = held.resource;
    struct resource want = asked.resource;
    bool has_resource =
        is_any(have.name)
            ? !*have.subresource || text_equal(have.subresource, want.subresource)
            : text_equal(have.name, want.name) && text_equal(have.subresource, want.subresource);

    return has_resource && (is_any(have.group) || text_equal(have.group, want.group)) &&
           (is_any(held.verb) || text_equal(held.verb, asked.verb)) &&
           (!held.namespace || text_equal(held.namespace, asked.namespace)) &&
           (!held.name || text_equal(held.name, asked.name));
}

static bool meets(struct permission held, const struct access *access)
{
    return access->requirement && (allows(held, access->question->permission) ||
                                   allows(held, access->requirement->permission));
}

/*
 * Whether a grant's namespace or name, `held`, reaches the one that a need writes as `text`. A
 * switch that is off leaves no resolved value to compare with, so a parameter has its default.
 */
static bool reaches(struct arena *arena, const struct finding *finding, const char *held,
                    const char *text)
{
    const char *reference = parameter_reference(arena, text);
    const struct parameter *parameter = component_parameter(finding->install->component, reference);

    if (!held || !reference)
        return !held || text_equal(held, text);
    if (parameter && !parameter->fallback)
        return true;
    return text_equal(held, finding->install->principal->account.namespace) ||
           (parameter && text_equal(held, parameter->fallback));
}

static bool need_has_resource(struct arena *arena, const struct need *need, struct resource held)
{
    VEC_EACH (const struct resource, resource, &need->resources)
        if (text_equal(resource->name, held.name) &&
            text_equal(resource->subresource, held.subresource) &&
            (text_equal(resource->group, held.group) ||
             (*held.group && parameter_reference(arena, resource->group))))
            return true;
    VEC_EACH (const struct resource, pattern, &need->resources_like)
        if (text_equal(pattern->subresource, held.subresource) &&
            fnmatch(pattern->name, held.name, 0) == 0 &&
            fnmatch(pattern->group, held.group, 0) == 0)
            return true;
    return false;
}

/* What only another provider or vendor asks for explains nothing here. */
static bool is_for_this_build(const struct finding *finding, const struct need *need)
{
    const struct vendor *vendor = finding->install->release.vendor;

    if (!need_suits_vendor(need, vendor))
        return false;
    if (!need->beside && (!need->provider || (vendor && vendor->provider)))
        return true;
    VEC_EACH (const struct access, access, &finding->accesses) {
        const struct need *active = access->requirement ? access->requirement->need : NULL;
        if (active && text_equal(active->provider, need->provider) &&
            text_equal(active->beside, need->beside))
            return true;
    }
    return false;
}

/* In any release, and with any switch. */
static bool catalog_explains(struct arena *arena, const struct finding *finding,
                             struct permission held)
{
    VEC_EACH (const struct need, need, &finding->install->component->needs) {
        /* Roles customarily grant `get` beside a cache's reads. It shows nothing that they hide. */
        bool has_verb = strings_have(&need->verbs, held.verb) ||
                        strings_have(&need->or_verbs, held.verb) ||
                        (text_equal(held.verb, "get") && strings_have(&need->verbs, "list"));
        if (has_verb && need_has_resource(arena, need, held.resource) &&
            reaches(arena, finding, held.namespace, need->namespace) &&
            reaches(arena, finding, held.name, need->resource_name) &&
            is_for_this_build(finding, need))
            return true;
    }
    return false;
}

/* Creating the lease counts even while one exists, so that a cluster and its files agree. */
static bool is_required(const struct access *access)
{
    return !access_is_conditional(access) &&
           (access->level == NEED_REQUIRED ||
            access->requirement->required_if == REQUIRED_IF_ABSENT);
}

void grant_classify(struct arena *arena, const struct finding *finding, struct grant *grant)
{
    bool meets_any = false;

    VEC_EACH (const struct access, access, &finding->accesses) {
        if (!meets(grant->permission, access))
            continue;
        meets_any = true;
        grant->covers_need |= is_required(access);
    }
    grant->use = GRANT_NOT_IN_CATALOG;
    /* A wildcard always grants more than the catalog can explain. */
    if (has_wildcard(grant->permission))
        return;
    if (grant->covers_need)
        grant->use = GRANT_NEEDED;
    else if (meets_any || catalog_explains(arena, finding, grant->permission))
        grant->use = GRANT_OPTIONAL;
}
