#include "places.h"
#include "post_build.h"
#include "tools.h"

static struct parsing parsing_of(struct job *job, const char *name)
{
    const struct recipe *recipe = job->recipe;
    struct parsing parsing = input_parsing(job->input, job->arena, name, &job->rendering->contents);

    parsing.address = recipe->address;
    if (post_build_is_needed(recipe)) {
        parsing.edit = post_build;
        parsing.context = job;
    }
    return parsing;
}

/* Takes the selected manifests as they are written, which needs no tool. */
static bool take_files(struct job *job)
{
    struct contents *all = &job->rendering->contents;

    VEC_EACH (struct part *const, each, &job->rendering->selection.parts) {
        if ((*each)->type != PART_MANIFESTS)
            continue;
        struct file *file = (*each)->file;
        const struct parsing parsing = parsing_of(job, file->path);
        struct buf text = {0};
        if (parsing.edit) {
            if (!file_load(job->input, file, &text, &job->error))
                return false;
            parse_manifests(&parsing, &text);
            continue;
        }
        VEC_EACH (struct document *const, document, &file->contents->documents)
            *VEC_PUSH(job->arena, &all->documents) = *document;
        VEC_EACH (const struct unread, unread, &file->contents->unread)
            *VEC_PUSH(job->arena, &all->unread) = *unread;
    }
    return true;
}

static bool take_output(struct job *job, const char *output)
{
    const struct parsing parsing =
        parsing_of(job, arena_printf(job->arena, "the output for %s", job->recipe->location.file));
    struct buf text = {0};

    if (!output)
        return false;
    buf_add(&text, output);
    parse_manifests(&parsing, &text);
    places_find(job);
    return true;
}

static bool is_renderable(struct job *job, const struct selection *selection)
{
    VEC_EACH (struct part *const, each, &selection->parts) {
        const struct part *part = *each;
        if (part->obstacle)
            return FAIL(&job->error, "%s", part->obstacle);
        if (part->file && ignore_hides(job->recipe->ignore, part->file->real))
            return FAIL(&job->error, "it needs %s, which Flux leaves out of its artifact",
                        part->file->path);
        VEC_EACH (const struct link, link, &part->links)
            if (link->part && link->written && *link->written != '/' &&
                ignore_drops_link(job->recipe->ignore, part->real, link->written, link->part->real))
                return FAIL(&job->error,
                            "it needs %s by way of a link, which Flux leaves out of its artifact",
                            link->written);
    }
    return true;
}

static bool is_only_a_list(struct job *job)
{
    const struct selection *selection = &job->rendering->selection;

    VEC_EACH (struct part *const, each, &selection->parts) {
        const struct part *part = *each;
        if (part->built_for)
            return FAIL(&job->error, "only kustomize can apply its %s%s%s", part->built_for,
                        part->file ? " in " : "", part->file ? part->file->path : "");
        VEC_EACH (const struct link, link, &part->links)
            if (!link->part && selection_has(selection, link))
                return FAIL(&job->error, "only kustomize can fetch %s",
                            text_without_credentials(job->arena, link->written));
        /* One bad file would fail the real build, and then none of the objects is applied. */
        for (size_t i = 0; part->type == PART_MANIFESTS && i < part->file->contents->unread.count;
             i++)
            if (part->file->contents->unread.items[i].step == STEP_EXCLUDE)
                return FAIL(&job->error,
                            "%s holds something that is no object, which may fail the build",
                            part->file->path);
    }
    return true;
}

static const char *build(struct job *job)
{
    struct selection *selection = &job->rendering->selection;
    const char *output = kustomize_build(job, selection);

    if (output || selection->left_out_count == 0 || job->recipe->step != STEP_NONE)
        return output;
    /* A patch may need an object of what was left out, so only the whole shows a real fault. */
    const struct selection whole =
        reach_select(job->renderer->graph, job->arena, job->recipe, NULL);
    if (is_renderable(job, &whole) && (output = kustomize_build(job, &whole)))
        *selection = whole;
    return output;
}

static bool render_folder(struct job *job)
{
    if (job->request.may_run_kustomize)
        return take_output(job, build(job));
    if (is_only_a_list(job))
        return take_files(job);
    job->recipe->step = STEP_RENDER;
    return false;
}

/* Of a release, these alone go on helm's command line. */
static bool has_sensitive_name(const struct job *job)
{
    const struct recipe *recipe = job->recipe;
    const char *const names[] = {recipe->release,           recipe->namespace,
                                 recipe->release_namespace, recipe->chart.repository,
                                 recipe->chart.name,        recipe->chart.version};

    for (size_t i = 0; recipe->address && i < COUNT_OF(names); i++)
        if (names[i] && sensitive_hide(job->arena, &job->input->sensitive, names[i]) != names[i])
            return true;
    return false;
}

static bool render_chart(struct job *job)
{
    const char *obstacle = helm_obstacle(job->arena, job->recipe);

    if (obstacle)
        return FAIL(&job->error, "%s", obstacle);
    if (has_sensitive_name(job))
        return FAIL(&job->error, "its name, namespace, chart or version is sensitive, and other "
                                 "users could see it on helm's command line. Take the mark off "
                                 "with nonsensitive(), or check the cluster after the apply");
    if (!job->request.may_run_helm) {
        job->recipe->step = STEP_RENDER;
        return FAIL(&job->error, "helm is run only with --render");
    }
    const char *output = helm_template(job);
    VEC_EACH (const cJSON *const, edits, &job->recipe->post_renderers)
        output = output ? kustomize_edit(job, output, *edits) : NULL;
    return take_output(job, output);
}

bool render_recipe(struct renderer *renderer, struct arena *arena, struct recipe *recipe,
                   struct render_request request, struct rendering *rendering)
{
    struct job job = {renderer, renderer->graph->input, arena, recipe, request, rendering,
                      {"", ""}};

    if (recipe->obstacle)
        return false;
    rendering->selection = reach_select(renderer->graph, arena, recipe, request.interest);
    places_lay_trail(&job);
    if (is_renderable(&job, &rendering->selection) &&
        (recipe->method == METHOD_FILES       ? take_files(&job)
         : recipe->method == METHOD_KUSTOMIZE ? render_folder(&job)
                                              : render_chart(&job)))
        return true;
    recipe_refuse(arena, recipe, "%s", job.error.message);
    return false;
}

size_t render_extent(struct graph *graph, const struct recipe *recipe,
                     const struct interest *interest)
{
    struct arena scratch = {0};

    if (!reach_leads(graph, recipe->whole, interest))
        return 0;
    const struct selection selection = reach_select(graph, &scratch, recipe, interest);
    size_t extent = selection.parts.count + (selection.left_out_count == 0) +
                    (recipe->method == METHOD_HELM && helm_needs_all(recipe, interest));
    arena_free(&scratch);
    return extent;
}
