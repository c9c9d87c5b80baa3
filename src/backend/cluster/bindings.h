/* Reading a cluster's bindings, and the roles that they name. */
#ifndef DRARBAC_BACKEND_BINDINGS_H
#define DRARBAC_BACKEND_BINDINGS_H

#include "live.h"

/* Why a list of bindings was not read whole. */
struct binding_gap {
    const char *problem; /* a clause; NULL if it was read */
    bool forbidden;
};

/* The bindings and roles read so far. */
struct binding_store {
    struct bindings bindings; /* in no order, and some perhaps twice */
    struct binding_gap cluster_role_bindings;
    struct binding_gap role_bindings; /* of all namespaces at once */
    struct map namespaces;            /* to the gap of each that was then listed by itself */
    struct lookups roles;
};

/* Lists all bindings on the first call, and keeps them in the cluster for later ones. */
struct binding_store *bindings_keep(struct cluster *cluster);
/* For a caller who may not list RoleBindings everywhere: adds those of these namespaces. */
void bindings_keep_namespaces(struct cluster *cluster, const struct strings *namespaces);
/* The source's read_rbac(). It uses the bindings that are kept, if any are. */
const struct rbac *bindings_read(void *self, bool (*wanted)(void *, const struct binding *),
                                 void *context);

#endif
