#include "core_support.h"

#include "drarbac/check/patch.h"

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

static void only_an_untouched_role_is_replaced(void **state)
{
    static const char *const rows[][2] = {
        {OURS "rules: [{apiGroups: [''], resources: [pods, nodes], verbs: [list]}]",
         "list on pods and nodes"},
        {"metadata: {name: n}\nrules: []", "without the label"},
        {OURS "rules: [{apiGroups: [''], resources: [secrets], verbs: [list]}]", "was edited"},
        {OURS "rules: [{apiGroups: ['*'], resources: [pods], verbs: [list]}]", "was edited"},
        {OURS "rules: [{apiGroups: [''], resources: [pods], verbs: [delete]}]", "was edited"},
        {OURS "rules: [{apiGroups: [''], resources: [pods/exec], verbs: [get]}]", "was edited"},
        {OURS "rules: [{apiGroups: [''], resources: [pods], verbs: [get], resourceNames: [a]}]",
         "was edited"},
        {OURS "rules: [{nonResourceURLs: [/metrics], verbs: [get]}]", "was edited"},
        {OURS "aggregationRule: {}", "was edited"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const struct lookup role = {
            .kind = KIND_CLUSTER_ROLE, .name = "n", .object = parse_yaml(*state, rows[i][0])};
        struct permissions held;
        const char *conflict = patch_conflict(*state, &(struct holder){.own_role = &role}, &held);
        expect_part(rows[i][0], conflict ? conflict : permissions_in_prose(*state, &held),
                    rows[i][1]);
    }
}

static void rules_grant_exactly_the_permissions(void **state)
{
    struct permissions grants = {0};
    cJSON *rules = json_add_array(json_new_object(*state), "rules");

    patch_grant(*state, &grants,
                permission_of((struct resource){DRA_GROUP, "resourceslices", ""}, "list"));
    patch_grant(*state, &grants, permission_of((struct resource){"", "pods", ""}, "watch"));
    patch_grant(*state, &grants, permission_of((struct resource){"", "nodes", ""}, "list"));
    patch_grant(*state, &grants,
                permission_of((struct resource){DRA_GROUP, "deviceclasses", ""}, "list"));
    patch_add_rules(*state, rules, &grants);
    assert_string_equal(yaml_print(*state, rules),
                        "- apiGroups: [\"\"]\n  resources: [nodes]\n  verbs: [list]\n"
                        "- apiGroups: [\"\"]\n  resources: [pods]\n  verbs: [watch]\n"
                        "- apiGroups: [resource.k8s.io]\n"
                        "  resources: [deviceclasses, resourceslices]\n  verbs: [get, list]\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(names_are_fixed_and_distinct),
        ARENA_TEST(only_an_untouched_role_is_replaced),
        ARENA_TEST(rules_grant_exactly_the_permissions),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
