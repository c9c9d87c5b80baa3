#include "support.h"

#include "drarbac/base/interrupt.h"
#include "drarbac/base/yaml.h"
#include "drarbac/catalog/catalog.h"
#include "drarbac/rbac/evaluator.h"

#include <signal.h>

#define ME "{kind: ServiceAccount, namespace: home, name: me}"
#define LIST(resource) "{apiGroups: [''], resources: [" resource "], verbs: [list]}"
#define TO_VIEW "rbac.authorization.k8s.io/aggregate-to-view: 'true'"
#define SELECTS(selectors) "aggregationRule: {clusterRoleSelectors: [" selectors "]}"

struct world {
    struct arena *arena;
    struct rbac rbac;
    struct review review; /* the last one answered */
};

static const cJSON *parse(struct world *world, const char *text)
{
    cJSON *document = NULL;
    struct error error;
    if (!yaml_next(yaml_open(world->arena, "test", text, strlen(text)), &document, &error))
        fail_msg("%s in %s", error.message, text);
    return json_adopt(world->arena, document);
}

/* `metadata` is what follows the name there, and `fields` is the rest of the object. */
static void add_role(struct world *world, const char *namespace, const char *name,
                     const char *metadata, const char *fields)
{
    const char *text =
        arena_printf(world->arena, "{metadata: {name: '%s', %s}, %s}", name, metadata, fields);
    rbac_add_role(
        world->arena, &world->rbac, namespace,
        role_parse(world->arena, namespace ? KIND_ROLE : KIND_CLUSTER_ROLE, parse(world, text)));
}

static void add_binding(struct world *world, const char *namespace, const char *role_kind,
                        const char *role, const char *subject)
{
    const char *text =
        arena_printf(world->arena,
                     "{metadata: {name: 'to-%s'}, roleRef: {kind: %s, name: '%s'}, subjects: [%s]}",
                     role, role_kind, role, subject);
    rbac_add_binding(world->arena, &world->rbac,
                     binding_parse(world->arena,
                                   namespace ? KIND_ROLE_BINDING : KIND_CLUSTER_ROLE_BINDING,
                                   namespace, parse(world, text)));
}

static void give(struct world *world, const char *role)
{
    add_binding(world, NULL, "ClusterRole", role, ME);
}

static void prepare(struct world *world)
{
    struct catalog catalog = {0};
    struct error error;
    assert_true(catalog_load_embedded(world->arena, &catalog, &error));
    evaluator_prepare(world->arena, &world->rbac, &catalog.built_in);
}

/* `request` is "VERB GROUP RESOURCE SUBRESOURCE NAMESPACE NAME": "-" is none, as is a lost end. */
static const struct question *ask_as(struct world *world, struct account account,
                                     const char *request)
{
    const struct strings words = text_split(world->arena, request, ' ');
    const char *part[6] = {0};
    for (size_t i = 0; i < words.count; i++)
        part[i] = text_equal(words.items[i], "-") ? NULL : words.items[i];

    const struct resource resource = {text_or(part[1], ""), part[2], text_or(part[3], "")};
    world->review = (struct review){.account = account};
    review_add(world->arena, &world->review,
               (struct permission){resource, part[0], part[4], part[5]});
    evaluator_answer(world->arena, &world->rbac, &world->review);
    return world->review.questions.items[0];
}

static const struct question *ask(struct world *world, const char *request)
{
    return ask_as(world, (struct account){"home", "me"}, request);
}

static const char *assumed(const struct world *world)
{
    return strings_join(world->arena, &world->review.assumed_roles, " ");
}

static const struct role *cluster_role(const struct world *world, const char *name)
{
    return rbac_role_named(&world->rbac, KIND_CLUSTER_ROLE, NULL, name);
}

