/* From a checkout to verdicts, by way of renderings that need no tool, and snapshots. */
#include "files_support.h"

#include "drarbac/check/run.h"
#include "drarbac/environment/environment.h"

#define RBAC "apiVersion: rbac.authorization.k8s.io/v1\n"
#define WORKLOAD(tag)                                                                          \
    "---\napiVersion: v1\nkind: ServiceAccount\nmetadata: {name: scaler, namespace: nodes}\n"  \
    "---\napiVersion: apps/v1\nkind: Deployment\nmetadata: {name: scaler, namespace: nodes}\n" \
    "spec:\n  selector: {matchLabels: {a: b}}\n  template:\n    spec:\n"                       \
    "      serviceAccountName: scaler\n      containers:\n      - name: c\n"                   \
    "        image: registry.example/cluster-autoscaler:" tag "\n"
#define GRANT(name, group)                                                                \
    "---\n" RBAC "kind: ClusterRole\nmetadata: {name: " name "}\n"                        \
    "rules: [{apiGroups: ['" group "'], resources: ['*'], verbs: ['*']}]\n"               \
    "---\n" RBAC "kind: ClusterRoleBinding\nmetadata: {name: " name "}\n"                 \
    "roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: " name "}\n" \
    "subjects: [{kind: ServiceAccount, name: scaler, namespace: nodes}]\n"
#define STALE WORKLOAD("v1.35.0") GRANT("scaler", "")
#define DRA GRANT("dra", "resource.k8s.io")
#define FLUX(variables)                                                          \
    "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\n"          \
    "metadata: {name: apps, namespace: flux-system}\n"                           \
    "spec: {path: ./apps, sourceRef: {kind: GitRepository, name: flux-system}, " \
    "postBuild: {substitute: {" variables "}}}\n"

static void refuse_command(const char *command)
{
    fail_msg("it ran %s", command);
}

/* "NAME=VERDICT" for each environment, on the DRA reads alone. */
static const char *verdicts(struct arena *arena, const char *root)
{
    struct check_options *options = arena_alloc(arena, sizeof *options);
    struct file_environments environments = {0};
    struct buf text = {0};
    struct error error;

    *options = (struct check_options){.catalog = embedded_catalog(arena),
                                      .filter.dra_only = true,
                                      .invocation = {.recursive = true}};
    strings_add(arena, &options->invocation.files, root);
    if (!loader_load(loader_new(arena, options, refuse_command), options, &environments, &error))
        fail_msg("%s", error.message);
    VEC_EACH (const struct file_environment, each, &environments)
        buf_printf(
            &text, "%s=%s ", text_base_name(text_or(each->name, "")),
            verdict_name(check_run(arena, options, &each->source, &each->authorizer).verdict));
    return text_trim(arena, buf_take(&text, arena));
}

static void no_overlay_borrows_the_grant_of_another(void **state)
{
    const char *root = checkout_new(*state);

    write_file(*state, root, "base/all.yaml", STALE);
    write_file(*state, root, "base/kustomization.yaml", "resources: [all.yaml]");
    write_file(*state, root, "prod/kustomization.yaml", "resources: [../base]");
    write_file(*state, root, "staging/kustomization.yaml", "resources: [../base, dra.yaml]");
    write_file(*state, root, "staging/dra.yaml", DRA);
    assert_string_equal(verdicts(*state, root), "prod=gaps staging=ok");
}

static void what_was_not_read_counts_only_if_it_may_bear(void **state)
{
    const char *root = checkout_new(*state);

    write_file(*state, root, "all.yaml", STALE DRA);
    write_file(*state, root, "web.yaml", "kind: Deployment\n{{ if }}: [web");
    assert_string_equal(verdicts(*state, root), "=ok");
    write_file(*state, root, "role.yaml", "kind: ClusterRole\nmetadata: {name: dra}\n{{ if }}: [");
    assert_string_equal(verdicts(*state, root), "=unknown");
}

static void versions_of_a_role_count_only_if_their_verdicts_differ(void **state)
{
    const char *root = checkout_new(*state);

    write_file(*state, root, "all.yaml", STALE DRA);
    write_file(*state, root, "other.yaml", GRANT("dra", "*"));
    assert_string_equal(verdicts(*state, root), "=ok");
    write_file(*state, root, "other.yaml", GRANT("dra", "apps"));
    assert_string_equal(verdicts(*state, root), "=unknown");
}

static void variables_are_replaced_as_flux_does(void **state)
{
    static const char *const rows[][3] = {
        {WORKLOAD("${TAG}"), FLUX("TAG: v1.35.0"), "=gaps"},
        {WORKLOAD("${TAG}"), FLUX("TAG: v1.34.0"), "=ok"},
        {WORKLOAD("${TAG:=v1.35.0}"), FLUX("OTHER: a"), "=gaps"},
        {WORKLOAD("${TAG:=v1.35.0}"), FLUX("TAG: v1.34.0"), "=ok"},
        {WORKLOAD("${TAG/34/35}"), FLUX("TAG: v1.34.0"), "=gaps"},
        {WORKLOAD("${TAG:1:7}"), FLUX("TAG: xv1.35.0x"), "=gaps"},
        {WORKLOAD("${TAG%x}"), FLUX("TAG: v1.34.0x"), "=ok"},
        {WORKLOAD("${TAG:${FROM}}"), FLUX("TAG: v1.34.0, FROM: '0'"), "=unknown"},
    };
    const char *root = checkout_new(*state);

    write_file(*state, root, "apps/role.yaml", GRANT("scaler", ""));
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        write_file(*state, root, "apps/workload.yaml", rows[i][0]);
        write_file(*state, root, "cluster/apps.yaml", rows[i][1]);
        expect_text(arena_printf(*state, "row %zu", i), verdicts(*state, root), rows[i][2]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(no_overlay_borrows_the_grant_of_another),
        ARENA_TEST(what_was_not_read_counts_only_if_it_may_bear),
        ARENA_TEST(versions_of_a_role_count_only_if_their_verdicts_differ),
        ARENA_TEST(variables_are_replaced_as_flux_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
