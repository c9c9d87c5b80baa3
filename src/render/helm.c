/* `helm template`, with all values in one private file. */
#include "chart_copy.h"
#include "tools.h"
#include "unknown_values.h"

#include "drarbac/base/file.h"
#include "drarbac/base/path.h"
#include "drarbac/base/yaml.h"
#include "drarbac/input/stand_in.h"

#include <string.h>

enum { LONGEST_RELEASE = 53, LARGEST_CHART_FILE = 16 << 20 };

static const char *namespace_of(const struct recipe *recipe)
{
    return text_or(recipe->release_namespace, text_or(recipe->namespace, "default"));
}

const char *helm_obstacle(struct arena *arena, const struct recipe *recipe)
{
    if (!is_plain_name(recipe->release, ".-") || strlen(recipe->release) > LONGEST_RELEASE)
        return arena_printf(arena, "helm takes no release named \"%s\"", recipe->release);
    if (!is_plain_name(namespace_of(recipe), "-"))
        return arena_printf(arena, "\"%s\" is not the name of a namespace", namespace_of(recipe));
    return recipe->source ? NULL : chart_obstacle(&recipe->chart);
}

bool helm_needs_all(const struct recipe *recipe, const struct interest *interest)
{
    const unsigned of_rbac = TOPIC_RBAC | TOPIC_NEAR_RBAC | TOPIC_LABEL;
    const struct part *chart = recipe->source;

    return !interest || !chart || (!chart->gist.component && !chart->makes_references) ||
           recipe->whole->gist.component ||
           gist_bearing(&recipe->whole->gist, interest) & of_rbac ||
           gist_bearing(&chart->gist, interest) & of_rbac;
}

/* A file of the private folder; empty if it cannot be read. */
static const char *private_text(struct arena *arena, const char *path)
{
    struct buf text = {0};
    struct error ignored;
    return path_is_file(path) && file_read(path, LARGEST_CHART_FILE, &text, &ignored)
               ? buf_take(&text, arena)
               : "";
}

static bool merge_chart_file(struct job *job, cJSON *all, const struct values_layer *layer,
                             const char *chart)
{
    const char *path =
        path_clean(job->arena, arena_printf(job->arena, "%s/%s", text_or(chart, ""), layer->text));

    if (!chart || !path_is_within(path, chart) || !path_is_file(path))
        return layer->is_optional ||
               FAIL(&job->error, "its value file %s is not in the chart", layer->text);
    const char *text = private_text(job->arena, path);
    const cJSON *trees = yaml_read_all(job->arena, text, strlen(text), &job->input->alias_bytes);
    const cJSON *tree;
    cJSON_ArrayForEach (tree, trees)
        values_merge(all, tree);
    return trees || FAIL(&job->error, "its value file %s is not valid YAML", layer->text);
}

/* The values as JSON, or NULL on failure. `chart` is the folder of a fetched one, or NULL. */
static const char *values_text(struct job *job, const struct values *values, const char *chart)
{
    cJSON *all = json_new_object(job->arena);

    VEC_EACH (const struct values_layer, layer, values)
        if (!(layer->form == VALUES_IN_CHART
                  ? merge_chart_file(job, all, layer, chart)
                  : values_apply(all, layer) ||
                        FAIL(&job->error, "Helm cannot parse one of its values")))
            return NULL;
    return json_compact(job->arena, all);
}

/* Whether a cluster serves it by default. `api` is GROUP/VERSION/KIND, or VERSION/KIND. */
static bool is_served(const struct job *job, const char *api)
{
    const struct catalog *catalog = job->input->focus.catalog;
    struct version kubernetes =
        job->renderer->kubernetes.known ? job->renderer->kubernetes : catalog->newest_kubernetes;
    const char *api_version = path_folder(job->arena, api);
    const char *group = path_folder(job->arena, api_version);

    VEC_EACH (const struct api, known, &catalog->apis)
        if (text_equal(known->name, api_version))
            return known->by_default && version_within(kubernetes, known->from, known->until);
    return text_equal(text_base_name(api_version), "v1") &&
           (!strchr(group + 1, '.') || text_equal(group, RBAC_GROUP) ||
            text_equal(group, "storage.k8s.io"));
}

