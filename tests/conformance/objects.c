/*
 * Prints the objects that the product keeps of a file, as one line of JSON each. A reference stands
 * for all that it renders to. If something is not understood, it says why and exits with 2.
 * Usage: objects FILE
 */
#include "drarbac/base/path.h"
#include "drarbac/render/render.h"

#include <stdio.h>

static void say_nothing(const char *command)
{
    (void)command;
}

static bool print(const struct contents *contents)
{
    VEC_EACH (struct document *const, document, &contents->documents)
        if ((*document)->text)
            puts((*document)->text);
    VEC_EACH (const struct unread, unread, &contents->unread)
        (void)fprintf(stderr, "%s\n", unread->message);
    return contents->unread.count == 0;
}

static bool print_rendered(struct graph *graph, const struct file *file)
{
    struct arena *arena = graph->input->arena;
    struct renderer renderer = {.graph = graph, .announce = say_nothing};
    const struct document *document = file->contents->documents.items[0];
    const struct recipes recipes = recipes_of(&(struct reference){.graph = graph,
                                                                  .arena = arena,
                                                                  .document = document,
                                                                  .namespace = document->namespace,
                                                                  .checkout = file->checkout,
                                                                  .folder = file->checkout->root});
    struct rendering rendering = {0};

    if (render_recipe(&renderer, arena, recipes.items[0],
                      (struct render_request){.may_run_kustomize = true}, &rendering))
        return print(&rendering.contents);
    (void)fprintf(stderr, "%s\n", recipes.items[0]->obstacle);
    return false;
}

int main(int count, char **arguments)
{
    struct arena arena = {0};
    struct catalog catalog = {0};
    struct error error;
    const char *real = count == 2 ? path_real(&arena, arguments[1]) : NULL;

    if (!real || !catalog_load_embedded(&arena, &catalog, &error))
        return 1;
    struct input input = {
        .arena = &arena, .focus.catalog = &catalog, .current_folder = path_folder(&arena, real)};
    struct graph graph = {.input = &input};
    VEC_EACH (const struct component, component, &catalog.components)
        *VEC_PUSH(&arena, &input.focus.components) = component;

    struct file *file = input_file(&input, input_checkout(&input, input.current_folder), real);
    const struct contents *contents = file_contents(&input, file);
    bool is_reference =
        contents->documents.count == 1 && document_is_reference(contents->documents.items[0]);
    bool is_understood = is_reference ? print_rendered(&graph, file) : print(contents);
    arena_free(&arena);
    return is_understood ? 0 : 2;
}
