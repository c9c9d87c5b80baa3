/* What the parts of the file backend share. */
#ifndef DRARBAC_BACKEND_STORE_H
#define DRARBAC_BACKEND_STORE_H

#include "drarbac/backend/manifests.h"
#include "drarbac/catalog/apis.h"

struct stored {
    enum kind kind;
    cJSON *object; /* owned; NULL for a workload that is no autoscaler */
};

struct manifests {
    struct arena *arena;
    const struct catalog *catalog;
    const char *namespace;
    size_t bytes_read;
    size_t objects_seen; /* of any kind */
    VEC(struct stored *) stored;
    struct map index;
    struct discovery discovery;
    struct rbac rbac;
};

/* Takes over `object`, which may be NULL, in place of any earlier one of that identity. */
void store_put(struct manifests *manifests, enum kind kind, const char *namespace, const char *name,
               cJSON *object);

#endif
