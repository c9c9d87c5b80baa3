/* The result of a check, as plain data. It lives in the check's arena. */
#ifndef DRARBAC_CHECK_REPORT_H
#define DRARBAC_CHECK_REPORT_H

#include "drarbac/check/source.h"
#include "drarbac/needs/scenario.h"
#include "drarbac/workload/image.h"

/* From best to worst. */
enum verdict { VERDICT_OK, VERDICT_GAPS, VERDICT_BLOCKED, VERDICT_UNKNOWN };

/* In the order in which they are shown. */
enum remark_kind {
    REMARK_UNKNOWN,
    REMARK_BLOCKER,
    REMARK_EFFECT,
    REMARK_EVIDENCE,
    REMARK_CAUSE,
    REMARK_OWNER,
    REMARK_WARNING,
    REMARK_HEADS_UP,
    REMARK_NOTE,
};

struct remark {
    enum remark_kind kind;
    const char *code;    /* stable, for scripts */
    const char *message; /* sentences, not yet escaped */
    const char *command; /* the next step, quoted for a shell; or NULL */
};

/* Sorted by kind, and within a kind as they were added. */
struct remarks {
    struct remark *items;
    size_t count;
    size_t capacity;
};

enum need_level { NEED_NONE, NEED_RECOMMENDED, NEED_REQUIRED };

struct cell {
    const struct question *question;
    enum need_level level;
    const struct demand *demand; /* if it is required */
};

/* An account and what was learnt of it, shared by the findings that run as it. */
struct holder {
    struct review review;
    const char *user; /* with --self, the caller's name if it is known */
    bool has_account; /* false for a caller who is no service account */
    bool named;       /* by --service-account or --self */
    /* These three are NULL with --self. */
    const struct lookup *service_account;
    const struct lookup *own_role;
    const struct lookup *own_binding;
    const struct question *lists_nodes;
};

struct workload {
    enum kind kind;
    const char *namespace;
    const char *name;
    const cJSON *object; /* NULL if there is no workload */
    const cJSON *container;
};

/* The Helm chart from which an install came. */
struct origin {
    const char *chart; /* NULL if it is not known to come from one */
    struct version version;
    const struct chart *known; /* its entry in the catalog, or NULL */
    bool lacks_cluster_role;
};

/* A scenario that a plain check looks ahead to. */
struct outlook {
    bool enables_dra; /* else it is an upgrade */
    struct scenario scenario;
};

/* One autoscaler, or one account with no workload. */
struct finding {
    const struct component *component;
    struct workload workload;
    struct holder *holder;
    struct release release;
    struct version target; /* from --target-version, or none */
    struct launch launch;
    bool other_identity; /* it does not act as its account, so nothing is asked */
    struct scenario scenario;
    VEC(struct outlook) outlooks;
    VEC(struct cell) cells; /* the DRA matrix by resource, then the other reads */
    struct origin origin;
    struct remarks remarks;
    enum verdict verdict;
};

struct patch {
    const struct holder *holder;
    const char *name;
    struct permissions gaps;   /* what it mends */
    struct permissions grants; /* those, `get` on DRA resources, and what it granted before */
    const cJSON *role;
    const cJSON *binding;
};

struct cluster_report {
    const char *context; /* NULL for files, or with no kubeconfig */
    const char *server;
    const struct error *error; /* NULL unless the check failed */
    enum verdict verdict;
    VEC(struct finding) findings;
    struct remarks remarks;
    VEC(struct patch) patches;
    const char *fix_command;
    enum verdict verdict_after_fix; /* once the patches are applied */
};

struct cluster_reports {
    const struct cluster_report **items;
    size_t count;
    size_t capacity;
};

/* Adds a remark, unless the same is there. `command` may be NULL. */
void remark_add(struct arena *arena, struct remarks *remarks, enum remark_kind kind,
                const char *code, const char *command, const char *format, ...) PRINTF_LIKE(6, 7);
bool remarks_have(const struct remarks *remarks, enum remark_kind kind);

/* Certainly required, and a grant would mend it. */
bool cell_is_gap(const struct cell *cell);
struct permissions finding_gaps(struct arena *arena, const struct finding *finding);
/* Whether its account is known not to exist. */
bool finding_lacks_account(const struct finding *finding);
/* "Deployment NS/NAME", or else the account or user. */
const char *finding_text(struct arena *arena, const struct finding *finding);

/* Marks the report as failed, with a copy of `error`. */
void report_fail(struct arena *arena, struct cluster_report *report, const struct error *error);

enum verdict verdict_worst(enum verdict left, enum verdict right);
enum verdict reports_verdict(const struct cluster_report *const *reports, size_t count);
/* The names in JSON. */
const char *verdict_name(enum verdict verdict);
const char *remark_kind_name(enum remark_kind kind);

#endif
