/*
 * A node is packed as its cJSON type in one byte, its line in two, its key, and then its text or
 * its children. A NUL ends the key, the text, and the children: no type is 0.
 */
#include "drarbac/base/yaml_pack.h"

#include "yaml_node.h"

#include <string.h>

static void pack_text(struct buf *packed, const char *text)
{
    buf_append(packed, text ? text : "", text ? strlen(text) + 1 : 1);
}

static void pack_node(struct buf *packed, const char *key, const cJSON *node)
{
    const unsigned char head[] = {(unsigned char)node->type, (unsigned char)(yaml_line(node) >> 8),
                                  (unsigned char)yaml_line(node)};

    buf_append(packed, (const char *)head, sizeof head);
    pack_text(packed, key);
    for (const cJSON *child = node->child; child; child = child->next)
        pack_node(packed, child->string, child);
    /* A map or a list has no text, so this is the NUL after its children. */
    pack_text(packed, node->valuestring);
}

bool yaml_pack(struct buf *packed, const char *file, const char *text, size_t length,
               struct error *error)
{
    struct arena scratch = {0};
    struct yaml_reader *reader = yaml_open(&scratch, file, text, length);
    cJSON *document;
    bool valid;

    while ((valid = yaml_next(reader, &document, error)) && document)
        if (!cJSON_IsNull(json_adopt(&scratch, document)))
            pack_node(packed, file, document);
    arena_free(&scratch);
    return valid;
}

static char *unpack_text(const char **packed)
{
    char *text = (char *)*packed;
    *packed += strlen(text) + 1;
    return text;
}

static cJSON *unpack_node(struct arena *arena, const char **packed)
{
    const unsigned char *head = (const unsigned char *)*packed;
    struct yaml_node *node = arena_alloc(arena, sizeof *node);

    node->json.type = head[0];
    node->line = head[1] << 8 | head[2];
    *packed += 3;
    node->json.string = unpack_text(packed);
    if (node->json.type != cJSON_Object && node->json.type != cJSON_Array) {
        node->json.valuestring = unpack_text(packed);
        return &node->json;
    }
    /* Unlike cJSON_AddItemToObject(), this links a member without copying its key. */
    while (**packed)
        cJSON_AddItemToArray(&node->json, unpack_node(arena, packed));
    ++*packed;
    return &node->json;
}

const cJSON *yaml_unpack(struct arena *arena, const char **packed)
{
    return **packed ? unpack_node(arena, packed) : NULL;
}
