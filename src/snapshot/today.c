/* Reading a baseline's cluster, each thing once. */
#include "today.h"

#include "drarbac/workload/own_build.h"
#include "drarbac/workload/recognise.h"

struct baseline *baseline_new(struct arena *arena, struct source cluster,
                              const struct catalog *catalog, const char *namespace)
{
    struct baseline *baseline = arena_alloc(arena, sizeof *baseline);

    *baseline = (struct baseline){
        .arena = arena, .cluster = cluster, .catalog = catalog, .namespace = namespace};
    return baseline;
}

const char *identity_key(struct arena *arena, const char *kind, const char *namespace,
                         const char *name)
{
    return arena_printf(arena, "%s %s/%s", kind, text_or(namespace, ""), name);
}

cJSON *held_tree(struct arena *arena, const struct held_object *held)
{
    return json_adopt(arena, must_allocate(cJSON_Parse(held->text)));
}

static struct held_object hold(struct arena *arena, const cJSON *object)
{
    return (struct held_object){.namespace = arena_strdup(arena, object_namespace(object)),
                                .name = arena_strdup(arena, object_name(object)),
                                .keepers = keepers_of_object(arena, object),
                                .text = json_compact(arena, object)};
}

static void hold_workload(void *context, enum kind kind, const cJSON *workload,
                          struct location location)
{
    struct baseline *baseline = context;

    (void)location;
    if (!workload_is_of_interest(baseline->catalog, workload) &&
        !workload_may_be_own_build(baseline->catalog, workload))
        return;
    struct held_object held = hold(baseline->arena, workload);
    held.kind = kind;
    *VEC_PUSH(baseline->arena, &baseline->workloads) = held;
}

void today_search(struct baseline *baseline, const struct search *wanted)
{
    const struct source *source = &baseline->cluster;
    struct search *search = &baseline->search;

    if (baseline->is_searched)
        return;
    baseline->is_searched = true;
    *search = (struct search){.wants_all = wanted->wants_all,
                              .visit = hold_workload,
                              .context = baseline,
                              .lookups = &baseline->lookups,
                              .listings = &baseline->pending};
    VEC_EACH (const char *const, namespace, &wanted->namespaces)
        strings_add(baseline->arena, &search->namespaces,
                    arena_strdup(baseline->arena, *namespace));
    VEC_EACH (const struct component *const, component, &wanted->components)
        *VEC_PUSH(baseline->arena, &search->components) = *component;
    source->search(source->self, search);
}

const struct lookup *today_look_up(struct baseline *baseline, enum kind kind, const char *namespace,
                                   const char *name)
{
    struct arena *arena = baseline->arena;
    const struct lookup *known = lookups_find(&baseline->lookups, kind, namespace, name);

    return known ? known
                 : lookups_add(arena, &baseline->lookups, kind, arena_strdup(arena, namespace),
                               arena_strdup(arena, name));
}

static void hold_listed(void *context, const cJSON *object)
{
    struct held_listing *held = context;
    struct arena *arena = held->baseline->arena;

    *VEC_PUSH(arena, &held->objects) = hold(arena, object);
}

const struct held_listing *today_list(struct baseline *baseline,
                                      const struct object_listing *wanted)
{
    struct arena *arena = baseline->arena;
    const char *resource = resource_text(arena, wanted->resource);
    const char *key =
        arena_printf(arena, "%s %s %s %s", resource, text_or(wanted->namespace, ""),
                     text_or(wanted->label_selector, ""), text_or(wanted->field_selector, ""));
    struct held_listing *held = map_get(&baseline->listings, key);

    if (held)
        return held;
    held = arena_alloc(arena, sizeof *held);
    *held = (struct held_listing){
        .baseline = baseline,
        .listing = {.resource = resource_parse(arena, resource),
                    .namespace = arena_strdup(arena, wanted->namespace),
                    .label_selector = arena_strdup(arena, wanted->label_selector),
                    .field_selector = arena_strdup(arena, wanted->field_selector),
                    .from_cache = wanted->from_cache,
                    .visit = hold_listed,
                    .context = held}};
    map_put(arena, &baseline->listings, key, held);
    *VEC_PUSH(arena, &baseline->pending) = &held->listing;
    return held;
}

