/* The order of a check, and its every call of a source or an authorizer. */
#include "stages.h"

#include "drarbac/check/suggest.h"
#include "drarbac/needs/buffer_targets.h"
#include "drarbac/needs/identity.h"
#include "drarbac/patch/search.h"

struct run {
    struct context context;
    const struct source *source;
    const struct authorizer *authorizer;
    struct lookups objects;
    struct object_listings listings;
    struct assessment *assessments;
    size_t count;
    struct strings left_alone; /* the workloads that turned out to be a control plane's */
    struct review *reviews;    /* one for each principal */
    const struct namespace_search *namespaces;
};

#define EACH_ASSESSMENT(item, run)                                                               \
    for (struct assessment *item = (run)->assessments; item < (run)->assessments + (run)->count; \
         item++)

static void fetch(struct run *run)
{
    run->source->fetch(run->source->self, &run->objects, &run->listings);
}

static bool find_installs(struct run *run, struct inventory *inventory, struct error *error)
{
    const struct check_options *options = run->context.options;
    const struct source *source = run->source;
    struct finder *finder = finder_new(run->context.arena, options, &run->objects);
    struct search search = finder_search(finder);

    search.listings = &run->listings;
    if (options->self) {
        struct caller caller = source->read_caller(source->self);
        return finder_finish(finder, NULL, &caller, inventory, error);
    }
    source->search(source->self, &search);
    fetch(run);
    finder_add_own_builds(finder);
    return finder_finish(finder, &search, NULL, inventory, error);
}

/* Reads how each install is started, and drops a control plane's own scheduler. */
static void read_programs(struct run *run)
{
    const struct context *context = &run->context;
    const struct inventory *inventory = context->inventory;
    struct launch *launches =
        arena_alloc(context->arena, inventory->installs.count * sizeof *launches);

    fetch(run);
    for (size_t i = 0; i < inventory->installs.count; i++)
        launches[i] = start_launch(context, &inventory->installs.items[i], &run->objects);
    fetch(run);

    run->assessments =
        arena_alloc(context->arena, inventory->installs.count * sizeof *run->assessments);
    for (size_t i = 0; i < inventory->installs.count; i++) {
        struct assessment *assessment = &run->assessments[run->count];
        assessment->install = &inventory->installs.items[i];
        assessment->launch = launches[i];
        assessment->launch.config = start_config(context, assessment->install, &launches[i]);
        assessment->program = start_program(context, assessment->install, &assessment->launch);
        assessment->switches = program_switches(context->arena, &assessment->program);
        const struct workload *workload = &assessment->install->workload;
        if (start_is_skipped(context, assessment))
            strings_add(context->arena, &run->left_alone,
                        arena_printf(context->arena, "%s/%s", workload->namespace, workload->name));
        else
            run->count++;
    }
}

static void derive_needs(struct run *run)
{
    struct arena *arena = run->context.arena;
    struct need_filter filter = run->context.options->filter;
    struct node_group_search **searches =
        arena_alloc(arena, run->count * sizeof(struct node_group_search *));

    for (size_t i = 0; i < run->count && !filter.dra_only; i++) {
        struct assessment *each = &run->assessments[i];
        searches[i] =
            node_group_search_start(arena, &each->program, &each->switches, &run->listings);
        each->program.buffers =
            buffer_targets_start(arena, &each->program, &each->switches, &run->listings);
    }
    fetch(run);
    EACH_ASSESSMENT (each, run) {
        each->node_groups = node_group_search_finish(searches[each - run->assessments]);
        each->needs =
            needs_derive(arena, &each->program, &each->switches, &each->node_groups, filter);
        each->upgrades =
            needs_foresee(arena, &each->program, &each->switches, &each->node_groups, filter,
                          &each->needs.requirements, !each->install->target.known);
        each->may_be_unblocked_release =
            releases_widen(&run->context, each, &each->needs.requirements);
        if (identity_is_used(arena, &each->program, &each->switches))
            each->review = &run->reviews[each->install->principal->index];
    }
}

static void read_logs(struct run *run)
{
    const struct source *source = run->source;
    struct log_request *requests = arena_alloc(run->context.arena, run->count * sizeof *requests);
    size_t count = 0;

    EACH_ASSESSMENT (each, run) {
        const struct workload *workload = &each->install->workload;
        if (!run->context.options->pod_logs || !source->read_logs || !workload->object ||
            !each->review)
            continue;
        requests[count] = (struct log_request){
            .workload = workload->object, .container = json_string(workload->container, "name")};
        each->pod_logs = &requests[count++];
    }
    if (count > 0)
        source->read_logs(source->self, requests, count);
    EACH_ASSESSMENT (each, run)
        each->denials = evidence_denials(&run->context, each);
}

