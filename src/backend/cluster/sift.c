#include "sift.h"

#include "drarbac/workload/image.h"
#include "drarbac/kube/pager.h"

#include <string.h>

#define AS_TABLE "application/json;as=Table;v=v1;g=meta.k8s.io,application/json"
#define AS_METADATA \
    "application/json;as=PartialObjectMetadataList;v=v1;g=meta.k8s.io,application/json"

/* With more candidates than this, the full listing is no dearer. */
enum { ROWS_A_PAGE = 2500, MOST_CANDIDATES = 50 };

static const char *const label_keys[] = {"app.kubernetes.io/name",
                                         "app.kubernetes.io/instance",
                                         "app.kubernetes.io/component",
                                         "app",
                                         "k8s-app",
                                         "role"};

struct sift {
    struct cluster *cluster;
    enum kind kind;
    const char *path;
    struct strings words;
    struct strings row_names; /* of the rows picked; a name stands once for each row */
    struct lookups candidates;
    bool unsound;
};

/* A name that is looked up, and how many rows had it. */
struct query {
    struct sift *sift;
    size_t expected;
};

static void take_metadata(void *context, const struct reply *reply)
{
    const struct query *query = context;
    struct sift *sift = query->sift;
    struct arena *arena = sift->cluster->arena;
    const cJSON *items = json_array(reply->json, "items");
    const cJSON *item;

    /* The server's cache answers, and it may not yet hold all that the table showed. */
    if (!reply->ok || !text_ends_with(json_string(reply->json, "kind"), "List") ||
        (size_t)cJSON_GetArraySize(items) < query->expected)
        sift->unsound = true;
    cJSON_ArrayForEach (item, items) {
        if (!object_name(item) || !object_namespace(item) ||
            sift->candidates.count >= MOST_CANDIDATES) {
            sift->unsound = true;
            return;
        }
        lookups_add(arena, &sift->candidates, sift->kind,
                    arena_strdup(arena, object_namespace(item)),
                    arena_strdup(arena, object_name(item)));
    }
}

static void query_metadata(struct sift *sift, const char *parameter, const char *selector,
                           size_t expected)
{
    struct arena *arena = sift->cluster->arena;
    struct query *query = arena_alloc(arena, sizeof *query);

    *query = (struct query){sift, expected};
    client_submit(
        sift->cluster->client,
        &(struct request){.path = arena_printf(arena, "%s?resourceVersion=0&%s=%s", sift->path,
                                               parameter, client_escape(arena, selector)),
                          .accept = AS_METADATA,
                          .done = take_metadata,
                          .context = query});
}

static bool holds_known_image(const struct catalog *catalog, const char *cell)
{
    struct arena scratch = {0};
    struct strings images =
        strchr(cell, ',') ? text_split(&scratch, cell, ',') : (struct strings){&cell, 1, 1};
    bool known = false;

    VEC_EACH (const char *const, image, &images)
        VEC_EACH (const struct component, component, &catalog->components)
            known = known || image_vendor(component, *image);
    arena_free(&scratch);
    return known;
}

static bool holds_word(const struct sift *sift, const cJSON *cells)
{
    const cJSON *cell;
    cJSON_ArrayForEach (cell, cells)
        VEC_EACH (const char *const, word, &sift->words)
            if (cJSON_IsString(cell) && strstr(cell->valuestring, *word))
                return true;
    return false;
}

static int column_named(const cJSON *table, const char *name)
{
    const cJSON *columns = json_array(table, "columnDefinitions");
    const cJSON *column;
    int index = 0;

    cJSON_ArrayForEach (column, columns) {
        if (text_equal(json_string(column, "name"), name))
            return index;
        index++;
    }
    return -1;
}

static bool take_table(void *context, const cJSON *table, bool more)
{
    struct sift *sift = context;
    struct arena *arena = sift->cluster->arena;
    int name_column = column_named(table, "Name");
    int images_column = column_named(table, "Images");
    const cJSON *rows = json_array(table, "rows");

    (void)more;
    sift->unsound = sift->unsound || name_column < 0 || images_column < 0;
    for (const cJSON *row = rows ? rows->child : NULL; row && !sift->unsound; row = row->next) {
        const cJSON *cells = json_array(row, "cells");
        const char *name = cJSON_GetStringValue(cJSON_GetArrayItem(cells, name_column));
        const char *images = cJSON_GetStringValue(cJSON_GetArrayItem(cells, images_column));
        if (!name || !images || sift->row_names.count > MOST_CANDIDATES)
            sift->unsound = true;
        else if (holds_word(sift, cells) || holds_known_image(sift->cluster->catalog, images))
            strings_add(arena, &sift->row_names, arena_strdup(arena, name));
    }
    return !sift->unsound;
}

/* A row has no namespace, so each name is looked up. */
static void end_table(void *context, const struct reply *failure)
{
    struct sift *sift = context;
    struct strings *names = &sift->row_names;

    sift->unsound = sift->unsound || failure;
    strings_sort(names);
    for (size_t first = 0, end = 0; !sift->unsound && first < names->count; first = end) {
        while (end < names->count && text_equal(names->items[end], names->items[first]))
            end++;
        query_metadata(sift, "fieldSelector",
                       arena_printf(sift->cluster->arena, "metadata.name=%s", names->items[first]),
                       end - first);
    }
}

struct sift *sift_start(struct cluster *cluster, enum kind kind, const char *namespace)
{
    struct arena *arena = cluster->arena;
    struct sift *sift = arena_alloc(arena, sizeof *sift);
    struct strings label_values = {0};

    *sift = (struct sift){
        .cluster = cluster, .kind = kind, .path = kind_path(arena, kind, namespace, NULL)};
    VEC_EACH (const struct component, component, &cluster->catalog->components) {
        strings_add(arena, &sift->words, component->name);
        VEC_EACH (const char *const, word, &component->search_words)
            strings_add(arena, &sift->words, *word);
        /* Charts write a provider's name before the component's, as images write it after. */
        strings_add(arena, &label_values, component->name);
        VEC_EACH (const char *const, suffix, &component->image_suffixes)
            strings_add(arena, &label_values,
                        arena_printf(arena, "%s-%s", *suffix, component->name));
    }

    pager_start(arena, cluster->client,
                &(struct listing){.path = arena_printf(arena, "%s?includeObject=None", sift->path),
                                  .accept = AS_TABLE,
                                  .page_size = ROWS_A_PAGE,
                                  .page = take_table,
                                  .done = end_table,
                                  .context = sift});
    const char *values = strings_join(arena, &label_values, ",");
    for (size_t i = 0; i < COUNT_OF(label_keys); i++)
        query_metadata(sift, "labelSelector",
                       arena_printf(arena, "%s in (%s)", label_keys[i], values), 0);
    return sift;
}

bool sift_candidates(const struct sift *sift, struct lookups *lookups)
{
    if (sift->unsound)
        return false;
    *lookups = sift->candidates;
    return true;
}
