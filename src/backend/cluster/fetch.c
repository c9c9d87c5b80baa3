/* Reading objects by name, and listing any resource. What fails here fails alone. */
#include "batch.h"
#include "live.h"

#include "drarbac/kube/pager.h"

#include <stdlib.h>

enum { OBJECTS_A_PAGE = 500 };

/* Reading under way, and what it will start next. */
struct fetch {
    struct batch batch;
    struct cluster *cluster;
    struct arena scratch;
    const struct lookups *lookups;
    const struct object_listings *listings;
    size_t next_lookup;
    size_t next_listing;
};

struct pending_lookup {
    struct fetch *fetch;
    struct lookup *lookup;
    bool optional;
};

struct pending_listing {
    struct fetch *fetch;
    struct object_listing *listing;
};

static void submit_lookup(struct pending_lookup *pending);

static void read_lookup(struct arena *arena, const struct reply *reply, struct lookup *lookup)
{
    struct error error = reply->error;

    if (reply->ok && object_is_sound(lookup->kind, reply->json, &error)) {
        lookup->outcome = LOOKUP_FOUND;
        lookup->object = json_copy(arena, reply->json);
    } else if (reply_is(reply, 404)) {
        lookup->outcome = LOOKUP_ABSENT;
        lookup->problem = "it does not exist";
    } else if (reply_is(reply, 403)) {
        lookup->outcome = LOOKUP_UNSEEN;
        lookup->problem =
            arena_printf(arena, "you may not get %s", kind_info(lookup->kind)->plural);
    } else {
        lookup->outcome = LOOKUP_FAILED;
        lookup->problem = error_text(arena, &error);
    }
}

static void end_lookup(void *context, const struct reply *reply)
{
    struct pending_lookup *pending = context;

    /* Only a request that may break the client has its login renewed. */
    if (reply->status == 401 && pending->optional) {
        pending->optional = false;
        submit_lookup(pending);
        return;
    }
    read_lookup(pending->fetch->cluster->arena, reply, pending->lookup);
    batch_task_ended(&pending->fetch->batch);
}

static void submit_lookup(struct pending_lookup *pending)
{
    struct fetch *fetch = pending->fetch;
    const struct lookup *lookup = pending->lookup;

    client_submit(fetch->cluster->client,
                  &(struct request){.path = kind_path(&fetch->scratch, lookup->kind,
                                                      lookup->namespace, lookup->name),
                                    .optional = pending->optional,
                                    .done = end_lookup,
                                    .context = pending});
}

static bool start_lookup(struct fetch *fetch, struct lookup *lookup)
{
    if (lookup->outcome != LOOKUP_PENDING)
        return false;
    struct pending_lookup *pending = arena_alloc(&fetch->scratch, sizeof *pending);
    *pending = (struct pending_lookup){fetch, lookup, true};
    submit_lookup(pending);
    return true;
}

/* KIND_COUNT if it is none of the kinds that are read. */
static enum kind kind_of(struct resource resource)
{
    int kind = 0;

    for (; kind < KIND_COUNT; kind++) {
        const struct kind_info *info = kind_info((enum kind)kind);
        if (resource_equal(resource, (struct resource){info->group, info->plural, ""}))
            break;
    }
    return (enum kind)kind;
}

/* Every cluster serves the core group and the kinds that are read, at v1. */
static bool needs_discovery(struct resource resource)
{
    return *resource.group && kind_of(resource) == KIND_COUNT;
}

static bool take_object(void *context, const cJSON *object, struct error *error)
{
    const struct pending_listing *pending = context;
    enum kind kind = kind_of(pending->listing->resource);

    if (kind != KIND_COUNT && !object_is_sound(kind, object, error))
        return false;
    /* Whatever else its shape, a real object has a name. One without was damaged on the way. */
    if (!object_name(object)) {
        error_set(error, "the server's answer for %s is malformed: an object has no name",
                  pending->listing->resource.name);
        return FAIL_HINT(error, "check any proxy on the way, and try again");
    }
    pending->listing->visit(pending->listing->context, object);
    return true;
}

