/* From an account's bindings to one row for each permission. */
#include "use.h"

#include "drarbac/rbac/objects.h"

#include <stdlib.h>
#include <string.h>

struct listing {
    struct arena *arena;
    const struct rbac *rbac;
    struct grants grants;
    struct strings problems;      /* why some rows may be lacking, each as a clause */
    struct strings assumed_roles; /* built-in ones that are in no file */
    struct strings shared;        /* bindings that give every account something dangerous */
};

static bool names_a_checked_account(void *context, const struct binding *binding)
{
    VEC_EACH (const struct finding, finding, (const struct findings *)context) {
        const struct principal *principal = finding->install->principal;
        if (principal->has_account && binding_includes(binding, principal->account))
            return true;
    }
    return false;
}

static bool is_for_every_account(const struct binding *binding)
{
    VEC_EACH (const struct subject, subject, &binding->subjects)
        if (text_equal(subject->kind, "Group") &&
            (text_equal(subject->name, "system:authenticated") ||
             text_equal(subject->name, "system:serviceaccounts")))
            return true;
    return false;
}

/* Rules for URLs that are no resource have no place among the rows. False if there are too many. */
static bool spell_out(struct arena *arena, const struct role *role, const char *namespace,
                      struct permissions *permissions)
{
    struct role plain = {0};

    VEC_EACH (const struct rule, rule, &role->rules)
        if (rule->resources.count > 0)
            *VEC_PUSH(arena, &plain.rules) = *rule;
    return role_permissions(arena, &plain, namespace, permissions);
}

static void note_shared_danger(struct listing *listing, const struct binding *binding,
                               const struct role *role)
{
    struct permissions permissions = {0};
    bool is_dangerous = !spell_out(listing->arena, role, binding->namespace, &permissions);

    /* Kubernetes lets everyone ask who they are. */
    VEC_EACH (const struct permission, permission, &permissions)
        is_dangerous |= grant_danger(*permission) &&
                        !text_starts_with(permission->resource.name, "selfsubject");
    if (is_dangerous)
        strings_add(listing->arena, &listing->shared, binding_text(listing->arena, binding));
}

static void add_binding(struct listing *listing, const struct binding *binding)
{
    struct arena *arena = listing->arena;
    const struct role *role = rbac_role_of(listing->rbac, binding);
    struct permissions permissions = {0};

    if (is_for_every_account(binding)) {
        if (role)
            note_shared_danger(listing, binding, role);
        return;
    }
    if (!role) {
        if (!listing->rbac->proves_absence)
            strings_add_once(arena, &listing->problems,
                             arena_printf(arena, "%s %s, which %s names, is not in the files",
                                          kind_info(binding->role_kind)->name, binding->role_name,
                                          binding_text(arena, binding)));
        return;
    }
    if (role->incomplete)
        strings_add_once(arena, &listing->problems, role->incomplete);
    if (role->assumed)
        strings_add_once(arena, &listing->assumed_roles, role->assumed);
    if (!spell_out(arena, role, binding->namespace, &permissions))
        strings_add_once(arena, &listing->problems,
                         arena_printf(arena, "%s spells out more than 10,000 permissions",
                                      role_text(arena, role)));
    VEC_EACH (const struct permission, permission, &permissions)
        *VEC_PUSH(arena, &listing->grants) =
            (struct grant){.permission = *permission, .role = role};
}

/* NULL comes first. */
static int compare_texts(const char *left, const char *right)
{
    return left && right ? strcmp(left, right) : (left != NULL) - (right != NULL);
}

/* The role counts last, so that a cluster and its files name the same one. */
static int compare_grants(const void *left_pointer, const void *right_pointer)
{
    const struct grant *left = left_pointer;
    const struct grant *right = right_pointer;
    const char *const keys[][2] = {
        {left->permission.resource.group, right->permission.resource.group},
        {left->permission.resource.name, right->permission.resource.name},
        {left->permission.resource.subresource, right->permission.resource.subresource},
        {left->permission.namespace, right->permission.namespace},
        {left->permission.name, right->permission.name},
        {left->permission.verb, right->permission.verb},
        {left->role->namespace, right->role->namespace},
        {left->role->name, right->role->name},
    };
    int order = 0;

    for (size_t i = 0; i < COUNT_OF(keys) && order == 0; i++)
        order = compare_texts(keys[i][0], keys[i][1]);
    return order;
}

static void sort_without_repeats(struct grants *grants)
{
    size_t kept = 0;

    if (grants->count > 1)
        qsort(grants->items, grants->count, sizeof *grants->items, compare_grants);
    VEC_EACH (const struct grant, grant, grants)
        if (kept == 0 || !permission_equal(grants->items[kept - 1].permission, grant->permission))
            grants->items[kept++] = *grant;
    grants->count = kept;
}

