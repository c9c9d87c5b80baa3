/* Requests to read objects, which a source fills in: one by name, or all of a resource. */
#ifndef DRARBAC_API_LOOKUP_H
#define DRARBAC_API_LOOKUP_H

#include "drarbac/api/location.h"
#include "drarbac/api/object.h"
#include "drarbac/api/resource.h"
#include "drarbac/base/map.h"

enum lookup_outcome {
    LOOKUP_PENDING, /* no source has seen it yet */
    LOOKUP_FAILED,
    LOOKUP_FOUND,
    LOOKUP_ABSENT, /* it does not exist; for a listing, the resource is not served */
    LOOKUP_UNSEEN, /* the caller may not read it, or it is not in the files */
};

struct lookup {
    enum kind kind;
    const char *namespace; /* NULL for a cluster-scoped kind */
    const char *name;

    enum lookup_outcome outcome;
    const cJSON *object;      /* if found; it has passed object_fault() */
    struct location location; /* if found in a file */
    const char *problem;      /* if not found: a clause that says why */
};

/* A zeroed list is empty. Its lookups stay where they are as it grows. */
struct lookups {
    struct lookup **items;
    size_t count;
    size_t capacity;
    struct map index;
};

struct object_listing {
    struct resource resource;   /* listed at the version that the server prefers */
    const char *namespace;      /* NULL for all */
    const char *label_selector; /* KEY=VALUE, or NULL */
    const char *field_selector; /* PATH=VALUE, or NULL */
    bool from_cache; /* it may lag as the server's RBAC authorizer does, which is much cheaper */
    /* Gets each object, of any shape and perhaps twice. It must copy what it keeps. */
    void (*visit)(void *context, const cJSON *object);
    void *context;

    enum lookup_outcome outcome; /* found, if every object was visited, be there none */
    const char *problem;         /* if not found: a clause that says why */
};

struct object_listings {
    struct object_listing **items;
    size_t count;
    size_t capacity;
};

/* Whether a fetched listing may have missed objects: it was refused, or broke off. */
bool listing_failed(const struct object_listing *listing);

/* Adds a pending lookup to `list`, unless it is there, and returns it. Names are borrowed. */
struct lookup *lookups_add(struct arena *arena, struct lookups *list, enum kind kind,
                           const char *namespace, const char *name);
/* Returns NULL if the list does not have it. */
const struct lookup *lookups_find(const struct lookups *list, enum kind kind, const char *namespace,
                                  const char *name);

#endif
