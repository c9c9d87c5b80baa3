/* Evidence from the logs of a workload's pods. */
#ifndef DRARBAC_BACKEND_LOGS_H
#define DRARBAC_BACKEND_LOGS_H

#include "drarbac/logs/reader.h"
#include "live.h"

/* logs.c: a source's `read_logs`. No failure here breaks the client or the cluster. */
void cluster_read_logs(void *self, struct log_request *requests, size_t count);

/* The log of one container, or of its run before the last restart. */
struct container_log {
    struct log_request *request; /* gets `logs_read` and `problems` */
    struct log_tally *tally;
    const char *pod;
    bool previous;
};

/* container_log.c: reads the start and the end of each log, within the limits of time and size. */
void container_logs_read(struct cluster *cluster, const struct container_log *logs, size_t count);

#endif
