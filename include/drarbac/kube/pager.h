/* Lists a collection page by page, holding one object at a time. */
#ifndef DRARBAC_KUBE_PAGER_H
#define DRARBAC_KUBE_PAGER_H

#include "drarbac/kube/client.h"

/* A listing fails if its last page has not come this long after its first began to. */
enum { PAGER_DEADLINE_MINUTES = 5 };

struct listing {
    const char *path; /* may have a query; `limit` and `continue` are added */
    const char *kind; /* of the objects, such as "Deployment"; NULL for any */
    int page_size;
    bool optional; /* as in struct request, except that a refused login still breaks the client */
    /* Asks for the next page while this one is still coming. Objects then come in any order. */
    bool overlaps_pages;
    /*
     * If this is set, it sees the JSON text of each object, which ends in a NUL. Returning true
     * spares parsing it, and take_object() does not get it.
     */
    bool (*skips)(void *context, const char *text, size_t length);
    /*
     * Gets each object, perhaps twice, and perhaps from a page that later proves malformed.
     * Returning false ends the listing: as a failure if it has set `error`, else as a success.
     */
    bool (*take_object)(void *context, const cJSON *object, struct error *error);
    /* Called exactly once, last. `failure` is NULL unless the listing was cut short. */
    void (*done)(void *context, const struct reply *failure);
    void *context;
};

/* Submits the first request; client_wait() does the rest. `arena` must outlive that. */
void pager_start(struct arena *arena, struct client *client, const struct listing *listing);

#endif
