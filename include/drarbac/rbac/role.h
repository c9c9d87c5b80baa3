/* Roles and bindings, and what Kubernetes' RBAC authorizer makes of them. */
#ifndef DRARBAC_RBAC_ROLE_H
#define DRARBAC_RBAC_ROLE_H

#include "drarbac/base/map.h"
#include "drarbac/api/object.h"
#include "drarbac/rbac/permission.h"

struct rule {
    struct strings groups;
    struct strings resources;
    struct strings verbs;
    struct strings names;
};

struct role {
    enum kind kind;
    const char *name;
    const cJSON *object; /* borrowed; NULL for a built-in role */
    VEC(struct rule) rules;
    /* Why it may have more rules than these, as a clause; or NULL. */
    const char *incomplete;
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
};

/* A zeroed rbac is empty. */
struct rbac {
    VEC(struct binding) bindings;
    VEC(struct role *) roles;
    struct map role_index;
    /* What could not be read, as a clause; or NULL. */
    const char *problem;
};

/* These take objects that have passed object_fault(). A binding keeps no pointer into its own. */
struct role role_parse(struct arena *arena, enum kind kind, const cJSON *object);
struct binding binding_parse(struct arena *arena, enum kind kind, const char *namespace,
                             const cJSON *object);

/* `namespace` is ignored for a ClusterRole. */
void rbac_add_role(struct arena *arena, struct rbac *rbac, const char *namespace, struct role role);
/* The role that a binding names, or NULL if it is not there. */
const struct role *rbac_role_of(const struct rbac *rbac, const struct binding *binding);

/* Whether the rule's groups and resources cover it, whatever its verbs and resourceNames. */
bool rule_covers(const struct rule *rule, struct resource resource);
bool rule_has_verb(const struct rule *rule, const char *verb);
/* Whether the role allows a request that names no object. NULL allows nothing. */
bool role_allows(const struct role *role, struct permission permission);
/* Whether the binding names the account: itself, its user name, or one of its groups. */
bool binding_includes(const struct binding *binding, struct account account);
/* The role, which may be NULL, if `binding` gives it to the account cluster-wide. */
const struct role *rbac_role_held(const struct rbac *rbac, const struct binding *binding,
                                  struct account account);
/* `ClusterRole NAME`, `RoleBinding NS/NAME` and so on. */
const char *role_text(struct arena *arena, const struct role *role);
const char *binding_text(struct arena *arena, const struct binding *binding);

#endif
