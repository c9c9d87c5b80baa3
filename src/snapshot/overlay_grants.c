#include "overlay_grants.h"

#include "fate.h"

#include "drarbac/rbac/evaluator.h"

#include <string.h>

void overlay_read_bindings(struct snapshot *snapshot, struct review *const *reviews, size_t count)
{
    struct arena scratch = {0};
    struct strings namespaces = {0};

    for (size_t i = 0; i < count; i++)
        VEC_EACH (struct question *const, question, &reviews[i]->questions)
            if ((*question)->permission.namespace)
                strings_add(&scratch, &namespaces, (*question)->permission.namespace);
    today_read_bindings(snapshot->baseline, &namespaces);
    arena_free(&scratch);
}

static void note_name(const struct choosing *choosing, const char *name)
{
    if (choosing->decides)
        interest_add(choosing->snapshot->arena, &choosing->snapshot->asked, name, TOPIC_RBAC);
}

static void choose_held_binding(struct choosing *choosing, const struct held_binding *held)
{
    struct snapshot *snapshot = choosing->snapshot;
    const struct binding *binding = &held->binding;

    note_name(choosing, binding->name);
    if (fate_of(snapshot, binding->kind, binding->namespace, binding->name, held->keepers,
                choosing->decides) != FATE_STAYS)
        return;
    const struct entry *own =
        store_find(snapshot, binding->kind, binding->namespace, binding->name);
    if (own)
        choosing_warn_if_void(choosing, own);
    rbac_add_binding(choosing->arena, &choosing->rbac, *binding);
    choose_role_of(choosing, binding);
}

static const struct lookup *held_role_of(struct baseline *baseline, const struct binding *binding)
{
    return today_look_up(baseline, binding->role_kind,
                         binding->role_kind == KIND_ROLE ? binding->namespace : NULL,
                         binding->role_name);
}

static void choose_held_role(struct choosing *choosing, const struct lookup *held)
{
    struct arena *arena = choosing->arena;
    struct role role = {.kind = held->kind, .name = held->name, .incomplete = held->problem};
    enum fate fate = fate_of(choosing->snapshot, held->kind, held->namespace, held->name,
                             keepers_of_object(arena, held->object), choosing->decides);

    if (fate != FATE_STAYS || held->outcome == LOOKUP_ABSENT)
        return;
    if (held->object)
        role = role_parse(arena, held->kind, held->object);
    else
        choosing->rbac.problem = text_or(choosing->rbac.problem, held->problem);
    rbac_add_role(arena, &choosing->rbac, held->namespace, role);
    choosing_note_selectors(choosing, held->object);
}

static void choose_held_roles(struct choosing *choosing)
{
    struct baseline *baseline = choosing->snapshot->baseline;
    const struct rbac *rbac = &choosing->rbac;

    for (size_t i = 0; i < rbac->bindings.count; i++)
        if (!rbac_role_of(rbac, rbac->bindings.items[i]))
            held_role_of(baseline, rbac->bindings.items[i]);
    today_fetch(baseline);
    for (size_t i = 0; i < rbac->bindings.count; i++)
        if (!rbac_role_of(rbac, rbac->bindings.items[i]))
            choose_held_role(choosing, held_role_of(baseline, rbac->bindings.items[i]));
}

/* Adds the cluster's ClusterRole if it may be gathered, and tells whether the change touches it. */
static bool choose_if_gathered(struct choosing *choosing, const struct held_object *held)
{
    struct arena scratch = {0};
    bool may = choosing_may_gather(choosing, held_tree(&scratch, held));

    arena_free(&scratch);
    if (!may)
        return false;
    note_name(choosing, held->name);
    if (fate_of(choosing->snapshot, KIND_CLUSTER_ROLE, NULL, held->name, held->keepers,
                choosing->decides) != FATE_STAYS)
        return true;
    if (!rbac_role_named(&choosing->rbac, KIND_CLUSTER_ROLE, NULL, held->name))
        rbac_add_role(
            choosing->arena, &choosing->rbac, NULL,
            role_parse(choosing->arena, KIND_CLUSTER_ROLE, held_tree(choosing->arena, held)));
    return false;
}

static bool may_touch_cluster_roles(const struct snapshot *snapshot)
{
    return store_range(snapshot, DOCUMENT_OBJECT, KIND_CLUSTER_ROLE).count > 0 ||
           snapshot->removed.count + snapshot->keepers.count > 0;
}

