/* Many requests, of which only a few wait at a time, since each costs memory while it waits. */
#ifndef DRARBAC_BACKEND_BATCH_H
#define DRARBAC_BACKEND_BATCH_H

#include <stdbool.h>
#include <stddef.h>

struct batch {
    /* Starts the next task and returns true, or returns false if none is left. */
    bool (*start_next)(void *context);
    void *context;
    size_t running;
};

/* Starts as many tasks as keep a connection busy. client_wait() does the rest. */
void batch_fill(struct batch *batch);
/* Each task calls this once, from the callback that ends it. */
void batch_task_ended(struct batch *batch);

#endif
