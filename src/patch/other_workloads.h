/* What may run as an account, apart from the kinds of workload that a check searches. */
#ifndef DRARBAC_PATCH_OTHER_WORKLOADS_H
#define DRARBAC_PATCH_OTHER_WORKLOADS_H

#include "drarbac/api/lookup.h"

/* The pods of one namespace, and what may start more of them. It ends with its arena. */
struct other_workloads;

/* Adds their listings. The rest may be called once those are fetched. */
struct other_workloads *other_workloads_start(struct arena *arena, const char *namespace,
                                              struct object_listings *listings);
/* One that names the account and is not over, such as "CronJob NAME"; or NULL. */
const char *other_workloads_using(const struct other_workloads *workloads, const char *account);
/* Why some could not be listed, as a clause; or NULL. */
const char *other_workloads_problem(const struct other_workloads *workloads);

#endif
