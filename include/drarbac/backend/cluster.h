/* A live cluster, as the source and the authorizer of a check. */
#ifndef DRARBAC_BACKEND_CLUSTER_H
#define DRARBAC_BACKEND_CLUSTER_H

#include "drarbac/check/source.h"
#include "drarbac/kube/client.h"

struct cluster;

/* Sends nothing yet. The cluster borrows `client` and `catalog`, and ends with `arena`. */
struct cluster *cluster_new(struct arena *arena, struct client *client,
                            const struct catalog *catalog);
struct source cluster_source(struct cluster *cluster);
/* The same, for a check that asks the authorizer nothing. It only gets and lists. */
struct source cluster_source_for_reading(struct cluster *cluster);
struct authorizer cluster_authorizer(struct cluster *cluster, bool from_rbac);

#endif
