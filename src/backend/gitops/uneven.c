/*
 * Plain files are read as one cluster. So where several overlays or folders hold the same
 * autoscaler, a binding that only some of them have would count for all.
 */
#include "notice.h"

#include "drarbac/workload/recognise.h"

/* An overlay, or a folder of plain files, with its documents that can bear on a verdict. */
struct place {
    const char *folder;
    struct documents documents;
};

/* The places that hold one workload. */
struct holders {
    VEC(const struct place *) places;
};

/* A binding for a workload's account. The places that have it come in the order of `holders`. */
struct share {
    const struct document *binding;
    const struct holders *holders;
    size_t leading; /* how many of the first holders have it */
};

struct survey {
    struct input *input;
    struct arena *arena;
    struct map holders_by_workload, shares_by_key;
    VEC(struct share *) shares;
};

static const char *identity_of(struct arena *arena, const struct document *document)
{
    return arena_printf(arena, "%zu %s %s/%s", document->origin->argument, document->kind,
                        document_namespace(document), document->name);
}

static void add_share(struct survey *survey, const struct holders *holders,
                      const struct document *binding)
{
    const char *key = arena_printf(survey->arena, "%p %s", (const void *)holders,
                                   identity_of(survey->arena, binding));
    struct share *share = map_get(&survey->shares_by_key, key);

    if (!share) {
        share = arena_alloc(survey->arena, sizeof *share);
        *share = (struct share){.binding = binding, .holders = holders};
        map_put(survey->arena, &survey->shares_by_key, key, share);
        *VEC_PUSH(survey->arena, &survey->shares) = share;
    }
    if (share->leading == holders->places.count - 1)
        share->leading++;
}

static struct holders *add_holder(struct survey *survey, const struct place *place,
                                  const struct document *workload)
{
    const char *identity = identity_of(survey->arena, workload);
    struct holders *holders = map_get(&survey->holders_by_workload, identity);

    if (!holders) {
        holders = arena_alloc(survey->arena, sizeof *holders);
        map_put(survey->arena, &survey->holders_by_workload, identity, holders);
    }
    if (holders->places.count == 0 || holders->places.items[holders->places.count - 1] != place)
        *VEC_PUSH(survey->arena, &holders->places) = place;
    return holders;
}

static void survey_place(struct survey *survey, const struct place *place)
{
    struct arena *arena = survey->arena;
    struct map holders_by_account = {0};

    /* One without a selector is a patch. */
    VEC_EACH (struct document *const, each, &place->documents)
        if ((*each)->form == FORM_WORKLOAD &&
            (json_at((*each)->tree, "spec.selector") || json_at((*each)->tree, "spec.jobTemplate")))
            map_put(arena, &holders_by_account,
                    arena_printf(arena, "%s/%s", document_namespace(*each),
                                 workload_account((*each)->tree).name),
                    add_holder(survey, place, *each));
    VEC_EACH (struct document *const, each, &place->documents) {
        VEC_EACH (const char *const, account, &(*each)->accounts) {
            const struct holders *holders = map_get(&holders_by_account, *account);
            if (holders)
                add_share(survey, holders, *each);
        }
    }
}

static void survey_tree(struct survey *survey, struct tree *tree)
{
    struct place *place = arena_alloc(survey->arena, sizeof *place);

    *place = (struct place){tree->folder, tree_summary(survey->input, tree)->relevant};
    survey_place(survey, place);
}

static void survey_plain_folders(struct survey *survey)
{
    struct input *input = survey->input;
    VEC(struct place *) places = {0};
    struct map places_by_folder = {0};

    VEC_EACH (struct document *const, each, &input->documents) {
        const struct provenance *origin = (*each)->origin;
        if (!origin->file || origin->file->is_resource || !document_counts(input, *each) ||
            !document_is_relevant(input, *each))
            continue;
        struct place *place = map_get(&places_by_folder, origin->folder);
        if (!place) {
            place = *VEC_PUSH(survey->arena, &places) = arena_alloc(survey->arena, sizeof *place);
            place->folder = origin->folder;
            map_put(survey->arena, &places_by_folder, origin->folder, place);
        }
        *VEC_PUSH(survey->arena, &place->documents) = *each;
    }
    VEC_EACH (struct place *const, place, &places)
        survey_place(survey, *place);
}

void notice_uneven_grants(struct input *input)
{
    struct arena scratch = {0};
    struct survey survey = {.input = input, .arena = &scratch};

    /* Output that was rendered is compared in environments.c. */
    if (!input->options->render) {
        VEC_EACH (struct file *const, file, &input->files) {
            struct tree *tree = tree_of_file(input, *file);
            if (tree && tree_stands_alone(tree))
                survey_tree(&survey, tree);
        }
        VEC_EACH (struct tree *const, tree, &input->installed)
            survey_tree(&survey, *tree);
    }
    survey_plain_folders(&survey);
    VEC_EACH (struct share *const, each, &survey.shares) {
        const struct share *share = *each;
        if (share->leading < share->holders->places.count)
            manifests_doubt_binding(
                input->manifests, share->binding->kind,
                text_or(document_namespace(share->binding), NULL), share->binding->name,
                path_shown(input, share->holders->places.items[share->leading]->folder));
    }
    arena_free(&scratch);
}
