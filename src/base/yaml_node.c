#include "yaml_node.h"

#include <stdlib.h>
#include <string.h>

cJSON *yaml_node_new(int type, const char *text)
{
    struct yaml_node *node = must_allocate(cJSON_malloc(sizeof *node));

    *node = (struct yaml_node){.json.type = type};
    if (!text)
        return &node->json;
    size_t size = strlen(text) + 1;
    node->json.valuestring = memcpy(must_allocate(cJSON_malloc(size)), text, size);
    /* strtod() reads YAML's .nan as 0, so the conversion to an integer in here is defined. */
    if (type == cJSON_Number)
        cJSON_SetNumberHelper(&node->json, strtod(text, NULL));
    return &node->json;
}

cJSON *yaml_node_copy(const cJSON *node)
{
    cJSON *copy = yaml_node_new(node->type, node->valuestring);

    yaml_node_of(copy)->line = yaml_line(node);
    for (const cJSON *child = node->child; child; child = child->next) {
        if (cJSON_IsObject(node))
            cJSON_AddItemToObject(copy, child->string, yaml_node_copy(child));
        else
            cJSON_AddItemToArray(copy, yaml_node_copy(child));
    }
    return copy;
}

struct yaml_node *yaml_node_of(cJSON *node)
{
    return (struct yaml_node *)node;
}

int yaml_line(const cJSON *node)
{
    return ((const struct yaml_node *)node)->line;
}

bool yaml_was_merged(const cJSON *member)
{
    return ((const struct yaml_node *)member)->merged;
}

const char *yaml_scalar_text(const cJSON *node)
{
    return node && !cJSON_IsNull(node) ? node->valuestring : NULL;
}
