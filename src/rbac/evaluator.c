#include "drarbac/rbac/evaluator.h"

#include "aggregation.h"
#include "drarbac/base/interrupt.h"

/* A reason names at most this many roles that may hold the grant. */
enum { MOST_DOUBTS = 10 };

void evaluator_prepare(struct arena *arena, struct rbac *rbac, const struct built_in *built_in)
{
    if (rbac->proves_absence)
        return;
    built_in_add(arena, built_in, rbac);
    aggregation_gather(arena, rbac);
}

void evaluator_gather(struct arena *arena, struct rbac *rbac)
{
    aggregation_gather(arena, rbac);
}

/* A binding that includes the account. */
struct grant {
    const struct binding *binding;
    const struct role *role; /* NULL if it is not there */
    bool built_in;           /* the binding, that is */
    const char *reason;      /* written when first needed, and shared by the questions */
};

struct evaluation {
    struct arena *arena;
    struct arena scratch;
    const struct rbac *rbac;
    struct review *review;
    VEC(struct grant) grants;
    struct strings doubts; /* about the question in hand */
    struct map reasons;    /* each joined list of doubts, kept once */
};

static void find_grants(struct evaluation *run)
{
    const struct rbac *rbac = run->rbac;
    const struct bindings own = rbac_bindings_of(&run->scratch, rbac, run->review->account);

    for (size_t i = 0; i < own.count; i++) {
        const struct binding *binding = own.items[i];
        const struct role *role = rbac_role_of(rbac, binding);
        /* The API server refuses a ClusterRoleBinding to a Role. */
        bool is_valid = binding->namespace || binding->role_kind == KIND_CLUSTER_ROLE;
        if (is_valid && (role || !rbac->proves_absence))
            *VEC_PUSH(&run->scratch, &run->grants) = (struct grant){binding, role, false, NULL};
    }
    for (size_t i = 0; i < rbac->built_in_bindings.count; i++) {
        const struct binding *binding = rbac->built_in_bindings.items[i];
        if (binding_includes(binding, run->review->account))
            *VEC_PUSH(&run->scratch, &run->grants) =
                (struct grant){binding, rbac_role_of(rbac, binding), true, NULL};
    }
}

/* A grant that allows it, and if possible one that assumes nothing; or NULL. */
static struct grant *grant_allowing(const struct evaluation *run, struct permission permission)
{
    struct grant *assumed = NULL;
    VEC_EACH (struct grant, grant, &run->grants) {
        if (!grant->role || !binding_reaches(grant->binding, permission.namespace) ||
            !role_allows(grant->role, permission))
            continue;
        if (!grant->role->assumed)
            return grant;
        assumed = assumed ? assumed : grant;
    }
    return assumed;
}

static void note_assumption(struct evaluation *run, const struct role *role)
{
    if (role && role->assumed)
        strings_add_once(run->arena, &run->review->assumed_roles, role->assumed);
}

static void allow(struct evaluation *run, struct question *question, struct grant *grant)
{
    const struct role *role = grant->role;
    if (!grant->reason)
        grant->reason = arena_printf(run->arena, "allowed by %s of %s",
                                     binding_text(&run->scratch, grant->binding),
                                     role_text(&run->scratch, role));
    question->decision = DECISION_ALLOWED;
    question->reason = grant->reason;
    question->granted_by = role->name;
    question->granted_by_kind = role->kind;
    note_assumption(run, role);
}

/* Why the grant may allow it although no known rule does, or NULL. */
static const char *doubt_about(struct evaluation *run, struct grant *grant,
                               struct permission permission)
{
    const struct binding *binding = grant->binding;
    const struct role *role = grant->role;

    if (!binding_reaches(binding, permission.namespace))
        return NULL;
    if (role)
        return role_allows(role->gated, permission) ? role->gated->incomplete : role->incomplete;
    if (!grant->reason)
        grant->reason = arena_printf(&run->scratch, "%s %s, which %s names, is not in the files",
                                     kind_info(binding->role_kind)->name, binding->role_name,
                                     binding_text(&run->scratch, binding));
    return grant->reason;
}

/* Every doubt about it, joined; or NULL if there is none. */
static const char *doubts_about(struct evaluation *run, struct permission permission)
{
    run->doubts.count = 0;
    VEC_EACH (struct grant, grant, &run->grants) {
        const char *doubt = doubt_about(run, grant, permission);
        if (!doubt || strings_have(&run->doubts, doubt))
            continue;
        bool is_full = run->doubts.count == MOST_DOUBTS;
        strings_add(&run->scratch, &run->doubts, is_full ? "and more roles are in doubt" : doubt);
        if (is_full)
            break;
    }
    if (run->doubts.count == 0)
        return NULL;

    const char *joined = strings_join(&run->scratch, &run->doubts, "; ");
    char *kept = map_get(&run->reasons, joined);
    if (!kept)
        map_put(&run->scratch, &run->reasons, joined, kept = arena_strdup(run->arena, joined));
    return kept;
}

static void answer(struct evaluation *run, struct question *question)
{
    const struct permission permission = question->permission;
    struct grant *allowing = grant_allowing(run, permission);

    *question = (struct question){.permission = permission, .decision = DECISION_UNKNOWN};
    if (allowing) {
        allow(run, question, allowing);
        return;
    }
    question->reason = doubts_about(run, permission);
    if (question->reason)
        return;
    question->decision = DECISION_NOT_ALLOWED;
    /* Only a binding that somebody wrote shows that its role was expected to help. */
    VEC_EACH (const struct grant, grant, &run->grants)
        if (!grant->built_in && binding_reaches(grant->binding, permission.namespace))
            note_assumption(run, grant->role);
}

void evaluator_answer(struct arena *arena, const struct rbac *rbac, struct review *review)
{
    struct evaluation run = {.arena = arena, .rbac = rbac, .review = review};

    review->asked_by = rbac->proves_absence ? "RBAC objects" : "manifests";
    if (!interrupt_signal())
        find_grants(&run);
    for (size_t i = 0; i < review->questions.count && !interrupt_signal(); i++)
        answer(&run, review->questions.items[i]);
    arena_free(&run.scratch);

    if (!interrupt_signal())
        return;
    for (size_t i = 0; i < review->questions.count; i++) {
        struct question *question = review->questions.items[i];
        *question = (struct question){.permission = question->permission,
                                      .decision = DECISION_UNKNOWN,
                                      .reason = "the check was interrupted"};
    }
}
