#include "other_workloads.h"

static const struct other_kind {
    const char *name;
    struct resource resource;
    const char *pod; /* where it keeps its pod's spec */
} kinds[] = {
    {"Job", {"batch", "jobs", ""}, "spec.template.spec"},
    {"ReplicaSet", {"apps", "replicasets", ""}, "spec.template.spec"},
    {"ReplicationController", {"", "replicationcontrollers", ""}, "spec.template.spec"},
    {"Pod", {"", "pods", ""}, "spec"},
};

struct kind_search {
    struct arena *arena;
    const struct other_kind *kind;
    struct object_listing listing;
    struct map by_account; /* the name of one object for each */
};

struct other_workloads {
    struct kind_search searches[COUNT_OF(kinds)];
};

/* Whether it will run no more, as the ReplicaSets that a Deployment keeps for its history. */
static bool is_over(const cJSON *object)
{
    const char *phase = json_string(object, "status.phase");
    const cJSON *replicas = json_at(object, "spec.replicas");
    const cJSON *conditions = json_array(object, "status.conditions");
    const cJSON *condition;

    cJSON_ArrayForEach (condition, conditions) {
        const char *type = json_string(condition, "type");
        if ((text_equal(type, "Complete") || text_equal(type, "Failed")) &&
            text_equal(json_string(condition, "status"), "True"))
            return true;
    }
    return json_string(object, "metadata.deletionTimestamp") || text_equal(phase, "Succeeded") ||
           text_equal(phase, "Failed") || (cJSON_IsNumber(replicas) && replicas->valueint == 0);
}

static void visit(void *context, const cJSON *object)
{
    struct kind_search *search = context;
    const char *account =
        text_or(json_string(json_at(object, search->kind->pod), "serviceAccountName"), "default");

    if (!is_over(object) && !map_get(&search->by_account, account))
        map_put(search->arena, &search->by_account, arena_strdup(search->arena, account),
                arena_printf(search->arena, "%s %s", search->kind->name, object_name(object)));
}

struct other_workloads *other_workloads_start(struct arena *arena, const char *namespace,
                                              struct object_listings *listings)
{
    struct other_workloads *workloads = arena_alloc(arena, sizeof *workloads);

    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        struct kind_search *search = &workloads->searches[i];
        *search = (struct kind_search){.arena = arena,
                                       .kind = &kinds[i],
                                       .listing = {.resource = kinds[i].resource,
                                                   .namespace = namespace,
                                                   .visit = visit,
                                                   .context = search}};
        *VEC_PUSH(arena, listings) = &search->listing;
    }
    return workloads;
}

const char *other_workloads_using(const struct other_workloads *workloads, const char *account)
{
    const char *found = NULL;

    for (size_t i = 0; !found && i < COUNT_OF(kinds); i++)
        found = map_get(&workloads->searches[i].by_account, account);
    return found;
}

const char *other_workloads_problem(const struct other_workloads *workloads)
{
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (workloads->searches[i].listing.outcome != LOOKUP_FOUND)
            return workloads->searches[i].listing.problem;
    return NULL;
}
