/* What stands behind the answers: causes, owners, evidence, and grants that will not last. */
#include "cause.h"
#include "stages.h"

#include "drarbac/check/owner.h"
#include "drarbac/check/patch.h"

#include <string.h>

/* What RBAC can explain. In files, that includes an answer that hangs on a role not there. */
static struct permissions missing_of(const struct check *check, const struct finding *finding)
{
    struct permissions missing = {0};
    VEC_EACH (const struct cell, cell, &finding->cells)
        if (cell_is_gap(cell) ||
            (!check->source->abilities.proves_absence && cell->demand && !cell->demand->condition &&
             cell->question->decision == DECISION_UNKNOWN))
            *VEC_PUSH(check->arena, &missing) = cell->question->permission;
    return missing;
}

static bool has_own_role(const struct finding *finding)
{
    return !finding->other_identity && patch_is_ours(finding->holder->own_role->object);
}

static bool is_edited_by_hand(struct arena *arena, const cJSON *role, struct owner *owner)
{
    return owner_hand_edit(role) && owner_of(arena, role, owner);
}

/*
 * Whether a role that an answer named was edited by hand. Of two granting roles the server names
 * either, but a grant can rest on an edit only if no untouched role would be named.
 */
static bool may_rest_on_edit(struct check *check)
{
    struct lookups roles = {0};
    struct owner owner;

    VEC_EACH (const struct finding, finding, &check->report->findings)
        VEC_EACH (const struct cell, cell, &finding->cells)
            if (cell->demand && cell->question->granted_by)
                lookups_add(check->arena, &roles, KIND_CLUSTER_ROLE, NULL,
                            cell->question->granted_by);
    check->source->fetch(check->source->self, &roles, &(struct object_listings){0});
    for (size_t i = 0; i < roles.count; i++)
        if (is_edited_by_hand(check->arena, roles.items[i]->object, &owner))
            return true;
    return false;
}

static bool needs_rbac(struct check *check)
{
    VEC_EACH (const struct finding, finding, &check->report->findings)
        if (missing_of(check, finding).count > 0 || has_own_role(finding))
            return true;
    return may_rest_on_edit(check);
}

static bool concerns_a_holder(void *context, const struct binding *binding)
{
    const struct check *check = context;
    for (size_t i = 0; i < check->holders.count; i++)
        if (cause_concerns(binding, check->holders.items[i]->review.account))
            return true;
    return false;
}

/* Whether a role other than the one named `except` gives the account this permission. */
static bool is_granted_without(const struct rbac *rbac, struct account account,
                               struct permission permission, const char *except)
{
    for (const struct binding *binding, *const *each = (&rbac->bindings)->items;
         each && each < (&rbac->bindings)->items + (&rbac->bindings)->count && (binding = *each);
         each++)
        if (!text_equal(binding->role_name, except) &&
            role_allows(rbac_role_held(rbac, binding, account), permission))
            return true;
    return false;
}

static void name_owner(struct check *check, struct finding *finding, const struct role *main_role,
                       const struct permissions *gaps)
{
    struct arena *arena = check->arena;
    struct owner owner;

    if ((main_role && owner_of(arena, main_role->object, &owner)) ||
        owner_of(arena, finding->workload.object, &owner))
        remark_add(arena, &finding->remarks, REMARK_OWNER, owner_code(owner.kind), NULL,
                   "Managed by %s. %s", owner.text, owner_advice(arena, owner, finding, gaps));
}

static void warn_of_hand_edit(struct check *check, struct finding *finding, const struct rbac *rbac,
                              const struct role *role)
{
    struct arena *arena = check->arena;
    struct permissions resting = {0};
    struct permissions resting_dra = {0};
    struct owner owner;

    if (!role || !is_edited_by_hand(arena, role->object, &owner))
        return;
    VEC_EACH (const struct cell, cell, &finding->cells) {
        struct permission permission = cell->question->permission;
        if (!cell->demand || !role_allows(role, permission) ||
            is_granted_without(rbac, finding->holder->review.account, permission, role->name))
            continue;
        *VEC_PUSH(arena, &resting) = permission;
        if (resource_is_dra(permission.resource))
            *VEC_PUSH(arena, &resting_dra) = permission;
    }
    if (resting.count > 0)
        remark_add(
            arena, &finding->remarks, REMARK_WARNING, "hand-edit", NULL,
            "Its grants rest on %s, which is managed by %s but was edited by hand (%s). "
            "The next update will undo that edit, or fail on it. %s",
            role_text(arena, role), owner.text, owner_hand_edit(role->object),
            owner_advice(arena, owner, finding, resting_dra.count > 0 ? &resting_dra : &resting));
}

