/* Reading objects by name, and listing any resource. What fails here fails alone. */
#include "live.h"

#include "drarbac/base/buf.h"
#include "drarbac/kube/pager.h"

enum { OBJECTS_A_PAGE = 200 };

struct pending_lookup {
    struct arena *arena;
    struct lookup *lookup;
};

struct pending_listing {
    struct arena *arena;
    struct object_listing *listing;
};

static void take_object(void *context, const struct reply *reply)
{
    const struct pending_lookup *pending = context;
    struct lookup *lookup = pending->lookup;
    struct error error = reply->error;

    if (reply->ok && object_is_sound(lookup->kind, reply->json, &error)) {
        lookup->outcome = LOOKUP_FOUND;
        lookup->object = json_copy(pending->arena, reply->json);
    } else if (reply_is(reply, 404)) {
        lookup->outcome = LOOKUP_ABSENT;
        lookup->problem = "it does not exist";
    } else if (reply_is(reply, 403)) {
        lookup->outcome = LOOKUP_UNSEEN;
        lookup->problem =
            arena_printf(pending->arena, "you may not get %s", kind_info(lookup->kind)->plural);
    } else {
        lookup->outcome = LOOKUP_FAILED;
        lookup->problem = error_text(pending->arena, &error);
    }
}

static void start_lookup(struct cluster *cluster, struct arena *scratch, struct lookup *lookup)
{
    struct pending_lookup *pending = arena_alloc(scratch, sizeof *pending);

    *pending = (struct pending_lookup){cluster->arena, lookup};
    client_submit(
        cluster->client,
        &(struct request){.path = kind_path(scratch, lookup->kind, lookup->namespace, lookup->name),
                          .optional = true,
                          .done = take_object,
                          .context = pending});
}

static bool take_page(void *context, const cJSON *page, bool more)
{
    const struct pending_listing *pending = context;
    const cJSON *items = json_array(page, "items");
    const cJSON *item;

    (void)more;
    cJSON_ArrayForEach (item, items)
        pending->listing->visit(pending->listing->context, item);
    return true;
}

static void mark_unserved(struct arena *arena, struct object_listing *listing)
{
    listing->outcome = LOOKUP_ABSENT;
    listing->problem = arena_printf(arena, "the cluster does not serve %s",
                                    resource_text(arena, listing->resource));
}

static void end_listing(void *context, const struct reply *failure)
{
    const struct pending_listing *pending = context;
    struct arena *arena = pending->arena;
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
}

/* NULL if discovery does not list the resource. */
static const char *preferred_version(const struct discovery *discovery, struct resource resource)
{
    if (!*resource.group)
        return "v1";
    VEC_EACH (const struct served_resource, served, &discovery->resources)
        if (resource_equal(served->resource, resource))
            return served->version;
    return NULL;
}

static const char *listing_path(struct arena *arena, const struct object_listing *listing,
                                const char *version)
{
    struct buf path = {0};

    buf_add(&path, collection_path(arena, listing->resource, version, listing->namespace));
    if (listing->label_selector)
        buf_printf(&path, "?labelSelector=%s", client_escape(arena, listing->label_selector));
    if (listing->field_selector)
        buf_printf(&path, "%cfieldSelector=%s", listing->label_selector ? '&' : '?',
                   client_escape(arena, listing->field_selector));
    return buf_take(&path, arena);
}

static void start_listing(struct cluster *cluster, struct arena *scratch,
                          struct object_listing *listing)
{
    const struct discovery *discovery = discover_wait(cluster);
    const char *version = preferred_version(discovery, listing->resource);

    if (version) {
        struct pending_listing *pending = arena_alloc(scratch, sizeof *pending);
        *pending = (struct pending_listing){cluster->arena, listing};
        pager_start(scratch, cluster->client,
                    &(struct listing){.path = listing_path(scratch, listing, version),
                                      .page_size = OBJECTS_A_PAGE,
                                      .optional = true,
                                      .page = take_page,
                                      .done = end_listing,
                                      .context = pending});
    } else if (discovery_serves(discovery, listing->resource, NULL) == SERVING_NO) {
        mark_unserved(cluster->arena, listing);
    } else {
        listing->outcome = LOOKUP_FAILED;
        listing->problem = discovery->problem;
    }
}

void cluster_fetch(void *self, const struct lookups *lookups,
                   const struct object_listings *listings)
{
    struct cluster *cluster = self;
    struct arena scratch = {0};

    for (size_t i = 0; i < listings->count; i++)
        if (listings->items[i]->outcome == LOOKUP_PENDING)
            start_listing(cluster, &scratch, listings->items[i]);
    for (size_t i = 0; i < lookups->count; i++)
        if (lookups->items[i]->outcome == LOOKUP_PENDING)
            start_lookup(cluster, &scratch, lookups->items[i]);
    client_wait(cluster->client);
    arena_free(&scratch);
}
