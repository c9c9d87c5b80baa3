/*
 * Who the server takes the caller for, as itself and while it impersonates an account. Some access
 * proxies drop or rewrite the impersonation header, and the answers are then about someone else.
 */
#include "live.h"

#define AUTHENTICATION_GROUP "authentication.k8s.io"
#define SELF_SUBJECT_REVIEWS "/apis/" AUTHENTICATION_GROUP "/v1/selfsubjectreviews"

/* The server copies this from the claims of a token that is bound to a pod. */
#define POD_NAME_EXTRA "authentication.kubernetes.io/pod-name"

/* The verbs of constrained impersonation, which Kubernetes has by default from 1.36. */
#define BECOME_ACCOUNT "impersonate:serviceaccount"
#define CREATE_AS_ACCOUNT "impersonate-on:serviceaccount:create"

struct self_review {
    struct arena *arena;
    const char *user;
    const char *pod_name;
    const cJSON *pod;
};

struct impersonation {
    struct cluster *cluster;
    struct account account;
    const char *obstacle; /* a clause that follows "and"; NULL if its answers can be trusted */
};

static void ask_who(struct client *client, const char *impersonate,
                    void (*done)(void *, const struct reply *), void *context)
{
    client_submit(client, &(struct request){.method = "POST",
                                            .path = SELF_SUBJECT_REVIEWS,
                                            .body = "{}",
                                            .impersonate = impersonate,
                                            .done = done,
                                            .context = context});
}

static void take_caller(void *context, const struct reply *reply)
{
    struct self_review *review = context;
    const cJSON *info = reply->ok ? json_at(reply->json, "status.userInfo") : NULL;
    const cJSON *pods = json_member(json_member(info, "extra"), POD_NAME_EXTRA);

    review->user = arena_strdup(review->arena, json_string(info, "username"));
    review->pod_name = arena_strdup(review->arena, cJSON_GetStringValue(pods ? pods->child : NULL));
}

static void take_pod(void *context, const cJSON *pod)
{
    struct self_review *review = context;
    if (text_equal(object_name(pod), review->pod_name))
        review->pod = json_copy(review->arena, pod);
}

/* An autoscaler must list pods, but need not get them. Returns why it was not read, or NULL. */
static const char *read_own_pod(struct cluster *cluster, const char *namespace,
                                struct self_review *review)
{
    struct arena *arena = cluster->arena;
    struct lookups lookups = {0};
    struct object_listings listings = {0};
    const struct lookup *lookup =
        lookups_add(arena, &lookups, KIND_POD, namespace, review->pod_name);
    struct object_listing listing = {.resource = {"", "pods", ""},
                                     .namespace = namespace,
                                     .field_selector =
                                         arena_printf(arena, "metadata.name=%s", review->pod_name),
                                     .visit = take_pod,
                                     .context = review};

    cluster_fetch(cluster, &lookups, &listings);
    review->pod = lookup->object;
    if (lookup->outcome == LOOKUP_UNSEEN) {
        *VEC_PUSH(arena, &listings) = &listing;
        cluster_fetch(cluster, &lookups, &listings);
    }
    return review->pod ? NULL
                       : arena_printf(arena, "its own pod %s/%s (%s)", namespace, review->pod_name,
                                      lookup->problem);
}

struct caller identity_of_caller(void *self)
{
    struct cluster *cluster = self;
    struct self_review review = {.arena = cluster->arena};
    struct account account;
    const char *problem = NULL;

    discover_start(cluster);
    ask_who(cluster->client, NULL, take_caller, &review);
    client_wait(cluster->client);
    if (!review.user)
        problem = "its own pod, if it has one (the server did not say who you are)";
    else if (review.pod_name && account_of_user(cluster->arena, review.user, &account))
        problem = read_own_pod(cluster, account.namespace, &review);
    return (struct caller){review.user, review.pod, problem};
}

static bool have_all(const struct strings *list, const struct strings *wanted)
{
    VEC_EACH (const char *const, text, wanted)
        if (!strings_have(list, *text))
            return false;
    return true;
}

/* A group too many could hide a gap, and one too few could invent one. */
static const char *wrong_identity(struct arena *arena, const struct reply *reply,
                                  struct account account)
{
    const char *user = json_string(reply->json, "status.userInfo.username");
    struct strings groups = json_strings(arena, reply->json, "status.userInfo.groups");
    struct strings expected = account_groups(arena, account);

    if (!reply->ok)
        return arena_printf(arena, "the server did not confirm whom you impersonate: %s",
                            reply->error.message);
    if (!user)
        return "the server did not confirm whom you impersonate: its answer names no user";
    if (!text_equal(user, account_user(arena, account)))
        return arena_printf(arena,
                            "impersonation does not work here: the server took you for %s, not for "
                            "this account. A proxy may drop or change the Impersonate-User header",
                            user);
    if (!have_all(&groups, &expected) || !have_all(&expected, &groups))
        return arena_printf(arena,
                            "impersonation does not work here: the server gave this account other "
                            "groups than its token has (%s). A proxy may add Impersonate-Group "
                            "headers",
                            text_or(strings_join(arena, &groups, ", "), "none"));
    return NULL;
}