#define expect(world, request, wanted) \
    assert_int_equal(ask(world, request)->decision, DECISION_##wanted)

static void a_role_binding_has_force_in_its_namespace_only(void **state)
{
    struct world world = {.arena = *state};
    add_role(&world, "home", "r", "", "rules: [" LIST("pods") "]");
    add_role(&world, "away", "r", "", "rules: [" LIST("services") "]");
    add_role(&world, NULL, "r", "", "rules: [" LIST("events") "]");
    add_binding(&world, "home", "Role", "r", "{kind: ServiceAccount, name: me}");
    add_binding(&world, "away", "Role", "r", "{kind: ServiceAccount, name: me}");
    add_binding(&world, "third", "ClusterRole", "r", ME);
    add_binding(&world, "fourth", "Role", "r", ME);
    prepare(&world);

    assert_int_equal(ask(&world, "list - pods - home")->granted_by_kind, KIND_ROLE);
    expect(&world, "list - pods - home", ALLOWED);
    expect(&world, "list - pods", NOT_ALLOWED);
    expect(&world, "list - services - away", NOT_ALLOWED);
    expect(&world, "list - events - third", ALLOWED);
    expect(&world, "list - events - home", NOT_ALLOWED);
    expect(&world, "list - events - fourth", UNKNOWN);
}

static void a_clusters_own_objects_leave_nothing_to_assume(void **state)
{
    struct world world = {.arena = *state, .rbac.proves_absence = true};
    add_role(&world, NULL, "whole", "",
             SELECTS("{matchLabels: {a: b}}") ", rules: [" LIST("pods") "]");
    add_role(&world, NULL, "part", "labels: {a: b}", "rules: [" LIST("nodes") "]");
    give(&world, "whole");
    give(&world, "absent");
    give(&world, "cluster-admin");
    prepare(&world);

    expect(&world, "list - pods", ALLOWED);
    expect(&world, "list - nodes", NOT_ALLOWED);
    assert_null(ask(&world, "create authorization.k8s.io selfsubjectaccessreviews")->reason);
    assert_string_equal(assumed(&world), "");
    assert_string_equal(world.review.asked_by, "RBAC objects");
}

static void the_schedulers_role_follows_the_release(void **state)
{
    static const struct {
        const char *release;
        const char *request;
        enum decision decision;
    } rows[] = {
        {"1.20", "list - nodes", DECISION_ALLOWED},
        {"1.31.4", "list storage.k8s.io volumeattachments", DECISION_NOT_ALLOWED},
        {"1.32.0", "list storage.k8s.io volumeattachments", DECISION_ALLOWED},
        {"1.33", "list resource.k8s.io resourceslices", DECISION_UNKNOWN},
        {"1.34", "list resource.k8s.io resourceslices", DECISION_ALLOWED},
        {"1.35", "update resource.k8s.io resourceclaims binding", DECISION_NOT_ALLOWED},
        {"1.36", "update resource.k8s.io resourceclaims binding", DECISION_ALLOWED},
        {"1.36", "list resource.k8s.io devicetaintrules", DECISION_UNKNOWN},
        {"1.37", "list resource.k8s.io devicetaintrules", DECISION_ALLOWED},
        {"1.99", "list resource.k8s.io devicetaintrules", DECISION_ALLOWED},
        {NULL, "list resource.k8s.io devicetaintrules", DECISION_ALLOWED},
        {NULL, "update coordination.k8s.io leases - home kube-scheduler", DECISION_ALLOWED},
        {NULL, "update coordination.k8s.io leases - home second", DECISION_NOT_ALLOWED},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct world world = {.arena = *state, .rbac.kubernetes = version_parse(rows[i].release)};
        give(&world, "system:kube-scheduler");
        prepare(&world);
        const struct question *question = ask(&world, rows[i].request);
        if (question->decision != rows[i].decision)
            fail_msg("row %zu: decision %d", i, question->decision);
        if (question->decision == DECISION_UNKNOWN)
            assert_holds(question->reason, "feature gate");
        else
            assert_string_equal(assumed(&world), "system:kube-scheduler");
    }
}

static void only_a_role_that_decided_is_recorded_as_assumed(void **state)
{
    struct world world = {.arena = *state};
    add_role(&world, NULL, "z", "", "rules: [" LIST("nodes") "]");
    add_role(&world, NULL, "system:volume-scheduler", "", "rules: []");
    give(&world, "system:kube-scheduler");
    give(&world, "system:volume-scheduler");
    give(&world, "z");
    add_binding(&world, "kube-system", "Role", "extension-apiserver-authentication-reader", ME);
    prepare(&world);

    assert_string_equal(ask(&world, "list - nodes")->granted_by, "z");
    assert_string_equal(assumed(&world), "");
    expect(&world, "list storage.k8s.io storageclasses", NOT_ALLOWED);
    assert_string_equal(assumed(&world), "system:kube-scheduler");
    expect(&world, "get - configmaps - kube-system extension-apiserver-authentication", ALLOWED);
    assert_string_equal(assumed(&world), "extension-apiserver-authentication-reader");
}

static void the_servers_own_bindings_count(void **state)
{
    const char *lease = "update coordination.k8s.io leases - kube-system any";
    struct world world = {.arena = *state};
    prepare(&world);

    expect(&world, "create authorization.k8s.io selfsubjectaccessreviews", ALLOWED);
    expect(&world, lease, NOT_ALLOWED);
    assert_string_equal(assumed(&world), "");
    assert_int_equal(
        ask_as(&world, (struct account){"kube-system", "kube-scheduler"}, lease)->decision,
        DECISION_ALLOWED);
}

static void view_proves_a_grant_but_never_its_absence(void **state)
{
    struct world world = {.arena = *state};
    add_role(&world, NULL, "add-on", "labels: {" TO_VIEW "}", "rules: [" LIST("nodes") "]");
    add_binding(&world, "home", "ClusterRole", "admin", ME);
    prepare(&world);

    expect(&world, "list - pods - home", ALLOWED);
    assert_string_equal(assumed(&world), "admin");
    expect(&world, "list - nodes - home", ALLOWED);
    assert_holds(ask(&world, "list other things - home")->reason, "ClusterRole admin aggregates");
    expect(&world, "list - pods", NOT_ALLOWED);
}

static void selecting_a_built_in_label_raises_doubt_except_in_a_dump(void **state)
{
    for (int dumped = 0; dumped < 2; dumped++) {
        struct world world = {.arena = *state};
        add_role(&world, NULL, "add-on", "labels: {" TO_VIEW "}", "rules: []");
        add_role(&world, NULL, "whole", dumped ? "uid: u" : "",
                 SELECTS("{matchLabels: {" TO_VIEW "}}") ", rules: [" LIST("nodes") "]");
        give(&world, "whole");
        prepare(&world);
        assert_int_equal(ask(&world, "list - pods")->decision,
                         dumped ? DECISION_NOT_ALLOWED : DECISION_ALLOWED);
        assert_int_equal(ask(&world, "list - nodes")->decision,
                         dumped ? DECISION_ALLOWED : DECISION_UNKNOWN);
    }
}

/* Role N of `count` is bound, and reaches leaf N and, if `all` is set, every other such role. */
static void add_ring(struct world *world, int count, bool all)
{
    for (int i = 0; i < count; i++) {
        struct arena *arena = world->arena;
        const char *name = arena_printf(arena, "whole-%d", i);
        const char *others =
            all ? "{matchExpressions: [{key: ring, operator: Exists}]}"
                : arena_printf(arena, "{matchLabels: {ring: r%d}}", (i + 1) % count);
        add_role(world, NULL, arena_printf(arena, "leaf-%d", i),
                 arena_printf(arena, "labels: {leaf: l%d}", i),
                 arena_printf(arena, "rules: [" LIST("things%d") ", " LIST("pods") "]", i));
        add_role(world, NULL, name, arena_printf(arena, "labels: {ring: r%d}", i),
                 arena_printf(arena, SELECTS("{matchLabels: {leaf: l%d}}, %s"), i, others));
        give(world, name);
    }
}

static void roles_that_aggregate_each_other_hold_each_rule_once(void **state)
{
    for (int all = 0; all < 2; all++) {
        struct world world = {.arena = *state};
        add_ring(&world, 300, all);
        prepare(&world);
        assert_int_equal(cluster_role(&world, "whole-0")->rules.count, 301);
        assert_int_equal(cluster_role(&world, "whole-299")->rules.count, 301);
        expect(&world, "list - things150", ALLOWED);
        expect(&world, "list - nodes", NOT_ALLOWED);
    }
}

static void beyond_the_memory_limit_nothing_is_refused(void **state)
{
    struct world world = {.arena = *state};
    add_ring(&world, 800, false);
    prepare(&world);

    expect(&world, "list - things150", ALLOWED);
    expect(&world, "list - nodes", UNKNOWN);
    assert_holds(ask(&world, "list - nodes")->reason, "limit of 64 MiB");
}

static void a_doubt_passes_up_through_aggregation(void **state)
{
    struct world world = {.arena = *state};
    add_role(&world, NULL, "outer", "", SELECTS("{matchLabels: {a: b}}"));
    add_role(&world, NULL, "inner", "labels: {a: b, c: d}", SELECTS("{matchLabels: {c: d}}"));
    give(&world, "outer");
    prepare(&world);
    assert_string_equal(ask(&world, "list - pods")->reason,
                        "ClusterRole inner aggregates roles that are not in the files");
}

static void a_reason_names_only_some_of_many_absent_roles(void **state)
{
    struct world world = {.arena = *state};
    for (int i = 0; i < 100; i++)
        give(&world, arena_printf(world.arena, "absent-%d", i));
    prepare(&world);

    const char *reason = ask(&world, "list - pods")->reason;
    assert_int_equal(text_split(world.arena, reason, ';').count, 11);
    assert_holds(reason, "ClusterRole absent-0, which ClusterRoleBinding to-absent-0 names");
}

/* The signal's flag cannot be cleared, so this one runs last. */
static void after_a_signal_nothing_is_allowed_or_refused(void **state)
{
    struct world before = {.arena = *state};
    struct world after = {.arena = *state};
    add_ring(&before, 3, false);
    add_ring(&after, 3, false);
    prepare(&before);
    expect(&before, "list - pods", ALLOWED);

    interrupt_catch();
    assert_int_equal(raise(SIGTERM), 0);
    expect(&before, "list - pods", UNKNOWN);
    expect(&before, "list - nodes", UNKNOWN);
    prepare(&after);
    assert_int_equal(cluster_role(&after, "whole-0")->rules.count, 0);
    assert_holds(cluster_role(&after, "whole-0")->incomplete, "interrupted");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_role_binding_has_force_in_its_namespace_only),
        ARENA_TEST(a_clusters_own_objects_leave_nothing_to_assume),
        ARENA_TEST(the_schedulers_role_follows_the_release),
        ARENA_TEST(only_a_role_that_decided_is_recorded_as_assumed),
        ARENA_TEST(the_servers_own_bindings_count),
        ARENA_TEST(view_proves_a_grant_but_never_its_absence),
        ARENA_TEST(selecting_a_built_in_label_raises_doubt_except_in_a_dump),
        ARENA_TEST(roles_that_aggregate_each_other_hold_each_rule_once),
        ARENA_TEST(beyond_the_memory_limit_nothing_is_refused),
        ARENA_TEST(a_doubt_passes_up_through_aggregation),
        ARENA_TEST(a_reason_names_only_some_of_many_absent_roles),
        ARENA_TEST(after_a_signal_nothing_is_allowed_or_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