void today_fetch(struct baseline *baseline)
{
    const struct source *source = &baseline->cluster;

    source->fetch(source->self, &baseline->lookups, &baseline->pending);
    baseline->pending.count = 0;
}

const struct discovery *today_discovery(struct baseline *baseline)
{
    const struct source *source = &baseline->cluster;
    return source->discovery(source->self);
}

const struct error *today_failure(struct baseline *baseline)
{
    const struct source *source = &baseline->cluster;
    return source->failure(source->self);
}

/* A cluster may have very many bindings, so they are kept parsed, without their text. */
struct binding_listing {
    struct baseline *baseline;
    enum kind kind;
    struct object_listing listing;
};

static void hold_binding(void *context, const cJSON *object)
{
    const struct binding_listing *from = context;
    struct baseline *baseline = from->baseline;
    struct arena *arena = baseline->arena;
    const char *namespace = object_namespace(object);

    if (today_binding(baseline, from->kind, namespace, object_name(object)))
        return;
    struct held_binding *held = arena_alloc(arena, sizeof *held);
    *held = (struct held_binding){binding_parse(arena, from->kind, namespace, object),
                                  keepers_of_object(arena, object)};
    *VEC_PUSH(arena, &baseline->bindings) = held;
    map_put(arena, &baseline->binding_index,
            identity_key(arena, kind_info(from->kind)->name, namespace, held->binding.name), held);
}

static void *find_by_identity(const struct map *map, enum kind kind, const char *namespace,
                              const char *name)
{
    struct arena scratch = {0};
    void *found = map_get(map, identity_key(&scratch, kind_info(kind)->name, namespace, name));

    arena_free(&scratch);
    return found;
}

static const struct object_listing *list_bindings(struct baseline *baseline, enum kind kind,
                                                  const char *namespace)
{
    struct arena *arena = baseline->arena;
    struct binding_listing *from =
        find_by_identity(&baseline->binding_listings, kind, namespace, "");

    if (from)
        return &from->listing;
    from = arena_alloc(arena, sizeof *from);
    *from = (struct binding_listing){baseline,
                                     kind,
                                     {.resource = {RBAC_GROUP, kind_info(kind)->plural, ""},
                                      .namespace = arena_strdup(arena, namespace),
                                      .visit = hold_binding,
                                      .context = from}};
    map_put(arena, &baseline->binding_listings,
            identity_key(arena, kind_info(kind)->name, namespace, ""), from);
    *VEC_PUSH(arena, &baseline->pending) = &from->listing;
    return &from->listing;
}

void today_read_bindings(struct baseline *baseline, const struct strings *namespaces)
{
    const struct object_listing *everywhere = list_bindings(baseline, KIND_ROLE_BINDING, NULL);

    list_bindings(baseline, KIND_CLUSTER_ROLE_BINDING, NULL);
    today_fetch(baseline);
    if (everywhere->outcome != LOOKUP_UNSEEN)
        return;
    VEC_EACH (const char *const, namespace, namespaces)
        list_bindings(baseline, KIND_ROLE_BINDING, *namespace);
    today_fetch(baseline);
}

const char *today_unseen_bindings(const struct baseline *baseline, enum kind kind,
                                  const char *namespace)
{
    const struct map *listings = &baseline->binding_listings;
    const struct binding_listing *from = find_by_identity(listings, kind, namespace, "");

    from = from ? from : find_by_identity(listings, kind, NULL, "");
    return from->listing.outcome == LOOKUP_FOUND
               ? NULL
               : text_or(from->listing.problem, "the bindings were not read");
}

const struct held_binding *today_binding(const struct baseline *baseline, enum kind kind,
                                         const char *namespace, const char *name)
{
    return find_by_identity(&baseline->binding_index, kind, namespace, name);
}