static void note_own_role(struct check *check, struct finding *finding, const struct rbac *rbac)
{
    struct arena *arena = check->arena;
    const struct holder *holder = finding->holder;
    const char *name = holder->own_role->name;
    struct permissions held;

    if (!has_own_role(finding) || finding->verdict != VERDICT_OK ||
        remarks_have(&finding->remarks, REMARK_WARNING) ||
        patch_conflict(arena, holder, &held) != NULL)
        return;
    VEC_EACH (const struct permission, permission, &held) {
        bool courtesy = text_equal(permission->verb, "get") &&
                        !scenario_demand(&finding->scenario, *permission);
        if (!courtesy && !is_granted_without(rbac, holder->review.account, *permission, name))
            return;
    }
    remark_add(arena, &finding->remarks, REMARK_NOTE, "own-role-unneeded",
               check->source->abilities.proves_absence
                   ? patch_undo_command(arena, name, &check->options->scope)
                   : NULL,
               "Other roles now grant all that ClusterRole %s does, so it is no longer needed.",
               name);
}

/* Where the finding's program writes its status; NULL if it has none, or there is no telling. */
static const struct lookup *add_status_lookup(struct check *check, const struct finding *finding,
                                              struct lookups *lookups)
{
    const struct status_map *map = &finding->component->status_map;
    const struct launch *launch = &finding->launch;
    struct account place = {text_or(launch_flag(launch, map->namespace_flag), map->namespace),
                            text_or(launch_flag(launch, map->name_flag), map->name)};

    if (!map->name || !account_is_valid(place) || finding_gaps(check->arena, finding).count == 0)
        return NULL;
    return lookups_add(check->arena, lookups, KIND_CONFIG_MAP, place.namespace, place.name);
}

static void add_evidence(struct check *check)
{
    struct arena *arena = check->arena;
    struct lookups lookups = {0};

    VEC_EACH (const struct finding, finding, &check->report->findings)
        add_status_lookup(check, finding, &lookups);
    check->source->fetch(check->source->self, &lookups, &(struct object_listings){0});

    VEC_EACH (struct finding, finding, &check->report->findings) {
        const struct status_map *map = &finding->component->status_map;
        const struct lookup *lookup = add_status_lookup(check, finding, &lookups);
        const char *status =
            lookup
                ? cJSON_GetStringValue(json_member(json_member(lookup->object, "data"), map->key))
                : NULL;
        if (!status || !strstr(status, map->stuck))
            continue;
        remark_add(arena, &finding->remarks, REMARK_EVIDENCE, "stuck", NULL,
                   "ConfigMap %s/%s is stuck at \"%s\".", lookup->namespace, lookup->name,
                   map->stuck);
        if (map->recovery && finding->verdict == VERDICT_GAPS)
            remark_add(arena, &finding->remarks, REMARK_EVIDENCE, "recovery", NULL, "%s",
                       map->recovery);
    }
}

static void explain_finding(struct check *check, struct finding *finding, const struct rbac *rbac)
{
    struct arena *arena = check->arena;
    const struct holder *holder = finding->holder;
    struct account account = holder->review.account;
    struct permissions missing = missing_of(check, finding);
    const struct role *main_role = cause_main_role(rbac, account, holder->own_role->name);

    finding->origin = origin_of(arena, finding, finding->workload.object);
    if (!finding->origin.chart && main_role)
        finding->origin = origin_of(arena, finding, main_role->object);
    finding->origin.lacks_cluster_role = !main_role && !rbac->problem;

    /* For a mistyped account, advice to mend a binding would break the real one. */
    if (missing.count > 0 && !finding_lacks_account(finding)) {
        cause_explain(check, finding, rbac, &missing);
        name_owner(check, finding, main_role, &missing);
    }
    for (const struct binding *binding, *const *each = (&rbac->bindings)->items;
         each && each < (&rbac->bindings)->items + (&rbac->bindings)->count && (binding = *each);
         each++)
        warn_of_hand_edit(check, finding, rbac, rbac_role_held(rbac, binding, account));
    note_own_role(check, finding, rbac);
}

void stage_explain(struct check *check)
{
    if (!needs_rbac(check))
        return;
    const struct rbac *rbac =
        check->source->read_rbac(check->source->self, concerns_a_holder, check);
    VEC_EACH (struct finding, finding, &check->report->findings)
        explain_finding(check, finding, rbac);
    add_evidence(check);
}
