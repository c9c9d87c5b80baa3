/* Lets the clients that would run a credential plugin with the same input share one run. */
#ifndef DRARBAC_KUBE_PLUGIN_CACHE_H
#define DRARBAC_KUBE_PLUGIN_CACHE_H

#include "login.h"

/* One run of a plugin, not yet made. */
struct plugin_call {
    struct strings input; /* everything that could change what it prints */
    /* Runs it. What the credential points to is put in `arena`. */
    bool (*run)(void *context, struct arena *arena, struct credential *credential,
                struct error *error);
    void *context;
};

/*
 * Gives `login` the credential or the error of the latest run with this input. It first makes a
 * new run if there is none, if that credential has expired, or if `login` already has it and so
 * wants a newer one. Threads with the same input wait for the one that runs. The credential ends
 * with the cache.
 */
MUST_CHECK bool plugin_cache_obtain(struct plugin_cache *cache, const struct plugin_call *call,
                                    struct login *login, struct error *error);
/* Records that a server has taken the credential of `run`. */
void plugin_cache_note_accepted(struct plugin_run *run);

#endif
