#include "drarbac/rbac/evaluator.h"

/* Every cluster binds these to all accounts. They hold no rule for any resource asked about. */
static const char *const harmless_roles[] = {"system:basic-user", "system:discovery",
                                             "system:public-info-viewer",
                                             "system:service-account-issuer-discovery"};

static void add_built_in(struct arena *arena, struct rbac *rbac, struct role role)
{
    const struct binding to_it = {.role_kind = KIND_CLUSTER_ROLE, .role_name = role.name};
    role.kind = KIND_CLUSTER_ROLE;
    if (!rbac_role_of(rbac, &to_it))
        rbac_add_role(arena, rbac, NULL, role);
}

static bool expression_holds(const cJSON *expression, const cJSON *object)
{
    const char *test = json_string(expression, "operator");
    const char *value = object_label(object, text_or(json_string(expression, "key"), ""));
    const cJSON *values = json_array(expression, "values");
    const cJSON *item;
    bool listed = false;

    cJSON_ArrayForEach (item, values)
        listed = listed || (value && text_equal(cJSON_GetStringValue(item), value));
    return (text_equal(test, "In") && listed) || (text_equal(test, "NotIn") && !listed) ||
           (text_equal(test, "Exists") && value) || (text_equal(test, "DoesNotExist") && !value);
}

static bool selector_matches(const cJSON *selector, const cJSON *object)
{
    const cJSON *labels = json_member(selector, "matchLabels");
    const cJSON *expressions = json_array(selector, "matchExpressions");
    const cJSON *item;

    cJSON_ArrayForEach (item, labels)
        if (!text_equal(object_label(object, item->string),
                        text_or(cJSON_GetStringValue(item), "")))
            return false;
    cJSON_ArrayForEach (item, expressions)
        if (!expression_holds(item, object))
            return false;
    return true;
}

static const cJSON *selectors_of(const struct role *role)
{
    return role->kind == KIND_CLUSTER_ROLE
               ? json_array(role->object, "aggregationRule.clusterRoleSelectors")
               : NULL;
}

static bool gathers(const struct role *role, const struct role *other)
{
    const cJSON *selectors = selectors_of(role);
    const cJSON *selector;
    if (other == role || other->kind != KIND_CLUSTER_ROLE || !other->object)
        return false;
    cJSON_ArrayForEach (selector, selectors)
        if (selector_matches(selector, other->object))
            return true;
    return false;
}

/* The controller overwrites an aggregated role's own rules; in a dump they are its work. */
static bool keeps_own_rules(const struct role *role)
{
    return !selectors_of(role) || json_string(role->object, "metadata.uid");
}

/* The role at `index`, with the rules of every role that it reaches. */
static struct role gather(struct arena *arena, const struct rbac *rbac, size_t index)
{
    struct role *const *roles = rbac->roles.items;
    struct role whole = {.kind = KIND_CLUSTER_ROLE,
                         .name = roles[index]->name,
                         .object = roles[index]->object,
                         .location = roles[index]->location};
    struct arena scratch = {0};
    bool *reached = arena_alloc(&scratch, rbac->roles.count * sizeof *reached);
    VEC(size_t) queue = {0};

    reached[index] = true;
    *VEC_PUSH(&scratch, &queue) = index;
    for (size_t next = 0; next < queue.count; next++) {
        const struct role *role = roles[queue.items[next]];
        bool has_source = keeps_own_rules(role);
        for (size_t i = 0; has_source && i < role->rules.count; i++)
            *VEC_PUSH(arena, &whole.rules) = role->rules.items[i];
        for (size_t i = 0; selectors_of(role) && i < rbac->roles.count; i++) {
            if (!gathers(role, roles[i]))
                continue;
            has_source = true;
            if (!reached[i])
                *VEC_PUSH(&scratch, &queue) = i;
            reached[i] = true;
        }
        if (!has_source)
            whole.incomplete = arena_printf(
                arena, "ClusterRole %s aggregates roles that are not in the files", role->name);
    }
    arena_free(&scratch);
    return whole;
}

void evaluator_prepare(struct arena *arena, struct rbac *rbac)
{
    if (rbac->proves_absence)
        return;
    /* Each is gathered from the roles as they were written, and only then put in place. */
    struct role *gathered = arena_alloc(arena, rbac->roles.count * sizeof *gathered);
    for (size_t i = 0; i < rbac->roles.count; i++)
        gathered[i] =
            selectors_of(rbac->roles.items[i]) ? gather(arena, rbac, i) : *rbac->roles.items[i];
    for (size_t i = 0; i < rbac->roles.count; i++)
        *rbac->roles.items[i] = gathered[i];

    struct role admin = {.name = "cluster-admin"};
    struct strings all = text_split(arena, "*", ' ');
    *VEC_PUSH(arena, &admin.rules) = (struct rule){.groups = all, .resources = all, .verbs = all};
    add_built_in(arena, rbac, admin);
    for (size_t i = 0; i < COUNT_OF(harmless_roles); i++)
        add_built_in(arena, rbac, (struct role){.name = harmless_roles[i]});
}

/* Why the binding may grant more than its role shows, or NULL. */
static const char *doubt_about(struct arena *arena, const struct rbac *rbac,
                               const struct binding *binding, const struct role *role)
{
    if (role)
        return role->incomplete;
    if (rbac->proves_absence)
        return NULL;
    return arena_printf(arena, "%s %s, which %s names, is not in the files",
                        kind_info(binding->role_kind)->name, binding->role_name,
                        binding_text(arena, binding));
}

static void apply_binding(struct arena *arena, const struct rbac *rbac,
                          const struct binding *binding, struct review *review)
{
    const struct role *role = rbac_role_of(rbac, binding);
    const char *doubt = doubt_about(arena, rbac, binding, role);
    const char *reason = role ? arena_printf(arena, "allowed by %s of %s",
                                             binding_text(arena, binding), role_text(arena, role))
                              : NULL;

    for (size_t i = 0; i < review->questions.count; i++) {
        struct question *question = review->questions.items[i];
        if (question->decision == DECISION_ALLOWED ||
            !binding_reaches(binding, question->permission.namespace))
            continue;
        if (role && role_allows(role, question->permission)) {
            *question = (struct question){question->permission, DECISION_ALLOWED, reason,
                                          role->name, role->kind};
        } else if (doubt) {
            question->decision = DECISION_UNKNOWN;
            question->reason =
                question->reason ? arena_printf(arena, "%s; %s", question->reason, doubt) : doubt;
        }
    }
}

void evaluator_answer(struct arena *arena, const struct rbac *rbac, struct review *review)
{
    struct bindings bindings = rbac_bindings_of(arena, rbac, review->account);

    review->asked_by = rbac->proves_absence ? "RBAC objects" : "manifests";
    for (size_t i = 0; i < review->questions.count; i++)
        review->questions.items[i]->decision = DECISION_NOT_ALLOWED;
    for (size_t i = 0; i < bindings.count; i++)
        if (bindings.items[i]->namespace || bindings.items[i]->role_kind == KIND_CLUSTER_ROLE)
            apply_binding(arena, rbac, bindings.items[i], review);
}
