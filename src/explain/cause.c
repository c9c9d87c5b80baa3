#include "cause.h"

#include "drarbac/patch/patch.h"
#include "drarbac/rbac/built_in.h"

#include <fnmatch.h>
#include <string.h>
#include <strings.h>

#define MEND_BINDING " Mending the binding is the real fix."

/* A sentence with a hole for the permissions that it explains. */
struct clue {
    enum diagnostic_id id;
    struct location location;
    const char *before;
    const char *after;
    struct permissions permissions;
};

/* The search for the causes of one account's missing permissions. */
struct cause_search {
    const struct explain_context *context;
    struct arena *arena;
    const struct rbac *rbac;
    struct account account;
    struct bindings bindings;
    const struct role *main_role;
    VEC(struct clue) clues;
    struct permission permission; /* the one being explained */
    bool explained;
    const struct role *short_of_verb; /* has a rule that would match, but for the verb */
};

static void add_clue(struct cause_search *search, enum diagnostic_id id, struct location location,
                     const char *before, const char *after)
{
    struct clue *found = NULL;
    VEC_EACH (struct clue, clue, &search->clues)
        if (text_equal(clue->before, before) && text_equal(clue->after, after))
            found = clue;
    if (!found) {
        found = VEC_PUSH(search->arena, &search->clues);
        *found = (struct clue){.id = id, .location = location, .before = before, .after = after};
    }
    permissions_add_once(search->arena, &found->permissions, search->permission);
    search->explained = true;
}

static bool names_only_groups(const struct binding *binding)
{
    VEC_EACH (const struct subject, subject, &binding->subjects)
        if (!text_equal(subject->kind, "Group"))
            return false;
    return true;
}

const struct role *cause_main_role(struct arena *arena, const struct rbac *rbac,
                                   struct account account)
{
    const struct permission list_nodes = permission_of((struct resource){"", "nodes", ""}, "list");
    const struct bindings bindings = rbac_bindings_of(arena, rbac, account);
    const struct role *best = NULL;
    int best_rank = 0;

    for (size_t i = 0; i < bindings.count; i++) {
        const struct role *role = rbac_role_held(rbac, bindings.items[i], account);
        if (!role || patch_name_is_for(arena, role->name, account))
            continue;
        int rank = 2 * role_allows(role, list_nodes) + !names_only_groups(bindings.items[i]);
        if (rank > best_rank || (best && rank == best_rank && strcmp(role->name, best->name) < 0)) {
            best = role;
            best_rank = rank;
        }
    }
    return best;
}

/* Whether `written` looks like `meant` to a person, though not to the server. */
static bool resembles(const char *written, const char *meant)
{
    size_t length = strlen(meant);
    if (length == 0)
        return text_equal(written, "core") || text_equal(written, "v1");
    bool extends = strncasecmp(written, meant, length) == 0 &&
                   (written[length] == '.' || text_equal(written + length, "/*") ||
                    text_starts_with(written + length, "/v1"));
    return extends || text_is_near(written, meant) ||
           (strchr(written, '*') && fnmatch(written, meant, 0) == 0) ||
           (strpbrk(written, ", ") && strstr(written, meant));
}

/* Whether the list has `meant`, or a slip for it, which then goes to `slips`. */
static bool has_or_resembles(struct arena *arena, const struct strings *list, const char *meant,
                             struct strings *slips)
{
    if (strings_have(list, meant) || strings_have(list, "*"))
        return true;
    VEC_EACH (const char *const, written, list) {
        if (resembles(*written, meant)) {
            strings_add(arena, slips, arena_printf(arena, "\"%s\" for \"%s\"", *written, meant));
            return true;
        }
    }
    return false;
}

static const char *why_names_fail(struct permission permission)
{
    if (permission.name)
        return ".";
    return text_equal(permission.verb, "create") ? ": resourceNames never match a create."
                                                 : ", which is asked for all objects.";
}

