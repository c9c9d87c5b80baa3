/* Roles and bindings, and what Kubernetes' RBAC authorizer makes of them. */
#ifndef DRARBAC_RBAC_ROLE_H
#define DRARBAC_RBAC_ROLE_H

#include "drarbac/api/location.h"
#include "drarbac/api/object.h"
#include "drarbac/base/map.h"
#include "drarbac/base/version.h"
#include "drarbac/rbac/account.h"
#include "drarbac/rbac/permission.h"

struct rule {
    struct strings groups;
    struct strings resources;
    struct strings verbs;
    struct strings names;
};

struct role {
    enum kind kind;
    const char *namespace; /* NULL for a ClusterRole */
    const char *name;
    const cJSON *object; /* borrowed; NULL for a built-in role */
    struct location location;
    VEC(struct rule) rules;
    /* Why it may have more rules than these, as a clause; or NULL. */
    const char *incomplete;
    /* What aggregation reads: metadata.labels and clusterRoleSelectors. Either may be NULL. */
    const cJSON *labels;
    const cJSON *selectors;
    /* The name of a built-in role whose rules it is assumed to have: its own, or one gathered. */
    const char *assumed;
    /* The rules that a built-in role gains from feature gates which are off by default; or NULL. */
    const struct role *gated;
};

struct subject {
    const char *kind;
    const char *namespace; /* "" if it has none */
    const char *name;
};

struct binding {
    enum kind kind;
    const char *namespace; /* NULL for a ClusterRoleBinding */
    const char *name;
    enum kind role_kind;
    const char *role_name;
    VEC(struct subject) subjects;
    struct location location;
};

struct bindings {
    const struct binding **items;
    size_t count;
    size_t capacity;
};

/* A zeroed rbac is empty. */
struct rbac {
    struct bindings bindings;
    struct map subject_index; /* from a user or group to the bindings that name it */
    VEC(struct role *) roles;
    struct map role_index;      /* from a name to its ClusterRole */
    struct map namespace_index; /* from a namespace to a map of its Roles */
    /* The bindings that every cluster has and the files lack. Only the evaluator reads them. */
    struct bindings built_in_bindings;
    /* What could not be read, as a clause; or NULL. */
    const char *problem;
    const char *bindings_problem; /* the same, if bindings are missing and not just some role */
    /*
     * Whether these are a cluster's own objects, so that a role which is not here does not exist.
     * A role that could not be read must then be here, marked `incomplete`.
     */
    bool proves_absence;
    /* The release whose built-in roles evaluator_prepare() assumes; none for the newest known. */
    struct version kubernetes;
};

/* These take objects that have passed object_fault(). A binding keeps no pointer into its own. */
struct role role_parse(struct arena *arena, enum kind kind, const cJSON *object);
struct binding binding_parse(struct arena *arena, enum kind kind, const char *namespace,
                             const cJSON *object);

/* `namespace` is ignored for a ClusterRole. */
void rbac_add_role(struct arena *arena, struct rbac *rbac, const char *namespace, struct role role);
void rbac_add_binding(struct arena *arena, struct rbac *rbac, struct binding binding);
/* The bindings that include the account, each once, sorted by kind, namespace and name. */
struct bindings rbac_bindings_of(struct arena *arena, const struct rbac *rbac,
                                 struct account account);
/* The role of that identity, or NULL. `namespace` is ignored for a ClusterRole. */
const struct role *rbac_role_named(const struct rbac *rbac, enum kind kind, const char *namespace,
                                   const char *name);
/* The role that a binding names, or NULL if it is not there. */
const struct role *rbac_role_of(const struct rbac *rbac, const struct binding *binding);

/* Whether the rule's groups and resources cover it, whatever its verbs and resourceNames. */
bool rule_covers(const struct rule *rule, struct resource resource);
bool rule_has_verb(const struct rule *rule, const char *verb);
/* Whether the rule's resourceNames, if it has any, cover `name`, which is NULL for no object. */
bool rule_has_name(const struct rule *rule, const char *name);
/* Whether a rule of the role allows it, wherever the role is bound. NULL allows nothing. */
bool role_allows(const struct role *role, struct permission permission);
/* Whether the ClusterRole aggregates those with these labels, which may be NULL. */
bool role_selects(const struct role *role, const cJSON *labels);
/* Whether the binding names the account: itself, its user name, or one of its groups. */
bool binding_includes(const struct binding *binding, struct account account);
/* Whether the binding has force in `namespace`, which is NULL for a cluster-wide request. */
bool binding_reaches(const struct binding *binding, const char *namespace);
/* The role, which may be NULL, if `binding` gives it to the account cluster-wide. */
const struct role *rbac_role_held(const struct rbac *rbac, const struct binding *binding,
                                  struct account account);
/* `ClusterRole NAME`, `RoleBinding NS/NAME` and so on. */
const char *role_text(struct arena *arena, const struct role *role);
const char *binding_text(struct arena *arena, const struct binding *binding);

#endif