/* Adds the text of each template at or below `path`, a subchart's too. */
static void add_templates(const char *path, struct buf *templates)
{
    struct arena scratch = {0};
    struct strings names = {0};

    if (path_is_folder(path) && path_list(&scratch, path, &names))
        VEC_EACH (const char *const, name, &names)
            add_templates(path_join(&scratch, path, *name), templates);
    if (strstr(text_or(path, ""), "/templates/"))
        buf_printf(templates, "%s\n", private_text(&scratch, path));
    arena_free(&scratch);
}

/*
 * With no cluster, helm knows API versions but no kinds. So pass it each served kind that the
 * templates test with APIVersions.Has.
 */
static void add_kinds_asked_for(struct job *job, const char *templates, struct strings *flags)
{
    for (const char *at = templates; (at = strstr(at, "APIVersions.Has \""));) {
        at = strchr(at, '"') + 1;
        const char *api = arena_strndup(job->arena, at, strcspn(at, "\"\n"));
        if (is_plain_name(api, "./-") && is_served(job, api))
            strings_add_once(job->arena, flags, arena_printf(job->arena, "--api-versions=%s", api));
    }
}

static struct strings flags_of(const struct job *job)
{
    struct arena *arena = job->arena;
    const struct recipe *recipe = job->recipe;
    const char *kubernetes =
        text_or(recipe->kube_version, version_text(arena, job->renderer->kubernetes));
    /* A schema may refer to any file or URL, and a chart that fails one is no matter of RBAC. */
    struct strings words =
        text_split(arena, "helm template --skip-tests --skip-schema-validation", ' ');

    strings_add(arena, &words, arena_printf(arena, "--namespace=%s", namespace_of(recipe)));
    if (kubernetes)
        strings_add(arena, &words, arena_printf(arena, "--kube-version=%s", kubernetes));
    if (recipe->skips_hooks)
        strings_add(arena, &words, "--no-hooks");
    VEC_EACH (const char *const, api, &recipe->api_versions)
        strings_add(arena, &words, arena_printf(arena, "--api-versions=%s", *api));
    return words;
}

/* What one `helm template` is given. */
struct call {
    struct strings words;
    const char *pulled; /* the chart's folder, if it was fetched */
    const char *own_values;
    const char *values;
    bool only_components;
    bool keeps_templates;
};

static bool run_in(struct job *job, const char *folder, struct call call, struct outcome *outcome)
{
    struct arena *arena = job->arena;
    struct part *source = job->recipe->source;
    const char *chart =
        source ? path_join(arena, folder, text_base_name(source->real)) : call.pulled;
    const char *values = path_join(arena, folder, ".values.json");

    if (source &&
        !(source->type == PART_CHART ? chart_copy_whole(job, source, chart, call.only_components)
                                     : workspace_copy(job, source->file, chart)))
        return false;
    if (!workspace_write(job, values, call.values, strlen(call.values)) ||
        (job->recipe->own_values.count > 0 &&
         !workspace_write(job, path_join(arena, chart, "values.yaml"), call.own_values,
                          strlen(call.own_values))))
        return false;
    struct buf templates = {0};
    add_templates(chart, &templates);
    add_kinds_asked_for(job, buf_text(&templates), &call.words);
    if (call.keeps_templates)
        outcome->templates = arena_strdup(job->input->arena, buf_text(&templates));
    buf_free(&templates);
    strings_add(arena, &call.words, arena_printf(arena, "--values=%s", values));
    strings_add(arena, &call.words, "--");
    strings_add(arena, &call.words, job->recipe->release);
    strings_add(arena, &call.words, chart);
    return workspace_run(job, &call.words,
                         source ? (struct stand_in){chart, source->real}
                                : (struct stand_in){path_folder(arena, chart), NULL},
                         outcome);
}