/* One empty review for each principal. */
static struct review *new_reviews(const struct run *run)
{
    const struct inventory *inventory = run->context.inventory;
    struct review *reviews =
        arena_alloc(run->context.arena, inventory->principals.count * sizeof *reviews);

    for (size_t i = 0; i < inventory->principals.count; i++) {
        struct account account = inventory->principals.items[i]->account;
        const struct lookup *lookup =
            lookups_find(&run->objects, KIND_SERVICE_ACCOUNT, account.namespace, account.name);
        reviews[i] =
            (struct review){.of_caller = inventory->principals.items[i]->is_caller,
                            .account = account,
                            .uid = lookup ? json_string(lookup->object, "metadata.uid") : NULL};
    }
    return reviews;
}

static void ask(const struct run *run, struct review *reviews)
{
    VEC(struct review *) asked = {0};

    for (size_t i = 0; i < run->context.inventory->principals.count; i++)
        if (reviews[i].questions.count > 0)
            *VEC_PUSH(run->context.arena, &asked) = &reviews[i];
    if (asked.count > 0)
        run->authorizer->ask(run->authorizer->self, asked.items, asked.count);
}

static void ask_first(struct run *run)
{
    const struct context *context = &run->context;

    EACH_ASSESSMENT (each, run)
        if (each->review)
            questions_add_first(context, each, &run->reviews[each->install->principal->index]);
    ask(run, run->reviews);
    EACH_ASSESSMENT (each, run)
        if (each->review)
            each->requirements = observed_requirements(
                context->arena, &each->needs.requirements, &each->denials, each->review,
                &context->options->catalog->harmless, context->options->filter);
}

static void drop_absent_namespaces(struct run *run)
{
    run->namespaces =
        namespace_search_start(&run->context, run->assessments, run->count, &run->listings);
    if (!run->namespaces)
        return;
    fetch(run);
    EACH_ASSESSMENT (each, run)
        each->requirements =
            namespace_search_filter(run->namespaces, &each->requirements, &each->absent_namespaces);
}

/* Asks and reads what the first answers call for. A pass takes one round trip here. */
static void follow_up(struct run *run)
{
    const struct context *context = &run->context;
    struct review *more = new_reviews(run);

    EACH_ASSESSMENT (each, run) {
        if (!each->review)
            continue;
        struct review *review = &more[each->install->principal->index];
        questions_add_second(context, each, review);
        status_add_requests(context, each, review, &run->objects);
        accesses_add_lookups(context, each, &run->objects);
        origin_add_lookups(context, each, &run->objects);
        each->claims = claim_search_start(context, each, &run->listings);
        each->field_searches = field_searches_start(context->arena, each, &run->listings);
    }
    ask(run, more);
    for (size_t i = 0; i < context->inventory->principals.count; i++)
        for (size_t j = 0; j < more[i].questions.count; j++)
            *VEC_PUSH(context->arena, &run->reviews[i].questions) = more[i].questions.items[j];
    search_notes_add_lookups(context, &run->objects);
    fetch(run);
    EACH_ASSESSMENT (each, run)
        field_searches_apply(&each->field_searches, &each->requirements);
}

static void add_all(struct arena *arena, struct diagnostics *list, struct diagnostics more)
{
    diagnostics_merge(arena, list, &more);
}

static struct findings judge_all(const struct run *run)
{
    const struct context *context = &run->context;
    struct arena *arena = context->arena;
    struct findings findings = {0};

    EACH_ASSESSMENT (each, run) {
        struct finding finding = judge(context, each, accesses_build(context, each));
        finding.absent_namespaces = namespace_search_absent(run->namespaces, &each->requirements);
        finding.origin = chart_origin_of(arena, each->install, each->install->workload.object);
        add_all(arena, &finding.diagnostics, evidence_describe(context, each));
        certainty_decide(context, &finding);
        add_all(arena, &finding.diagnostics, status_describe(context, each, &finding));
        add_all(arena, &finding.diagnostics, advice_describe(context, each, &finding));
        add_all(arena, &finding.diagnostics, coverage_describe(context, each, &finding));
        add_all(arena, &finding.diagnostics, heads_up_describe(context, each, &finding));
        *VEC_PUSH(arena, &findings) = finding;
    }
    return findings;
}

static struct patch_scope patch_scope_of(const struct check_options *options)
{
    return (struct patch_scope){options->catalog, options->accounts, options->namespace};
}