static void examine_rule(struct cause_search *search, const struct role *role,
                         const struct rule *rule)
{
    struct arena *arena = search->arena;
    struct permission permission = search->permission;
    struct resource resource = permission.resource;
    const char *path = resource_path(arena, resource);
    struct strings slips = {0};

    if (!has_or_resembles(arena, &rule->resources, path, &slips))
        return;
    if (!has_or_resembles(arena, &rule->groups, resource.group, &slips)) {
        /* Other kinds have namesakes in other groups, as nodes has in metrics.k8s.io. */
        if (!resource_is_dra(resource) || !strings_have(&rule->resources, path))
            return;
        strings_add(arena, &slips, "another API group for \"" DRA_GROUP "\"");
    }
    bool has_verb = has_or_resembles(arena, &rule->verbs, permission.verb, &slips);
    const char *name = role_text(arena, role);

    if (slips.count > 0)
        add_clue(search, DIAGNOSTIC_NEAR_MISS, role->location,
                 arena_printf(arena, "A rule of %s writes %s, so it never matches ", name,
                              strings_in_prose(arena, &slips)),
                 ".");
    else if (has_verb)
        add_clue(search, DIAGNOSTIC_RESOURCE_NAMES, role->location,
                 arena_printf(arena,
                              "A rule of %s is only for %s (resourceNames), so it does not give ",
                              name, strings_in_prose(arena, &rule->names)),
                 why_names_fail(permission));
    else if (rule_has_name(rule, permission.name) && !search->short_of_verb)
        search->short_of_verb = role;
}

/* Whether a binding of a similar account is meant for that account, and is no typo. */
static bool belongs_to_other(const struct cause_search *search, const struct slip *slip)
{
    const struct lookup *lookup = lookups_find(
        search->context->objects, KIND_SERVICE_ACCOUNT,
        text_or(slip->subject->namespace, slip->binding->namespace), slip->subject->name);
    return search->main_role && text_equal(slip->subject->kind, "ServiceAccount") && lookup &&
           lookup->outcome == LOOKUP_FOUND;
}

/* Leaves out the suspects that are no slip, whatever the permission. */
static struct slips true_slips(const struct cause_search *search, const struct slips *suspects)
{
    struct slips slips = {0};

    VEC_EACH (const struct slip, slip, suspects)
        if (!belongs_to_other(search, slip) && !binding_includes(slip->binding, search->account))
            *VEC_PUSH(search->arena, &slips) = *slip;
    return slips;
}

static void examine_slip(struct cause_search *search, const struct slip *slip)
{
    struct arena *arena = search->arena;
    const struct subject *subject = slip->subject;

    if (!binding_reaches(slip->binding, search->permission.namespace) ||
        !role_allows(rbac_role_of(search->rbac, slip->binding), search->permission))
        return;
    add_clue(search, DIAGNOSTIC_WRONG_SUBJECT, slip->binding->location,
             arena_printf(arena, "%s names %s %s%s%s, not ServiceAccount %s, so it does not give ",
                          binding_text(arena, slip->binding), subject->kind, subject->namespace,
                          *subject->namespace ? "/" : "", subject->name,
                          account_text(arena, search->account)),
             "." MEND_BINDING);
}

/* An API server adds the rules of its release to the built-in roles as it starts. */
static void examine_upgrade(struct cause_search *search, const struct role *role)
{
    struct arena *arena = search->arena;
    struct version present = search->context->kubernetes;
    struct version target = search->context->options->kubernetes;

    if (!search->context->abilities.proves_absence || !present.known || !target.known)
        return;
    struct version first = built_in_first_allows(
        arena, &search->context->options->catalog->built_in, role->name, search->permission);
    if (first.known && version_compare(present, first) < 0 && version_compare(first, target) <= 0)
        add_clue(search, DIAGNOSTIC_NO_RULE, role->location,
                 arena_printf(arena, "%s does not yet have ", role_text(arena, role)),
                 arena_printf(arena,
                              ". The upgrade to Kubernetes %s should add that by itself, but a "
                              "provider's copy of the role may lack it. Grant it now, or check "
                              "again as soon as the control plane is upgraded.",
                              version_text(arena, first)));
}

static void examine_binding(struct cause_search *search, const struct binding *binding)
{
    struct arena *arena = search->arena;
    const struct role *role = rbac_role_of(search->rbac, binding);
    bool allows = role_allows(role, search->permission);

    if (!binding_reaches(binding, search->permission.namespace)) {
        if (allows)
            add_clue(search, DIAGNOSTIC_NAMESPACED_BINDING, binding->location,
                     arena_printf(arena, "%s does not give ", binding_text(arena, binding)),
                     search->permission.namespace
                         ? ": it holds only in its own namespace."
                         : " in all namespaces, which takes a ClusterRoleBinding." MEND_BINDING);
    } else if (allows) {
        /* RBAC allows it, so the cause lies with another authorizer, or a cache that lags. */
        search->explained = true;
    } else if (role) {
        VEC_EACH (const struct rule, rule, &role->rules)
            examine_rule(search, role, rule);
        examine_upgrade(search, role);
    }
}

