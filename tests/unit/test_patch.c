#include "core_support.h"

#include "../../src/plan/objects.h"
#include "drarbac/patch/patch.h"
#include "drarbac/plan/policy.h"
#include "drarbac/rbac/objects.h"

#define OURS "metadata: {name: n, labels: {app.kubernetes.io/managed-by: kubectl-drarbac}}\n"

/* Clusters hold objects under these names, so they must never change. */
static void names_are_fixed_and_distinct(void **state)
{
    char name[254] = {0};
    memset(name, 'a', sizeof name - 1);
    const char *long_one = patch_name(*state, (struct account){"ns", name});

    assert_string_equal(patch_name(*state, (struct account){"a-b", "c"}), "kubectl-drarbac:a-b:c");
    assert_string_equal(patch_name(*state, (struct account){"a", "b-c"}), "kubectl-drarbac:a:b-c");
    assert_int_equal(strlen(long_one), 253);
    assert_string_equal(long_one + 217, "aaa:627dad7c85fa3c9142bc6ca0028ab0c7");
    name[252] = 'b';
    assert_string_not_equal(patch_name(*state, (struct account){"ns", name}), long_one);
}

/* What a patch that adds `watch` on nodes to this stored role grants, or why there is none. */
static const char *extend(struct arena *arena, const struct component *component, const char *role)
{
    const struct principal principal = {.account = {"ns", "a"}};
    const struct install install = {.component = component, .principal = &principal};
    struct check_result result = {0};
    struct patch patch = {.principal = &principal};
    struct lookup *stored = lookups_add(arena, &result.objects, KIND_CLUSTER_ROLE, NULL,
                                        patch_name(arena, principal.account));

    stored->outcome = LOOKUP_FOUND;
    stored->object = parse_yaml(arena, role);
    *VEC_PUSH(arena, &result.findings) = (struct finding){.install = &install};
    *VEC_PUSH(arena, &patch.mends) = permission_of((struct resource){"", "nodes", ""}, "watch");
    patch.grants = patch.mends;
    const char *problem = patch_plan_changes(arena, &result, (struct source_abilities){0}, &patch);
    return problem ? problem : permissions_in_prose(arena, &patch.changes.items[0].grants);
}

static void only_an_untouched_role_is_extended(void **state)
{
    const struct component *scaler =
        component_named(embedded_catalog(*state), "cluster-autoscaler");
    static const char *const rows[][2] = {
        {OURS "rules: [{apiGroups: [''], resources: [pods], verbs: [list]}]",
         "list on pods; watch on nodes"},
        {OURS "rules: [{apiGroups: [''], resources: [pods/eviction], verbs: [create]}]",
         "create on pods/eviction; watch on nodes"},
        {"metadata: {name: n}\nrules: []", "without the label"},
        {OURS "rules: [{apiGroups: [''], resources: [secrets], verbs: [list]}]", "was edited"},
        {OURS "rules: [{apiGroups: ['*'], resources: [pods], verbs: [list]}]", "was edited"},
        {OURS "rules: [{apiGroups: [''], resources: [pods], verbs: [create]}]", "was edited"},
        {OURS "rules: [{apiGroups: [''], resources: [pods/exec], verbs: [get]}]", "was edited"},
        {OURS "rules: [{apiGroups: [''], resources: [pods], verbs: [get], resourceNames: [a]}]",
         "get on pods named a"},
        {OURS "rules: [{nonResourceURLs: [/metrics], verbs: [get]}]", "was edited"},
        {OURS "aggregationRule: {}", "was edited"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        expect_part(rows[i][0], extend(*state, scaler, rows[i][0]), rows[i][1]);
}

static void rules_grant_exactly_the_permissions(void **state)
{
    static const struct permission wanted[] = {
        {{DRA_GROUP, "resourceslices", ""}, "list", NULL, NULL},
        {{"", "pods", ""}, "watch", NULL, NULL},
        {{"", "pods", "eviction"}, "create", NULL, NULL},
        {{"", "nodes", ""}, "list", NULL, NULL},
        {{DRA_GROUP, "deviceclasses", ""}, "list", NULL, NULL},
    };
    const struct component *scaler =
        component_named(embedded_catalog(*state), "cluster-autoscaler");
    struct permissions grants = {0};
    cJSON *rules = json_add_array(json_new_object(*state), "rules");

    for (size_t i = 0; i < COUNT_OF(wanted); i++)
        plan_add_grant(*state, &grants, scaler, wanted[i]);
    rules_add(*state, rules, &grants);
    assert_string_equal(yaml_print(*state, rules),
                        "- apiGroups: [\"\"]\n  resources: [pods/eviction]\n  verbs: [create]\n"
                        "- apiGroups: [\"\"]\n  resources: [nodes]\n  verbs: [list]\n"
                        "- apiGroups: [\"\"]\n  resources: [pods]\n  verbs: [watch]\n"
                        "- apiGroups: [resource.k8s.io]\n"
                        "  resources: [deviceclasses, resourceslices]\n  verbs: [get, list]\n");
}

static void some_permissions_are_never_granted(void **state)
{
    static const struct {
        struct permission permission;
        bool is_forbidden;
    } rows[] = {
        {{{"", "pods", "eviction"}, "create", NULL, NULL}, false},
        {{{"", "pods", ""}, "delete", NULL, NULL}, false},
        {{{"apps", "deployments", "scale"}, "update", NULL, NULL}, false},
        {{{"", "configmaps", ""}, "update", "a", "status"}, false},
        {{{"", "configmaps", ""}, "update", "a", "aws-auth"}, true},
        {{{"", "pods", ""}, "create", NULL, NULL}, true},
        {{{"", "pods", "ephemeralcontainers"}, "patch", NULL, NULL}, true},
        {{{"batch", "jobs", ""}, "update", "a", NULL}, true},
        {{{"", "pods", "exec"}, "get", NULL, NULL}, true},
        {{{"", "nodes", "proxy"}, "get", NULL, NULL}, true},
        {{{"", "secrets", ""}, "get", "a", "b"}, true},
        {{{"", "serviceaccounts", "token"}, "create", NULL, NULL}, true},
        {{{"oauth.openshift.io", "oauthaccesstokens", ""}, "list", NULL, NULL}, true},
        {{{"", "users", ""}, "impersonate", NULL, NULL}, true},
        {{{RBAC_GROUP, "roles", ""}, "list", NULL, NULL}, true},
        {{{"*", "nodes", ""}, "list", NULL, NULL}, true},
        {{{"", "nodes", ""}, "*", NULL, NULL}, true},
    };
    (void)state;
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if ((policy_forbids(rows[i].permission) != NULL) != rows[i].is_forbidden)
            fail_msg("wrong for %s on %s", rows[i].permission.verb,
                     rows[i].permission.resource.name);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(names_are_fixed_and_distinct),
        ARENA_TEST(only_an_untouched_role_is_extended),
        ARENA_TEST(rules_grant_exactly_the_permissions),
        ARENA_TEST(some_permissions_are_never_granted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