/* NULL on failure. */
static const struct outcome *template_once(struct job *job, struct call call)
{
    const struct recipe *recipe = job->recipe;
    struct outcome *outcome = outcome_for(
        job, arena_printf(job->arena, "%s\n%s\n%s\n%s\n%s\n%d",
                          strings_join(job->arena, &call.words, "\n"),
                          recipe->source ? recipe->source->real : call.pulled, recipe->release,
                          call.own_values, call.values,
                          call.only_components + 2 * !recipe->ignore + 4 * call.keeps_templates));

    if (!outcome->is_done) {
        const char *folder = workspace_folder(job);
        outcome_finish(job, outcome, folder && run_in(job, folder, call, outcome));
        workspace_remove(job, folder);
    }
    return outcome_use(job, outcome) ? outcome : NULL;
}

/*
 * For an unreplaced ${NAME} in the values. If it shows in the output, it is judged as in any
 * manifest. If not, the chart tested or dropped it, and its real value might give other objects.
 */
static void doubt_variables(struct job *job, const char *values, const char *output)
{
    for (const char *at = values; (at = strstr(at, "${")); at++) {
        size_t length = 2 + strspn(at + 2, VARIABLE_CHARACTERS);
        const char *variable = arena_strndup(job->arena, at, length);
        if (length > 2 && !strstr(output, variable)) {
            recipe_doubt(
                job->arena, job->recipe, "a variable's value not known",
                "what its chart makes may depend on the variable %s}, whose value is not in "
                "the input",
                variable);
            return;
        }
    }
}

static const char *variant_of(struct job *job)
{
    struct strings files = {0};

    VEC_EACH (const struct values_layer, layer, &job->recipe->own_values)
        strings_add(job->arena, &files, text_or(layer->text, ""));
    return strings_join(job->arena, &files, "\n");
}

static const char *template_again(struct job *job, const void *call, const char *values)
{
    struct call again = *(const struct call *)call;

    again.values = values;
    again.keeps_templates = false;
    const struct outcome *outcome = template_once(job, again);
    return outcome ? outcome->text : NULL;
}

/* The folder of the chart whose files the recipe's own values name. */
static const char *pull_own_values(struct job *job, const char *original)
{
    struct remote_chart other = job->recipe->chart;

    other.version = job->recipe->own_values_version;
    return other.version ? chart_pull(job, &other, "") : original;
}

const char *helm_template(struct job *job)
{
    const struct recipe *recipe = job->recipe;
    struct call call = {.words = flags_of(job),
                        .only_components = !helm_needs_all(recipe, job->request.interest)};
    /* A chart whose own values are replaced is fetched anew, so that others find it unchanged. */
    const char *original = recipe->source ? NULL : chart_pull(job, &recipe->chart, "");

    call.pulled = original && recipe->own_values.count > 0
                      ? chart_pull(job, &recipe->chart, variant_of(job))
                      : original;
    const char *of_own_values = call.pulled ? pull_own_values(job, original) : NULL;
    if ((!recipe->source && !of_own_values) ||
        !(call.own_values = values_text(job, &recipe->own_values, of_own_values)) ||
        !(call.values = values_text(job, &recipe->values, original)))
        return NULL;
    call.keeps_templates = stand_in_within(call.values);
    const struct outcome *output = template_once(job, call);
    /* The chart's templates may call into a dependency that was left out. */
    if (!output && call.only_components &&
        cJSON_GetArraySize(json_array(recipe->source->spec, "dependencies")) >
            (recipe->source->makes_references ? 0 : 1)) {
        call.only_components = false;
        output = template_once(job, call);
    }
    if (!output || !unknown_values_are_only_text(job, call.values, output,
                                                 (struct rerun){template_again, &call}))
        return NULL;
    /* Terraform has filled in its own variables already. */
    if (!recipe->address)
        doubt_variables(job, call.values, output->text);
    return output->text;
}
