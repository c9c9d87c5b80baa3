/* A permission: one request, as an authorizer sees it. */
#ifndef DRARBAC_RBAC_PERMISSION_H
#define DRARBAC_RBAC_PERMISSION_H

#include "drarbac/api/resource.h"

/* Its strings are borrowed. */
struct permission {
    struct resource resource;
    const char *verb;
    const char *namespace; /* NULL for all namespaces, and for a cluster-scoped resource */
    const char *name;      /* NULL for any object, as in a list or a create */
};

struct permissions {
    struct permission *items;
    size_t count;
    size_t capacity;
};

bool verb_is_read(const char *verb);

/* The verb on every object of the resource, in all namespaces. */
struct permission permission_of(struct resource resource, const char *verb);
/* The same resource, namespace and name with another verb. */
struct permission permission_with_verb(struct permission permission, const char *verb);
/* Whether it reads a whole resource in all namespaces, as a cache does. */
bool permission_is_cluster_wide_read(struct permission permission);
bool permission_equal(struct permission left, struct permission right);
/* Whether both are about the same resource, namespace and name, whatever their verbs. */
bool permission_same_target(struct permission left, struct permission right);
/* Whether whoever holds `wide` also holds `narrow`. Wildcards are taken as plain names. */
bool permission_covers(struct permission wide, struct permission narrow);

bool permissions_have(const struct permissions *list, struct permission permission);
/* Whether any of the list covers it. */
bool permissions_cover(const struct permissions *list, struct permission permission);
void permissions_add_once(struct arena *arena, struct permissions *list,
                          struct permission permission);
/* Such as "list and watch on nodes and pods; get on leases named lock in kube-system". */
const char *permissions_in_prose(struct arena *arena, const struct permissions *list);

#endif