/* NULL unless the whole of a cluster is checked. */
static struct patch_search *look_for_orphaned_patches(struct run *run)
{
    const struct context *context = &run->context;
    const struct check_options *options = context->options;
    bool is_whole_cluster = context->abilities.accepts_changes && !options->self &&
                            options->accounts.count == 0 && !options->namespace;

    if (!is_whole_cluster)
        return NULL;
    struct patch_search *search =
        patch_search_start(context->arena, patch_scope_of(options), false, &run->listings);
    /* They only lead to a warning. Before anything is removed, check_patches() reads them anew. */
    for (size_t i = 0; i < run->listings.count; i++)
        run->listings.items[i]->from_cache = true;
    return search;
}

/* Runs the stages from the search to the last answer. */
static void gather(struct run *run, struct patch_search *patches)
{
    read_programs(run);
    run->reviews = new_reviews(run);
    derive_needs(run);
    read_logs(run);
    ask_first(run);
    drop_absent_namespaces(run);
    if (patches)
        patch_search_add_accounts(patches, &run->objects);
    follow_up(run);
}

struct check_result check_run(struct arena *arena, const struct check_options *options,
                              const struct source *source, const struct authorizer *authorizer)
{
    struct inventory inventory;
    struct error error;
    struct run run = {.source = source, .authorizer = authorizer};

    run.context = (struct context){.arena = arena,
                                   .options = options,
                                   .abilities = source->abilities,
                                   .inventory = &inventory,
                                   .objects = &run.objects};
    struct patch_search *patches = look_for_orphaned_patches(&run);
    if (!find_installs(&run, &inventory, &error))
        return check_result_failed(
            arena, source->failure(source->self) ? source->failure(source->self) : &error);
    run.context.discovery = source->discovery(source->self);
    run.context.options = targets_for_cluster(arena, options, run.context.discovery);
    gather(&run, patches);
    if (source->failure(source->self))
        return check_result_failed(arena, source->failure(source->self));

    /* The verdict stands from here on, whatever becomes of the source. */
    struct check_result result = {.kubernetes = run.context.discovery->kubernetes,
                                  .findings = judge_all(&run)};
    result.diagnostics = search_notes_describe(&run.context, &result.findings, run.left_alone);
    add_all(arena, &result.diagnostics,
            evidence_describe_rest(&run.context, run.assessments, run.count));
    add_all(arena, &result.diagnostics, targets_describe(&run.context));
    if (patches)
        add_all(arena, &result.diagnostics,
                patch_search_orphans(patches, &run.objects, suggest_prune(arena, options, NULL)));
    if (authorizer->hears_only_rbac && source->abilities.proves_absence)
        diagnostic_add(
            arena, &result.diagnostics, DIAGNOSTIC_FROM_RBAC,
            "The answers were worked out from the cluster's roles and bindings. Other "
            "authorizers, such as a cloud's, were not heard, and may allow or deny more.");
    const char *limit = certainty_settle(&run.context, &result.diagnostics);
    VEC_EACH (struct finding, finding, &result.findings)
        finding->partial = text_or(finding->partial, limit);
    if (diagnostics_have(&result.diagnostics, DIAGNOSTIC_KIND_UNKNOWN))
        result.verdict = VERDICT_UNKNOWN;
    VEC_EACH (const struct finding, finding, &result.findings)
        result.verdict = verdict_worst(result.verdict, finding->verdict);
    result.objects = run.objects;
    return result;
}

bool check_patches(struct arena *arena, const struct check_options *options,
                   const struct source *source, struct installed_patches *patches,
                   struct error *error)
{
    struct run run = {.source = source};
    struct patch_search *search =
        patch_search_start(arena, patch_scope_of(options), true, &run.listings);

    fetch(&run);
    if (!source->failure(source->self) && patch_search_problem(search)) {
        error_set(error, "cannot list the patches: %s", patch_search_problem(search));
        return FAIL_HINT(error, "prune lists clusterroles, roles and the bindings of both");
    }
    patch_search_add_accounts(search, &run.objects);
    patch_search_add_workloads(search, &run.listings);
    fetch(&run);
    const struct rbac *rbac = source->read_rbac(source->self, patch_search_wants, search);
    patch_search_add_last(search, rbac, &run.objects, &run.listings);
    fetch(&run);
    if (source->failure(source->self)) {
        *error = *source->failure(source->self);
        return false;
    }
    *patches = patch_search_finish(search, &run.objects, rbac);
    return true;
}
