/* For table-driven tests of YAML, the catalog and what builds on them. */
#ifndef DRARBAC_TESTS_UNIT_CORE_SUPPORT_H
#define DRARBAC_TESTS_UNIT_CORE_SUPPORT_H

#include "drarbac/base/yaml.h"
#include "drarbac/catalog/catalog.h"
#include "support.h"

/* Names the row of a table in a failure. NULL equals only NULL. */
#define expect_text(row, actual, expected)                                         \
    do {                                                                           \
        const char *found = (actual);                                              \
        if (!text_equal(found, (expected)))                                        \
            fail_msg("%s: got [%s], expected [%s]", (row), text_or(found, "none"), \
                     text_or((expected), "none"));                                 \
    } while (0)

#define expect_part(row, actual, part)                                        \
    do {                                                                      \
        const char *found = text_or((actual), "");                            \
        if (!strstr(found, (part)))                                           \
            fail_msg("%s: got [%s], which lacks [%s]", (row), found, (part)); \
    } while (0)

static inline cJSON *parse_yaml(struct arena *arena, const char *text)
{
    cJSON *document = NULL;
    struct error error;
    if (!yaml_next(yaml_open(arena, "test", text, strlen(text)), &document, &error))
        fail_msg("%s in %s", error.message, text);
    return json_adopt(arena, document);
}

static inline struct catalog *embedded_catalog(struct arena *arena)
{
    struct catalog *catalog = arena_alloc(arena, sizeof *catalog);
    struct error error;
    if (!catalog_load_embedded(arena, catalog, &error))
        fail_msg("%s", error.message);
    return catalog;
}

static inline const struct component *component_named(const struct catalog *catalog,
                                                      const char *name)
{
    struct error error;
    const struct component *component = catalog_component(catalog, name, &error);
    assert_non_null(component);
    return component;
}

#endif
