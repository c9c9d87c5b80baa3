/* Any YAML. What is printed from it must read back, and streaming must not change its validity. */
#include "drarbac/base/yaml.h"

#include <assert.h>
#include <stdint.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_printed(struct arena *arena, const cJSON *document)
{
    const char *printed = yaml_print(arena, document);
    cJSON *again = NULL;
    struct error error;

    bool read = yaml_next(yaml_open(arena, "again", printed, strlen(printed)), &again, &error);
    assert(read && again);
    json_adopt(arena, again);
    assert(!cJSON_IsString(document) ||
           text_equal(cJSON_GetStringValue(again), document->valuestring));
    assert(cJSON_GetArraySize(again) == cJSON_GetArraySize(document));
}

static void take_item(void *context, const cJSON *document, const cJSON *item, int line)
{
    (void)context;
    assert((cJSON_IsObject(document) || cJSON_IsArray(document)) && yaml_line(item) == line);
}

static bool reads_streaming(struct arena *arena, const uint8_t *data, size_t size)
{
    struct yaml_reader *reader =
        yaml_open(arena, "f", arena_strndup(arena, (const char *)data, size), size);
    struct error error;
    cJSON *document;
    bool read;

    yaml_stream_items(reader, (struct item_stream){"items", take_item, NULL});
    while ((read = yaml_next(reader, &document, &error)) && document)
        cJSON_Delete(document);
    return read;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    struct yaml_reader *reader =
        yaml_open(&arena, "f", arena_strndup(&arena, (const char *)data, size), size);
    struct error error;
    cJSON *document;
    bool read;

    while ((read = yaml_next(reader, &document, &error)) && document)
        check_printed(&arena, json_adopt(&arena, document));
    assert(read || text_starts_with(error.message, "f:"));
    assert(read == reads_streaming(&arena, data, size));
    arena_free(&arena);
    return 0;
}
