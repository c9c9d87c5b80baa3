/* Any YAML. What is printed from it must read back. */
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
    arena_free(&arena);
    return 0;
}
