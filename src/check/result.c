#include "drarbac/check/result.h"

bool access_is_conditional(const struct access *access)
{
    return access->level == NEED_REQUIRED && access->requirement->condition;
}

bool access_is_gap(const struct access *access)
{
    return access->level == NEED_REQUIRED && !access_is_conditional(access) &&
           access->question->decision == DECISION_NOT_ALLOWED;
}

static bool is_supposed_lack(const struct access *access)
{
    return access->requirement && access->level != NEED_NONE &&
           access->question->decision == DECISION_NOT_ALLOWED &&
           (!access->requirement->condition || access->requirement->condition->is_supposed);
}

bool access_is_due(const struct access *access)
{
    return is_supposed_lack(access) && access->level == NEED_REQUIRED &&
           (!access->requirement->condition ||
            condition_is_about(access->requirement->condition, ABOUT_RELEASE));
}

bool access_is_optional(const struct access *access)
{
    return is_supposed_lack(access) && !access_is_due(access);
}

bool access_is_warning(const struct access *access)
{
    return access->level == NEED_RECOMMENDED && access->requirement &&
           decision_is_refusal(access->question->decision);
}

bool access_is_unneeded(const struct finding *finding, const struct access *access)
{
    return !access->requirement && access->question->decision == DECISION_ALLOWED &&
           !verb_is_read(access->question->permission.verb) &&
           diagnostics_find(&finding->diagnostics, DIAGNOSTIC_UNNEEDED_WRITE);
}

struct permissions accesses_gaps(struct arena *arena, const struct accesses *accesses)
{
    struct permissions gaps = {0};
    VEC_EACH (const struct access, access, accesses)
        if (access_is_gap(access))
            *VEC_PUSH(arena, &gaps) = access->question->permission;
    return gaps;
}

bool install_lacks_account(const struct install *install, const struct lookups *objects)
{
    struct account account = install->principal->account;
    const struct lookup *lookup =
        lookups_find(objects, KIND_SERVICE_ACCOUNT, account.namespace, account.name);
    /* Kubernetes makes the default account of every namespace that has a pod. */
    return lookup && lookup->outcome == LOOKUP_ABSENT &&
           !(install->workload.object && text_equal(account.name, "default"));
}

const char *install_text(struct arena *arena, const struct install *install)
{
    const struct workload *workload = &install->workload;
    const struct principal *principal = install->principal;

    if (workload->object)
        return arena_printf(arena, "%s %s/%s", kind_info(workload->kind)->name, workload->namespace,
                            workload->name);
    if (principal->has_account)
        return arena_printf(arena, "account %s", account_text(arena, principal->account));
    return principal->user ? arena_printf(arena, "user %s", principal->user) : "the caller";
}

struct check_result check_result_failed(struct arena *arena, const struct error *error)
{
    struct error *copy = arena_alloc(arena, sizeof *copy);
    *copy = *error;
    return (struct check_result){.error = copy, .verdict = VERDICT_UNKNOWN};
}

enum verdict verdict_worst(enum verdict left, enum verdict right)
{
    return left > right ? left : right;
}

const char *verdict_name(enum verdict verdict)
{
    static const char *const names[] = {"ok", "gaps", "blocked", "unknown"};
    return names[verdict];
}
