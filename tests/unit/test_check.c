/* A whole check and its plan, against a source and an authorizer that are tables. */
#include "core_support.h"

#include "drarbac/check/run.h"
#include "drarbac/plan/plan.h"

#define WORKLOAD(container)                                                                     \
    "metadata: {name: scaler, namespace: ns}\n"                                                 \
    "spec: {template: {spec: {serviceAccountName: scaler, containers: [{name: main, " container \
    "}]}}}"
#define AUTOSCALER(flags) WORKLOAD("image: 'cluster-autoscaler:v1.34.1', args: [" flags "]")

/* A cluster with one workload, whose account may do all but what `refused` names. */
struct fake {
    struct arena *arena;
    const char *workload;
    const char *refused; /* "VERB RESOURCE", or NULL */
    enum decision refusal;
    bool has_lease;
    const struct error *failure;

    struct discovery discovery;
    struct rbac rbac;
    int rounds_of_questions;
    int reads_of_rbac;
};

static void search(void *self, struct search *request)
{
    struct fake *fake = self;
    request->visit(request->context, KIND_DEPLOYMENT, parse_yaml(fake->arena, fake->workload),
                   (struct location){0});
}

static void fetch(void *self, const struct lookups *lookups, const struct object_listings *listings)
{
    struct fake *fake = self;

    for (size_t i = 0; i < lookups->count; i++) {
        struct lookup *lookup = lookups->items[i];
        bool exists =
            lookup->kind == KIND_SERVICE_ACCOUNT || (lookup->kind == KIND_LEASE && fake->has_lease);
        lookup->outcome = exists ? LOOKUP_FOUND : LOOKUP_ABSENT;
        lookup->object = exists ? parse_yaml(fake->arena, "metadata: {uid: '7'}") : NULL;
        lookup->problem = exists ? NULL : "it does not exist";
    }
    for (size_t i = 0; i < listings->count; i++)
        listings->items[i]->outcome = LOOKUP_FOUND;
}

static const struct discovery *discovery(void *self)
{
    return &((struct fake *)self)->discovery;
}

static const struct rbac *read_rbac(void *self, bool (*wanted)(void *, const struct binding *),
                                    void *context)
{
    struct fake *fake = self;
    (void)wanted;
    (void)context;
    fake->reads_of_rbac++;
    return &fake->rbac;
}

static const struct error *failure(void *self)
{
    return ((struct fake *)self)->failure;
}

static void ask(void *self, struct review *const *reviews, size_t count)
{
    struct fake *fake = self;

    assert_int_equal(count, 1);
    assert_string_equal(reviews[0]->uid, "7");
    fake->rounds_of_questions++;
    for (size_t i = 0; i < reviews[0]->questions.count; i++) {
        struct question *question = reviews[0]->questions.items[i];
        const char *text = arena_printf(fake->arena, "%s %s", question->permission.verb,
                                        resource_path(fake->arena, question->permission.resource));
        question->decision = text_equal(text, fake->refused) ? fake->refusal : DECISION_ALLOWED;
    }
}

static const struct source_abilities of_cluster = {.proves_absence = true, .accepts_changes = true};

static struct check_result check(struct fake *fake, const struct check_options *options)
{
    const struct source source = {.self = fake,
                                  .abilities = of_cluster,
                                  .search = search,
                                  .fetch = fetch,
                                  .discovery = discovery,
                                  .read_rbac = read_rbac,
                                  .failure = failure};
    return check_run(fake->arena, options, &source, &(struct authorizer){.self = fake, .ask = ask});
}

static void a_pass_asks_once_and_reads_no_bindings(void **state)
{
    struct fake fake = {.arena = *state, .workload = AUTOSCALER("")};
    struct check_result result =
        check(&fake, &(struct check_options){.catalog = embedded_catalog(*state)});

    assert_int_equal(result.verdict, VERDICT_OK);
    assert_int_equal(result.findings.count, 1);
    assert_null(result.findings.items[0].partial);
    assert_int_equal(fake.rounds_of_questions, 1);
    assert_int_equal(fake.reads_of_rbac, 0);
}

