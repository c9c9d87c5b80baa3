/*
 * `kustomize build`, or else `kubectl kustomize`, on a copy that has the checkout's layout. Each
 * kustomization is written anew, with every path in it leading to a copy. kustomize keeps its own
 * rule against files outside a kustomization's folder, so Flux's such files are moved inside.
 */
#include "chart_copy.h"
#include "tools.h"

#include "drarbac/base/path.h"
#include "drarbac/base/process.h"

#include <string.h>

struct copying {
    struct job *job;
    const struct selection *selection;
    const char *mirror; /* stands for the checkout's root */
    const struct part *part;
    size_t next_link; /* of that part; they are in the order of their entries */
};

static const char *mirrored(const struct copying *copying, const char *real)
{
    struct arena *arena = copying->job->arena;
    return path_clean(arena, path_join(arena, copying->mirror,
                                       path_relative(arena, copying->part->checkout->root, real)));
}

/* Where the copy of what a link names is, from the kustomization's own folder. */
static const char *place_of(const struct copying *copying, const struct link *link)
{
    struct arena *arena = copying->job->arena;
    const char *folder = copying->part->real;

    if (link->part->type == PART_KUSTOMIZATION)
        return arena_printf(arena, "./%s", path_relative(arena, folder, link->part->real));
    const char *written = path_clean(
        arena, *link->written == '/' ? link->written : path_join(arena, folder, link->written));
    if (path_is_within(written, folder) || link->part->type == PART_CHART)
        return path_relative(arena, folder, written);
    /* The private folder's name cannot be guessed, so no file of the checkout can name this one. */
    return arena_printf(arena, ".%s/%zu/%s", text_base_name(copying->job->renderer->folder),
                        (size_t)(link - copying->part->links.items), text_base_name(written));
}

static void add_rewritten(struct copying *copying, cJSON *parent, const cJSON *node)
{
    const struct part *part = copying->part;
    const struct link *link =
        copying->next_link < part->links.count ? &part->links.items[copying->next_link] : NULL;
    const char *key = cJSON_IsArray(parent) ? NULL : node->string;

    if (link && link->entry == node) {
        copying->next_link++;
        if (selection_has(copying->selection, link))
            json_add_string(parent, key,
                            !link->part ? node->valuestring
                                        : arena_printf(copying->job->arena, "%.*s%s",
                                                       (int)(link->written - node->valuestring),
                                                       node->valuestring, place_of(copying, link)));
    } else if (node->child) {
        cJSON *copy =
            cJSON_IsArray(node) ? json_add_array(parent, key) : json_add_object(parent, key);
        for (const cJSON *child = node->child; child; child = child->next)
            add_rewritten(copying, copy, child);
    } else {
        json_add_copy(parent, key, node);
    }
}

static bool copy_files(const struct copying *copying)
{
    struct job *job = copying->job;

    VEC_EACH (const struct link, link, &copying->part->links) {
        if (!link->part || link->part->type == PART_KUSTOMIZATION)
            continue;
        const char *path =
            path_clean(job->arena, path_join(job->arena, mirrored(copying, copying->part->real),
                                             place_of(copying, link)));
        if (!(link->part->type == PART_CHART ? chart_copy(job, link->part, path)
                                             : workspace_copy(job, link->part->file, path)))
            return false;
    }
    return true;
}

/*
 * Gives kustomize's own calls of helm the flags that ours have.
 * A chart's schema may refer to any file, whose values helm would then print. kustomize has no
 * field against that, but it hands a release's name to helm as a word of its own. So the flag takes
 * that place, and the name goes in as a template.
 */
static bool adapt_charts(struct job *job, cJSON *spec)
{
    cJSON *charts = json_array(spec, "helmCharts");
    cJSON *chart;

    cJSON_ArrayForEach (chart, charts) {
        const char *release = text_or(json_string(chart, "releaseName"), "release-name");
        if (!cJSON_IsObject(chart) || !is_plain_name(release, ".-"))
            return FAIL(&job->error, "helm takes no release named \"%s\"", release);
        json_remove(chart, "nameTemplate");
        json_add_string(chart, "nameTemplate", release);
        json_remove(chart, "releaseName");
        json_add_string(chart, "releaseName", "--skip-schema-validation");
        if (!json_member(chart, "kubeVersion") && job->renderer->kubernetes.known) {
            json_remove(chart, "kubeVersion");
            json_add_string(chart, "kubeVersion",
                            version_text(job->arena, job->renderer->kubernetes));
        }
    }
    return true;
}

static bool write_kustomization(struct copying *copying)
{
    struct job *job = copying->job;
    cJSON *spec = json_new_object(job->arena);

    for (const cJSON *field = copying->part->spec->child; field; field = field->next)
        add_rewritten(copying, spec, field);
    if (!adapt_charts(job, spec))
        return false;
    const char *text = json_compact(job->arena, spec);
    return workspace_write(
        job, path_join(job->arena, mirrored(copying, copying->part->real), "kustomization.yaml"),
        text, strlen(text));
}

