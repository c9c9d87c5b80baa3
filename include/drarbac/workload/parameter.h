/* The namespaces, names and API groups that a program was given, read as it would read them. */
#ifndef DRARBAC_WORKLOAD_PARAMETER_H
#define DRARBAC_WORKLOAD_PARAMETER_H

#include "drarbac/workload/launch.h"

struct parameter_value {
    const char *text; /* NULL if there is none, or it is unseen */
    bool chosen;      /* the program was given another than the catalog's default */
    /* Where it comes from, if that cannot be seen. With a `text`, that may replace it. */
    const char *unseen;
    const char *set_by; /* the flag or variable, as a user writes it; NULL for a fixed value */
};

/*
 * Resolves a text of the catalog: NULL, a fixed value, or "$(PARAMETER)". `pod_namespace` is NULL
 * if it is not known.
 */
struct parameter_value parameter_resolve(struct arena *arena, const struct component *component,
                                         const char *text, const struct launch *launch,
                                         struct version release, const char *pod_namespace);
/* The KEY=VALUE items of a flag's value such as "provider:KEY=VALUE,KEY=VALUE". */
struct value_list parameter_pairs(struct arena *arena, struct value value);

#endif
