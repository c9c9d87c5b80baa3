/* A hash table from strings to pointers, in an arena. */
#ifndef DRARBAC_BASE_MAP_H
#define DRARBAC_BASE_MAP_H

#include "drarbac/base/arena.h"

/* A zeroed map is empty. Keys are borrowed. */
struct map {
    struct map_slot *slots;
    size_t count;
    size_t capacity; /* a power of two */
};

/* The value under `key`, or NULL. */
void *map_get(const struct map *map, const char *key);
/* Sets or replaces the value under `key`. */
void map_put(struct arena *arena, struct map *map, const char *key, void *value);

#endif
