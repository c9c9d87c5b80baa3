/* How a container starts a component: the flags and the variables that the program gets. */
#ifndef DRARBAC_WORKLOAD_LAUNCH_H
#define DRARBAC_WORKLOAD_LAUNCH_H

#include "drarbac/catalog/catalog.h"
#include "drarbac/workload/environment.h"

struct flag {
    const char *name;  /* NULL for a hidden word, which could be any flag */
    const char *value; /* NULL if there is none; may hold hidden marks */
    bool malformed;    /* the program's parser rejects its spelling */
};

/* A zeroed launch has no flag and no variable. */
struct launch {
    bool runs_executable; /* the command line names one of the component's executables */
    struct environment environment;
    VEC(struct flag) flags;
};

/* Sees through wrappers such as `env` and `sh -c`, and parses flags in the component's style. */
struct launch launch_read(struct arena *arena, const struct component *component,
                          const cJSON *container, struct environment environment);
/* The last value of a flag that takes one, or NULL. Takes NULL for `name`. */
const char *launch_flag(const struct launch *launch, const char *name);

/* Whether one of a pod's containers runs the component: by image, executable or marker variable. */
bool launch_is_of(const struct component *component, const cJSON *containers,
                  const cJSON *container);

#endif
