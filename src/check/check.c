#include "stages.h"

#include "drarbac/check/patch.h"

static void fetch_details(struct check *check)
{
    struct arena *arena = check->arena;

    VEC_EACH (const struct finding, finding, &check->report->findings)
        environment_add_lookups(arena, finding->workload.container, finding->workload.namespace,
                                &check->lookups);
    for (size_t i = 0; i < check->holders.count; i++) {
        struct holder *holder = check->holders.items[i];
        struct account account = holder->review.account;
        const char *name = patch_name(arena, account);
        holder->service_account = lookups_add(arena, &check->lookups, KIND_SERVICE_ACCOUNT,
                                              account.namespace, account.name);
        holder->own_role = lookups_add(arena, &check->lookups, KIND_CLUSTER_ROLE, NULL, name);
        holder->own_binding =
            lookups_add(arena, &check->lookups, KIND_CLUSTER_ROLE_BINDING, NULL, name);
    }
    check->source->fetch(check->source->self, &check->lookups, &(struct object_listings){0});
    for (size_t i = 0; i < check->holders.count; i++) {
        struct holder *holder = check->holders.items[i];
        holder->review.uid = json_string(holder->service_account->object, "metadata.uid");
    }
}

static void ask(struct check *check)
{
    VEC(struct review *) reviews = {0};
    for (size_t i = 0; i < check->holders.count; i++)
        if (check->holders.items[i]->review.questions.count > 0)
            *VEC_PUSH(check->arena, &reviews) = &check->holders.items[i]->review;
    check->authorizer->ask(check->authorizer->self, reviews.items, reviews.count);
}

/* If the source has failed, drops what was half learnt and reports that instead. */
static bool source_failed(struct check *check)
{
    const struct error *failure = check->source->failure(check->source->self);
    if (failure) {
        check->report->findings.count = 0;
        report_fail(check->arena, check->report, failure);
    }
    return failure != NULL;
}

void check_run(struct arena *arena, const struct check_options *options,
               const struct source *source, const struct authorizer *authorizer,
               struct cluster_report *report)
{
    struct check check = {.arena = arena,
                          .options = options,
                          .source = source,
                          .authorizer = authorizer,
                          .report = report};
    struct error error;

    if (!stage_find(&check, &error)) {
        report->findings.count = 0;
        report_fail(arena, report, &error);
        return;
    }
    check.discovery = source->discovery(source->self);
    if (!options->self)
        fetch_details(&check);
    VEC_EACH (struct finding, finding, &report->findings)
        stage_question(&check, finding);
    ask(&check);
    if (source_failed(&check))
        return;

    stage_describe_search(&check);
    if (remarks_have(&report->remarks, REMARK_UNKNOWN))
        report->verdict = report->verdict_after_fix = VERDICT_UNKNOWN;
    VEC_EACH (struct finding, finding, &report->findings) {
        stage_judge(&check, finding);
        stage_heads_up(&check, finding);
        report->verdict = verdict_worst(report->verdict, finding->verdict);
    }
    /* The verdict stands from here on, whatever becomes of the source. */
    if (!options->self)
        stage_explain(&check);
    stage_plan(&check);
}
