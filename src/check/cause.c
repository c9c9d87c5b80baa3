#include "cause.h"

#include <fnmatch.h>
#include <string.h>
#include <strings.h>

#define MEND_BINDING " Mending the binding is the real fix."

/* A sentence with a hole for the permissions that it explains. */
struct clue {
    const char *code;
    const char *before;
    const char *after;
    struct permissions permissions;
};

struct inquiry {
    struct check *check;
    struct arena *arena;
    const struct rbac *rbac;
    struct account account;
    const struct role *main_role;
    VEC(struct clue) clues;
    struct permission permission; /* the one being explained */
    bool explained;
};

static void add_clue(struct inquiry *inquiry, const char *code, const char *before,
                     const char *after)
{
    struct clue *found = NULL;
    VEC_EACH (struct clue, clue, &inquiry->clues)
        if (text_equal(clue->before, before) && text_equal(clue->after, after))
            found = clue;
    if (!found) {
        found = VEC_PUSH(inquiry->arena, &inquiry->clues);
        *found = (struct clue){.code = code, .before = before, .after = after};
    }
    permissions_add_once(inquiry->arena, &found->permissions, inquiry->permission);
    inquiry->explained = true;
}

static bool is_similar_name(const char *name, const char *other)
{
    return text_is_near(name, other) || (*name && (strstr(name, other) || strstr(other, name)));
}

/* A subject that is probably a slip for the account, or NULL. */
static const struct subject *near_subject(const struct binding *binding, struct account account)
{
    VEC_EACH (const struct subject, subject, &binding->subjects) {
        bool same_name = text_equal(subject->name, account.name);
        if (!text_equal(subject->kind, "ServiceAccount")) {
            if (same_name)
                return subject;
        } else if (same_name ? !text_equal(account.name, "default")
                             : text_equal(subject->namespace, account.namespace) &&
                                   (is_similar_name(subject->name, account.name) ||
                                    text_equal(binding->name, account.name))) {
            return subject;
        }
    }
    return NULL;
}

bool cause_concerns(const struct binding *binding, struct account account)
{
    return binding_includes(binding, account) ||
           (binding->kind == KIND_CLUSTER_ROLE_BINDING && near_subject(binding, account));
}

static bool names_only_groups(const struct binding *binding)
{
    VEC_EACH (const struct subject, subject, &binding->subjects)
        if (!text_equal(subject->kind, "Group"))
            return false;
    return true;
}

