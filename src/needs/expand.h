/* From one active need to its requirements, where objects or discovery name its resources. */
#ifndef DRARBAC_NEEDS_EXPAND_H
#define DRARBAC_NEEDS_EXPAND_H

#include "drarbac/needs/buffer_targets.h"
#include "drarbac/needs/needs.h"

struct expansion {
    struct arena *arena;
    const struct discovery *discovery;
    const struct node_groups *groups;
    const struct buffer_targets *buffers; /* NULL if they were not looked for */
    /* All that the need's requirements share. Its permission has only a namespace and a name. */
    struct requirement common;
    struct resources resources; /* the need's own, with their groups resolved, where served */
};

/* Returns none if a `resourcesLike` matches nothing. */
struct requirements need_expand(const struct expansion *expansion);

#endif
