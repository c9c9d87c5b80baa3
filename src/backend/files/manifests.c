/* The objects that the files hold, and the two seams over them. */
#include "store.h"

#include "drarbac/rbac/evaluator.h"

#include <string.h>

const char *store_identity(struct arena *arena, enum kind kind, const char *namespace,
                           const char *name)
{
    return arena_printf(arena, "%d/%s/%s", kind, kind_info(kind)->namespaced ? namespace : "",
                        name);
}

struct input *store_add_input(struct manifests *manifests, const char *name)
{
    struct input *input = arena_alloc(manifests->arena, sizeof *input);
    *input = (struct input){.name = arena_strdup(manifests->arena, name),
                            .namespace = manifests->namespace};
    return *VEC_PUSH(manifests->arena, &manifests->inputs) = input;
}

void store_put(struct manifests *manifests, struct entry entry)
{
    struct entry *kept = arena_alloc(manifests->arena, sizeof *kept);
    *kept = entry;
    *VEC_PUSH(manifests->arena, &manifests->entries) = kept;
}

void manifests_observe(struct manifests *manifests, struct manifests_observer observer)
{
    manifests->observer = observer;
}

struct diagnostic *manifests_add_diagnostic(struct manifests *manifests,
                                            const struct component *component,
                                            enum diagnostic_id id, const char *format, ...)
{
    struct notice *notice = arena_alloc(manifests->arena, sizeof *notice);
    va_list arguments;

    va_start(arguments, format);
    *notice = (struct notice){
        component, {.id = id, .message = arena_vprintf(manifests->arena, format, arguments)}};
    va_end(arguments);
    *VEC_PUSH(manifests->arena, &manifests->notices) = notice;
    return &notice->diagnostic;
}

static struct location entry_location(const struct entry *entry)
{
    return (struct location){entry->input->name, entry->line};
}

static void delete_objects(void *pointer)
{
    const struct manifests *manifests = pointer;
    for (size_t i = 0; i < manifests->entries.count; i++)
        cJSON_Delete(manifests->entries.items[i]->object);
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

static bool is_checked(const struct search *search, const struct component *component)
{
    for (size_t i = 0; i < search->components.count; i++)
        if (search->components.items[i] == component)
            return true;
    return !component || search->components.count == 0;
}

static void search_files(void *self, struct search *search)
{
    const struct manifests *manifests = self;

    VEC_EACH (struct entry *const, each, &manifests->entries) {
        const struct entry *entry = *each;
        /* Here -n is only the default namespace: a gate must not pass what it was shown. */
        if (entry->object && kind_is_workload(entry->kind) &&
            map_get(&manifests->index, entry->identity) == entry)
            search->visit(search->context, entry->kind, entry->object, entry_location(entry));
    }
    VEC_EACH (struct notice *const, notice, &manifests->notices)
        if (is_checked(search, (*notice)->component))
            diagnostics_merge(manifests->arena, &search->diagnostics,
                              &(struct diagnostics){&(*notice)->diagnostic, 1, 1});
}

static void fetch(void *self, const struct lookups *lookups, const struct object_listings *listings)
{
    const struct manifests *manifests = self;

    for (size_t i = 0; listings && i < listings->count; i++)
        if (listings->items[i]->outcome == LOOKUP_PENDING)
            listed_serve(manifests, listings->items[i]);
    for (size_t i = 0; lookups && i < lookups->count; i++) {
        struct lookup *lookup = lookups->items[i];
        if (lookup->outcome != LOOKUP_PENDING)
            continue;
        const struct entry *entry =
            map_get(&manifests->index, store_identity(manifests->arena, lookup->kind,
                                                      lookup->namespace, lookup->name));
        lookup->object = entry ? entry->object : NULL;
        lookup->location = lookup->object ? entry_location(entry) : (struct location){0};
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

static void add_named(struct manifests *manifests, const char *group, const char *path)
{
    struct arena *arena = manifests->arena;
    const char *key = arena_printf(arena, "%s %s", group, path);
    size_t length = strcspn(path, "/");

    if (map_get(&manifests->named, key))
        return;
    map_put(arena, &manifests->named, key, manifests);
    *VEC_PUSH(arena, &manifests->discovery.named) = (struct resource){
        group, arena_strndup(arena, path, length), path + length + (path[length] == '/')};
}

static void add_entry(struct manifests *manifests, const struct entry *entry)
{
    struct arena *arena = manifests->arena;
    const char *namespace = object_namespace(entry->object);

    if (entry->kind == KIND_ROLE || entry->kind == KIND_CLUSTER_ROLE) {
        struct role role = role_parse(arena, entry->kind, entry->object);
        role.location = entry_location(entry);
        VEC_EACH (const struct rule, rule, &role.rules)
            VEC_EACH (const char *const, group, &rule->groups)
                VEC_EACH (const char *const, path, &rule->resources)
                    add_named(manifests, *group, *path);
        rbac_add_role(arena, &manifests->rbac, namespace, role);
    } else if (entry->kind == KIND_ROLE_BINDING || entry->kind == KIND_CLUSTER_ROLE_BINDING) {
        struct binding binding = binding_parse(arena, entry->kind, namespace, entry->object);
        binding.location = entry_location(entry);
        rbac_add_binding(arena, &manifests->rbac, binding);
    } else if (entry->kind == KIND_COUNT && !entry->object) {
        add_named(manifests, entry->resource.group, entry->resource.name);
    }
}

static bool check_inputs(const struct manifests *manifests, struct error *error)
{
    bool has_content = false;

    VEC_EACH (struct input *const, input, &manifests->inputs) {
        has_content |= (*input)->objects_seen > 0;
        if ((*input)->fault && !input_is_excluded(manifests, *input)) {
            *error = *(*input)->fault;
            return false;
        }
    }
    VEC_EACH (struct notice *const, notice, &manifests->notices)
        has_content |= diagnostic_kind(&(*notice)->diagnostic) == DIAGNOSTIC_KIND_UNKNOWN;
    if (has_content)
        return true;
    error_set(error, "the files hold no Kubernetes object");
    return FAIL_HINT(error, "-f takes rendered manifests, such as helm template prints");
}

bool manifests_finish(struct manifests *manifests, struct source *source,
                      struct authorizer *authorizer, struct error *error)
{
    struct arena *arena = manifests->arena;

    if (!check_inputs(manifests, error))
        return false;
    VEC_EACH (struct entry *const, entry, &manifests->entries)
        if (!input_is_excluded(manifests, (*entry)->input))
            map_put(arena, &manifests->index, (*entry)->identity, *entry);
    VEC_EACH (struct entry *const, entry, &manifests->entries)
        if (map_get(&manifests->index, (*entry)->identity) == *entry)
            add_entry(manifests, *entry);
    evaluator_prepare(arena, &manifests->rbac);

    *source = (struct source){.self = manifests,
                              .search = search_files,
                              .fetch = fetch,
                              .discovery = discovery,
                              .read_rbac = read_rbac,
                              .caller = caller,
                              .failure = failure};
    *authorizer = (struct authorizer){.self = manifests, .ask = ask, .hears_only_rbac = true};
    return true;
}