/* The kustomizations go last, so that no plain copy of one takes the place of the rewritten one. */
static bool copy_all(struct job *job, const struct selection *selection, const char *mirror)
{
    const struct parts *parts = &selection->parts;

    VEC_EACH (struct part *const, part, parts)
        if ((*part)->type == PART_KUSTOMIZATION &&
            !copy_files(&(struct copying){job, selection, mirror, *part, 0}))
            return false;
    for (size_t i = parts->count; i-- > 0;)
        if (parts->items[i]->type == PART_KUSTOMIZATION &&
            !write_kustomization(&(struct copying){job, selection, mirror, parts->items[i], 0}))
            return false;
    return true;
}

static bool run(struct job *job, const char *folder, struct stand_in place, bool with_helm,
                struct outcome *outcome)
{
    struct arena *arena = job->arena;
    bool is_standalone = process_find(arena, "kustomize");
    struct strings words =
        text_split(arena, is_standalone ? "kustomize build" : "kubectl kustomize", ' ');

    if (!is_standalone && !process_find(arena, "kubectl"))
        return FAIL(&job->error, "neither kustomize nor kubectl is in PATH");
    if (with_helm && !process_find(arena, "helm"))
        return FAIL(&job->error, "helm is not in PATH");
    if (with_helm)
        strings_add(arena, &words, "--enable-helm");
    strings_add(arena, &words, folder);
    if (workspace_run(job, &words, place, outcome))
        return true;
    /* Before 5.8 it asks helm for its version in a way that Helm 4 does not know. */
    if (strstr(job->error.message, "unknown shorthand flag: 'c'") ||
        strstr(job->error.message, "requires helm V3"))
        error_set(&job->error,
                  "it has helmCharts, and %s is too old to run your helm; put kustomize "
                  "5.8.1 or later in PATH",
                  is_standalone ? "your kustomize" : "the kustomize in your kubectl");
    return false;
}

/* What the selection comes to, as text: the files do not change during a run. */
static const char *key_of(struct job *job, const struct selection *selection, bool *has_charts,
                          bool *has_unchecked)
{
    struct buf key = {0};

    VEC_EACH (struct part *const, each, &selection->parts) {
        const struct part *part = *each;
        if (part->type != PART_KUSTOMIZATION)
            continue;
        buf_printf(&key, "%s\n%s\n", part->real, json_compact(job->arena, part->spec));
        *has_charts |= cJSON_GetArraySize(json_array(part->spec, "helmCharts")) > 0;
        *has_unchecked |= cJSON_GetArraySize(json_array(part->spec, "generators")) > 0;
        VEC_EACH (const struct link, link, &part->links) {
            buf_add_char(&key, selection_has(selection, link) ? '+' : '-');
            *has_unchecked |= !link->part && selection_has(selection, link);
        }
    }
    return buf_take(&key, job->arena);
}

const char *kustomize_build(struct job *job, const struct selection *selection)
{
    const struct part *source = job->recipe->source;
    bool has_charts = false;
    bool has_unchecked = false;
    struct outcome *outcome = outcome_for(job, key_of(job, selection, &has_charts, &has_unchecked));

    if (has_charts && !job->request.may_run_helm) {
        job->recipe->step = STEP_RENDER;
        error_set(&job->error, "it has helmCharts, and helm is run only with --render");
        return NULL;
    }
    /* Either could name a chart too, and have helm read and write anywhere. */
    if (has_charts && has_unchecked) {
        job->recipe->step = STEP_PIPE;
        job->recipe->step_subject = arena_printf(
            job->arena, "kustomize build --enable-helm %s",
            text_shell_quote(job->arena, input_shown(job->input, job->arena, source->real)));
        error_set(
            &job->error,
            "it has helmCharts beside generators or a remote base, which cannot be "
            "kept inside the checkout. This command lets the repository read and write your files");
        return NULL;
    }
    if (!outcome->is_done) {
        const char *mirror = workspace_folder(job);
        outcome_finish(
            job, outcome,
            mirror && copy_all(job, selection, mirror) &&
                run(job,
                    mirrored(&(struct copying){job, selection, mirror, source, 0}, source->real),
                    (struct stand_in){mirror, source->checkout->root}, has_charts, outcome));
        workspace_remove(job, mirror);
    }
    return outcome_use(job, outcome) ? outcome->text : NULL;
}

const char *kustomize_edit(struct job *job, const char *manifests, const cJSON *edits)
{
    struct arena *arena = job->arena;
    cJSON *spec = json_copy(arena, edits);

    json_add_string(json_add_array(spec, "resources"), NULL, "chart.yaml");
    const char *text = json_compact(arena, spec);
    struct outcome *outcome = outcome_for(job, arena_printf(arena, "%s\n%s", text, manifests));
    if (!outcome->is_done) {
        const char *folder = workspace_folder(job);
        outcome_finish(job, outcome,
                       folder &&
                           workspace_write(job, path_join(arena, folder, "chart.yaml"), manifests,
                                           strlen(manifests)) &&
                           workspace_write(job, path_join(arena, folder, "kustomization.yaml"),
                                           text, strlen(text)) &&
                           run(job, folder, (struct stand_in){folder, NULL}, false, outcome));
        workspace_remove(job, folder);
    }
    return outcome_use(job, outcome) ? outcome->text : NULL;
}
