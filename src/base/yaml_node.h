/* The nodes that the YAML reader makes: cJSON's, and what only YAML knows of them. */
#ifndef DRARBAC_BASE_YAML_NODE_H
#define DRARBAC_BASE_YAML_NODE_H

#include "drarbac/base/yaml.h"

/* It is one block of cJSON's allocator, so cJSON_Delete() frees it as any other node. */
struct yaml_node {
    cJSON json;
    int line;
    bool merged;
};

/* `text` is a scalar as it was written, and NULL for a map or a list. */
cJSON *yaml_node_new(int type, const char *text);
/* A deep copy, with the same lines. */
cJSON *yaml_node_copy(const cJSON *node);
struct yaml_node *yaml_node_of(cJSON *node);

#endif
