/* Lists a collection page by page, holding one page at a time. */
#ifndef DRARBAC_KUBE_PAGER_H
#define DRARBAC_KUBE_PAGER_H

#include "drarbac/kube/client.h"

struct listing {
    const char *path;   /* may have a query; `limit` and `continue` are added */
    const char *accept; /* NULL for JSON */
    int page_size;
    bool optional; /* as in struct request */
    /*
     * Gets each page: a list whose `items`, or a Table whose `rows`, is null or an array of
     * objects. `more` says that another follows. Returning false ends the listing, as a success.
     * After an expired continue token, objects may come twice.
     */
    bool (*page)(void *context, const cJSON *page, bool more);
    /* Called exactly once, last. `failure` is NULL unless the listing was cut short. */
    void (*done)(void *context, const struct reply *failure);
    void *context;
};

/* Submits the first request; client_wait() does the rest. `arena` must outlive that. */
void pager_start(struct arena *arena, struct client *client, const struct listing *listing);

#endif
