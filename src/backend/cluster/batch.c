#include "batch.h"

/* A little above the 100 streams that an API server allows a connection. */
enum { TASKS_AT_ONCE = 128 };

void batch_fill(struct batch *batch)
{
    while (batch->running < TASKS_AT_ONCE && batch->start_next(batch->context))
        batch->running++;
}

void batch_task_ended(struct batch *batch)
{
    batch->running--;
    batch_fill(batch);
}