static void end_listing(void *context, const struct reply *failure)
{
    const struct pending_listing *pending = context;
    struct arena *arena = pending->fetch->cluster->arena;
    struct object_listing *listing = pending->listing;

    if (!failure) {
        listing->outcome = LOOKUP_FOUND;
    } else if (reply_is(failure, 403)) {
        listing->outcome = LOOKUP_UNSEEN;
        listing->problem =
            arena_printf(arena, "you may not list %s%s%s", resource_text(arena, listing->resource),
                         listing->namespace ? " in " : "", text_or(listing->namespace, ""));
    } else {
        listing->outcome = LOOKUP_FAILED;
        listing->problem = error_text(arena, &failure->error);
    }
    batch_task_ended(&pending->fetch->batch);
}

/* NULL if discovery does not list the resource. */
static const char *preferred_version(const struct discovery *discovery, struct resource resource)
{
    if (!needs_discovery(resource))
        return "v1";
    VEC_EACH (const struct served_resource, served, &discovery->resources)
        if (resource_equal(served->resource, resource))
            return served->version;
    return NULL;
}

static const char *listing_path(struct arena *arena, const struct object_listing *listing,
                                const char *version)
{
    const char *path = collection_path(arena, listing->resource, version, listing->namespace);
    struct strings query = {0};

    if (listing->label_selector)
        strings_add(
            arena, &query,
            arena_printf(arena, "labelSelector=%s", client_escape(arena, listing->label_selector)));
    if (listing->field_selector)
        strings_add(
            arena, &query,
            arena_printf(arena, "fieldSelector=%s", client_escape(arena, listing->field_selector)));
    if (listing->from_cache)
        strings_add(arena, &query, "resourceVersion=0");
    return query.count > 0 ? arena_printf(arena, "%s?%s", path, strings_join(arena, &query, "&"))
                           : path;
}

static bool start_listing(struct fetch *fetch, struct object_listing *listing)
{
    struct cluster *cluster = fetch->cluster;
    const char *version = preferred_version(&cluster->discovery, listing->resource);

    if (listing->outcome != LOOKUP_PENDING)
        return false;
    if (version) {
        struct pending_listing *pending = arena_alloc(&fetch->scratch, sizeof *pending);
        *pending = (struct pending_listing){fetch, listing};
        pager_start(&fetch->scratch, cluster->client,
                    &(struct listing){.path = listing_path(&fetch->scratch, listing, version),
                                      .page_size = OBJECTS_A_PAGE,
                                      .optional = true,
                                      .take_object = take_object,
                                      .done = end_listing,
                                      .context = pending});
    } else if (discovery_serves(&cluster->discovery, listing->resource, NULL) == SERVING_NO) {
        listing->outcome = LOOKUP_ABSENT;
        listing->problem = arena_printf(cluster->arena, "the cluster does not serve %s",
                                        resource_text(cluster->arena, listing->resource));
    } else {
        listing->outcome = LOOKUP_FAILED;
        listing->problem = cluster->discovery.problem;
    }
    return version != NULL;
}

static bool start_next(void *context)
{
    struct fetch *fetch = context;

    while (fetch->next_listing < fetch->listings->count)
        if (start_listing(fetch, fetch->listings->items[fetch->next_listing++]))
            return true;
    while (fetch->next_lookup < fetch->lookups->count)
        if (start_lookup(fetch, fetch->lookups->items[fetch->next_lookup++]))
            return true;
    return false;
}

struct fetch *fetch_begin(struct cluster *cluster, const struct lookups *lookups,
                          const struct object_listings *listings)
{
    struct fetch *fetch = must_allocate(malloc(sizeof *fetch));

    *fetch = (struct fetch){.batch = {.start_next = start_next, .context = fetch},
                            .cluster = cluster,
                            .lookups = lookups,
                            .listings = listings};
    batch_fill(&fetch->batch);
    return fetch;
}

void fetch_added(struct fetch *fetch)
{
    batch_fill(&fetch->batch);
}

void fetch_finish(struct fetch *fetch)
{
    client_wait(fetch->cluster->client);
    arena_free(&fetch->scratch);
    free(fetch);
}

void cluster_fetch(void *self, const struct lookups *lookups,
                   const struct object_listings *listings)
{
    struct cluster *cluster = self;

    for (size_t i = 0; i < listings->count; i++)
        if (needs_discovery(listings->items[i]->resource))
            discover_wait(cluster);
    fetch_finish(fetch_begin(cluster, lookups, listings));
}
