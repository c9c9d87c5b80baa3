#include "core_support.h"

#include "drarbac/backend/manifests.h"

#define OBJECT(version, kind) \
    "a: 1\n---\napiVersion: " version "\nkind: " kind "\nmetadata: {name: x}\n"

static const char *error_of(struct arena *arena, const char *text)
{
    struct manifests *manifests = manifests_new(arena, embedded_catalog(arena), "default");
    struct error error;
    return manifests_add_text(manifests, "f", arena_strdup(arena, text), strlen(text), &error)
               ? NULL
               : error_text(arena, &error);
}

static void refuses_slips_that_would_hide_an_object(void **state)
{
    static const char *const rows[][2] = {
        {OBJECT("apps/v1", "deployment"), "f:3: no cluster takes"},
        {OBJECT("app/v1", "Deployment"), "write Deployment and apps/v1"},
        {OBJECT("extensions/v1beta1", "DaemonSet"), "write DaemonSet and apps/v1"},
        {OBJECT("v1", "ClusterRole"), "and rbac.authorization.k8s.io/v1"},
        {OBJECT("rbac.authorisation.k8s.io/v1", "Role"), "write Role"},
        {OBJECT("rbac.authorization.k8s.io/v1beta1", "Role"), "write Role"},
        {OBJECT("v1", "ServiceAccount."), "write ServiceAccount and v1"},
        {OBJECT("null", "StatefulSet"), "write StatefulSet"},
        {OBJECT("apps/v1", "Deployment"),
         "f:3: Deployment x: spec.template.spec.containers is missing"},
        {"kind:\xc2\xa0Role\n", "line 1 has a no-break space"},
        {"a:\n\tb: 1\n", "f:2: found a tab"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        expect_part(rows[i][0], error_of(*state, rows[i][0]), rows[i][1]);
}

static void passes_over_other_kinds(void **state)
{
    static const char *const texts[] = {
        OBJECT("iam.example.org/v1", "Role"),
        OBJECT("apps.example.org/v1", "StatefulSet"),
        OBJECT("apps/v1", "ReplicaSet"),
        OBJECT("v1", "Node"),
        OBJECT("v1", "Service"),
        OBJECT("example.org/v1", "AllowList"),
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        expect_text(texts[i], error_of(*state, texts[i]), NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(refuses_slips_that_would_hide_an_object),
        ARENA_TEST(passes_over_other_kinds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
