/* Finding workloads in a live cluster, with whatever the caller may list. */
#include "live.h"

#include "drarbac/kube/pager.h"

enum { WORKLOADS_A_PAGE = 200, NAMESPACES_A_PAGE = 500 };

struct hunt {
    struct cluster *cluster;
    struct search *search;
    VEC(struct job *) jobs;
    struct strings namespaces; /* to try when a cluster-wide listing is forbidden */
    bool namespaces_complete;
};

/* One kind in one namespace, or in all. */
struct job {
    struct hunt *hunt;
    enum kind kind;
    const char *namespace;
    bool forbidden;
};

static bool take_page(void *context, const cJSON *page, bool more)
{
    struct job *job = context;
    const struct search *search = job->hunt->search;
    const cJSON *items = json_array(page, "items");
    const cJSON *item;
    struct error error;

    if (!page_is_sound(job->kind, page, &error)) {
        cluster_fail(job->hunt->cluster, &error);
        return false;
    }
    cJSON_ArrayForEach (item, items)
        search->visit(search->context, job->kind, item, (struct location){0});
    (void)more;
    return true;
}

static void end_pages(void *context, const struct reply *failure)
{
    struct job *job = context;
    if (failure && reply_is(failure, 403))
        job->forbidden = true;
    else if (failure)
        cluster_fail(job->hunt->cluster, &failure->error);
}

static void list_job(struct job *job)
{
    struct cluster *cluster = job->hunt->cluster;
    pager_start(
        cluster->arena, cluster->client,
        &(struct listing){.path = kind_path(cluster->arena, job->kind, job->namespace, NULL),
                          .page_size = WORKLOADS_A_PAGE,
                          .page = take_page,
                          .done = end_pages,
                          .context = job});
}

static void start_job(struct hunt *hunt, enum kind kind, const char *namespace)
{
    struct job *job = arena_alloc(hunt->cluster->arena, sizeof *job);
    *job = (struct job){.hunt = hunt, .kind = kind, .namespace = namespace};
    *VEC_PUSH(hunt->cluster->arena, &hunt->jobs) = job;
    list_job(job);
}

static bool take_namespaces(void *context, const cJSON *page, bool more)
{
    struct hunt *hunt = context;
    const cJSON *items = json_array(page, "items");
    const cJSON *item;

    hunt->namespaces_complete = !more && items && items->child;
    cJSON_ArrayForEach (item, items) {
        if (!object_name(item))
            return hunt->namespaces_complete = false;
        strings_add(hunt->cluster->arena, &hunt->namespaces,
                    arena_strdup(hunt->cluster->arena, object_name(item)));
    }
    return true;
}

static void end_namespaces(void *context, const struct reply *failure)
{
    struct hunt *hunt = context;
    struct arena *arena = hunt->cluster->arena;

    if (!failure && hunt->namespaces_complete)
        return;
    hunt->namespaces_complete = false;
    strings_add_once(arena, &hunt->namespaces, client_namespace(hunt->cluster->client));
    strings_add_once(arena, &hunt->namespaces, "kube-system");
    VEC_EACH (const struct component, component, &hunt->cluster->catalog->components)
        strings_add_once(arena, &hunt->namespaces, component->name);
}

/* For each kind that may not be listed cluster-wide, tries one namespace at a time. */
static void try_namespaces(struct hunt *hunt)
{
    struct cluster *cluster = hunt->cluster;

    for (size_t i = 0; i < WORKLOAD_KIND_COUNT; i++) {
        if (!hunt->jobs.items[i]->forbidden)
            continue;
        if (hunt->namespaces.count == 0) {
            pager_start(cluster->arena, cluster->client,
                        &(struct listing){.path = "/api/v1/namespaces",
                                          .page_size = NAMESPACES_A_PAGE,
                                          .page = take_namespaces,
                                          .done = end_namespaces,
                                          .context = hunt});
            client_wait(cluster->client);
        }
        VEC_EACH (const char *const, namespace, &hunt->namespaces)
            start_job(hunt, hunt->jobs.items[i]->kind, *namespace);
    }
    client_wait(cluster->client);
}

/* Where a kind was not searched, as a phrase; or NULL if it was searched everywhere. */
static const char *missed_places(const struct hunt *hunt, enum kind kind)
{
    struct arena *arena = hunt->cluster->arena;
    struct strings listed = {0};
    struct strings refused = {0};
    bool refused_all = false;

    for (size_t i = 0; i < hunt->jobs.count; i++) {
        const struct job *job = hunt->jobs.items[i];
        if (job->kind == kind && job->namespace)
            strings_add(arena, job->forbidden ? &refused : &listed, job->namespace);
        else if (job->kind == kind)
            refused_all = job->forbidden;
    }
    if (refused.count == 0 && (!refused_all || hunt->namespaces_complete))
        return NULL;
    if (!refused_all)
        return arena_printf(arena, "in %s", strings_in_prose(arena, &refused));
    return listed.count == 0 ? "in any namespace"
                             : arena_printf(arena, "outside %s", strings_in_prose(arena, &listed));
}

static void describe_missed(struct hunt *hunt)
{
    struct arena *arena = hunt->cluster->arena;
    const char *places[WORKLOAD_KIND_COUNT];

    for (int kind = 0; kind < WORKLOAD_KIND_COUNT; kind++)
        places[kind] = missed_places(hunt, (enum kind)kind);
    for (int kind = 0; kind < WORKLOAD_KIND_COUNT; kind++) {
        struct strings kinds = {0};
        for (int other = 0; places[kind] && other < WORKLOAD_KIND_COUNT; other++)
            if (text_equal(places[other], places[kind]))
                strings_add(arena, &kinds, kind_info((enum kind)other)->plural);
        if (kinds.count > 0)
            strings_add_once(arena, &hunt->search->missed,
                             arena_printf(arena, "%s %s, which you may not list",
                                          strings_in_prose(arena, &kinds), places[kind]));
    }
}

void search_run(void *self, struct search *search)
{
    struct hunt hunt = {.cluster = self, .search = search};

    for (int kind = 0; kind < WORKLOAD_KIND_COUNT; kind++) {
        if (search->namespaces.count == 0)
            start_job(&hunt, (enum kind)kind, NULL);
        VEC_EACH (const char *const, namespace, &search->namespaces)
            start_job(&hunt, (enum kind)kind, *namespace);
    }
    /* Every check needs these next, so they share the round trip. */
    discover_start(hunt.cluster);
    review_prepare(hunt.cluster);
    client_wait(hunt.cluster->client);

    if (search->namespaces.count == 0)
        try_namespaces(&hunt);
    describe_missed(&hunt);
}
