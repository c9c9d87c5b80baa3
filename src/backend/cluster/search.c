/* Finding workloads in a live cluster, with whatever the caller may list. */
#include "batch.h"
#include "live.h"
#include "word_filter.h"

#include "drarbac/kube/pager.h"

enum { WORKLOADS_A_PAGE = 500, NAMESPACES_A_PAGE = 500 };

/* A search under way. */
struct progress {
    struct batch batch;
    struct cluster *cluster;
    struct search *search;
    struct fetch *fetch; /* of the search's lookups and listings */
    const struct word_filter *filter;
    VEC(struct scope *) scopes;
    size_t next_scope;
    struct strings namespaces; /* to try when a cluster-wide listing is forbidden */
    bool namespaces_complete;
};

/* One kind in one namespace, or in all. */
struct scope {
    struct progress *progress;
    enum kind kind;
    const char *namespace;
    bool optional; /* nothing that is being checked usually runs as this kind */
    bool has_objects;
    bool forbidden;
    bool namespace_is_absent;
};

/* The first object is always parsed, so that a list of the wrong shape is refused. */
static bool skips_workload(void *context, const char *text, size_t length)
{
    const struct scope *scope = context;
    return scope->has_objects && word_filter_rules_out(scope->progress->filter, text, length);
}

static bool take_workload(void *context, const cJSON *object, struct error *error)
{
    struct scope *scope = context;
    const struct search *search = scope->progress->search;

    scope->has_objects = true;
    if (!object_is_sound(scope->kind, object, error))
        return false;
    search->visit(search->context, scope->kind, object, (struct location){0});
    fetch_added(scope->progress->fetch);
    return true;
}

static void take_named_namespace(void *context, const struct reply *reply)
{
    struct scope *scope = context;

    scope->namespace_is_absent =
        reply_is(reply, 404) && text_equal(json_string(reply->json, "details.kind"), "namespaces");
    batch_task_ended(&scope->progress->batch);
}

/* A list in a namespace that does not exist is just empty, so a slip in -n would pass unseen. */
static void look_for_namespace(struct scope *scope)
{
    struct cluster *cluster = scope->progress->cluster;
    const char *name = client_escape(cluster->arena, scope->namespace);

    client_submit(
        cluster->client,
        &(struct request){.path = arena_printf(cluster->arena, "/api/v1/namespaces/%s", name),
                          .optional = true,
                          .timeout_ms = SHORT_TIMEOUT_MS,
                          .done = take_named_namespace,
                          .context = scope});
}

static void end_scope(void *context, const struct reply *failure)
{
    struct scope *scope = context;
    struct progress *progress = scope->progress;
    bool was_named = progress->search->namespaces.count > 0;

    if (scope->optional)
        failure = NULL;
    scope->forbidden = failure && reply_is(failure, 403);
    if (failure && !scope->forbidden)
        cluster_fail(progress->cluster, &failure->error);
    if (!failure && was_named && scope->kind == KIND_DEPLOYMENT && !scope->has_objects)
        look_for_namespace(scope);
    else
        batch_task_ended(&progress->batch);
}

static bool list_next_scope(void *context)
{
    struct progress *progress = context;
    struct cluster *cluster = progress->cluster;

    if (progress->next_scope == progress->scopes.count)
        return false;
    struct scope *scope = progress->scopes.items[progress->next_scope++];
    pager_start(
        cluster->arena, cluster->client,
        &(struct listing){.path = kind_path(cluster->arena, scope->kind, scope->namespace, NULL),
                          .kind = kind_info(scope->kind)->name,
                          .page_size = WORKLOADS_A_PAGE,
                          .overlaps_pages = true,
                          .optional = scope->optional,
                          .skips = skips_workload,
                          .take_object = take_workload,
                          .done = end_scope,
                          .context = scope});
    return true;
}

static bool wants_cron_jobs(const struct search *search)
{
    VEC_EACH (const struct component *const, component, &search->components)
        if ((*component)->runs_as_cron_job)
            return true;
    return false;
}

static void add_scope(struct progress *progress, enum kind kind, const char *namespace)
{
    struct scope *scope = arena_alloc(progress->cluster->arena, sizeof *scope);
    *scope =
        (struct scope){.progress = progress,
                       .kind = kind,
                       .namespace = namespace,
                       .optional = kind == KIND_CRON_JOB && !wants_cron_jobs(progress->search)};
    *VEC_PUSH(progress->cluster->arena, &progress->scopes) = scope;
}

static bool take_namespace(void *context, const cJSON *object, struct error *error)
{
    struct progress *progress = context;
    struct arena *arena = progress->cluster->arena;

    if (text_is_empty(object_name(object)))
        return FAIL(error, "a namespace has no name");
    strings_add(arena, &progress->namespaces, arena_strdup(arena, object_name(object)));
    return true;
}