/* Returns whether it found a clue. A rule for other verbs is the weakest: it may serve others. */
static bool examine_permission(struct cause_search *search, const struct slips *slips,
                               struct permission permission)
{
    search->permission = permission;
    search->explained = false;
    search->short_of_verb = NULL;
    for (size_t i = 0; i < search->bindings.count; i++)
        examine_binding(search, search->bindings.items[i]);
    VEC_EACH (const struct slip, slip, slips)
        examine_slip(search, slip);
    if (!search->explained && search->short_of_verb)
        add_clue(search, DIAGNOSTIC_VERB_SHORT, search->short_of_verb->location,
                 arena_printf(search->arena, "%s has a rule with too few verbs: it lacks ",
                              role_text(search->arena, search->short_of_verb)),
                 ".");
    return search->explained;
}

/* Returns whether a binding that could have granted one of them names a role that is not there. */
static bool explain_missing_roles(const struct cause_search *search,
                                  const struct permissions *unexplained, struct diagnostics *said)
{
    bool is_absent = search->context->abilities.proves_absence;
    bool found = false;

    for (size_t i = 0; i < search->bindings.count; i++) {
        const struct binding *binding = search->bindings.items[i];
        bool reaches = false;
        VEC_EACH (const struct permission, permission, unexplained)
            reaches = reaches || binding_reaches(binding, permission->namespace);
        if (!reaches || rbac_role_of(search->rbac, binding))
            continue;
        found = true;
        diagnostic_add(search->arena, said, DIAGNOSTIC_MISSING_ROLE, "%s names %s %s, which %s",
                       binding_text(search->arena, binding), kind_info(binding->role_kind)->name,
                       binding->role_name,
                       is_absent ? "does not exist." MEND_BINDING : "is not in the files.")
            ->location = binding->location;
    }
    return found;
}

static void explain_the_rest(const struct cause_search *search, struct permissions unexplained,
                             struct diagnostics *said)
{
    struct arena *arena = search->arena;
    struct strings names = {0};
    struct diagnostic *cause = NULL;

    VEC_EACH (const struct permission, permission, &unexplained)
        strings_add_once(arena, &names, resource_path(arena, permission->resource));
    if (search->rbac->problem) {
        cause = diagnostic_add(arena, said, DIAGNOSTIC_CAUSE_UNREADABLE, "Not known: %s.",
                               search->rbac->problem);
    } else if (search->main_role) {
        cause =
            diagnostic_add(arena, said, DIAGNOSTIC_NO_RULE, "%s has no rule for %s.",
                           role_text(arena, search->main_role), strings_in_prose(arena, &names));
        cause->location = search->main_role->location;
    } else if (said->count == 0) {
        cause = diagnostic_add(arena, said, DIAGNOSTIC_NO_BINDING,
                               "No binding of the install gives this account a rule for %s.",
                               strings_in_prose(arena, &names));
    }
    if (cause)
        cause->permissions = unexplained;
}

struct diagnostics cause_explain(const struct explain_context *context,
                                 const struct install *install, const struct rbac *rbac,
                                 const struct suspects *suspects, const struct permissions *missing)
{
    struct arena *arena = context->arena;
    struct account account = install->principal->account;
    struct cause_search search = {.context = context,
                                  .arena = arena,
                                  .rbac = rbac,
                                  .account = account,
                                  .bindings = rbac_bindings_of(arena, rbac, account),
                                  .main_role = cause_main_role(arena, rbac, account)};
    const struct slips slips = true_slips(&search, suspects_of(suspects, install->principal));
    struct permissions unexplained = {0};
    struct diagnostics said = {0};

    if (install->workload.object && text_equal(account.name, "default"))
        diagnostic_add(arena, &said, DIAGNOSTIC_DEFAULT_ACCOUNT,
                       "The pod runs as the default account of its namespace, which other pods "
                       "share. Setting its serviceAccountName is the real fix.");
    VEC_EACH (const struct permission, permission, missing)
        if (!examine_permission(&search, &slips, *permission))
            *VEC_PUSH(arena, &unexplained) = *permission;
    VEC_EACH (const struct clue, clue, &search.clues) {
        struct diagnostic *cause =
            diagnostic_add(arena, &said, clue->id, "%s%s%s", clue->before,
                           permissions_in_prose(arena, &clue->permissions), clue->after);
        cause->permissions = clue->permissions;
        cause->location = clue->location;
    }
    /* In files, a role that is not there may well hold the rule. */
    if (unexplained.count > 0 &&
        (!explain_missing_roles(&search, &unexplained, &said) || context->abilities.proves_absence))
        explain_the_rest(&search, unexplained, &said);
    return said;
}
