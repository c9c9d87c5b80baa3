/* How a container starts a component: the flags and the variables that the program gets. */
#ifndef DRARBAC_WORKLOAD_LAUNCH_H
#define DRARBAC_WORKLOAD_LAUNCH_H

#include "drarbac/catalog/catalog.h"
#include "drarbac/workload/environment.h"
#include "drarbac/workload/mounted_config.h"

struct flag {
    const char *name;   /* NULL for an unreadable word, which could be any flag */
    struct value value; /* none if it has none */
    bool malformed;     /* the program's parser rejects its spelling */
};

/* A zeroed launch has no flag and no variable. */
struct launch {
    bool runs_executable; /* the command line names one of the component's executables */
    struct environment environment;
    struct strings command_line; /* the container's command and args, as written */
    VEC(struct flag) flags;
    struct mounted_config config; /* none, until the caller sets it from mounted_config_read() */
};

/* Sees through wrappers such as `env` and `sh -c`, and parses flags in the component's style. */
struct launch launch_read(struct arena *arena, const struct component *component,
                          const cJSON *container, struct environment environment);
/* The last value of a flag that takes one, or none. Takes NULL for `name`. */
struct value launch_flag(const struct launch *launch, const char *name);

/* Adds flags after those that it has, parsed in the component's style. The words are borrowed. */
void launch_add_flags(struct arena *arena, const struct component *component,
                      const struct strings *words, struct launch *launch);

#endif
