/* From one parsed object to the documents, or the unread record, that it makes. */
#ifndef DRARBAC_INPUT_OBJECTS_H
#define DRARBAC_INPUT_OBJECTS_H

#include "drarbac/input/parse.h"

/* A document, or an item of a list. */
struct parsed {
    const struct parsing *parsing;
    const cJSON *node;
    int line;
    bool is_yaml; /* yaml_line() takes its nodes */
    /* The type of the list that holds it, for an item that leaves its own out; or NULL. */
    const char *api_version;
    const char *kind;
};

/* Adds what it holds. A list is taken item by item. */
void objects_add(struct parsed parsed);
/* The item `node` of the list `list`, whose own items may have been handed over already. */
struct parsed objects_item(struct arena *arena, struct parsed list, const cJSON *node, int line);

#endif
