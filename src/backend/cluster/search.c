/* Finding workloads in a live cluster, with whatever the caller may list. */
#include "live.h"

#include "drarbac/kube/pager.h"

enum { WORKLOADS_A_PAGE = 200, NAMESPACES_A_PAGE = 500 };

/* A search under way. */
struct progress {
    struct cluster *cluster;
    struct search *search;
    VEC(struct scope *) scopes;
    struct strings namespaces; /* to try when a cluster-wide listing is forbidden */
    bool namespaces_complete;
};

/* One kind in one namespace, or in all. */
struct scope {
    struct progress *progress;
    enum kind kind;
    const char *namespace;
    bool forbidden;
};

static bool take_page(void *context, const cJSON *page, bool more)
{
    struct scope *scope = context;
    const struct search *search = scope->progress->search;
    const cJSON *items = json_array(page, "items");
    const cJSON *item;
    struct error error;

    if (!page_is_sound(scope->kind, page, &error)) {
        cluster_fail(scope->progress->cluster, &error);
        return false;
    }
    cJSON_ArrayForEach (item, items)
        search->visit(search->context, scope->kind, item, (struct location){0});
    (void)more;
    return true;
}

static void end_pages(void *context, const struct reply *failure)
{
    struct scope *scope = context;
    if (failure && reply_is(failure, 403))
        scope->forbidden = true;
    else if (failure)
        cluster_fail(scope->progress->cluster, &failure->error);
}

static void list_scope(struct scope *scope)
{
    struct cluster *cluster = scope->progress->cluster;
    pager_start(
        cluster->arena, cluster->client,
        &(struct listing){.path = kind_path(cluster->arena, scope->kind, scope->namespace, NULL),
                          .page_size = WORKLOADS_A_PAGE,
                          .page = take_page,
                          .done = end_pages,
                          .context = scope});
}

static void add_scope(struct progress *progress, enum kind kind, const char *namespace)
{
    struct scope *scope = arena_alloc(progress->cluster->arena, sizeof *scope);
    *scope = (struct scope){.progress = progress, .kind = kind, .namespace = namespace};
    *VEC_PUSH(progress->cluster->arena, &progress->scopes) = scope;
    list_scope(scope);
}

static bool take_namespaces(void *context, const cJSON *page, bool more)
{
    struct progress *progress = context;
    const cJSON *items = json_array(page, "items");
    const cJSON *item;

    progress->namespaces_complete = !more && items && items->child;
    cJSON_ArrayForEach (item, items) {
        if (!object_name(item))
            return progress->namespaces_complete = false;
        strings_add(progress->cluster->arena, &progress->namespaces,
                    arena_strdup(progress->cluster->arena, object_name(item)));
    }
    return true;
}

static void end_namespaces(void *context, const struct reply *failure)
{
    struct progress *progress = context;
    struct arena *arena = progress->cluster->arena;

    if (!failure && progress->namespaces_complete)
        return;
    progress->namespaces_complete = false;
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
                                          .page_size = NAMESPACES_A_PAGE,
                                          .page = take_namespaces,
                                          .done = end_namespaces,
                                          .context = progress});
            client_wait(cluster->client);
        }
        VEC_EACH (const char *const, namespace, &progress->namespaces)
            add_scope(progress, progress->scopes.items[i]->kind, *namespace);
    }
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

void search_run(void *self, struct search *search)
{
    struct progress progress = {.cluster = self, .search = search};

    for (int kind = 0; kind < WORKLOAD_KIND_COUNT; kind++) {
        if (search->namespaces.count == 0)
            add_scope(&progress, (enum kind)kind, NULL);
        VEC_EACH (const char *const, namespace, &search->namespaces)
            add_scope(&progress, (enum kind)kind, *namespace);
    }
    /* Every check needs these next, so they share the round trip. */
    discover_start(progress.cluster);
    review_prepare(progress.cluster);
    client_wait(progress.cluster->client);

    if (search->namespaces.count == 0)
        try_namespaces(&progress);
    describe_missed(&progress);
}
