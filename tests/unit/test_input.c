/* What a text speaks of, and which paths may be read. */
#include "files_support.h"

#include "drarbac/input/walk.h"

static const char *name_of(const struct component *component)
{
    return component ? component->name : NULL;
}

static void knows_an_install_in_any_language(void **state)
{
    static const char *const rows[][2] = {
        {"new k8s.helm.v3.Release('x', {chart: \"karpenter\"});", "karpenter"},
        {"  chart      = \"cluster-autoscaler\"\n", "cluster-autoscaler"},
        {"image: registry.example/autoscaling/cluster-autoscaler:{{ tag }}", "cluster-autoscaler"},
        {"helm upgrade --install scaler charts/karpenter", "karpenter"},
        {"nodeSelector: {karpenter.sh/nodepool: spot}", NULL},
        {"chart: karpenter-crd", NULL},
        {"chart: ingress-nginx", NULL},
        {"", NULL},
    };
    const struct focus *focus = &input_of(*state)->focus;

    for (size_t i = 0; i < COUNT_OF(rows); i++)
        expect_text(rows[i][0], name_of(mention_in_text(focus, rows[i][0], SIGNS_OF_TEXT)),
                    rows[i][1]);
}

static void tells_a_name_from_a_neighbours(void **state)
{
    static const char *const rows[][2] = {
        {"karpenter", "karpenter"},      {"prod-cluster-autoscaler", "cluster-autoscaler"},
        {"apps/karpenter", "karpenter"}, {"karpenter-nodepools", NULL},
        {"karpenter-crd", NULL},         {"vertical-pod-autoscaler", NULL},
    };
    const struct focus *focus = &input_of(*state)->focus;

    for (size_t i = 0; i < COUNT_OF(rows); i++)
        expect_text(rows[i][0], name_of(mention_in_name(focus, rows[i][0])), rows[i][1]);
}

static void a_text_bears_only_once_its_names_are_of_interest(void **state)
{
    const struct focus *focus = &input_of(*state)->focus;
    struct gist binding = {0};
    struct gist script = {0};
    struct interest interest = {0};

    gist_add_text(*state, focus, &binding,
                  "kind: ClusterRoleBinding\nroleRef: {{ role }}\nsubjects:\n- name: scaler\n",
                  SIGNS_OF_TEXT);
    gist_add_text(*state, focus, &script, "echo scaler", SIGNS_OF_TEXT);
    interest_add(*state, &interest, "scale", TOPIC_RBAC);
    assert_int_equal(gist_bearing(&binding, &interest), 0);

    size_t revision = interest.revision;
    interest_add(*state, &interest, "scale", TOPIC_RBAC);
    assert_int_equal(interest.revision, revision);
    interest_add(*state, &interest, "scaler", TOPIC_RBAC);
    assert_true(interest.revision > revision);
    assert_int_equal(gist_bearing(&binding, &interest), TOPIC_RBAC);
    assert_int_equal(gist_bearing(&script, &interest), 0);
}

static const char *checkout_with_ways_out(struct arena *arena)
{
    const char *root = checkout_new(arena);

    write_file(arena, root, "../secret.yaml", "a: 1");
    write_file(arena, root, "apps/values.yaml", "a: 1");
    write_file(arena, root, "apps/old/values.yaml", "a: 1");
    assert_int_equal(symlink("../../secret.yaml", path_join(arena, root, "apps/out.yaml")), 0);
    assert_int_equal(symlink("values.yaml", path_join(arena, root, "apps/in.yaml")), 0);
    assert_int_equal(mkfifo(path_join(arena, root, "apps/pipe.yaml"), 0600), 0);
    return root;
}

static void no_path_leads_out_of_the_checkout(void **state)
{
    static const struct {
        const char *written;
        enum resolution expected;
    } rows[] = {
        {"values.yaml", RESOLVED},
        {"in.yaml", RESOLVED},
        {"../apps/old/../values.yaml", RESOLVED},
        {"absent.yaml", RESOLVED_TO_NOTHING},
        {"out.yaml", RESOLVED_OUTSIDE},
        {"pipe.yaml", RESOLVED_OUTSIDE},
        {"../../secret.yaml", RESOLVED_OUTSIDE},
        /* Whether a file exists out there must not show either. */
        {"../../absent.yaml", RESOLVED_OUTSIDE},
        {"../.git/config", RESOLVED_OUTSIDE},
    };
    const char *apps = path_join(*state, checkout_with_ways_out(*state), "apps");
    const struct checkout *checkout = input_checkout(input_of(*state), apps);

    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const char *real = NULL;
        if (checkout_resolve(*state, checkout, apps, rows[i].written, &real) != rows[i].expected)
            fail_msg("%s", rows[i].written);
        expect_text(rows[i].written, real,
                    rows[i].expected == RESOLVED ? path_join(*state, apps, "values.yaml") : NULL);
    }
    assert_false(checkout_is_other_than(checkout, "https://git.example/fork/Platform"));
    assert_true(checkout_is_other_than(checkout, "https://git.example/team/apps.git"));
}

static void a_walk_accounts_for_every_entry(void **state)
{
    const char *root = checkout_with_ways_out(*state);
    struct input *input = input_of(*state);
    struct strings excludes = {0};
    struct listing listing = {0};
    struct error error;

    strings_add(*state, &excludes, "old");
    assert_true(
        walk_folder(input, *state, input_checkout(input, root), root, &excludes, &listing, &error));
    assert_int_equal(listing.files.count, 2);
    assert_string_equal(listing.files.items[0].path, "apps/in.yaml");
    assert_ptr_equal(listing.files.items[0].file, listing.files.items[1].file);
    assert_string_equal(strings_in_prose(*state, &listing.refused),
                        "apps/out.yaml and apps/pipe.yaml");
    assert_string_equal(strings_in_prose(*state, &listing.excluded), "apps/old");
}

static void the_limit_on_text_is_for_the_whole_run(void **state)
{
    struct input *input = input_of(*state);
    struct error error;

    assert_true(input_afford(input, INPUT_MAX_BYTES / 2, &error));
    assert_true(input_afford(input, INPUT_MAX_BYTES / 2, &error));
    assert_false(input_afford(input, 1, &error));
    assert_holds(error.message, "256 MiB");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(knows_an_install_in_any_language),
        ARENA_TEST(tells_a_name_from_a_neighbours),
        ARENA_TEST(a_text_bears_only_once_its_names_are_of_interest),
        ARENA_TEST(no_path_leads_out_of_the_checkout),
        ARENA_TEST(a_walk_accounts_for_every_entry),
        ARENA_TEST(the_limit_on_text_is_for_the_whole_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