static void end_namespaces(void *context, const struct reply *failure)
{
    struct progress *progress = context;
    struct arena *arena = progress->cluster->arena;

    /* No cluster is without namespaces. */
    progress->namespaces_complete = !failure && progress->namespaces.count > 0;
    if (progress->namespaces_complete)
        return;
    strings_add_once(arena, &progress->namespaces, client_namespace(progress->cluster->client));
    strings_add_once(arena, &progress->namespaces, "kube-system");
    VEC_EACH (const struct component, component, &progress->cluster->catalog->components)
        strings_add_once(arena, &progress->namespaces, component->name);
}

/* For each kind that may not be listed cluster-wide, tries one namespace at a time. */
static void try_namespaces(struct progress *progress)
{
    struct cluster *cluster = progress->cluster;

    for (size_t i = 0; i < WORKLOAD_KIND_COUNT; i++) {
        if (!progress->scopes.items[i]->forbidden)
            continue;
        if (progress->namespaces.count == 0) {
            pager_start(cluster->arena, cluster->client,
                        &(struct listing){.path = "/api/v1/namespaces",
                                          .kind = "Namespace",
                                          .page_size = NAMESPACES_A_PAGE,
                                          .take_object = take_namespace,
                                          .done = end_namespaces,
                                          .context = progress});
            client_wait(cluster->client);
        }
        VEC_EACH (const char *const, namespace, &progress->namespaces)
            add_scope(progress, progress->scopes.items[i]->kind, *namespace);
    }
    batch_fill(&progress->batch);
    client_wait(cluster->client);
}

/* Where a kind was not searched, as a phrase; or NULL if it was searched everywhere. */
static const char *missed_places(const struct progress *progress, enum kind kind)
{
    struct arena *arena = progress->cluster->arena;
    struct strings listed = {0};
    struct strings refused = {0};
    bool refused_all = false;

    for (size_t i = 0; i < progress->scopes.count; i++) {
        const struct scope *scope = progress->scopes.items[i];
        if (scope->kind == kind && scope->namespace)
            strings_add(arena, scope->forbidden ? &refused : &listed, scope->namespace);
        else if (scope->kind == kind)
            refused_all = scope->forbidden;
    }
    if (refused.count == 0 && (!refused_all || progress->namespaces_complete))
        return NULL;
    if (!refused_all)
        return arena_printf(arena, "in %s", strings_in_prose(arena, &refused));
    return listed.count == 0 ? "in any namespace"
                             : arena_printf(arena, "outside %s", strings_in_prose(arena, &listed));
}

static void describe_missed(struct progress *progress)
{
    struct arena *arena = progress->cluster->arena;
    const char *places[WORKLOAD_KIND_COUNT];

    for (int kind = 0; kind < WORKLOAD_KIND_COUNT; kind++)
        places[kind] = missed_places(progress, (enum kind)kind);
    for (int kind = 0; kind < WORKLOAD_KIND_COUNT; kind++) {
        struct strings kinds = {0};
        for (int other = 0; places[kind] && other < WORKLOAD_KIND_COUNT; other++)
            if (text_equal(places[other], places[kind]))
                strings_add(arena, &kinds, kind_info((enum kind)other)->plural);
        if (kinds.count > 0)
            strings_add_once(arena, &progress->search->missed,
                             arena_printf(arena, "%s %s, which you may not list",
                                          strings_in_prose(arena, &kinds), places[kind]));
    }
}

static void describe_absent_namespaces(struct progress *progress)
{
    VEC_EACH (struct scope *const, scope, &progress->scopes)
        if ((*scope)->namespace_is_absent)
            diagnostic_add(progress->cluster->arena, &progress->search->diagnostics,
                           DIAGNOSTIC_NO_NAMESPACE,
                           "Namespace %s does not exist. Check its spelling, and the context.",
                           (*scope)->namespace);
}

void search_run(void *self, struct search *search)
{
    struct cluster *cluster = self;
    struct progress progress = {
        .batch = {.start_next = list_next_scope, .context = &progress},
        .cluster = cluster,
        .search = search,
        .filter = word_filter_new(cluster->arena,
                                  search->wants_all
                                      ? (struct strings){0}
                                      : catalog_search_words(cluster->arena, cluster->catalog))};

    for (int kind = 0; kind < WORKLOAD_KIND_COUNT; kind++) {
        if (search->namespaces.count == 0)
            add_scope(&progress, (enum kind)kind, NULL);
        VEC_EACH (const char *const, namespace, &search->namespaces)
            add_scope(&progress, (enum kind)kind, *namespace);
    }
    batch_fill(&progress.batch);
    /* Every check needs these next, so they share the round trip. */
    discover_start(cluster);
    if (!cluster->from_rbac)
        review_prepare(cluster);
    progress.fetch = fetch_begin(cluster, search->lookups, search->listings);
    client_wait(cluster->client);

    if (search->namespaces.count == 0)
        try_namespaces(&progress);
    fetch_finish(progress.fetch);
    describe_missed(&progress);
    describe_absent_namespaces(&progress);
}
