#include "escalation.h"

#include "drarbac/base/product.h"
#include "drarbac/rbac/role.h"

/* No namespace can have this name, so only cluster-wide bindings reach it. */
#define NO_NAMESPACE PRODUCT_NAME ":none"

struct own_rules {
    struct arena *arena;
    bool known;
    struct role role;
};

static void take_rules(void *context, const struct reply *reply)
{
    struct own_rules *own = context;
    const cJSON *rules = json_array(reply->json, "status.resourceRules");
    cJSON *role = json_new_object(own->arena);
    struct error ignored;

    if (!reply->ok || !rules)
        return;
    json_add_string(json_add_object(role, "metadata"), "name", "own");
    cJSON_AddItemToObject(role, "rules", must_allocate(cJSON_Duplicate(rules, true)));
    own->known = !object_fault(KIND_CLUSTER_ROLE, role, &ignored);
    if (own->known)
        own->role = role_parse(own->arena, KIND_CLUSTER_ROLE, role);
}

/*
 * Sets `lacking` to the change's grants that no role gives the caller; false if that is not known.
 * An access review would also count what a webhook allows. A rules review leaves that out.
 */
static bool find_lacking(struct cluster *cluster, const struct change *change,
                         struct permissions *lacking)
{
    struct own_rules own = {.arena = cluster->arena};
    cJSON *body = json_new_object(cluster->arena);

    json_add_string(json_add_object(body, "spec"), "namespace",
                    text_or(change->before->namespace, NO_NAMESPACE));
    client_submit(cluster->client,
                  &(struct request){.method = "POST",
                                    .path = "/apis/authorization.k8s.io/v1/selfsubjectrulesreviews",
                                    .body = json_compact(cluster->arena, body),
                                    .optional = true,
                                    .done = take_rules,
                                    .context = &own});
    client_wait(cluster->client);
    VEC_EACH (const struct permission, permission, &change->grants)
        if (own.known && !role_allows(&own.role, *permission))
            *VEC_PUSH(cluster->arena, lacking) = *permission;
    return own.known;
}

/* The verb on the role that the change writes or binds. */
static struct permission on_role(const struct change *change, const char *verb)
{
    const struct lookup *before = change->before;
    return (struct permission){{RBAC_GROUP, before->namespace ? "roles" : "clusterroles", ""},
                               verb,
                               before->namespace,
                               before->name};
}

static bool refuse(struct cluster *cluster, const struct change *change,
                   const struct permissions *lacking, struct error *error)
{
    struct permission way_out =
        on_role(change, change_is_of_role(change) ? "escalate and bind" : "bind");

    error_set(error,
              "without %s on %s you can grant only what a role gives you; rights from elsewhere, "
              "such as a cloud's IAM, do not count. No role %s",
              way_out.verb, way_out.resource.name,
              lacking->count > 0 ? arena_printf(cluster->arena, "gives you %s",
                                                permissions_in_prose(cluster->arena, lacking))
                                 : "is known to give you all of it");
    return FAIL_HINT(error, HAND_OVER);
}

void escalation_explain(struct cluster *cluster, const struct change *change, struct error *error)
{
    struct permissions lacking = {0};

    (void)find_lacking(cluster, change, &lacking);
    (void)refuse(cluster, change, &lacking, error);
}

bool escalation_check_binding(struct cluster *cluster, const struct change *binding,
                              bool may_not_create, struct error *error)
{
    struct permission create = on_role(binding, "create");
    struct review review = {.of_caller = true};
    struct permissions lacking = {0};

    create.resource.name = kind_info(binding->before->kind)->plural;
    review_add(cluster->arena, &review, create);
    review_add(cluster->arena, &review, on_role(binding, "bind"));
    review_add(cluster->arena, &review, on_role(binding, "escalate"));
    review_ask(cluster, (struct review *const[]){&review}, 1);
    if (client_failure(cluster->client)) {
        *error = *client_failure(cluster->client);
        return false;
    }
    if (may_not_create && binding->action == CHANGE_CREATE &&
        review_decision(&review, create) != DECISION_ALLOWED) {
        error_set(error, "no review shows that you may create %s", create.resource.name);
        return FAIL_HINT(error, HAND_OVER);
    }
    /* Without escalate, the role passed only because the caller's roles hold all of it. */
    return review_decision(&review, on_role(binding, "bind")) == DECISION_ALLOWED ||
           decision_is_refusal(review_decision(&review, on_role(binding, "escalate"))) ||
           (find_lacking(cluster, binding, &lacking) && lacking.count == 0) ||
           refuse(cluster, binding, &lacking, error);
}
