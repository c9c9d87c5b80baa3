/* From references to recipes. */
#include "files_support.h"

#include "drarbac/install/load.h"
#include "drarbac/install/reach.h"

#define APPLICATION(source)                                                                  \
    "{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: scaler}, spec: " \
    "{destination: {name: far, namespace: nodes}, source: {" source "}}}"
#define CHART "repoURL: 'https://charts.example', chart: karpenter, targetRevision: 1.9.0, "

static struct graph *graph_of(struct arena *arena)
{
    struct graph *graph = arena_alloc(arena, sizeof *graph);

    graph->input = input_of(arena);
    return graph;
}

static const struct recipe *recipe_in(struct arena *arena, const char *root, const char *text)
{
    struct graph *graph = graph_of(arena);
    const struct reference reference = {.graph = graph,
                                        .arena = arena,
                                        .document = contents_of(arena, text)->documents.items[0],
                                        .checkout = input_checkout(graph->input, root),
                                        .folder = root};
    const struct recipes recipes = recipes_of(&reference);

    assert_int_equal(recipes.count, 1);
    return recipes.items[0];
}

static const char *printed(struct arena *arena, const cJSON *tree)
{
    char *text = cJSON_PrintUnformatted(tree);

    arena_defer(arena, cJSON_free, text);
    return text;
}

static void sets_values_as_helm_does(void **state)
{
    static const char *const rows[][2] = {
        {"a.b=2", "{a: {b: 2, c: [1]}}"},
        {"a.b=1.10,d=007,e=TRUE", "{a: {b: '1.10', c: [1]}, d: '007', e: true}"},
        {"a.c[2].d=x", "{a: {b: 1, c: [1, null, {d: x}]}}"},
        {"a={x,1}", "{a: [x, 1]}"},
        {"a=null,k\\.io/role=x\\,y", "{a: null, k.io/role: 'x,y'}"},
        {"a", NULL},
        {"a={x", NULL},
        {"a.c[99999999]=1", NULL},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        cJSON *values = parse_yaml(*state, "{a: {b: 1, c: [1]}}");
        bool applied =
            values_apply(values, &(struct values_layer){.form = VALUES_SET, .text = rows[i][0]});
        expect_text(rows[i][0], applied ? printed(*state, values) : NULL,
                    rows[i][1] ? printed(*state, parse_yaml(*state, rows[i][1])) : NULL);
    }
}

static void merges_maps_and_replaces_lists(void **state)
{
    cJSON *values = parse_yaml(*state, "{a: {b: 1, c: [1, 2]}, d: {e: 1}}");

    values_merge(values, parse_yaml(*state, "{a: {c: [3], f: 1}, d: off-text}"));
    assert_string_equal(printed(*state, values),
                        "{\"a\":{\"b\":1,\"c\":[3],\"f\":1},\"d\":\"off-text\"}");
}

static void a_recipe_says_what_goes_where(void **state)
{
    const struct recipe *recipe =
        recipe_in(*state, checkout_new(*state), APPLICATION(CHART "helm: {releaseName: nodes-1}"));

    expect_text("obstacle", recipe->obstacle, NULL);
    assert_int_equal(recipe->method, METHOD_HELM);
    assert_int_equal(recipe->applier, APPLIER_ARGO_CD);
    assert_string_equal(recipe->chart.version, "1.9.0");
    assert_string_equal(recipe->release, "nodes-1");
    assert_string_equal(recipe->namespace, "nodes");
    assert_string_equal(recipe->cluster, "far");
    assert_string_equal(recipe->whole->gist.component->name, "karpenter");
}

static void a_field_on_no_list_is_refused_by_name(void **state)
{
    static const char *const rows[][2] = {
        {APPLICATION(CHART "helm: {nextYear: true}"), "helm.nextYear"},
        {APPLICATION(CHART "helm: {parameters: [{name: a, value: b, sealed: true}]}"),
         "helm.parameters.sealed"},
        {APPLICATION(CHART "helm.skipCrds: true"), "helm.skipCrds"},
        {APPLICATION(CHART "plugin: {name: x}"), "plugin"},
    };
    const char *root = checkout_new(*state);

    for (size_t i = 0; i < COUNT_OF(rows); i++)
        expect_part(rows[i][0], recipe_in(*state, root, rows[i][0])->obstacle, rows[i][1]);
    assert_null(recipe_in(*state, root, APPLICATION(CHART "helm: {skipCrds: true}"))->obstacle);
}

static void the_last_pattern_that_matches_decides(void **state)
{
    static const struct {
        const char *path;
        bool is_hidden;
    } rows[] = {{"apps/a.yaml", false}, {"apps/old/a.yaml", true},     {"apps/a.off.yaml", true},
                {"a.off.yaml", false},  {"apps/keep.off.yaml", false}, {"old", false},
                {"tests/a.yaml", true}, {"apps/tests/a.yaml", false}};
    const char *root = checkout_new(*state);
    struct graph *graph = graph_of(*state);

    write_file(*state, root, ".sourceignore", "# A comment.\r\nold/\r\n/tests\r\n");
    write_file(*state, root, "apps/.sourceignore", "*.off.yaml\n!keep.*\n");
    const struct ignore *ignore =
        ignore_new(graph, *state, input_checkout(graph->input, root), root, NULL);
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (ignore_hides(ignore, path_join(*state, root, rows[i].path)) != rows[i].is_hidden)
            fail_msg("%s", rows[i].path);
}

static void a_kustomization_leads_where_its_bases_do_even_in_a_circle(void **state)
{
    const char *root = checkout_new(*state);
    struct graph *graph = graph_of(*state);
    const struct checkout *checkout = input_checkout(graph->input, root);
    struct interest interest = {0};

    write_file(*state, root, "a/kustomization.yaml", "resources: [../b]");
    write_file(*state, root, "b/kustomization.yaml", "resources: [../a, account.yaml]");
    write_file(*state, root, "b/account.yaml",
               "{apiVersion: v1, kind: ServiceAccount, metadata: {name: scaler}}");
    struct part *part = part_of_kustomization(graph, checkout, path_join(*state, root, "a"));
    assert_false(reach_leads(graph, part, &interest));
    interest_add(*state, &interest, "scaler", TOPIC_RBAC);
    assert_true(reach_leads(graph, part, &interest));
    assert_null(part_of_kustomization(graph, checkout, root));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(sets_values_as_helm_does),
        ARENA_TEST(merges_maps_and_replaces_lists),
        ARENA_TEST(a_recipe_says_what_goes_where),
        ARENA_TEST(a_field_on_no_list_is_refused_by_name),
        ARENA_TEST(the_last_pattern_that_matches_decides),
        ARENA_TEST(a_kustomization_leads_where_its_bases_do_even_in_a_circle),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
