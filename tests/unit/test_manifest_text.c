#include "files_support.h"

#include "drarbac/snapshot/snapshot.h"

#define OBJECT(version, kind) \
    "kind: Node\n---\napiVersion: " version "\nkind: " kind "\nmetadata: {name: karpenter}\n"
#define ROLE(name)                                                                          \
    "{\"apiVersion\": \"rbac.authorization.k8s.io/v1\", \"kind\": \"ClusterRole\", "        \
    "\"metadata\": {\"name\": \"" name "\", \"labels\": {\"by\": \"" name "\"}}, "          \
    "\"rules\": [{\"apiGroups\": [\"g\"], \"resources\": [\"a\", \"a/scale\"], \"verbs\": " \
    "[\"get\"]}]}"

/* The message and the hint of the first thing that was not read, or NULL. */
static const char *error_of(struct arena *arena, const char *text)
{
    const struct unreads *unread = &contents_of(arena, text)->unread;
    return unread->count > 0 ? arena_printf(arena, "%s; %s", unread->items[0].message,
                                            text_or(unread->items[0].hint, ""))
                             : NULL;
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
         "f:3: Deployment karpenter has no image, so it is a patch"},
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

#define OF(kind) "apiVersion: a.io/v1, kind: " kind
#define JSON_OF(kind) "\"apiVersion\": \"a.io/v1\", \"kind\": \"" kind "\""

static void keeps_each_document_once_with_its_line(void **state)
{
    static const char *const rows[][2] = {
        {"# a\n{" OF("A") "}\n---\n\nvalues: 1\n", "A@2 "},
        {"items:\n- {" OF("A") ",\n  b: c}\n- {" OF("B") "}\nkind: List\n", "A@2 B@4 "},
        {"\n{\"items\": [\n{" JSON_OF("A") "\n},\n{" JSON_OF("B") "}]}\n{" JSON_OF("C") "}",
         "A@3 B@5 C@6 "},
        {"{\"items\": [{" JSON_OF("A") "},\n{" OF("B") "}]}\n---\n{" OF("C") "}\n", "A@1 B@2 C@4 "},
        {"{" JSON_OF("A") "}\n---\n{" OF("B") "}\n", "A@1 B@3 "},
        {"items: &all\n- {" OF("A") "}\nalso: *all\n", "A@2 "},
        {"{" OF("A") ", spec: {items: [{" OF("B") "}]}}\n", "A@1 "},
        {"{" OF("A") "}\n---\n{% if %}\n", ""},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const struct contents *contents = contents_of(*state, rows[i][0]);
        struct buf printed = {0};
        VEC_EACH (struct document *const, document, &contents->documents)
            buf_printf(&printed, "%s@%d ", (*document)->kind_name, (*document)->location.line);
        expect_text(rows[i][0], buf_take(&printed, *state), rows[i][1]);
    }
}

/* Text this long is given back while it is read. */
static void counts_lines_in_a_text_that_shrinks(void **state)
{
    enum { ITEMS = 600, PADDING = 10000 };
    static const char *const forms[][3] = {
        {"items:\n", "- {" OF("A") ", x: \"%*s\"}\n", "- \xff\n"},
        {"{\"items\": [\n", "{" JSON_OF("A") ", \"x\": \"%*s\"},\n", "]]"}};

    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        const struct strings around = text_split(*state, forms[i][1], '%');
        struct buf text = {0};
        buf_add(&text, forms[i][0]);
        for (int item = 0; item < ITEMS; item++)
            buf_printf(&text, "%s%*s%s", around.items[0], PADDING, "", around.items[1] + 2);
        buf_add(&text, forms[i][2]);
        const struct contents *contents = contents_of(*state, buf_take(&text, *state));
        assert_int_equal(contents->documents.items[ITEMS - 9]->location.line, ITEMS - 7);
        expect_part(forms[i][0], contents->unread.items[0].message, "f:602: ");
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
    struct batch *batch = arena_alloc(arena, sizeof *batch);
    struct batches batches = {0};
    struct source source;
    struct authorizer authorizer;

    batch->contents = contents_of(arena, objects);
    *VEC_PUSH(arena, &batches) = batch;
    snapshot_open(snapshot_new(arena, &input_of(arena)->focus, (struct version){0}, &batches),
                  arena, &source, &authorizer);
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
        ARENA_TEST(keeps_each_document_once_with_its_line),
        ARENA_TEST(counts_lines_in_a_text_that_shrinks),
        ARENA_TEST(lists_what_the_files_hold),
        ARENA_TEST(names_each_resource_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
