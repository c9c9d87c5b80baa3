#include "drarbac/base/secret.h"

#include <openssl/crypto.h>
#include <string.h>

void secret_wipe(void *bytes, size_t length)
{
    if (bytes)
        OPENSSL_cleanse(bytes, length);
}

static void free_arena(void *arena)
{
    arena_free(arena);
}

struct arena *secret_arena(struct arena *owner)
{
    struct arena *arena = arena_alloc(owner, sizeof *arena);
    arena->secret = true;
    arena_defer(owner, free_arena, arena);
    return arena;
}

static void wipe_strings(void *tree)
{
    cJSON *node = tree;
    if (cJSON_IsString(node))
        secret_wipe(node->valuestring, strlen(node->valuestring));
    for (cJSON *child = node ? node->child : NULL; child; child = child->next)
        wipe_strings(child);
}

cJSON *secret_adopt_json(struct arena *arena, cJSON *tree)
{
    /* The later cleanup runs first. */
    json_adopt(arena, tree);
    arena_defer(arena, wipe_strings, tree);
    return tree;
}
