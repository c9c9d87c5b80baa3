#include "core_support.h"

#include "drarbac/backend/manifests.h"
#include "drarbac/base/buf.h"

#define OBJECT(version, kind) \
    "kind: Node\n---\napiVersion: " version "\nkind: " kind "\nmetadata: {name: karpenter}\n"
#define ROLE(name)                                                                          \
    "{\"apiVersion\": \"rbac.authorization.k8s.io/v1\", \"kind\": \"ClusterRole\", "        \
    "\"metadata\": {\"name\": \"" name "\", \"labels\": {\"by\": \"" name "\"}}, "          \
    "\"rules\": [{\"apiGroups\": [\"g\"], \"resources\": [\"a\", \"a/scale\"], \"verbs\": " \
    "[\"get\"]}]}"

static void ignore_workload(void *context, enum kind kind, const cJSON *workload,
                            struct location location)
{
    (void)context, (void)kind, (void)workload, (void)location;
}

/* Returns the text of the error that reading and searching end in, or NULL. */
static const char *open_text(struct arena *arena, const char *text,
                             struct manifests_observer observer, struct source *source)
{
    struct manifests *manifests = manifests_new(arena, embedded_catalog(arena), "default");
    struct authorizer authorizer;
    struct error error;

    manifests_observe(manifests, observer);
    if (!manifests_add_text(manifests, "f", arena_strdup(arena, text), strlen(text), &error) ||
        !manifests_finish(manifests, source, &authorizer, &error))
        return error_text(arena, &error);
    source->search(source->self, &(struct search){.visit = ignore_workload});
    const struct error *failure = source->failure(source->self);
    return failure ? error_text(arena, failure) : NULL;
}

static const char *error_of(struct arena *arena, const char *text)
{
    struct source source;
    return open_text(arena, text, (struct manifests_observer){0}, &source);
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
        {OBJECT("v1", "\xef\xbc\xb0od"), "not ASCII"},
        {OBJECT("null", "StatefulSet"), "write StatefulSet"},
        {OBJECT("apps/v1", "Deployment"),
         "f:3: Deployment default/karpenter: spec.template.spec.containers is missing"},
        {"kind:\xc2\xa0Role\n", "line 1 has a no-break space"},
        {"a:\n\tb: 1\n", "f:2: found a tab"},
        {"{\"kind\": \"Node\"}\n\n{\"kind\": \"Node\"\n]\n", "f:4: "},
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

static void print_document(void *printed, const cJSON *document, struct location location)
{
    buf_printf(printed, "%s@%s:%d ", text_or(json_string(document, "kind"), "?"), location.file,
               location.line);
}

static void shows_each_document_once_with_its_line(void **state)
{
    static const char *const rows[][2] = {
        {"# a\nkind: A\n---\n\nvalues: 1\n", "A@f:2 ?@f:5 "},
        {"items:\n- kind: A\n  b: c\n- kind: B\nkind: List\n", "A@f:2 B@f:4 "},
        {"\n{\"items\": [\n{\"kind\": \"A\"\n},\n{\"kind\": \"B\"}]}\n{\"kind\": \"C\"}",
         "A@f:3 B@f:5 C@f:6 "},
        {"{\"items\": [{\"kind\": \"A\"},\n{kind: B}]}\n---\nkind: C\n", "A@f:1 B@f:2 C@f:4 "},
        {"{\"kind\": \"A\"}\n---\nkind: B\n", "A@f:1 B@f:3 "},
        {"items: &all\n- kind: A\nalso: *all\n", "A@f:2 "},
        {"kind: A\nspec:\n  items: [{kind: B}]\n", "A@f:1 "},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct buf printed = {0};
        struct source source;
        expect_text(rows[i][0],
                    open_text(*state, rows[i][0],
                              (struct manifests_observer){&printed, print_document, NULL}, &source),
                    NULL);
        expect_text(rows[i][0], buf_take(&printed, *state), rows[i][1]);
    }
}

static void print_name(void *printed, const cJSON *object)
{
    buf_printf(printed, "%s ", object_name(object));
}

static const char objects[] = ROLE("x") "\n" ROLE(
    "y") "\n"
         "---\n{apiVersion: a.io/v1, kind: MachineSet, metadata: {name: here}}\n"
         "---\n{apiVersion: a.io/v1, kind: MachineSet, metadata: {name: there, namespace: far}}\n"
         "---\n{apiVersion: b.io/v1, kind: MachineSet, metadata: {name: other}}\n"
         "---\n{kind: Pod, metadata: {name: plain}, spec: {containers: []}}\n"
         "---\n{kind: Pod, metadata: {name: pod}, spec: {containers: [], resourceClaims: [{}]}}\n"
         "---\n{kind: Job, metadata: {name: batch}, spec: {template: {spec:\n"
         "  {containers: [], resourceClaims: [{}], schedulerName: own}}}}\n"
         "---\n{kind: CustomResourceDefinition, spec: {group: g, names: {plural: b}}}\n";

static struct source open_objects(struct arena *arena)
{
    struct source source;
    const char *fault = open_text(arena, objects, (struct manifests_observer){0}, &source);

    if (fault) {
        fail_msg("%s", fault);
        abort(); /* cmocka does not declare that it never returns */
    }
    return source;
}

static void lists_what_the_files_hold(void **state)
{
    static const char *const rows[][5] = {
        {"machinesets.a.io", NULL, NULL, NULL, "here there "},
        {"machinesets.a.io", "default", NULL, NULL, "here "},
        {"machinepools.a.io", NULL, NULL, NULL, ""},
        {"clusterroles.rbac.authorization.k8s.io", NULL, "by=y", NULL, "y "},
        {"pods", NULL, NULL, "spec.schedulerName=own", "batch "},
        {"pods", NULL, NULL, "spec.schedulerName=default-scheduler", "pod "},
    };
    struct source source = open_objects(*state);

    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct buf printed = {0};
        struct object_listing listing = {.resource = resource_parse(*state, rows[i][0]),
                                         .namespace = rows[i][1],
                                         .label_selector = rows[i][2],
                                         .field_selector = rows[i][3],
                                         .visit = print_name,
                                         .context = &printed};
        struct object_listings listings = {0};
        *VEC_PUSH(*state, &listings) = &listing;
        source.fetch(source.self, &(struct lookups){0}, &listings);
        assert_int_equal(listing.outcome, LOOKUP_FOUND);
        expect_text(rows[i][0], buf_take(&printed, *state), rows[i][4]);
    }
}

static void names_each_resource_once(void **state)
{
    struct source source = open_objects(*state);
    struct strings names = {0};

    VEC_EACH (const struct resource, resource, &source.discovery(source.self)->named)
        strings_add(*state, &names, resource_text(*state, *resource));
    assert_string_equal(strings_join(*state, &names, " "), "a.g a.g/scale b.g");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(refuses_slips_that_would_hide_an_object),
        ARENA_TEST(passes_over_other_kinds),
        ARENA_TEST(shows_each_document_once_with_its_line),
        ARENA_TEST(lists_what_the_files_hold),
        ARENA_TEST(names_each_resource_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
