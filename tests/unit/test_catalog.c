#include "core_support.h"

#include "drarbac/catalog/apis.h"
#include "drarbac/needs/needs.h"

#define HEAD "apiVersion: drarbac/v1\nkind: Catalog\ncomponents:\n"
#define KARPENTER_NEED \
    HEAD "- name: karpenter\n  needs:\n  - name: new\n    effect: e\n    source: s\n"

/* The resources to list with the DRA switch on, outside or inside its group. */
static const char *needed(struct arena *arena, const struct catalog *catalog, const char *name,
                          const char *release, bool dra)
{
    const struct discovery discovery = discovery_assume(arena, catalog);
    const struct program program = {.component = component_named(catalog, name),
                                    .launch = &(struct launch){0},
                                    .flags_known = true,
                                    .pod_namespace = "kube-system",
                                    .version = version_parse(release),
                                    .dra_reason = "test",
                                    .dra = STATE_ON,
                                    .discovery = &discovery};
    const struct switch_states states = program_switches(arena, &program);
    const struct needs needs = needs_derive(arena, &program, &states, &(struct node_groups){0},
                                            (struct need_filter){.reads_only = true});
    struct strings names = {0};

    VEC_EACH (const struct requirement, requirement, &needs.requirements)
        if (requirement_is_certain(requirement) &&
            text_equal(requirement->permission.verb, "list") &&
            resource_is_dra(requirement->permission.resource) == dra)
            strings_add_once(arena, &names, requirement->permission.resource.name);
    strings_sort(&names);
    return strings_join(arena, &names, " ");
}

static void knows_dra_by_release(void **state)
{
    static const char three[] = "deviceclasses resourceclaims resourceslices";
    static const char *const rows[][3] = {
        {"cluster-autoscaler", "1.31", ""},
        {"cluster-autoscaler", "1.32", three},
        {"cluster-autoscaler", "1.33", three},
        {"cluster-autoscaler", "1.36.1", three},
        {"cluster-autoscaler", "1.50", three},
        {"karpenter", "1.12", ""},
        {"karpenter", "1.13.1", "resourceclaims"},
        {"karpenter", "1.14", three},
        {"karpenter", "latest", three},
    };
    const struct catalog *catalog = embedded_catalog(*state);
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        expect_text(rows[i][1], needed(*state, catalog, rows[i][0], rows[i][1], true), rows[i][2]);
}

static void knows_the_other_reads(void **state)
{
    const struct catalog *catalog = embedded_catalog(*state);
    const char *before = needed(*state, catalog, "cluster-autoscaler", "1.31", false);

    assert_string_equal(before,
                        "csidrivers csinodes csistoragecapacities daemonsets jobs namespaces "
                        "nodes persistentvolumeclaims persistentvolumes poddisruptionbudgets "
                        "pods replicasets replicationcontrollers services statefulsets "
                        "storageclasses");
    for (int minor = 32; minor <= 36; minor++)
        assert_string_equal(needed(*state, catalog, "cluster-autoscaler",
                                   arena_printf(*state, "1.%d", minor), false),
                            arena_printf(*state, "%s volumeattachments", before));
}

static void merges_entries_by_name(void **state)
{
    static const char text[] = HEAD "- name: karpenter\n  newest: 1.20\n  needs:\n"
                                    "  - {name: classes, until: 1.19}\n"
                                    "  - {name: taints, from: 1.20, effect: e, source: s,\n"
                                    "     resources: [devicetaintrules.resource.k8s.io]}\n";
    struct catalog *catalog = embedded_catalog(*state);
    struct error error;

    assert_true(catalog_merge(*state, catalog, "f", text, strlen(text), &error));
    assert_string_equal(needed(*state, catalog, "karpenter", "1.19", true),
                        "deviceclasses resourceclaims resourceslices");
    assert_string_equal(needed(*state, catalog, "karpenter", "1.20", true),
                        "devicetaintrules resourceclaims resourceslices");
}

static void reports_mistakes_by_line(void **state)
{
    static const char *const rows[][2] = {
        {"# nothing\n", "f:1: the file holds no catalog"},
        {"kind: Catalog\napiVersion: drarbac/v2\n", "f:2: this release does not read"},
        {HEAD "- name: novel\n", "f:4: this entry lacks \"newest\""},
        {HEAD "- name: karpenter\n  newset: 1.15\n", "f:5: unknown key \"newset\"; did you mean"},
        {HEAD "- name: karpenter\n  newest: soon\n", "f:5: newest takes a version"},
        {HEAD "- name: karpenter\n- name: karpenter\n", "f:5: components has \"karpenter\" twice"},
        {HEAD "- name: karpenter\n  needs: []\n  needs: []\n", "f:6: needs is given twice"},
        {HEAD "- {name: 'a b', newest: 1.0}\n", "f:4: a component's name"},
        {KARPENTER_NEED, "f:6: this entry lacks \"resources\""},
        {KARPENTER_NEED "    resources: pods\n", "f:9: resources takes a list"},
        {KARPENTER_NEED "    resources: ['*']\n", "f:9: \"*\" cannot be a need"},
        {KARPENTER_NEED "    resources: ['secrets.*']\n", "f:9: \"secrets.*\" cannot be a need"},
        {KARPENTER_NEED "    resources: [nodes/*]\n", "f:9: \"nodes/*\" cannot be a need"},
        {KARPENTER_NEED "    resources: [pods]\n    verbs: ['*']\n", "f:10: \"*\" is no verb"},
        {KARPENTER_NEED "    resources: [pods]\n    namespace: $(x)\n", "f:10: there is no param"},
        {KARPENTER_NEED "    resources: [pods]\n    requiredIf: absent\n", "f:10: absent is for"},
        {KARPENTER_NEED "    resources: [pods]\n    when: [dar]\n", "f:10: there is no switch"},
        {KARPENTER_NEED "    resources: [pods]\n    from: 1.99\n", "f:10: from is after"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct error error;
        assert_false(catalog_merge(*state, embedded_catalog(*state), "f", rows[i][0],
                                   strlen(rows[i][0]), &error));
        expect_part(rows[i][0], error_text(*state, &error), rows[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(knows_dra_by_release),
        ARENA_TEST(knows_the_other_reads),
        ARENA_TEST(merges_entries_by_name),
        ARENA_TEST(reports_mistakes_by_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
