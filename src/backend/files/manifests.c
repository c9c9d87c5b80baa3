/* The objects that the files hold, and the two seams over them. */
#include "store.h"

#include "drarbac/rbac/evaluator.h"

static const char *identity(struct arena *arena, enum kind kind, const char *namespace,
                            const char *name)
{
    return arena_printf(arena, "%d/%s/%s", kind, kind_info(kind)->namespaced ? namespace : "",
                        name);
}

void store_put(struct manifests *manifests, enum kind kind, const char *namespace, const char *name,
               cJSON *object)
{
    struct arena *arena = manifests->arena;
    const char *key = identity(arena, kind, namespace, name);
    struct stored *stored = map_get(&manifests->index, key);

    if (!stored) {
        stored = arena_alloc(arena, sizeof *stored);
        map_put(arena, &manifests->index, key, stored);
        *VEC_PUSH(arena, &manifests->stored) = stored;
    }
    cJSON_Delete(stored->object);
    *stored = (struct stored){kind, object};
}

static void delete_objects(void *pointer)
{
    const struct manifests *manifests = pointer;
    for (size_t i = 0; i < manifests->stored.count; i++)
        cJSON_Delete(manifests->stored.items[i]->object);
}

struct manifests *manifests_new(struct arena *arena, const struct catalog *catalog,
                                const char *namespace)
{
    struct manifests *manifests = arena_alloc(arena, sizeof *manifests);
    *manifests = (struct manifests){.arena = arena,
                                    .catalog = catalog,
                                    .namespace = namespace,
                                    .discovery = discovery_assume(arena, catalog)};
    arena_defer(arena, delete_objects, manifests);
    return manifests;
}

static void search_files(void *self, struct search *search)
{
    const struct manifests *manifests = self;

    for (size_t i = 0; i < manifests->stored.count; i++) {
        const struct stored *stored = manifests->stored.items[i];
        /* Here -n is only the default namespace: a gate must not pass what it was shown. */
        if (stored->object && kind_is_workload(stored->kind))
            search->visit(search->context, stored->kind, stored->object, (struct location){0});
    }
}

static void fetch(void *self, const struct lookups *lookups, const struct object_listings *listings)
{
    const struct manifests *manifests = self;

    (void)listings;
    for (size_t i = 0; i < lookups->count; i++) {
        struct lookup *lookup = lookups->items[i];
        const struct stored *stored =
            map_get(&manifests->index,
                    identity(manifests->arena, lookup->kind, lookup->namespace, lookup->name));
        lookup->object = stored ? stored->object : NULL;
        lookup->outcome = lookup->object ? LOOKUP_FOUND : LOOKUP_UNSEEN;
        lookup->problem = lookup->object ? NULL : "it is not in the files";
    }
}

static const struct discovery *discovery(void *self)
{
    return &((const struct manifests *)self)->discovery;
}

static const struct rbac *read_rbac(void *self, bool (*wanted)(void *, const struct binding *),
                                    void *context)
{
    (void)wanted;
    (void)context;
    return &((const struct manifests *)self)->rbac;
}

static const char *caller(void *self)
{
    (void)self;
    return NULL;
}

static const struct error *failure(void *self)
{
    (void)self;
    return NULL;
}

static void ask(void *self, struct review *const *reviews, size_t count)
{
    const struct manifests *manifests = self;
    for (size_t i = 0; i < count; i++)
        evaluator_answer(manifests->arena, &manifests->rbac, reviews[i]);
}

static void add_role(struct manifests *manifests, const struct stored *stored,
                     const struct strings *known_groups)
{
    struct arena *arena = manifests->arena;
    struct role role = role_parse(arena, stored->kind, stored->object);

    VEC_EACH (const struct rule, rule, &role.rules)
        VEC_EACH (const char *const, group, &rule->groups)
            if (strings_have(known_groups, *group))
                *VEC_PUSH(arena, &manifests->discovery.named) = (struct resource){*group, "*", ""};
    rbac_add_role(arena, &manifests->rbac, object_namespace(stored->object), role);
}

bool manifests_finish(struct manifests *manifests, struct source *source,
                      struct authorizer *authorizer, struct error *error)
{
    struct arena *arena = manifests->arena;
    struct strings known_groups = catalog_groups(arena, manifests->catalog);

    if (manifests->objects_seen == 0) {
        error_set(error, "the files hold no Kubernetes object");
        return FAIL_HINT(error, "-f takes rendered manifests, such as helm template prints");
    }
    for (size_t i = 0; i < manifests->stored.count; i++) {
        const struct stored *stored = manifests->stored.items[i];
        if (stored->kind == KIND_ROLE || stored->kind == KIND_CLUSTER_ROLE)
            add_role(manifests, stored, &known_groups);
        else if (stored->kind == KIND_ROLE_BINDING || stored->kind == KIND_CLUSTER_ROLE_BINDING)
            rbac_add_binding(arena, &manifests->rbac,
                             binding_parse(arena, stored->kind, object_namespace(stored->object),
                                           stored->object));
    }
    evaluator_prepare(arena, &manifests->rbac);

    *source = (struct source){.self = manifests,
                              .search = search_files,
                              .fetch = fetch,
                              .discovery = discovery,
                              .read_rbac = read_rbac,
                              .caller = caller,
                              .failure = failure};
    *authorizer = (struct authorizer){.self = manifests, .ask = ask};
    return true;
}