static struct listing list_account(struct arena *arena, const struct rbac *rbac,
                                   const struct principal *principal)
{
    struct listing listing = {.arena = arena, .rbac = rbac};

    if (rbac->problem)
        strings_add(arena, &listing.problems, rbac->problem);
    if (!principal->has_account)
        return listing;
    struct bindings own = rbac_bindings_of(arena, rbac, principal->account);
    VEC_EACH (const struct binding *, binding, &own)
        add_binding(&listing, *binding);
    VEC_EACH (const struct binding *, binding, &rbac->built_in_bindings)
        if (binding_includes(*binding, principal->account))
            add_binding(&listing, *binding);
    sort_without_repeats(&listing.grants);
    return listing;
}

/* Of what the check said, only what bears on the rows. */
static struct diagnostics describe(const struct listing *listing, const struct finding *finding)
{
    struct arena *arena = listing->arena;
    struct diagnostics said = {0};

    VEC_EACH (const struct diagnostic, diagnostic, &finding->diagnostics)
        if (diagnostic->id == DIAGNOSTIC_NO_RBAC || diagnostic->id == DIAGNOSTIC_NO_ACCOUNT)
            *VEC_PUSH(arena, &said) = *diagnostic;
    if (!finding->install->principal->has_account)
        diagnostic_add(arena, &said, DIAGNOSTIC_UNSEEN_OBJECTS,
                       "You are no service account. Name one with --service-account.");
    if (listing->problems.count > 0)
        diagnostic_add(arena, &said, DIAGNOSTIC_UNSEEN_OBJECTS, "It may hold more: %s. %s",
                       strings_join(arena, &listing->problems, "; "),
                       listing->rbac->proves_absence
                           ? "To see all, you need list on clusterrolebindings and rolebindings, "
                             "and get on clusterroles and roles."
                           : "Add the roles with -f, or run this against the cluster.");
    if (listing->assumed_roles.count > 0)
        diagnostic_add(arena, &said, DIAGNOSTIC_ASSUMED_ROLE,
                       "The rules of %s were assumed to be those that Kubernetes ships.",
                       strings_in_prose(arena, &listing->assumed_roles));
    if (listing->shared.count > 0)
        diagnostic_add(arena, &said, DIAGNOSTIC_COVERAGE,
                       "What every account holds is not listed. Some of that is dangerous: see %s.",
                       strings_in_prose(arena, &listing->shared));
    if (finding->partial)
        diagnostic_add(arena, &said, DIAGNOSTIC_COVERAGE,
                       "Not all its needs are known (%s), so it may need more of these.",
                       finding->partial);
    return said;
}

static enum verdict verdict_of(const struct diagnostics *diagnostics)
{
    return diagnostics_have(diagnostics, DIAGNOSTIC_KIND_UNKNOWN) ? VERDICT_UNKNOWN : VERDICT_OK;
}

/* What the check said of its search stays. Its words on patches and on answers do not. */
static struct diagnostics describe_search(struct arena *arena, const struct diagnostics *all)
{
    struct diagnostics kept = {0};

    VEC_EACH (const struct diagnostic, diagnostic, all)
        if (diagnostic->id != DIAGNOSTIC_ORPHANED_PATCH && diagnostic->id != DIAGNOSTIC_FROM_RBAC)
            *VEC_PUSH(arena, &kept) = *diagnostic;
    return kept;
}

const struct grants *grants_list(struct arena *arena, const struct source *source,
                                 struct check_result *result)
{
    struct grants *lists = arena_alloc(arena, result->findings.count * sizeof *lists);

    if (result->error)
        return lists;
    const struct rbac *rbac =
        result->findings.count > 0
            ? source->read_rbac(source->self, names_a_checked_account, &result->findings)
            : NULL;
    if (source->failure(source->self)) {
        *result = check_result_failed(arena, source->failure(source->self));
        return lists;
    }
    result->diagnostics = describe_search(arena, &result->diagnostics);
    result->verdict = verdict_of(&result->diagnostics);
    VEC_EACH (struct finding, finding, &result->findings) {
        struct listing listing = list_account(arena, rbac, finding->install->principal);
        VEC_EACH (struct grant, grant, &listing.grants) {
            grant_classify(arena, finding, grant);
            grant->danger = grant_danger(grant->permission);
        }
        lists[finding - result->findings.items] = listing.grants;
        finding->diagnostics = describe(&listing, finding);
        finding->verdict = verdict_of(&finding->diagnostics);
        result->verdict = verdict_worst(result->verdict, finding->verdict);
    }
    return lists;
}
