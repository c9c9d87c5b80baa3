/* The content of a file given to -f. */
#include "check_support.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct arena lasting;
    static struct catalog catalog;
    struct arena arena = {0};
    struct error error;

    if (!catalog.kind && !catalog_load_embedded(&lasting, &catalog, &error))
        abort();
    check_text(&arena, &(struct check_options){.catalog = &catalog, .all_components = true},
               (const char *)data, size);
    arena_free(&arena);
    return 0;
}
