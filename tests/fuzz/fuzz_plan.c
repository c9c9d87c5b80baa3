/* What `terraform show -json` prints: its objects, its releases and its sensitive values. */
#include "check_support.h"

#include "drarbac/install/recipe.h"

static void read_releases(struct arena *arena, const struct catalog *catalog, const char *text,
                          size_t length)
{
    /* No folder of a chart is found there. */
    static const struct checkout checkout = {.root = "/nonexistent"};
    struct input input = {
        .arena = arena, .focus.catalog = catalog, .current_folder = checkout.root};
    struct graph graph = {.input = &input};
    struct contents contents = {0};
    const struct parsing parsing = input_parsing(&input, arena, "f", &contents);
    struct buf copy = {0};

    buf_append(&copy, text, length);
    parse_manifests(&parsing, &copy);
    VEC_EACH (struct document *const, each, &contents.documents) {
        if (document_is_release(*each))
            recipes_of(&(struct reference){.graph = &graph,
                                           .arena = arena,
                                           .document = *each,
                                           .namespace = "default",
                                           .checkout = &checkout,
                                           .folder = checkout.root});
        /* Masking must leave JSON valid. */
        cJSON *report = json_new_object(arena);
        json_add_string(report, "text", (*each)->text);
        const char *hidden = sensitive_hide(arena, &input.sensitive, json_pretty(arena, report));
        if (!json_adopt(arena, cJSON_Parse(hidden)))
            abort();
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct arena lasting;
    static struct catalog catalog;
    struct arena arena = {0};
    struct error error;

    if (!catalog.kind && !catalog_load_embedded(&lasting, &catalog, &error))
        abort();
    check_text(&arena, &(struct check_options){.catalog = &catalog}, (const char *)data, size);
    read_releases(&arena, &catalog, (const char *)data, size);
    arena_free(&arena);
    return 0;
}
