/* Finding the sources and ConfigMaps that references name, among what has been delivered. */
#ifndef DRARBAC_ENVIRONMENT_REFERENTS_H
#define DRARBAC_ENVIRONMENT_REFERENTS_H

#include "stages.h"

/* All the delivered objects with one kind and name. */
struct namesakes;

/* A zeroed one needs only `round`. */
struct referents {
    struct round *round;
    struct deliveries unindexed; /* add each new delivery here */
    struct map by_name;
};

/* What was looked up while one reference was read. */
struct asking {
    struct referents *referents;
    const struct delivery *holder; /* of the reference */
    bool may_borrow;               /* from other units */

    struct strings wanted; /* as words of TOPIC_SETTING */
    VEC(struct loan) loans;
    /* The last lookup that failed, or NULL; and how many objects had that name then. */
    const struct namesakes *missed;
    size_t missed_among;
    bool missed_config_map;
};

/* The `find` of struct reference, whose context is an asking. */
struct referent referents_find(void *context, const char *kind, const char *namespace,
                               const char *name);
/* Whether an object with the missed name has been delivered since, so that a retry may work. */
bool referents_have_news(const struct asking *asking);

#endif