static void take_identity(void *context, const struct reply *reply)
{
    struct impersonation *impersonation = context;
    struct cluster *cluster = impersonation->cluster;
    struct arena scratch = {0};

    impersonation->obstacle = client_redact(
        cluster->client, cluster->arena, wrong_identity(&scratch, reply, impersonation->account));
    arena_free(&scratch);
}

/* Not review_add(), whose cost grows with the list: the caller adds each only once. */
static void add_question(struct arena *arena, struct review *review, struct permission permission)
{
    struct question *question = arena_alloc(arena, sizeof *question);
    question->permission = permission;
    *VEC_PUSH(arena, &review->questions) = question;
}

static struct permission to_become(struct account account, const char *group, const char *verb)
{
    return (struct permission){
        {group, "serviceaccounts", ""}, verb, account.namespace, account.name};
}

static struct permission to_create_as_account(const char *group, const char *resource)
{
    return permission_of((struct resource){group, resource, ""}, CREATE_AS_ACCOUNT);
}

/*
 * Asks before it tries, since a refused impersonation in an audit log looks like an attack. Sets
 * the obstacle of each impersonation that is not allowed.
 */
static void ask_for_rights(struct cluster *cluster, struct impersonation *const *list, size_t count)
{
    struct arena scratch = {0};
    struct review rights = {.of_caller = true};

    add_question(&scratch, &rights,
                 to_create_as_account(AUTHENTICATION_GROUP, "selfsubjectreviews"));
    add_question(&scratch, &rights,
                 to_create_as_account("authorization.k8s.io", "selfsubjectaccessreviews"));
    for (size_t i = 0; i < count; i++) {
        add_question(&scratch, &rights, to_become(list[i]->account, "", "impersonate"));
        add_question(&scratch, &rights,
                     to_become(list[i]->account, AUTHENTICATION_GROUP, BECOME_ACCOUNT));
    }
    review_ask(cluster, (struct review *const[]){&rights}, 1);

    struct question *const *answer = rights.questions.items;
    bool may_create =
        !decision_is_refusal(answer[0]->decision) && !decision_is_refusal(answer[1]->decision);
    for (size_t i = 0; i < count; i++) {
        answer += 2;
        if (!decision_is_refusal(answer[0]->decision))
            continue;
        if (decision_is_refusal(answer[1]->decision))
            list[i]->obstacle = "you may not impersonate this account";
        else if (!may_create)
            list[i]->obstacle =
                "to impersonate this account you also need " CREATE_AS_ACCOUNT
                " on selfsubjectreviews." AUTHENTICATION_GROUP
                " and selfsubjectaccessreviews.authorization.k8s.io, from a ClusterRoleBinding";
    }
    arena_free(&scratch);
}

static void try_impersonations(struct cluster *cluster, struct impersonation *const *list,
                               size_t count)
{
    ask_for_rights(cluster, list, count);
    for (size_t i = 0; i < count; i++)
        if (!list[i]->obstacle)
            ask_who(cluster->client, account_user(cluster->arena, list[i]->account), take_identity,
                    list[i]);
    client_wait(cluster->client);
}

void identity_confirm(struct cluster *cluster, struct review *const *reviews, size_t count)
{
    struct arena *arena = cluster->arena;
    VEC(struct impersonation *) untried = {0};

    for (size_t i = 0; i < count; i++) {
        const char *user = reviews[i]->of_caller ? NULL : account_user(arena, reviews[i]->account);
        if (!user || map_get(&cluster->impersonations, user))
            continue;
        struct impersonation *impersonation = arena_alloc(arena, sizeof *impersonation);
        *impersonation = (struct impersonation){cluster, reviews[i]->account, NULL};
        map_put(arena, &cluster->impersonations, user, impersonation);
        /* A second impersonation would replace the first, and use the rights of the user behind. */
        if (client_impersonates(cluster->client))
            impersonation->obstacle = "cannot impersonate this account while impersonating another";
        else
            *VEC_PUSH(arena, &untried) = impersonation;
    }
    if (untried.count > 0)
        try_impersonations(cluster, untried.items, untried.count);
    for (size_t i = 0; i < count; i++) {
        if (reviews[i]->of_caller)
            continue;
        const struct impersonation *impersonation =
            map_get(&cluster->impersonations, account_user(arena, reviews[i]->account));
        if (impersonation->obstacle)
            reviews[i]->refusal =
                arena_printf(arena,
                             "You may not create SubjectAccessReviews, and %s. " ASK_FOR_REVIEWS
                             " " TRY_FROM_RBAC,
                             impersonation->obstacle);
    }
}