const struct role *cause_main_role(const struct rbac *rbac, struct account account,
                                   const char *own_name)
{
    const struct permission list_nodes = permission_of((struct resource){"", "nodes", ""}, "list");
    const struct role *best = NULL;
    int best_rank = 0;

    for (const struct binding *binding, *const *each = (&rbac->bindings)->items;
         each && each < (&rbac->bindings)->items + (&rbac->bindings)->count && (binding = *each);
         each++) {
        const struct role *role = rbac_role_held(rbac, binding, account);
        if (!role || text_equal(role->name, own_name))
            continue;
        int rank = 2 * role_allows(role, list_nodes) + !names_only_groups(binding);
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
static bool has_or_resembles(struct inquiry *inquiry, const struct strings *list, const char *meant,
                             struct strings *slips)
{
    if (strings_have(list, meant) || strings_have(list, "*"))
        return true;
    VEC_EACH (const char *const, written, list) {
        if (resembles(*written, meant)) {
            strings_add(inquiry->arena, slips,
                        arena_printf(inquiry->arena, "\"%s\" for \"%s\"", *written, meant));
            return true;
        }
    }
    return false;
}

static void examine_rule(struct inquiry *inquiry, const struct role *role, const struct rule *rule)
{
    struct arena *arena = inquiry->arena;
    struct resource resource = inquiry->permission.resource;
    struct strings slips = {0};

    if (!has_or_resembles(inquiry, &rule->resources, resource.name, &slips))
        return;
    if (!has_or_resembles(inquiry, &rule->groups, resource.group, &slips)) {
        /* Other kinds have namesakes in other groups, as nodes has in metrics.k8s.io. */
        if (!resource_is_dra(resource) || !strings_have(&rule->resources, resource.name))
            return;
        strings_add(arena, &slips, "another API group for \"" DRA_GROUP "\"");
    }
    bool has_verb = has_or_resembles(inquiry, &rule->verbs, inquiry->permission.verb, &slips);
    const char *name = role_text(arena, role);

    if (slips.count > 0)
        add_clue(inquiry, "near-miss",
                 arena_printf(arena, "A rule of %s writes %s, so it never matches ", name,
                              strings_in_prose(arena, &slips)),
                 ".");
    else if (has_verb)
        add_clue(inquiry, "resource-names", arena_printf(arena, "%s limits ", name),
                 " by resourceNames, and a cache asks for all objects.");
    else
        add_clue(inquiry, "verb-short",
                 arena_printf(arena, "%s has a rule that is a verb short: it lacks ", name), ".");
}

static bool runs_another_autoscaler(const struct inquiry *inquiry, struct account account)
{
    VEC_EACH (const struct finding, finding, &inquiry->check->report->findings)
        if (account_equal(finding->holder->review.account, account))
            return true;
    return false;
}

/* Whether a binding of a similar account is rather that account's own than a slip. */
static bool belongs_to_other(struct inquiry *inquiry, const struct subject *subject)
{
    struct account other = {subject->namespace, subject->name};
    struct check *check = inquiry->check;

    if (!text_equal(subject->kind, "ServiceAccount") || !account_is_valid(other))
        return false;
    if (runs_another_autoscaler(inquiry, other))
        return true;
    if (!inquiry->main_role)
        return false;
    const struct lookup *lookup =
        lookups_find(&check->lookups, KIND_SERVICE_ACCOUNT, other.namespace, other.name);
    if (!lookup) {
        struct lookups one = {0};
        lookups_add(inquiry->arena, &one, KIND_SERVICE_ACCOUNT, other.namespace, other.name);
        check->source->fetch(check->source->self, &one, &(struct object_listings){0});
        lookup = one.items[0];
    }
    return lookup->outcome == LOOKUP_FOUND;
}

static void examine_subject(struct inquiry *inquiry, const struct binding *binding)
{
    struct arena *arena = inquiry->arena;
    const struct subject *subject = near_subject(binding, inquiry->account);

    if (!subject || belongs_to_other(inquiry, subject))
        return;
    add_clue(inquiry, "wrong-subject",
             arena_printf(arena, "%s names %s %s%s%s, not ServiceAccount %s, so it does not give ",
                          binding_text(arena, binding), subject->kind, subject->namespace,
                          *subject->namespace ? "/" : "", subject->name,
                          account_text(arena, inquiry->account)),
             "." MEND_BINDING);
}

static void examine_binding(struct inquiry *inquiry, const struct binding *binding)
{
    const struct role *role = rbac_role_of(inquiry->rbac, binding);
    bool allows = role_allows(role, inquiry->permission);

    if (!binding_includes(binding, inquiry->account)) {
        if (allows)
            examine_subject(inquiry, binding);
    } else if (binding->kind == KIND_ROLE_BINDING) {
        if (allows)
            add_clue(
                inquiry, "namespaced-binding",
                arena_printf(inquiry->arena, "%s gives ", binding_text(inquiry->arena, binding)),
                " in one namespace only, and a cache reads cluster-wide, which takes a "
                "ClusterRoleBinding." MEND_BINDING);
    } else if (allows) {
        /* RBAC allows it, so the cause lies with another authorizer, or a cache that lags. */
        inquiry->explained = true;
    } else if (role) {
        VEC_EACH (const struct rule, rule, &role->rules)
            examine_rule(inquiry, role, rule);
    }
}

/* Returns whether any binding of the account names a role that is not there. */
static bool explain_missing_roles(struct inquiry *inquiry, struct finding *finding)
{
    bool found = false;
    for (const struct binding *binding, *const *each = (&inquiry->rbac->bindings)->items;
         each && each < (&inquiry->rbac->bindings)->items + (&inquiry->rbac->bindings)->count &&
         (binding = *each);
         each++) {
        if (binding->kind != KIND_CLUSTER_ROLE_BINDING ||
            !binding_includes(binding, inquiry->account) || rbac_role_of(inquiry->rbac, binding))
            continue;
        found = true;
        remark_add(inquiry->arena, &finding->remarks, REMARK_CAUSE, "missing-role", NULL,
                   "%s names %s %s, which %s.%s", binding_text(inquiry->arena, binding),
                   kind_info(binding->role_kind)->name, binding->role_name,
                   inquiry->check->source->abilities.proves_absence ? "does not exist"
                                                                    : "is not in the files",
                   inquiry->check->source->abilities.proves_absence ? MEND_BINDING : "");
    }
    return found;
}

static void explain_the_rest(struct inquiry *inquiry, struct finding *finding,
                             const struct permissions *unexplained)
{
    struct arena *arena = inquiry->arena;
    struct strings names = {0};

    VEC_EACH (const struct permission, permission, unexplained)
        strings_add_once(arena, &names, permission->resource.name);
    if (inquiry->rbac->problem)
        remark_add(arena, &finding->remarks, REMARK_CAUSE, "unreadable", NULL, "Not known: %s.",
                   inquiry->rbac->problem);
    else if (inquiry->main_role)
        remark_add(arena, &finding->remarks, REMARK_CAUSE, "no-rule", NULL,
                   "%s has no rule for %s.", role_text(arena, inquiry->main_role),
                   strings_in_prose(arena, &names));
    else if (!remarks_have(&finding->remarks, REMARK_CAUSE))
        remark_add(arena, &finding->remarks, REMARK_CAUSE, "no-binding", NULL,
                   "No ClusterRoleBinding of the install names this account.");
}

void cause_explain(struct check *check, struct finding *finding, const struct rbac *rbac,
                   const struct permissions *missing)
{
    struct arena *arena = check->arena;
    const struct holder *holder = finding->holder;
    struct inquiry inquiry = {
        .check = check,
        .arena = arena,
        .rbac = rbac,
        .account = holder->review.account,
        .main_role = cause_main_role(rbac, holder->review.account, holder->own_role->name),
    };
    VEC(const struct binding *) concerning = {0};
    struct permissions unexplained = {0};

    if (finding->workload.object && text_equal(inquiry.account.name, "default"))
        remark_add(arena, &finding->remarks, REMARK_CAUSE, "default-account", NULL,
                   "The pod runs as the default account of its namespace, which other pods share. "
                   "Setting its serviceAccountName is the real fix.");
    for (const struct binding *binding, *const *each = (&rbac->bindings)->items;
         each && each < (&rbac->bindings)->items + (&rbac->bindings)->count && (binding = *each);
         each++)
        if (cause_concerns(binding, inquiry.account))
            *VEC_PUSH(arena, &concerning) = binding;
    VEC_EACH (const struct permission, permission, missing) {
        inquiry.permission = *permission;
        inquiry.explained = false;
        for (size_t i = 0; i < concerning.count; i++)
            examine_binding(&inquiry, concerning.items[i]);
        if (!inquiry.explained)
            *VEC_PUSH(arena, &unexplained) = *permission;
    }
    VEC_EACH (const struct clue, clue, &inquiry.clues)
        remark_add(arena, &finding->remarks, REMARK_CAUSE, clue->code, NULL, "%s%s%s", clue->before,
                   permissions_in_prose(arena, &clue->permissions), clue->after);
    if (unexplained.count == 0)
        return;
    /* In files, a role that is not there may well hold the rule. */
    if (!explain_missing_roles(&inquiry, finding) || check->source->abilities.proves_absence)
        explain_the_rest(&inquiry, finding, &unexplained);
}
