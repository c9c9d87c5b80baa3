/*
 * The rows for 1.30 to 1.34 were read from API servers of those releases, with default gates.
 * Later and gated rows rest on Kubernetes' plugin/pkg/auth/authorizer/rbac/bootstrappolicy.
 * tests/e2e/test_built_in_roles.py holds the rows to the server that the tests run.
 */
#include "drarbac/rbac/built_in.h"

/* Minor releases of Kubernetes 1. */
enum { OLDEST = 30, NEWEST = 37, NEVER = 1000 };

/* One rule. Its lists are separated by spaces, and "" is the core group. */
struct row {
    const char *group;
    const char *resources;
    const char *verbs;
    const char *name; /* the one resourceName, or NULL */
    int since;        /* the first release that has it by default; 0 for all */
    int gated_since;  /* the first that has it with a feature gate on; 0 for none */
};

#define READ "get list watch"
#define WRITE "create update patch delete deletecollection"
#define COORDINATION "coordination.k8s.io"
#define DRA "resource.k8s.io"
#define STORAGE "storage.k8s.io"

static const struct row cluster_admin[] = {{"*", "*", "*", NULL, 0, 0}};

static const struct row basic_user[] = {
    {"authorization.k8s.io", "selfsubjectaccessreviews selfsubjectrulesreviews", "create", NULL, 0,
     0},
    {"authentication.k8s.io", "selfsubjectreviews", "create", NULL, 0, 0},
};

static const struct row auth_delegator[] = {
    {"authentication.k8s.io", "tokenreviews", "create", NULL, 0, 0},
    {"authorization.k8s.io", "subjectaccessreviews", "create", NULL, 0, 0},
};

static const struct row monitoring[] = {{"", "nodes/metrics", "get", NULL, 34, 0}};

static const struct row authentication_reader[] = {
    {"", "configmaps", READ, "extension-apiserver-authentication", 0, 0},
};

static const struct row kube_scheduler[] = {
    {"", "namespaces nodes persistentvolumeclaims persistentvolumes", READ, NULL, 0, 0},
    {"", "replicationcontrollers services", READ, NULL, 0, 0},
    {"", "pods", READ " delete", NULL, 0, 0},
    {"", "bindings pods/binding", "create", NULL, 0, 0},
    {"", "pods/status", "update patch", NULL, 0, 0},
    {"", "pods/finalizers", "update", NULL, 34, 30},
    {" events.k8s.io", "events", "create update patch", NULL, 0, 0},
    {"apps", "statefulsets", READ, NULL, 0, 0},
    {"apps extensions", "replicasets", READ, NULL, 0, 0},
    {"policy", "poddisruptionbudgets", READ, NULL, 0, 0},
    {"authentication.k8s.io", "tokenreviews", "create", NULL, 0, 0},
    {"authorization.k8s.io", "subjectaccessreviews", "create", NULL, 0, 0},
    {COORDINATION, "leases", "create", NULL, 0, 0},
    {COORDINATION, "leases", "get update", "kube-scheduler", 0, 0},
    {COORDINATION, "leases", "list watch", "kube-scheduler", 31, 0},
    {COORDINATION, "leasecandidates", READ " " WRITE, NULL, 31, 0},
    {STORAGE, "csidrivers csinodes csistoragecapacities", READ, NULL, 0, 0},
    {STORAGE, "volumeattachments", READ, NULL, 32, 0},
    {DRA, "deviceclasses", READ, NULL, 34, 31},
    {DRA, "resourceslices", READ, NULL, 34, 30},
    {DRA, "resourceclaims resourceclaims/status", READ " update patch", NULL, 34, 30},
    {DRA, "resourceclaims", "create delete", NULL, 36, 34},
    {DRA, "resourceclaims/binding", "update patch", NULL, 36, 0},
    {DRA, "devicetaintrules", READ, NULL, 37, 33},
    {"scheduling.k8s.io", "workloads", READ, NULL, NEVER, 35},
    {"scheduling.k8s.io", "podgroups", READ, NULL, NEVER, 36},
    {"scheduling.k8s.io", "podgroups/status", "update patch", NULL, NEVER, 36},
};

static const struct row volume_scheduler[] = {
    {"", "persistentvolumeclaims persistentvolumes", READ " update patch", NULL, 0, 0},
    {STORAGE, "storageclasses", READ, NULL, 0, 0},
};

