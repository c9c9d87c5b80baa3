#include "drarbac/check/report.h"

void remark_add(struct arena *arena, struct remarks *remarks, enum remark_kind kind,
                const char *code, const char *command, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *message = arena_vprintf(arena, format, arguments);
    va_end(arguments);

    VEC_EACH (const struct remark, remark, remarks)
        if (remark->kind == kind && text_equal(remark->message, message))
            return;
    struct remark *slot = VEC_PUSH(arena, remarks);
    for (; slot > remarks->items && slot[-1].kind > kind; slot--)
        *slot = slot[-1];
    *slot = (struct remark){kind, code, message, command};
}

bool remarks_have(const struct remarks *remarks, enum remark_kind kind)
{
    VEC_EACH (const struct remark, remark, remarks)
        if (remark->kind == kind)
            return true;
    return false;
}

bool cell_is_gap(const struct cell *cell)
{
    return cell->demand && !cell->demand->condition &&
           cell->question->decision == DECISION_NOT_ALLOWED;
}

struct permissions finding_gaps(struct arena *arena, const struct finding *finding)
{
    struct permissions gaps = {0};
    VEC_EACH (const struct cell, cell, &finding->cells)
        if (cell_is_gap(cell))
            *VEC_PUSH(arena, &gaps) = cell->question->permission;
    return gaps;
}

bool finding_lacks_account(const struct finding *finding)
{
    const struct lookup *lookup = finding->holder->service_account;
    /* Kubernetes makes the default account of every namespace that has a pod. */
    return lookup && lookup->outcome == LOOKUP_ABSENT &&
           !(finding->workload.object && text_equal(lookup->name, "default"));
}

const char *finding_text(struct arena *arena, const struct finding *finding)
{
    const struct workload *workload = &finding->workload;
    const struct holder *holder = finding->holder;

    if (workload->object)
        return arena_printf(arena, "%s %s/%s", kind_info(workload->kind)->name, workload->namespace,
                            workload->name);
    if (holder->has_account)
        return arena_printf(arena, "account %s", account_text(arena, holder->review.account));
    return holder->user ? arena_printf(arena, "user %s", holder->user) : "the caller";
}

void report_fail(struct arena *arena, struct cluster_report *report, const struct error *error)
{
    struct error *copy = arena_alloc(arena, sizeof *copy);
    *copy = *error;
    report->error = copy;
    report->verdict = report->verdict_after_fix = VERDICT_UNKNOWN;
}

enum verdict verdict_worst(enum verdict left, enum verdict right)
{
    return left > right ? left : right;
}

enum verdict reports_verdict(const struct cluster_report *const *reports, size_t count)
{
    enum verdict worst = VERDICT_OK;
    for (size_t i = 0; i < count; i++)
        worst = verdict_worst(worst, reports[i]->verdict);
    return worst;
}

const char *verdict_name(enum verdict verdict)
{
    static const char *const names[] = {"ok", "gaps", "blocked", "unknown"};
    return names[verdict];
}

const char *remark_kind_name(enum remark_kind kind)
{
    static const char *const names[] = {"unknown", "blocker", "effect",   "evidence", "cause",
                                        "owner",   "warning", "heads-up", "note"};
    return names[kind];
}
