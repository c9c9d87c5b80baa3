#include "drarbac/install/load.h"

static void load_manifests(struct input *input, struct part *part)
{
    const struct contents *contents = file_contents(input, part->file);

    VEC_EACH (struct document *const, each, &contents->documents) {
        const struct document *document = *each;
        struct arena scratch = {0};
        document_add_gist(input->arena, document, &part->gist);
        part->may_rename |= (document_is_role(document) || document_is_binding(document)) &&
                            text_has_placeholder(document->name);
        /* The values of a release may be all that shows what it installs. */
        if (document->type == DOCUMENT_OBJECT && document->kind == KIND_CONFIG_MAP)
            part->gist.component = mention_or(
                part->gist.component,
                mention_in_tree(&input->focus, document_tree(&scratch, document), SIGN_IMAGE));
        arena_free(&scratch);
    }
    VEC_EACH (const struct unread, unread, &contents->unread) {
        gist_add_all(input->arena, &part->gist, &unread->gist);
        part->leads_anywhere |= unread->always_bears;
    }
}

static void load_setting(struct input *input, struct part *part)
{
    if (text_ends_with(part->real, ".tgz"))
        part->gist.component = mention_in_name(&input->focus, part->real);
    else
        part->leads_anywhere = !file_add_gist(input, part->file, &part->gist, SIGNS_OF_TEXT);
}

struct part *part_load(struct graph *graph, struct part *part)
{
    struct input *input = graph->input;

    if (part->is_loaded)
        return part;
    part->is_loaded = true;
    if (part->type == PART_MANIFESTS) {
        load_manifests(input, part);
    } else if (part->type == PART_SETTING) {
        load_setting(input, part);
    } else {
        const cJSON *trees = file_trees(input, input->arena, part->file);
        part->spec = trees && cJSON_IsObject(trees->child) ? trees->child : NULL;
        if (part->type == PART_CHART)
            chart_load(graph, part);
        else
            kustomization_load(graph, input->arena, part);
    }
    return part;
}
