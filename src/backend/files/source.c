/* The two seams over the files. */
#include "checked.h"

#include <string.h>

static struct entry *workload_in_force(struct manifests *manifests, const struct search *search,
                                       struct identity *identity)
{
    VEC_EACH (struct entry *const, version, &identity->versions)
        if (identity->versions.count > 1 && (*version)->text &&
            search_component_of(manifests, search, entry_tree(manifests, *version)))
            return identity_consult(manifests, identity);
    return identity_peek(identity);
}

static void search_files(void *self, struct search *search)
{
    struct manifests *manifests = self;

    /* Here -n is only the default namespace: a gate must not pass what it was shown. */
    VEC_EACH (struct identity *const, identity, &manifests->workloads) {
        struct entry *entry = workload_in_force(manifests, search, *identity);
        if (entry->text)
            search->visit(search->context, entry->kind, entry_tree(manifests, entry),
                          entry_location(entry));
    }
    if (!manifests->reviewed)
        relevance_review(manifests, search);
    manifests->reviewed = true;
    diagnostics_merge(manifests->results, &search->diagnostics, &manifests->diagnostics);
    VEC_EACH (struct notice *const, notice, &manifests->notices)
        if (!(*notice)->component || search_covers(search, (*notice)->component))
            diagnostics_merge(manifests->results, &search->diagnostics,
                              &(struct diagnostics){&(*notice)->diagnostic, 1, 1});
}

static void look_up(struct manifests *manifests, struct lookup *lookup)
{
    struct identity *identity =
        map_get(&manifests->index,
                store_key_of(manifests->results, lookup->kind, lookup->namespace, lookup->name));
    struct entry *entry = identity ? identity_consult(manifests, identity) : NULL;

    lookup->object = entry && !entry->problem ? entry_tree(manifests, entry) : NULL;
    lookup->outcome = lookup->object ? LOOKUP_FOUND : LOOKUP_UNSEEN;
    if (lookup->object)
        lookup->location = entry_location(entry);
    else
        lookup->problem = text_or(entry ? entry->problem : NULL, "it is not in the files");
}

static bool is_listed_as(const struct entry *entry, struct resource resource)
{
    if (entry->type == ENTRY_OBJECT)
        return resource_equal(resource, (struct resource){kind_info(entry->kind)->group,
                                                          kind_info(entry->kind)->plural, ""});
    return entry->type == ENTRY_POD
               ? resource_equal(resource, (struct resource){"", "pods", ""})
               : entry->type == ENTRY_NODE_GROUP && resource_equal(resource, *entry->resource);
}

static bool selects(struct arena *scratch, const char *selector, const cJSON *object,
                    const char *(*value_of)(const cJSON *, const char *))
{
    if (!selector)
        return true;
    size_t length = strcspn(selector, "=");
    const char *value = value_of(object, arena_strndup(scratch, selector, length));
    return selector[length] ? text_equal(value, selector + length + 1) : value != NULL;
}

static void visit_if_selected(const struct entry *entry, const struct object_listing *listing)
{
    if (!entry->text || entry->problem || !is_listed_as(entry, listing->resource))
        return;
    struct arena scratch = {0};
    const cJSON *object = entry_parse(&scratch, entry);
    if ((!listing->namespace || text_equal(listing->namespace, object_namespace(object))) &&
        selects(&scratch, listing->label_selector, object, object_label) &&
        selects(&scratch, listing->field_selector, object, json_string))
        listing->visit(listing->context, object);
    arena_free(&scratch);
}

/* Every version is listed, so what any of them needs is needed. */
static void list(const struct manifests *manifests, struct object_listing *listing)
{
    const struct identities *lists[] = {&manifests->roles, &manifests->bindings,
                                        &manifests->others};

    for (size_t i = 0; i < COUNT_OF(lists); i++)
        VEC_EACH (struct identity *const, identity, lists[i])
            VEC_EACH (struct entry *const, entry, &(*identity)->versions)
                visit_if_selected(*entry, listing);
    listing->outcome = LOOKUP_FOUND;
}

static void fetch(void *self, const struct lookups *lookups, const struct object_listings *listings)
{
    for (size_t i = 0; lookups && i < lookups->count; i++)
        if (lookups->items[i]->outcome == LOOKUP_PENDING)
            look_up(self, lookups->items[i]);
    for (size_t i = 0; listings && i < listings->count; i++)
        if (listings->items[i]->outcome == LOOKUP_PENDING)
            list(self, listings->items[i]);
}

static const struct discovery *discovery(void *self)
{
    return &((const struct manifests *)self)->discovery;
}

static const char *caller(void *self)
{
    (void)self;
    return NULL;
}

static const struct error *failure(void *self)
{
    return ((const struct manifests *)self)->failure;
}

void source_open(struct manifests *manifests, struct source *source, struct authorizer *authorizer)
{
    *source = (struct source){.self = manifests,
                              .search = search_files,
                              .fetch = fetch,
                              .discovery = discovery,
                              .read_rbac = store_grants_read,
                              .caller = caller,
                              .failure = failure};
    *authorizer =
        (struct authorizer){.self = manifests, .ask = store_grants_ask, .hears_only_rbac = true};
}
