/* Reading a cluster's bindings, and the roles that they name. */
#include "live.h"

#include "drarbac/kube/pager.h"

enum { BINDINGS_A_PAGE = 1000 };

struct binding_scan {
    struct arena *arena;
    enum kind kind;
    bool (*wanted)(void *, const struct binding *);
    void *context;
    VEC(struct binding) kept;
    const char *problem;
};

static bool take_bindings(void *context, const cJSON *page, bool more)
{
    struct binding_scan *scan = context;
    const cJSON *items = json_array(page, "items");
    const cJSON *item;
    struct arena scratch = {0};
    struct error error;

    (void)more;
    if (!page_is_sound(scan->kind, page, &error)) {
        scan->problem = error_text(scan->arena, &error);
        return false;
    }
    cJSON_ArrayForEach (item, items) {
        const char *namespace = object_namespace(item);
        struct binding binding = binding_parse(&scratch, scan->kind, namespace, item);
        if (scan->wanted(scan->context, &binding))
            *VEC_PUSH(scan->arena, &scan->kept) =
                binding_parse(scan->arena, scan->kind, namespace, item);
    }
    arena_free(&scratch);
    return true;
}

static void end_bindings(void *context, const struct reply *failure)
{
    struct binding_scan *scan = context;
    if (failure && reply_is(failure, 403))
        scan->problem =
            arena_printf(scan->arena, "you may not list %s", kind_info(scan->kind)->plural);
    else if (failure)
        scan->problem = error_text(scan->arena, &failure->error);
}

static void fetch_roles(struct cluster *cluster, struct rbac *rbac)
{
    struct arena *arena = cluster->arena;
    struct lookups roles = {0};

    for (size_t i = 0; i < rbac->bindings.count; i++) {
        const struct binding *binding = rbac->bindings.items[i];
        lookups_add(arena, &roles, binding->role_kind,
                    binding->role_kind == KIND_ROLE ? binding->namespace : NULL,
                    binding->role_name);
    }
    cluster_fetch(cluster, &roles, &(struct object_listings){0});
    for (size_t i = 0; i < roles.count; i++) {
        const struct lookup *lookup = roles.items[i];
        if (lookup->outcome == LOOKUP_FOUND) {
            rbac_add_role(arena, rbac, lookup->namespace,
                          role_parse(arena, lookup->kind, lookup->object));
        } else if (lookup->outcome != LOOKUP_ABSENT) {
            rbac->problem = text_or(rbac->problem, lookup->problem);
            rbac_add_role(arena, rbac, lookup->namespace,
                          (struct role){.kind = lookup->kind,
                                        .name = lookup->name,
                                        .incomplete = lookup->problem});
        }
    }
}

const struct rbac *bindings_read(void *self, bool (*wanted)(void *, const struct binding *),
                                 void *context)
{
    struct cluster *cluster = self;
    struct arena *arena = cluster->arena;
    struct rbac *rbac = arena_alloc(arena, sizeof *rbac);
    struct binding_scan scans[] = {
        {.arena = arena, .kind = KIND_CLUSTER_ROLE_BINDING, .wanted = wanted, .context = context},
        {.arena = arena, .kind = KIND_ROLE_BINDING, .wanted = wanted, .context = context}};

    for (size_t i = 0; i < COUNT_OF(scans); i++)
        pager_start(arena, cluster->client,
                    &(struct listing){.path = kind_path(arena, scans[i].kind, NULL, NULL),
                                      .page_size = BINDINGS_A_PAGE,
                                      .page = take_bindings,
                                      .done = end_bindings,
                                      .context = &scans[i]});
    client_wait(cluster->client);
    for (size_t i = 0; i < COUNT_OF(scans); i++) {
        rbac->problem = text_or(rbac->problem, scans[i].problem);
        VEC_EACH (const struct binding, binding, &scans[i].kept)
            rbac_add_binding(arena, rbac, *binding);
    }
    fetch_roles(cluster, rbac);
    return rbac;
}