static void each_answer_gives_its_verdict(void **state)
{
    static const struct {
        const char *refused;
        enum decision refusal;
        bool has_lease;
        const char *verdict;
    } rows[] = {
        {"update leases", DECISION_NOT_ALLOWED, true, "gaps"},
        {"update leases", DECISION_DENIED, true, "blocked"},
        {"update leases", DECISION_UNKNOWN, true, "unknown"},
        {"create leases", DECISION_NOT_ALLOWED, false, "gaps"},
        {"create leases", DECISION_NOT_ALLOWED, true, "ok"},
        {"create events", DECISION_DENIED, true, "ok"},
        {"create events", DECISION_UNKNOWN, true, "ok"},
    };
    const struct check_options options = {.catalog = embedded_catalog(*state)};

    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct fake fake = {.arena = *state,
                            .workload = AUTOSCALER(""),
                            .refused = rows[i].refused,
                            .refusal = rows[i].refusal,
                            .has_lease = rows[i].has_lease};
        expect_text(rows[i].refused, verdict_name(check(&fake, &options).verdict), rows[i].verdict);
    }
}

static void a_namespaced_write_is_planned_as_a_role_and_only_with_consent(void **state)
{
    struct fake fake = {.arena = *state,
                        .workload = AUTOSCALER("--namespace=ns, --leader-elect-resource-name=lock"),
                        .refused = "update leases",
                        .refusal = DECISION_NOT_ALLOWED};
    struct check_options options = {.catalog = embedded_catalog(*state)};
    struct check_result result = check(&fake, &options);
    struct plan plan = plan_fix(*state, &options, of_cluster, &result);

    assert_int_equal(plan.patches.count, 0);
    assert_int_equal(plan.verdict_after, VERDICT_GAPS);
    assert_string_equal(plan.command,
                        "kubectl drarbac fix --service-account ns/scaler --allow-writes");

    options.allow_writes = true;
    *VEC_PUSH(*state, &options.accounts) = (struct account){"ns", "scaler"};
    result = check(&fake, &options);
    int rounds = fake.rounds_of_questions;
    plan = plan_fix(*state, &options, of_cluster, &result);

    assert_int_equal(fake.rounds_of_questions, rounds);
    assert_int_equal(plan.verdict_after, VERDICT_OK);
    const struct changes *changes = &plan.patches.items[0].changes;
    assert_int_equal(changes->count, 2);
    assert_string_equal(change_text(*state, changes->items), "Role ns/kubectl-drarbac:ns:scaler");
    assert_string_equal(permissions_in_prose(*state, &changes->items[0].grants),
                        "update on leases named lock in ns");
}

static void a_source_that_fails_leaves_no_finding(void **state)
{
    const struct error error = {.message = "gone"};
    struct fake fake = {.arena = *state, .workload = AUTOSCALER(""), .failure = &error};
    struct check_result result =
        check(&fake, &(struct check_options){.catalog = embedded_catalog(*state)});

    assert_int_equal(result.verdict, VERDICT_UNKNOWN);
    assert_int_equal(result.findings.count, 0);
    assert_string_equal(result.error->message, "gone");
}

static void two_components_in_one_container_are_both_judged(void **state)
{
    static const char fork[] =
        "apiVersion: drarbac/v1\nkind: Catalog\ncomponents:\n"
        "- {name: fork, newest: 1.34, vendors: [{name: v, images: [cluster-autoscaler]}],\n"
        "   needs: [{name: n, resources: [limitranges], effect: e, source: s}]}";
    struct catalog *catalog = embedded_catalog(*state);
    struct fake fake = {.arena = *state,
                        .workload = AUTOSCALER(""),
                        .refused = "list limitranges",
                        .refusal = DECISION_NOT_ALLOWED};
    struct error error;

    assert_true(catalog_merge(*state, catalog, "fork", fork, strlen(fork), &error));
    struct check_result result = check(&fake, &(struct check_options){.catalog = catalog});
    assert_int_equal(result.findings.count, 2);
    assert_int_equal(result.verdict, VERDICT_GAPS);
}

static void every_diagnostic_has_a_row_of_its_own(void **state)
{
    struct strings seen = {0};

    for (int id = 0; id < DIAGNOSTIC_ID_COUNT; id++) {
        const struct diagnostic_info *info = diagnostic_info((enum diagnostic_id)id);
        const char *key =
            arena_printf(*state, "%s %s", diagnostic_kind_name(info->kind), info->code);
        assert_false(strings_have(&seen, key));
        strings_add(*state, &seen, key);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_pass_asks_once_and_reads_no_bindings),
        ARENA_TEST(each_answer_gives_its_verdict),
        ARENA_TEST(a_namespaced_write_is_planned_as_a_role_and_only_with_consent),
        ARENA_TEST(a_source_that_fails_leaves_no_finding),
        ARENA_TEST(two_components_in_one_container_are_both_judged),
        ARENA_TEST(every_diagnostic_has_a_row_of_its_own),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
