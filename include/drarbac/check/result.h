/* What a check established, as plain data. All of it lives in the check's arena. */
#ifndef DRARBAC_CHECK_RESULT_H
#define DRARBAC_CHECK_RESULT_H

#include "drarbac/api/lookup.h"
#include "drarbac/diagnostic/diagnostic.h"
#include "drarbac/logs/evidence.h"
#include "drarbac/needs/requirement.h"
#include "drarbac/workload/image.h"
#include "drarbac/workload/switch.h"
#include "drarbac/workload/workload.h"

/* From best to worst. */
enum verdict { VERDICT_OK, VERDICT_GAPS, VERDICT_BLOCKED, VERDICT_UNKNOWN };

/* Whose permissions are checked: a service account, or the caller. Installs may share one. */
struct principal {
    size_t index; /* counts the principals of one check from 0 */
    struct account account;
    bool has_account; /* false for a caller who is no service account */
    bool is_caller;
    bool named;       /* by --service-account or --self */
    const char *user; /* NULL for a caller whose name could not be learnt */
};

/* One component as it was found, or one principal with no workload. */
struct install {
    const struct component *component;
    struct workload workload;
    const struct principal *principal;
    struct release release; /* as the image tells it */
    struct version target;  /* from --target-version or --upgrade-to; or none */
};

/* One cell of the table of grants and gaps: a question, and what its answer means. */
struct access {
    const struct question *question;
    enum need_level level;
    /* NULL for the rest of the DRA matrix. Its own permission differs if an alternative holds. */
    const struct requirement *requirement;
    const struct denial *observed; /* a logged refusal that still holds, or NULL */
};

/* The DRA matrix by resource and verb, and then the other requirements. */
struct accesses {
    struct access *items;
    size_t count;
    size_t capacity;
};

/* The Helm chart from which an install came. */
struct chart_origin {
    const char *chart; /* NULL if it is not known to come from one */
    struct version version;
    const struct chart *known; /* its entry in the catalog, or NULL */
    bool lacks_cluster_role;
};

/* The changes that flags suppose, and that have not been made. Each version may be none. */
struct supposition {
    struct version release;
    struct version kubernetes;
    bool enables_dra;
};

/* The judgement of one install. */
struct finding {
    const struct install *install;
    struct version judged_release;  /* none if the component has no releases */
    bool is_what_if;                /* a flag supposes a change that has not been made */
    struct supposition supposed;    /* which change that is */
    bool fails_today;               /* one of its gaps or blockers is there without it too */
    const struct switch_state *dra; /* NULL if the component has no such switch */

    const struct review *review; /* NULL if it never acts as its account, so nothing was asked */
    bool lists_nodes;            /* the account can list nodes already */
    bool may_bind_missing_role;  /* an answer says that some binding names a role that is absent */
    bool should_list_nodes;      /* as every working one of its type can */
    struct accesses accesses;
    struct strings absent_namespaces; /* those of its needs that are seen not to exist */

    /* What the check leaves out, as a short phrase such as "DRA only"; NULL if it covers all. */
    const char *partial;
    struct chart_origin origin;
    struct permissions resting_on_patch; /* needed, and granted for good by nothing but our patch */
    struct diagnostics diagnostics;
    enum verdict verdict;
    enum verdict verdict_once_granted; /* if all that is due were granted */
};

struct findings {
    struct finding *items;
    size_t count;
    size_t capacity;
};

struct check_result {
    const struct error *error; /* NULL unless the check failed; there is then no finding */
    enum verdict verdict;
    struct version kubernetes; /* the cluster's present release, or none */
    struct findings findings;
    struct diagnostics diagnostics; /* those about no one finding */
    /* What was looked up. For a principal other than the caller that includes its account, its
     * patch's ClusterRole and binding, and the Role and binding wherever it lacks something. */
    struct lookups objects;
};

/* Whether it is certainly required, and a grant would mend it. */
bool access_is_gap(const struct access *access);
/* Whether `fix` is to grant it: a gap, or one if an unreadable release is the newest known. */
bool access_is_due(const struct access *access);
/* Whether `fix` grants it only on request: it only warns, or is likely to be needed. */
bool access_is_optional(const struct access *access);
/* Whether it is refused, and that only warns. */
bool access_is_warning(const struct access *access);
/* Whether it is required only on a condition that could not be seen. */
bool access_is_conditional(const struct access *access);
/* Whether the account may write in resource.k8s.io, though the program is known not to. */
bool access_is_unneeded(const struct finding *finding, const struct access *access);
struct permissions accesses_gaps(struct arena *arena, const struct accesses *accesses);

/* The chart that the object's labels name. */
struct chart_origin chart_origin_of(struct arena *arena, const struct install *install,
                                    const cJSON *object);
/* Whether its account is known not to exist. */
bool install_lacks_account(const struct install *install, const struct lookups *objects);
/* Gives "Deployment NS/NAME", or else the account or user. */
const char *install_text(struct arena *arena, const struct install *install);

/* The result of a check that failed, with a copy of `error`. */
struct check_result check_result_failed(struct arena *arena, const struct error *error);

enum verdict verdict_worst(enum verdict left, enum verdict right);
/* The name in JSON. */
const char *verdict_name(enum verdict verdict);

#endif
