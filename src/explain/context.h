/* What holds for all the explanations of one check. */
#ifndef DRARBAC_EXPLAIN_CONTEXT_H
#define DRARBAC_EXPLAIN_CONTEXT_H

#include "drarbac/explain/explain.h"

struct explain_context {
    struct arena *arena;
    const struct check_options *options;
    struct source_abilities abilities;
    struct version kubernetes; /* the cluster's present release, or none */
    const struct findings *findings;
    const struct lookups *objects;
};

#endif
