/* The Cluster API objects that an autoscaler scales, and the template kinds that they name. */
#ifndef DRARBAC_NEEDS_NODE_GROUPS_H
#define DRARBAC_NEEDS_NODE_GROUPS_H

#include "drarbac/api/lookup.h"
#include "drarbac/needs/program.h"

struct node_group {
    const char *resource; /* such as "machinedeployments" */
    const char *namespace;
    const char *name;
    struct resource template; /* its name is NULL if the group names none */
};

/* A zeroed one has no group, and no problem. */
struct node_groups {
    VEC(struct node_group) groups; /* sorted, and each once */
    /* The templates of all that is at 0 replicas, be it a node group or not. */
    struct resources empty_templates;
    const char *problem; /* why there may be more, as a clause; or NULL */
};

/* The catalog's entry for the API group of its node groups; NULL if that is Cluster API's own. */
const struct machine_api *node_groups_api(struct arena *arena, const struct program *program);
/* Whether the resource is in that group, which has no such kind. */
bool node_groups_lack(struct arena *arena, const struct program *program, struct resource resource);

/* The search for a program's node groups, from before its listings are fetched until after. */
struct node_group_search;

/* Adds the listings that it takes. Returns NULL if no need of the program is about node groups. */
struct node_group_search *node_group_search_start(struct arena *arena,
                                                  const struct program *program,
                                                  const struct switch_states *states,
                                                  struct object_listings *listings);
/* Gives what the fetched listings showed. NULL gives none. */
struct node_groups node_group_search_finish(struct node_group_search *search);

#endif
