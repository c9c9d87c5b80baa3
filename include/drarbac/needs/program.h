/* A program as it is started in one cluster: all that decides what it needs. */
#ifndef DRARBAC_NEEDS_PROGRAM_H
#define DRARBAC_NEEDS_PROGRAM_H

#include "drarbac/api/discovery.h"
#include "drarbac/catalog/catalog.h"
#include "drarbac/workload/parameter.h"
#include "drarbac/workload/switch.h"

/* Everything in it is borrowed. */
struct program {
    const struct component *component;
    const struct vendor *vendor; /* NULL if it is not known */
    struct version version;      /* none, or one newer than the catalog, is judged as the newest */
    const struct launch *launch;
    bool flags_known;          /* else the launch shows only defaults, which may be wrong */
    bool may_be_anything;      /* it is no known component, and a log will tell what it needs */
    bool may_not_use_dra;      /* it is no known component, and only --self picked its pod */
    const char *pod_namespace; /* NULL if it is not known */
    /* Unless NULL, why the DRA switches are taken to be `dra` where the release leaves a choice. */
    const char *dra_reason;
    enum state dra;

    const struct discovery *discovery;
    const struct buffer_targets *buffers; /* NULL if they were not looked for */
    struct version kubernetes;            /* the cluster's release, as it is or will be; or none */
    /* Unless NULL, that release is a target, and this tells what it would serve. */
    const struct catalog *target_apis;
};

/* The state of each of a component's switches, in the catalog's order. */
struct switch_states {
    struct switch_state *items;
    size_t count;
    size_t capacity;
    /* The switches that cannot be read, and are taken as off because nothing points to them. */
    struct strings ruled_out;
};

/* The release whose needs apply. */
struct version program_release(const struct program *program);
/* Resolves a text of the catalog, as parameter_resolve() does. */
struct parameter_value program_parameter(struct arena *arena, const struct program *program,
                                         const char *text);
struct switch_states program_switches(struct arena *arena, const struct program *program);

/* Returns NULL if there is no such switch, or `name` is NULL. */
const struct switch_state *switch_states_find(const struct switch_states *states, const char *name);
/* The switch that the report shows as DRA, or NULL if the component has none. */
const struct switch_state *switch_states_dra(const struct switch_states *states,
                                             struct version release);
/*
 * Whether the switches turn the need on, off, or leave that open. In the last case `open` is set
 * to a switch that cannot be read.
 */
enum state switch_states_decide(const struct switch_states *states, const struct need *need,
                                const struct switch_state **open);

#endif