static const struct row scheduler_lock[] = {
    {"", "configmaps", "watch", NULL, 0, 0},
    {"", "configmaps", "get update", "kube-scheduler", 0, 0},
    {COORDINATION, "leases leasecandidates", READ " create update", NULL, 31, 0},
};

/* Of the next two, only the rules that a checked component may ask for. */
static const struct row to_view[] = {
    {"", "configmaps endpoints events namespaces pods services", READ, NULL, 0, 0},
    {"", "limitranges persistentvolumeclaims replicationcontrollers resourcequotas", READ, NULL, 0,
     0},
    {"apps", "daemonsets deployments replicasets statefulsets", READ, NULL, 0, 0},
    {"batch", "cronjobs jobs", READ, NULL, 0, 0},
    {"policy", "poddisruptionbudgets", READ, NULL, 0, 0},
    {DRA, "resourceclaims resourceclaimtemplates", READ, NULL, 34, 0},
};

static const struct row to_edit[] = {
    {"", "configmaps events pods", WRITE, NULL, 0, 0},
    {"", "pods/eviction", "create", NULL, 0, 0},
    {COORDINATION, "leases", READ " " WRITE, NULL, 0, 0},
    {DRA, "resourceclaims resourceclaimtemplates", WRITE, NULL, 34, 0},
};

struct built_in_role {
    const char *name;
    const struct row *rows;
    size_t row_count;
    const char *namespace; /* NULL for a ClusterRole */
    /* Both are one of view, edit and admin, or NULL. A role with either has rules beyond its rows.
     */
    const char *part_of;
    const char *aggregates;
};

#define ROWS(table) .rows = (table), .row_count = COUNT_OF(table)
#define SCHEDULER_LOCK "system::leader-locking-kube-scheduler"

static const struct built_in_role roles[] = {
    {"cluster-admin", ROWS(cluster_admin)},
    {"system:auth-delegator", ROWS(auth_delegator)},
    {"system:basic-user", ROWS(basic_user)},
    {"system:kube-scheduler", ROWS(kube_scheduler)},
    {"system:monitoring", ROWS(monitoring)},
    {"system:volume-scheduler", ROWS(volume_scheduler)},
    {"extension-apiserver-authentication-reader", ROWS(authentication_reader),
     .namespace = "kube-system"},
    {SCHEDULER_LOCK, ROWS(scheduler_lock), .namespace = "kube-system"},
    /* These three cover only URLs that are no resource. */
    {.name = "system:discovery"},
    {.name = "system:public-info-viewer"},
    {.name = "system:service-account-issuer-discovery"},
    /* Any add-on may extend the next three, so they prove a grant but never its absence. */
    {"view", .aggregates = "view", .part_of = "edit"},
    {"edit", .aggregates = "edit", .part_of = "admin"},
    {"admin", .aggregates = "admin"},
    {"system:aggregate-to-view", ROWS(to_view), .part_of = "view"},
    {"system:aggregate-to-edit", ROWS(to_edit), .part_of = "edit"},
    {"system:aggregate-to-admin", .part_of = "admin"},
};

/* The bindings through which a checked account may hold a resource. Each has its role's name. */
static const struct {
    const char *namespace;
    const char *name;
    struct subject subject;
} bindings[] = {
    {NULL, "system:basic-user", {"Group", "", "system:authenticated"}},
    {"kube-system", SCHEDULER_LOCK, {"ServiceAccount", "kube-system", "kube-scheduler"}},
};

struct version built_in_release(struct version kubernetes)
{
    const struct version oldest = {.known = true, .major = 1, .minor = OLDEST};
    const struct version newest = {.known = true, .major = 1, .minor = NEWEST};
    if (!kubernetes.known || version_compare(kubernetes, newest) > 0)
        return newest;
    return version_compare(kubernetes, oldest) < 0 ? oldest : version_series(kubernetes);
}

static struct rule rule_of(struct arena *arena, const struct row *row)
{
    struct rule rule = {.groups = text_split(arena, row->group, ' '),
                        .resources = text_split(arena, row->resources, ' '),
                        .verbs = text_split(arena, row->verbs, ' ')};
    if (row->name)
        strings_add(arena, &rule.names, row->name);
    return rule;
}