static bool has_gathering_from_files(const struct choosing *choosing)
{
    VEC_EACH (struct role *const, role, &choosing->rbac.roles)
        if ((*role)->kind == KIND_CLUSTER_ROLE && (*role)->location.file &&
            ((*role)->selectors || choosing_may_gather(choosing, (*role)->object)))
            return true;
    return false;
}

/* An aggregated role holds the controller's work, which stands unless the change touches a part. */
static void gather_anew(struct choosing *choosing)
{
    struct snapshot *snapshot = choosing->snapshot;
    const struct held_listing *all = today_list(
        snapshot->baseline, &(struct object_listing){.resource = {RBAC_GROUP, "clusterroles", ""}});
    bool is_touched = false;

    today_fetch(snapshot->baseline);
    VEC_EACH (const struct held_object, held, &all->objects)
        if (strstr(held->text, "\"aggregationRule\""))
            choosing_note_selectors(choosing, held_tree(choosing->arena, held));
    choose_gathered_roles(choosing);
    VEC_EACH (const struct held_object, held, &all->objects)
        is_touched |= choose_if_gathered(choosing, held);

    if (all->listing.outcome == LOOKUP_FOUND) {
        if (is_touched || has_gathering_from_files(choosing))
            evaluator_gather(choosing->arena, &choosing->rbac);
    } else if (may_touch_cluster_roles(snapshot)) {
        VEC_EACH (struct role *const, role, &choosing->rbac.roles)
            if ((*role)->selectors) {
                (*role)->rules.count = 0;
                (*role)->incomplete = arena_printf(
                    choosing->arena, "the change may alter what ClusterRole %s aggregates, and %s",
                    (*role)->name, all->listing.problem);
            }
    }
}

const struct rbac *overlay_finish_choosing(struct choosing *choosing,
                                           bool (*wanted)(void *, const struct binding *),
                                           void *context)
{
    const struct baseline *baseline = choosing->snapshot->baseline;
    struct rbac *rbac = &choosing->rbac;

    rbac->proves_absence = true;
    rbac->problem = rbac->bindings_problem =
        text_or(today_unseen_bindings(baseline, KIND_CLUSTER_ROLE_BINDING, NULL),
                today_unseen_bindings(baseline, KIND_ROLE_BINDING, NULL));
    VEC_EACH (struct held_binding *const, held, &baseline->bindings)
        if (!wanted || wanted(context, &(*held)->binding))
            choose_held_binding(choosing, *held);
    choose_held_roles(choosing);
    if (choosing_aggregates(choosing))
        gather_anew(choosing);
    return rbac;
}

/* Names every right that is lacking, so that one request for them is enough. */
static const char *refusal_for(struct snapshot *snapshot, struct account account)
{
    struct baseline *baseline = snapshot->baseline;
    struct arena *arena = snapshot->results;
    const struct lookup *probes[] = {
        today_look_up(baseline, KIND_CLUSTER_ROLE, NULL, account.name),
        today_look_up(baseline, KIND_ROLE, account.namespace, account.name)};
    const char *unseen = today_unseen_bindings(baseline, KIND_ROLE_BINDING, account.namespace);
    struct strings lacking = {0};

    today_fetch(baseline);
    strings_add(arena, &lacking, today_unseen_bindings(baseline, KIND_CLUSTER_ROLE_BINDING, NULL));
    if (unseen)
        strings_add(arena, &lacking, unseen);
    for (size_t i = 0; i < COUNT_OF(probes); i++)
        if (probes[i]->outcome == LOOKUP_UNSEEN)
            strings_add(arena, &lacking, probes[i]->problem);
    return arena_printf(arena,
                        "--with-cluster cannot read the cluster's RBAC: %s. Ask for get and list "
                        "on roles, clusterroles and the bindings of both.",
                        strings_join(arena, &lacking, "; "));
}

void overlay_answer(struct snapshot *snapshot, const struct rbac *rbac, struct review *review)
{
    if (today_unseen_bindings(snapshot->baseline, KIND_CLUSTER_ROLE_BINDING, NULL)) {
        review->refusal = refusal_for(snapshot, review->account);
        return;
    }
    evaluator_answer(snapshot->results, rbac, review);
    review->asked_by = "rbac";
    VEC_EACH (struct question *const, each, &review->questions) {
        struct question *question = *each;
        const char *namespace = question->permission.namespace;
        const char *unseen =
            namespace && question->decision == DECISION_NOT_ALLOWED
                ? today_unseen_bindings(snapshot->baseline, KIND_ROLE_BINDING, namespace)
                : NULL;
        if (unseen)
            *question = (struct question){.permission = question->permission, .reason = unseen};
    }
}
