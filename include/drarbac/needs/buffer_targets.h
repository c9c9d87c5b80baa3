/* The objects that capacity buffers name in their scalableRef. */
#ifndef DRARBAC_NEEDS_BUFFER_TARGETS_H
#define DRARBAC_NEEDS_BUFFER_TARGETS_H

#include "drarbac/api/lookup.h"
#include "drarbac/needs/program.h"

struct buffer_target {
    struct resource resource;
    const char *namespace; /* that of its buffer too */
    const char *name;
};

struct buffer_targets {
    VEC(struct buffer_target) targets; /* as they were listed, so perhaps twice */
    struct object_listing listing;     /* of the buffers; its outcome tells if there may be more */
    struct arena *arena;
};

/*
 * Adds the listing of the buffers, which fills in the result once it is fetched. Returns NULL if no
 * need of the program is about them.
 */
const struct buffer_targets *buffer_targets_start(struct arena *arena,
                                                  const struct program *program,
                                                  const struct switch_states *states,
                                                  struct object_listings *listings);

#endif
