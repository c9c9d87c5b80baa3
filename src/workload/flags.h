/* From a program's arguments to its flags, as Go's flag package or pflag would parse them. */
#ifndef DRARBAC_WORKLOAD_FLAGS_H
#define DRARBAC_WORKLOAD_FLAGS_H

#include "drarbac/workload/launch.h"

/* Adds the flags among `words` after those that the launch has. */
void flags_parse(struct arena *arena, const struct component *component,
                 const struct value_list *words, struct launch *launch);

#endif
