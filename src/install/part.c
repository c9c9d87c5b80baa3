#include "drarbac/install/part.h"

#include "fields.h"

#include "drarbac/base/path.h"

static const char *const kustomization_names[] = {"kustomization.yaml", "kustomization.yml",
                                                  "Kustomization"};

bool path_is_kustomization(const char *path)
{
    for (size_t i = 0; i < COUNT_OF(kustomization_names); i++)
        if (text_equal(text_base_name(path), kustomization_names[i]))
            return true;
    return false;
}

size_t folder_count_kustomizations(const char *folder)
{
    struct arena scratch = {0};
    size_t count = 0;

    for (size_t i = 0; i < COUNT_OF(kustomization_names); i++)
        count += path_is_file(path_join(&scratch, folder, kustomization_names[i]));
    arena_free(&scratch);
    return count;
}

static struct part *part_at(struct graph *graph, enum part_type type, const char *real,
                            struct file *file)
{
    struct arena *arena = graph->input->arena;
    struct arena scratch = {0};
    const char *key = arena_printf(&scratch, "%d%s", type, real);
    struct part *part = map_get(&graph->parts, key);

    if (!part && file) {
        part = arena_alloc(arena, sizeof *part);
        key = arena_strdup(arena, key);
        *part =
            (struct part){.type = type, .checkout = file->checkout, .real = key + 1, .file = file};
        map_put(arena, &graph->parts, key, part);
    }
    arena_free(&scratch);
    return part;
}

struct part *part_of_file(struct graph *graph, struct file *file, enum part_type type)
{
    return part_at(graph, type, text_or(file->real, file->path), file);
}

static struct part *part_of_folder(struct graph *graph, const struct checkout *checkout,
                                   const char *folder, enum part_type type, const char *name)
{
    struct arena scratch = {0};
    struct part *part = part_at(graph, type, folder, NULL);
    const char *real;

    if (!part && checkout_resolve(&scratch, checkout, folder, name, &real) == RESOLVED &&
        path_is_file(real))
        part = part_at(graph, type, folder, input_file(graph->input, checkout, real));
    arena_free(&scratch);
    return part;
}

struct part *part_of_kustomization(struct graph *graph, const struct checkout *checkout,
                                   const char *folder)
{
    struct part *part = NULL;

    for (size_t i = 0; !part && i < COUNT_OF(kustomization_names); i++)
        part = part_of_folder(graph, checkout, folder, PART_KUSTOMIZATION, kustomization_names[i]);
    return part;
}

struct part *part_of_chart(struct graph *graph, const struct checkout *checkout, const char *folder)
{
    return part_of_folder(graph, checkout, folder, PART_CHART, "Chart.yaml");
}

struct part *part_new(struct arena *arena, enum part_type type, const struct checkout *checkout)
{
    struct part *part = arena_alloc(arena, sizeof *part);
    *part =
        (struct part){.type = type, .checkout = checkout, .is_loaded = true, .is_followed = true};
    return part;
}

void part_link(struct arena *arena, struct part *from, struct part *to, bool is_resource)
{
    *VEC_PUSH(arena, &from->links) = (struct link){.part = to, .is_resource = is_resource};
}

const struct listing *graph_listing(struct graph *graph, const struct checkout *checkout,
                                    const char *folder)
{
    struct arena *arena = graph->input->arena;
    struct listing *listing = map_get(&graph->listings, folder);
    struct error error;

    if (listing)
        return listing;
    listing = arena_alloc(arena, sizeof *listing);
    listing->problem = walk_folder(graph->input, arena, checkout, folder, NULL, listing, &error)
                           ? NULL
                           : arena_strdup(arena, error.message);
    map_put(arena, &graph->listings, arena_strdup(arena, folder), listing);
    return listing;
}

const cJSON *graph_fields(struct graph *graph, const char *kind)
{
    if (!graph->fields)
        graph->fields = fields_load(graph->input->arena);
    return json_member(graph->fields, kind);
}
