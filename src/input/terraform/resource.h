/* From one resource of a plan to documents. */
#ifndef DRARBAC_INPUT_TERRAFORM_RESOURCE_H
#define DRARBAC_INPUT_TERRAFORM_RESOURCE_H

#include "configuration.h"

/* Each may be NULL. The two after `values` have its shape, with `true` at each place that they
 * mark. */
struct attributes {
    const cJSON *values;
    const cJSON *sensitive;
    const cJSON *unknown;
};

/* A resource of a state is the same before and after. */
struct resource_change {
    const char *address;
    const char *type;
    const char *provider;
    int line;
    struct declaration declared;
    struct attributes before;
    struct attributes after;
    bool is_destroyed; /* a replaced one is this and new */
    bool is_new;
};

/* One plan, while it is being read. Set the first two members, and zero the rest. */
struct terraform {
    const struct parsing *parsing;
    struct arena *arena;
    size_t stand_ins;
    struct map grants; /* the roles and bindings so far, by cluster and identity */
};

void resource_add(struct terraform *terraform, struct arena *scratch,
                  const struct resource_change *resource);

#endif
