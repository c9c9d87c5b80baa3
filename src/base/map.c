#include "drarbac/base/map.h"

#include <stdint.h>
#include <string.h>

struct map_slot {
    const char *key;
    void *value;
};

/* The slot that holds `key`, or the free one where it belongs. The hash is FNV-1a. */
static struct map_slot *find(const struct map *map, const char *key)
{
    uint32_t hash = 2166136261U;
    for (const char *at = key; *at; at++)
        hash = (hash ^ (unsigned char)*at) * 16777619U;

    size_t mask = map->capacity - 1;
    size_t index = hash & mask;
    while (map->slots[index].key && strcmp(map->slots[index].key, key) != 0)
        index = (index + 1) & mask;
    return &map->slots[index];
}

void *map_get(const struct map *map, const char *key)
{
    return map->capacity > 0 ? find(map, key)->value : NULL;
}

void map_put(struct arena *arena, struct map *map, const char *key, void *value)
{
    if (map->count >= map->capacity / 2) {
        struct map larger = {.count = map->count,
                             .capacity = map->capacity > 0 ? map->capacity * 2 : 16};
        larger.slots = arena_alloc(arena, larger.capacity * sizeof *larger.slots);
        for (size_t i = 0; i < map->capacity; i++)
            if (map->slots[i].key)
                *find(&larger, map->slots[i].key) = map->slots[i];
        *map = larger;
    }
    struct map_slot *slot = find(map, key);
    if (!slot->key)
        map->count++;
    *slot = (struct map_slot){key, value};
}