struct version built_in_first_allows(struct arena *arena, const char *role_name,
                                     struct permission permission)
{
    for (const struct built_in_role *known = roles; known < roles + COUNT_OF(roles); known++) {
        if (known->namespace || !text_equal(known->name, role_name))
            continue;
        for (size_t i = 0; i < known->row_count; i++) {
            struct rule rule = rule_of(arena, &known->rows[i]);
            if (known->rows[i].since != NEVER && rule_covers(&rule, permission.resource) &&
                rule_has_verb(&rule, permission.verb) && rule_has_name(&rule, permission.name))
                return (struct version){.known = true, .major = 1, .minor = known->rows[i].since};
        }
    }
    return (struct version){0};
}

static void add_aggregation_label(struct arena *arena, cJSON *labels, const char *whole)
{
    json_add_string(labels, arena_printf(arena, "rbac.authorization.k8s.io/aggregate-to-%s", whole),
                    "true");
}

static void describe_aggregation(struct arena *arena, const struct built_in_role *known,
                                 struct role *role)
{
    cJSON *parent = json_new_object(arena);
    cJSON *labels = json_add_object(parent, "labels");

    json_add_string(labels, "kubernetes.io/bootstrapping", "rbac-defaults");
    role->labels = labels;
    if (known->part_of) {
        add_aggregation_label(arena, labels, known->part_of);
        role->incomplete = arena_printf(arena, "ClusterRole %s is not in the files", known->name);
    }
    if (known->aggregates) {
        cJSON *selectors = json_add_array(parent, "selectors");
        add_aggregation_label(arena,
                              json_add_object(json_add_object(selectors, NULL), "matchLabels"),
                              known->aggregates);
        role->selectors = selectors;
        role->incomplete = arena_printf(
            arena, "ClusterRole %s aggregates roles that are not in the files", known->name);
    }
}

static void add_role(struct arena *arena, struct rbac *rbac, const struct built_in_role *known)
{
    const int minor = built_in_release(rbac->kubernetes).minor;
    struct role role = {.kind = known->namespace ? KIND_ROLE : KIND_CLUSTER_ROLE,
                        .name = known->name,
                        .assumed = known->name};
    if (rbac_role_named(rbac, role.kind, known->namespace, known->name))
        return;

    struct role *gated = arena_alloc(arena, sizeof *gated);
    for (size_t i = 0; i < known->row_count; i++) {
        const struct row *row = &known->rows[i];
        if (minor >= row->since)
            *VEC_PUSH(arena, &role.rules) = rule_of(arena, row);
        else if (row->gated_since && minor >= row->gated_since)
            *VEC_PUSH(arena, &gated->rules) = rule_of(arena, row);
    }
    if (gated->rules.count > 0) {
        gated->incomplete =
            arena_printf(arena,
                         "ClusterRole %s is not in the files, and in Kubernetes 1.%d it grants "
                         "this only if the API server has a feature gate on",
                         known->name, minor);
        role.gated = gated;
    }
    if (role.kind == KIND_CLUSTER_ROLE)
        describe_aggregation(arena, known, &role);
    rbac_add_role(arena, rbac, known->namespace, role);
}

static void add_binding(struct arena *arena, struct rbac *rbac, const char *namespace,
                        const char *name, struct subject subject)
{
    for (size_t i = 0; i < rbac->bindings.count; i++)
        if (text_equal(rbac->bindings.items[i]->name, name) &&
            text_equal(rbac->bindings.items[i]->namespace, namespace))
            return;

    struct binding *binding = arena_alloc(arena, sizeof *binding);
    *binding = (struct binding){.kind = namespace ? KIND_ROLE_BINDING : KIND_CLUSTER_ROLE_BINDING,
                                .namespace = namespace,
                                .name = name,
                                .role_kind = namespace ? KIND_ROLE : KIND_CLUSTER_ROLE,
                                .role_name = name};
    *VEC_PUSH(arena, &binding->subjects) = subject;
    *VEC_PUSH(arena, &rbac->built_in_bindings) = binding;
}

void built_in_add(struct arena *arena, struct rbac *rbac)
{
    for (size_t i = 0; i < COUNT_OF(roles); i++)
        add_role(arena, rbac, &roles[i]);
    for (size_t i = 0; i < COUNT_OF(bindings); i++)
        add_binding(arena, rbac, bindings[i].namespace, bindings[i].name, bindings[i].subject);
}
