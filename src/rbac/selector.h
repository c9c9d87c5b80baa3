/* Label selectors, and an index that finds what one selects without trying every object. */
#ifndef DRARBAC_RBAC_SELECTOR_H
#define DRARBAC_RBAC_SELECTOR_H

#include "drarbac/base/json.h"
#include "drarbac/base/map.h"

/* Objects, by their position in the order in which they were added. */
struct positions {
    size_t *items;
    size_t count;
    size_t capacity;
};

/* A zeroed index is empty. It borrows the labels. */
struct label_index {
    VEC(const cJSON *) labels;
    struct positions all;
    struct map keys;
};

/* Adds the next object, whose `labels` may be NULL. */
void label_index_add(struct arena *arena, struct label_index *index, const cJSON *labels);
/* The objects that a LabelSelector selects. One may be given more than once. */
struct positions label_index_select(struct arena *arena, const struct label_index *index,
                                    const cJSON *selector);
/* Whether a LabelSelector selects one object, whose `labels` may be NULL. */
bool selector_matches(const cJSON *selector, const cJSON *labels);

#endif
