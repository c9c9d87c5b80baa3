#include "drarbac/install/recipe.h"

#include "drarbac/api/owner.h"
#include "drarbac/base/yaml.h"

void recipe_refuse(struct arena *arena, struct recipe *recipe, const char *format, ...)
{
    va_list arguments;

    if (recipe->obstacle)
        return;
    va_start(arguments, format);
    recipe->obstacle = arena_vprintf(arena, format, arguments);
    va_end(arguments);
}

void recipe_doubt(struct arena *arena, struct recipe *recipe, const char *partial,
                  const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    const char *clause = arena_vprintf(arena, format, arguments);
    va_end(arguments);
    VEC_EACH (const struct doubt, doubt, &recipe->doubts)
        if (text_equal(doubt->clause, clause))
            return;
    *VEC_PUSH(arena, &recipe->doubts) = (struct doubt){clause, partial};
}

struct recipe *recipe_of_part(struct graph *graph, struct arena *arena, struct part *part)
{
    struct recipe *recipe = arena_alloc(arena, sizeof *recipe);
    bool is_chart = part->type == PART_CHART;

    *recipe = (struct recipe){
        .title = is_chart ? arena_printf(arena, "The chart in %s",
                                         input_shown(graph->input, arena, part->real))
                          : arena_printf(arena, "The kustomization %s", part->file->path),
        .location = {part->file->path, 1},
        .method = is_chart ? METHOD_HELM : METHOD_KUSTOMIZE,
        .whole = part_new(arena, PART_GROUP, part->checkout),
        .source = part,
        .folder = is_chart ? NULL : part->real,
        .release = UNNAMED_RELEASE};
    if (is_chart) {
        cJSON *metadata = json_new_object(arena);
        json_add_string(json_add_object(metadata, "annotations"), UNNAMED_RELEASE_ANNOTATION,
                        input_shown(graph->input, arena, part->real));
        recipe->common_metadata = metadata;
    }
    part_link(arena, recipe->whole, part, true);
    return recipe;
}

void recipe_add_values_file(struct graph *graph, struct arena *arena, struct recipe *recipe,
                            struct values *values, struct file *file)
{
    const cJSON *trees = file_trees(graph->input, arena, file);
    const cJSON *tree;

    if (!trees)
        recipe_refuse(arena, recipe, "its value file %s %s", file->path,
                      graph->input->alias_bytes > YAML_MAX_ALIAS_BYTES
                          ? "cannot be read, as aliases expand past the limit of 64 MiB"
                          : "is not valid YAML");
    cJSON_ArrayForEach (tree, trees)
        *VEC_PUSH(arena, values) = (struct values_layer){.tree = tree};
    *VEC_PUSH(arena, &recipe->value_places) = (struct location){file->path, 1};
    part_link(arena, recipe->whole, part_of_file(graph, file, PART_SETTING), false);
}
