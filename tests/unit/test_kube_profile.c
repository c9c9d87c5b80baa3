/* What the end-to-end comparison with kubectl cannot reach: a pod, and flags newer than it. */
#include "../../src/kube/auth/impersonation.h"
#include "../../src/kube/auth/login.h"
#include "support.h"

#include <stdio.h>

static void remove_path(void *path)
{
    assert_int_equal(remove(path), 0);
}

static void write_file(struct arena *arena, const char *folder, const char *name, const char *text)
{
    char *path = arena_printf(arena, "%s/%s", folder, name);
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    assert_true(fputs(text, file) >= 0);
    assert_int_equal(fclose(file), 0);
    arena_defer(arena, remove_path, path);
}

/* Sets a pod's variables, and returns the folder of its service account. */
static const char *enter_pod(struct arena *arena)
{
    char *folder = mkdtemp(arena_printf(arena, "%s/pod-XXXXXX", text_or(getenv("TMPDIR"), "/tmp")));
    assert_non_null(folder);
    arena_defer(arena, remove_path, folder);
    write_file(arena, folder, "token", "pod-token\n");
    write_file(arena, folder, "ca.crt", "-----BEGIN CERTIFICATE-----\n");
    write_file(arena, folder, "namespace", "team\n");
    setenv("KUBERNETES_SERVICE_HOST", "fd00::1", 1);
    setenv("KUBERNETES_SERVICE_PORT", "443", 1);
    unsetenv("POD_NAMESPACE");
    return folder;
}

static const struct kubeconfig *parse(struct arena *arena, const char *text)
{
    struct kubeconfig *config = kubeconfig_new(arena);
    struct error error;
    assert_true(kubeconfig_add(config, "folder/config", bytes_of(text), &error));
    return config;
}

static struct profile resolve(struct arena *arena, const char *text, struct connection_flags flags)
{
    struct profile profile;
    struct error error;
    if (!profile_resolve(arena, parse(arena, text), &flags, enter_pod(arena), &profile, &error))
        fail_msg("%s", error.message);
    return profile;
}

static void a_pod_uses_its_service_account(void **state)
{
    struct profile profile = resolve(*state, "", (struct connection_flags){0});
    struct endpoint endpoint;
    struct login login = {.profile = &profile, .endpoint = &endpoint};
    struct error error;

    assert_true(endpoint_resolve(*state, &profile.cluster, &endpoint, &error));
    assert_true(login_obtain(*state, &login, &error));
    assert_string_equal(endpoint.address, "https://[fd00::1]:443");
    assert_true(endpoint.own_authority && !endpoint.roots_folder);
    assert_string_equal(login.credential.secret, "pod-token");
    assert_string_equal(profile.namespace, "team");
}

static void the_pods_token_goes_to_no_other_server(void **state)
{
    assert_null(resolve(*state, "", (struct connection_flags){.server = "a"}).user.token_file);
    assert_null(resolve(*state, "", (struct connection_flags){.token = "a"}).user.token_file);
}

static void a_context_with_only_a_namespace_still_means_the_pod(void **state)
{
    struct profile profile =
        resolve(*state, "{current-context: a, contexts: [{name: a, context: {namespace: b}}]}",
                (struct connection_flags){0});
    assert_non_null(profile.user.token_file);
    assert_string_equal(profile.namespace, "b");
}

static void a_pod_does_not_stand_in_for_a_missing_cluster(void **state)
{
    const struct kubeconfig *config =
        parse(*state, "{current-context: a, contexts: [{name: a, context: {cluster: gone}}]}");
    struct profile profile;
    struct error error;
    assert_false(profile_resolve(*state, config, &(struct connection_flags){0}, enter_pod(*state),
                                 &profile, &error));
    assert_holds(error.message, "no cluster \"gone\"");
}

static void an_extra_flag_replaces_only_its_key(void **state)
{
    struct connection_flags flags = {.server = "a", .user = "a"};
    strings_add(*state, &flags.as_user_extra, "a/b=c=d");
    struct profile profile = resolve(
        *state, "users: [{name: a, user: {as: bob, as-user-extra: {a/b: [old], e: [f]}}}]", flags);
    struct strings headers = {0};
    struct error error;
    assert_true(impersonation_headers(*state, profile.user.fields, &flags, &headers, &error));
    assert_string_equal(
        strings_join(*state, &headers, "|"),
        "Impersonate-User: bob|Impersonate-Extra-a%2Fb: c=d|Impersonate-Extra-e: f");
}

static void names_are_merged_and_sorted(void **state)
{
    struct kubeconfig *config = kubeconfig_new(*state);
    struct error error;
    assert_true(kubeconfig_add(config, "1", bytes_of("contexts: [{name: c}, {name: a}]"), &error));
    assert_true(kubeconfig_add(config, "2", bytes_of("contexts: [{name: b}, {name: a}]"), &error));

    struct strings names = kubeconfig_names(*state, config, KUBECONFIG_CONTEXTS);
    assert_string_equal(strings_join(*state, &names, ","), "a,b,c");
    assert_string_equal(kubeconfig_find(config, KUBECONFIG_CONTEXTS, "a")->file, "1");
    assert_null(kubeconfig_current_context(config));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_pod_uses_its_service_account),
        ARENA_TEST(the_pods_token_goes_to_no_other_server),
        ARENA_TEST(a_context_with_only_a_namespace_still_means_the_pod),
        ARENA_TEST(a_pod_does_not_stand_in_for_a_missing_cluster),
        ARENA_TEST(an_extra_flag_replaces_only_its_key),
        ARENA_TEST(names_are_merged_and_sorted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
