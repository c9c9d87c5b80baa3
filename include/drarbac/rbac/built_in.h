/* The roles and bindings that the API server makes for itself. The catalog has the data. */
#ifndef DRARBAC_RBAC_BUILT_IN_H
#define DRARBAC_RBAC_BUILT_IN_H

#include "drarbac/rbac/role.h"

/* With neither `from` nor `gated_from`, every release up to `until` has it. */
struct built_in_rule {
    const char *name;
    struct resources resources;
    struct strings verbs;
    const char *resource_name;
    struct version from;       /* the first release that has it by default */
    struct version gated_from; /* the first that has it with a feature gate on */
    struct version until;
};

struct built_in_role {
    const char *name;
    const char *namespace; /* NULL for a ClusterRole */
    VEC(struct built_in_rule) rules;
    /* Each is view, edit, admin or NULL. A role with either has more rules than those listed. */
    const char *part_of;
    const char *aggregates;
};

/* It binds the role of its own name to a group, or else to an account in its own namespace. */
struct built_in_binding {
    const char *name;
    const char *namespace; /* NULL for a ClusterRoleBinding */
    const char *group;
    const char *service_account;
};

struct built_in {
    struct version oldest;
    struct version newest;
    VEC(struct built_in_role) roles;
    VEC(struct built_in_binding) bindings;
};

/* The known release nearest to `kubernetes`; for none, the newest. */
struct version built_in_release(const struct built_in *built_in, struct version kubernetes);
/* The release that adds a rule for it to the built-in ClusterRole; none if no release does. */
struct version built_in_first_allows(struct arena *arena, const struct built_in *built_in,
                                     const char *role_name, struct permission permission);
/*
 * Adds those of the release of `rbac`, except where it has an object of the same identity. They
 * borrow from `built_in`.
 */
void built_in_add(struct arena *arena, const struct built_in *built_in, struct rbac *rbac);

#endif
