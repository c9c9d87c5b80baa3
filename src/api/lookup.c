#include "drarbac/api/lookup.h"

#include "drarbac/base/buf.h"

bool listing_failed(const struct object_listing *listing)
{
    return listing->outcome != LOOKUP_FOUND && listing->outcome != LOOKUP_ABSENT;
}

static struct buf key_of(enum kind kind, const char *namespace, const char *name)
{
    struct buf key = {0};
    buf_printf(&key, "%d/%s/%s", kind, text_or(namespace, ""), name);
    return key;
}

const struct lookup *lookups_find(const struct lookups *list, enum kind kind, const char *namespace,
                                  const char *name)
{
    struct buf key = key_of(kind, namespace, name);
    const struct lookup *lookup = map_get(&list->index, buf_text(&key));
    buf_free(&key);
    return lookup;
}

struct lookup *lookups_add(struct arena *arena, struct lookups *list, enum kind kind,
                           const char *namespace, const char *name)
{
    struct buf key = key_of(kind, namespace, name);
    struct lookup *lookup = map_get(&list->index, buf_text(&key));

    if (!lookup) {
        lookup = arena_alloc(arena, sizeof *lookup);
        *lookup = (struct lookup){.kind = kind, .namespace = namespace, .name = name};
        *VEC_PUSH(arena, list) = lookup;
        map_put(arena, &list->index, buf_take(&key, arena), lookup);
    }
    buf_free(&key);
    return lookup;
}
