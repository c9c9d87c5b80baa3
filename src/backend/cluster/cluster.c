#include "live.h"

#include "drarbac/kube/pager.h"

enum { BINDINGS_A_PAGE = 1000 };

bool reply_is(const struct reply *reply, int status)
{
    return reply->status == status && text_equal(json_string(reply->json, "kind"), "Status");
}

const char *kind_path(struct arena *arena, enum kind kind, const char *namespace, const char *name)
{
    const struct kind_info *info = kind_info(kind);
    return arena_printf(arena, "/api%s%s/v1%s%s/%s%s%s", *info->group ? "s/" : "", info->group,
                        namespace ? "/namespaces/" : "",
                        namespace ? client_escape(arena, namespace) : "", info->plural,
                        name ? "/" : "", name ? client_escape(arena, name) : "");
}

static bool refuse_reply(enum kind kind, struct error *error)
{
    error_prefix(error, "the server's answer for %s is malformed", kind_info(kind)->plural);
    return FAIL_HINT(error, "check any proxy on the way, and try again");
}

static bool object_is_sound(enum kind kind, const cJSON *object, struct error *error)
{
    if (object_fault(kind, object, error))
        return refuse_reply(kind, error);
    if (!kind_info(kind)->namespaced || object_namespace(object))
        return true;
    error_set(error, "an object has no namespace");
    return refuse_reply(kind, error);
}

bool page_is_sound(enum kind kind, const cJSON *page, struct error *error)
{
    const char *page_kind = json_string(page, "kind");
    const cJSON *items = json_array(page, "items");
    const cJSON *item;

    if (!text_starts_with(page_kind, kind_info(kind)->name) || !text_ends_with(page_kind, "List")) {
        error_set(error, "it is not a list of them");
        return refuse_reply(kind, error);
    }
    cJSON_ArrayForEach (item, items)
        if (!object_is_sound(kind, item, error))
            return false;
    return true;
}

void cluster_fail(struct cluster *cluster, const struct error *error)
{
    if (!cluster->failure.message[0])
        cluster->failure = *error;
}

struct fetch {
    struct arena *arena;
    struct lookup *lookup;
};

static void take_object(void *context, const struct reply *reply)
{
    const struct fetch *fetch = context;
    struct lookup *lookup = fetch->lookup;
    struct error error = reply->error;

    if (reply->ok && object_is_sound(lookup->kind, reply->json, &error)) {
        lookup->outcome = LOOKUP_FOUND;
        lookup->object = json_copy(fetch->arena, reply->json);
    } else if (reply_is(reply, 404)) {
        lookup->outcome = LOOKUP_ABSENT;
        lookup->problem = "it does not exist";
    } else if (reply_is(reply, 403)) {
        lookup->outcome = LOOKUP_UNSEEN;
        lookup->problem =
            arena_printf(fetch->arena, "you may not get %s", kind_info(lookup->kind)->plural);
    } else {
        lookup->outcome = LOOKUP_FAILED;
        lookup->problem = error_text(fetch->arena, &error);
    }
}

void cluster_fetch(void *self, const struct lookups *lookups,
                   const struct object_listings *listings)
{
    struct cluster *cluster = self;

    (void)listings;
    for (size_t i = 0; i < lookups->count; i++) {
        struct lookup *lookup = lookups->items[i];
        if (lookup->outcome != LOOKUP_PENDING)
            continue;
        struct fetch *fetch = arena_alloc(cluster->arena, sizeof *fetch);
        *fetch = (struct fetch){cluster->arena, lookup};
        client_submit(cluster->client,
                      &(struct request){.path = kind_path(cluster->arena, lookup->kind,
                                                          lookup->namespace, lookup->name),
                                        .done = take_object,
                                        .context = fetch});
    }
    client_wait(cluster->client);
}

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

static const struct rbac *read_rbac(void *self, bool (*wanted)(void *, const struct binding *),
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

static const struct discovery *discovery(void *self)
{
    struct cluster *cluster = self;
    discover_start(cluster);
    client_wait(cluster->client);
    return &cluster->discovery;
}

struct identity {
    struct arena *arena;
    const char *user;
};

static void take_identity(void *context, const struct reply *reply)
{
    struct identity *identity = context;
    if (reply->ok)
        identity->user =
            arena_strdup(identity->arena, json_string(reply->json, "status.userInfo.username"));
}

static const char *caller(void *self)
{
    struct cluster *cluster = self;
    struct identity identity = {.arena = cluster->arena};

    discover_start(cluster);
    client_submit(cluster->client,
                  &(struct request){.method = "POST",
                                    .path = "/apis/authentication.k8s.io/v1/selfsubjectreviews",
                                    .body = "{}",
                                    .done = take_identity,
                                    .context = &identity});
    client_wait(cluster->client);
    return identity.user;
}

static const struct error *failure(void *self)
{
    const struct cluster *cluster = self;
    const struct error *broken = client_failure(cluster->client);
    return broken ? broken : cluster->failure.message[0] ? &cluster->failure : NULL;
}

struct cluster *cluster_new(struct arena *arena, struct client *client,
                            const struct catalog *catalog)
{
    struct cluster *cluster = arena_alloc(arena, sizeof *cluster);
    *cluster = (struct cluster){.arena = arena, .client = client, .catalog = catalog};
    return cluster;
}

struct source cluster_source(struct cluster *cluster)
{
    return (struct source){.self = cluster,
                           .abilities = {.proves_absence = true, .accepts_changes = true},
                           .search = search_run,
                           .fetch = cluster_fetch,
                           .discovery = discovery,
                           .read_rbac = read_rbac,
                           .caller = caller,
                           .failure = failure};
}

struct authorizer cluster_authorizer(struct cluster *cluster, bool from_rbac)
{
    (void)from_rbac;
    return (struct authorizer){.self = cluster, .ask = review_ask};
}
