/* A page of a list. If the reader takes it, it has cut out as many objects as cJSON finds. */
#include "../../src/kube/page_reader.h"

#include <assert.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The number of objects, or -1 if the page is refused. */
static int count_objects(struct arena *arena, struct page_reader *reader, const char *at,
                         const char *end)
{
    int count = 0;

    while (at < end) {
        enum page_event event = page_reader_next(reader, &at, end - at > 7 ? at + 7 : end);
        if (event == PAGE_MALFORMED || event == PAGE_TOO_LARGE ||
            (event == PAGE_OBJECT && !json_adopt(arena, page_parse(&reader->object))))
            return -1;
        if (event == PAGE_ITEMS_BEGIN)
            (void)page_reader_early_token(reader, arena);
        count += event == PAGE_OBJECT;
    }
    return page_reader_finish(reader, arena) ? count : -1;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    struct page_reader reader = {0};
    const char *text = arena_strndup(&arena, (const char *)data, size);
    int count = count_objects(&arena, &reader, text, text + size);
    const cJSON *whole = json_adopt(&arena, cJSON_Parse(text));

    /* The whole is two levels deeper than its objects, which may be too deep for cJSON. */
    assert(count < 0 || (whole ? count == cJSON_GetArraySize(json_array(whole, "items"))
                               : size > CJSON_NESTING_LIMIT));
    page_reader_reset(&reader);
    arena_free(&arena);
    return 0;
}
