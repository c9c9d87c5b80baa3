#include "bindings.h"

#include "drarbac/kube/pager.h"

#include <stdlib.h>
#include <string.h>

enum { BINDINGS_A_PAGE = 1000 };

struct binding_filter {
    bool (*wanted)(void *, const struct binding *); /* NULL wants all */
    void *context;
};

/* One listing of bindings. */
struct scan {
    struct cluster *cluster;
    struct binding_store *store;
    struct binding_filter filter;
    enum kind kind;
    const char *namespace;
    struct binding_gap *gap;
};

static bool is_wanted(const struct scan *scan, const cJSON *object)
{
    if (!scan->filter.wanted)
        return true;
    struct arena scratch = {0};
    struct binding binding = binding_parse(&scratch, scan->kind, object_namespace(object), object);
    bool wanted = scan->filter.wanted(scan->filter.context, &binding);
    arena_free(&scratch);
    return wanted;
}

static bool take_binding(void *context, const cJSON *object, struct error *error)
{
    const struct scan *scan = context;
    struct arena *arena = scan->cluster->arena;

    if (!object_is_sound(scan->kind, object, error))
        return false;
    if (is_wanted(scan, object)) {
        struct binding *binding = arena_alloc(arena, sizeof *binding);
        *binding = binding_parse(arena, scan->kind, object_namespace(object), object);
        *VEC_PUSH(arena, &scan->store->bindings) = binding;
    }
    return true;
}

static void end_scan(void *context, const struct reply *failure)
{
    const struct scan *scan = context;
    struct arena *arena = scan->cluster->arena;

    scan->gap->forbidden = failure && reply_is(failure, 403);
    if (scan->gap->forbidden)
        scan->gap->problem =
            arena_printf(arena, "you may not list %s%s%s", kind_info(scan->kind)->plural,
                         scan->namespace ? " in " : "", text_or(scan->namespace, ""));
    else if (failure)
        scan->gap->problem = error_text(arena, &failure->error);
}

static void start_scan(struct scan scan)
{
    struct arena *arena = scan.cluster->arena;
    struct scan *context = arena_alloc(arena, sizeof *context);

    *context = scan;
    pager_start(arena, scan.cluster->client,
                &(struct listing){.path = kind_path(arena, scan.kind, scan.namespace, NULL),
                                  .kind = kind_info(scan.kind)->name,
                                  .page_size = BINDINGS_A_PAGE,
                                  .optional = true,
                                  .overlaps_pages = true,
                                  .take_object = take_binding,
                                  .done = end_scan,
                                  .context = context});
}

static struct binding_store *list_bindings(struct cluster *cluster, struct binding_filter filter)
{
    struct binding_store *store = arena_alloc(cluster->arena, sizeof *store);

    start_scan((struct scan){cluster, store, filter, KIND_CLUSTER_ROLE_BINDING, NULL,
                             &store->cluster_role_bindings});
    start_scan(
        (struct scan){cluster, store, filter, KIND_ROLE_BINDING, NULL, &store->role_bindings});
    client_wait(cluster->client);
    return store;
}

struct binding_store *bindings_keep(struct cluster *cluster)
{
    if (!cluster->binding_store)
        cluster->binding_store = list_bindings(cluster, (struct binding_filter){0});
    return cluster->binding_store;
}

void bindings_keep_namespaces(struct cluster *cluster, const struct strings *namespaces)
{
    struct binding_store *store = bindings_keep(cluster);

    VEC_EACH (const char *const, name, namespaces) {
        if (map_get(&store->namespaces, *name))
            continue;
        const char *namespace = cluster_share(cluster, *name);
        struct binding_gap *gap = arena_alloc(cluster->arena, sizeof *gap);
        map_put(cluster->arena, &store->namespaces, namespace, gap);
        start_scan((struct scan){cluster, store, {0}, KIND_ROLE_BINDING, namespace, gap});
    }
    client_wait(cluster->client);
}

static int compare_bindings(const void *left_pointer, const void *right_pointer)
{
    const struct binding *left = *(const struct binding *const *)left_pointer;
    const struct binding *right = *(const struct binding *const *)right_pointer;
    int order = strcmp(text_or(left->namespace, ""), text_or(right->namespace, ""));

    return order ? order : strcmp(left->name, right->name);
}

/* Sorted, since pages overlap and the same cluster must give the same report. */
static void add_bindings(struct arena *arena, struct rbac *rbac, struct bindings *all,
                         struct binding_filter filter)
{
    if (all->count > 1)
        qsort((void *)all->items, all->count, VEC_ITEM_SIZE(all), compare_bindings);
    for (size_t i = 0; i < all->count; i++) {
        bool repeats = i > 0 && compare_bindings((const void *)&all->items[i - 1],
                                                 (const void *)&all->items[i]) == 0;
        if (!repeats && filter.wanted(filter.context, all->items[i]))
            rbac_add_binding(arena, rbac, *all->items[i]);
    }
}

static struct lookup *role_lookup(struct arena *arena, struct binding_store *store,
                                  const struct binding *binding)
{
    return lookups_add(arena, &store->roles, binding->role_kind,
                       binding->role_kind == KIND_ROLE ? binding->namespace : NULL,
                       binding->role_name);
}

static void add_role(struct arena *arena, struct rbac *rbac, const struct lookup *lookup)
{
    struct role role = {.kind = lookup->kind, .name = lookup->name};

    if (lookup->outcome == LOOKUP_ABSENT)
        return;
    if (lookup->outcome == LOOKUP_FOUND) {
        role = role_parse(arena, lookup->kind, lookup->object);
    } else {
        rbac->problem = text_or(rbac->problem, lookup->problem);
        role.incomplete =
            arena_printf(arena, "%s %s was not read: %s", kind_info(lookup->kind)->name,
                         lookup->name, lookup->problem);
    }
    rbac_add_role(arena, rbac, lookup->namespace, role);
}

static void add_roles(struct cluster *cluster, struct binding_store *store, struct rbac *rbac)
{
    struct arena *arena = cluster->arena;
    const struct bindings *bindings = &rbac->bindings;

    for (size_t i = 0; i < bindings->count; i++)
        role_lookup(arena, store, bindings->items[i]);
    cluster_fetch(cluster, &store->roles, &(struct object_listings){0});
    for (size_t i = 0; i < bindings->count; i++)
        if (!rbac_role_of(rbac, bindings->items[i]))
            add_role(arena, rbac, role_lookup(arena, store, bindings->items[i]));
}

const struct rbac *bindings_read(void *self, bool (*wanted)(void *, const struct binding *),
                                 void *context)
{
    struct cluster *cluster = self;
    const struct binding_filter filter = {wanted, context};
    struct binding_store *store =
        cluster->binding_store ? cluster->binding_store : list_bindings(cluster, filter);
    struct rbac *rbac = arena_alloc(cluster->arena, sizeof *rbac);

    rbac->proves_absence = true;
    rbac->problem = rbac->bindings_problem =
        text_or(store->cluster_role_bindings.problem, store->role_bindings.problem);
    add_bindings(cluster->arena, rbac, &store->bindings, filter);
    add_roles(cluster, store, rbac);
    return rbac;
}
