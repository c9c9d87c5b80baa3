#include "commands.h"
#include "console.h"
#include "settings.h"

#include "drarbac/base/product.h"

int version_command(struct arena *arena, const struct arguments *arguments)
{
    struct page page = console_page(arena, arguments, stdout);
    struct table table = {0};
    struct settings settings;
    struct error error;

    if (!settings_resolve(arena, arguments, &settings, &error))
        return console_fail(&error);

    const struct catalog *catalog = settings.check.catalog;
    for (size_t i = 0; i <= catalog->components.count; i++) {
        const struct component *component =
            i < catalog->components.count ? &catalog->components.items[i] : NULL;
        if (component && component->unversioned)
            continue;
        table_add(&page, &table, TONE_PLAIN, component ? component->name : "kubernetes");
        table_add(&page, &table, TONE_PLAIN,
                  version_text(arena, component ? component->newest : catalog->newest_kubernetes));
        table_end_row(&table);
    }
    page_block(&page, "", PRODUCT_NAME " v" PRODUCT_VERSION "\nThe newest releases that it knows:");
    page_table(&page, "  ", &table);
    console_write(stdout, page_take(&page));
    return EXIT_OK;
}
