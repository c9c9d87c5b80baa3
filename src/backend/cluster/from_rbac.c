/* Answers worked out from a cluster's roles and bindings, for a caller who may only read them. */
#include "bindings.h"

#include "drarbac/rbac/evaluator.h"

#define ASK_FOR_READS                                                                    \
    "Ask for list on clusterrolebindings and rolebindings, and get on clusterroles and " \
    "roles, all in " RBAC_GROUP "."

struct reviews {
    struct review *const *items;
    size_t count;
};

static bool names_an_account(void *context, const struct binding *binding)
{
    const struct reviews *reviews = context;

    for (size_t i = 0; i < reviews->count; i++)
        if (!reviews->items[i]->of_caller && binding_includes(binding, reviews->items[i]->account))
            return true;
    return false;
}

static void list_asked_namespaces(struct cluster *cluster, const struct reviews *reviews)
{
    struct arena scratch = {0};
    struct strings namespaces = {0};

    for (size_t i = 0; i < reviews->count; i++)
        VEC_EACH (struct question *const, question, &reviews->items[i]->questions)
            if ((*question)->permission.namespace)
                strings_add(&scratch, &namespaces, (*question)->permission.namespace);
    bindings_keep_namespaces(cluster, &namespaces);
    arena_free(&scratch);
}

/* Why a RoleBinding that was not seen may have force in `namespace`, or NULL. */
static const char *unseen_role_bindings(const struct binding_store *store, const char *namespace)
{
    if (!namespace || !store->role_bindings.problem)
        return NULL;
    const struct binding_gap *gap = map_get(&store->namespaces, namespace);
    return gap ? gap->problem : store->role_bindings.problem;
}

/* Whether no ClusterRole could be read for want of the right. One reason then says it all. */
static bool cluster_roles_are_forbidden(const struct lookups *roles)
{
    bool forbidden = false;

    for (size_t i = 0; i < roles->count; i++) {
        if (roles->items[i]->kind != KIND_CLUSTER_ROLE)
            continue;
        if (roles->items[i]->outcome != LOOKUP_UNSEEN)
            return false;
        forbidden = true;
    }
    return forbidden;
}

/* Why nothing can be worked out, in sentences; or NULL. */
static const char *obstacle(struct arena *arena, const struct binding_store *store)
{
    const struct binding_gap *gap = &store->cluster_role_bindings;

    if (gap->problem)
        return arena_printf(arena, "--from-rbac cannot read the bindings: %s.%s", gap->problem,
                            gap->forbidden ? " " ASK_FOR_READS : "");
    if (cluster_roles_are_forbidden(&store->roles))
        return "--from-rbac cannot read the roles: you may not get clusterroles. " ASK_FOR_READS;
    return NULL;
}

static void answer(struct cluster *cluster, const struct rbac *rbac, struct review *review)
{
    evaluator_answer(cluster->arena, rbac, review);
    review->asked_by = "rbac";
    VEC_EACH (struct question *const, each, &review->questions) {
        struct question *question = *each;
        const char *unseen =
            unseen_role_bindings(cluster->binding_store, question->permission.namespace);
        if (unseen && question->decision == DECISION_NOT_ALLOWED)
            *question = (struct question){.permission = question->permission, .reason = unseen};
    }
}

void from_rbac_ask(void *self, struct review *const *reviews, size_t count)
{
    struct cluster *cluster = self;
    struct reviews asked = {reviews, count};
    const struct rbac *rbac = NULL;

    if (count == 0)
        return;
    const struct binding_store *store = bindings_keep(cluster);
    if (!store->cluster_role_bindings.problem) {
        if (store->role_bindings.forbidden)
            list_asked_namespaces(cluster, &asked);
        rbac = bindings_read(cluster, names_an_account, &asked);
    }
    const char *refusal = obstacle(cluster->arena, store);
    for (size_t i = 0; i < count; i++) {
        reviews[i]->refusal = reviews[i]->of_caller
                                  ? "--from-rbac judges service accounts, not the caller."
                                  : refusal;
        if (!reviews[i]->refusal)
            answer(cluster, rbac, reviews[i]);
    }
}
