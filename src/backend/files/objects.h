/* From one parsed object to the entries or the fault that it makes. */
#ifndef DRARBAC_BACKEND_OBJECTS_H
#define DRARBAC_BACKEND_OBJECTS_H

#include "store.h"

/* A document, or an item of a list. */
struct parsed {
    struct manifests *manifests;
    struct input *input;
    const cJSON *node;
    int line;
    bool is_yaml; /* yaml_line() takes its nodes */
    /* The type of the list that holds it, for an item that leaves its own out; or NULL. */
    const char *api_version;
    const char *kind;
};

/* Adds what it holds. A list is taken item by item. */
void store_objects_add(struct parsed parsed);
/* The item `node` of the list `list`, whose own items may have been handed over already. */
struct parsed store_objects_item(struct arena *arena, struct parsed list, const cJSON *node, int line);

/*
 * Keeps what a check can ask for of an object, whose `api_version` and `kind` are now its own.
 * `is_checked_kind` says that it is of an `enum kind`.
 */
void other_kinds_add(struct arena *scratch, const struct parsed *parsed, const char *group,
                     bool is_checked_kind);

#endif
