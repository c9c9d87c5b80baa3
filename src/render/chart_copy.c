/* Text from a file is only ever the value of a --flag=, or a checked word after `--`. */
#include "chart_copy.h"

#include "drarbac/base/path.h"
#include "drarbac/install/load.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

enum { DEEPEST_DEPENDENCY = 8 };

bool is_plain_name(const char *text, const char *marks)
{
    if (!text || !isalnum((unsigned char)*text) || strstr(text, ".."))
        return false;
    for (; *text; text++)
        if (!isalnum((unsigned char)*text) && !strchr(marks, *text))
            return false;
    return true;
}

const char *chart_obstacle(const struct remote_chart *chart)
{
    const char *url = chart->repository ? chart->repository : chart->name;

    if (!(text_starts_with(url, "https://") || text_starts_with(url, "http://") ||
          text_starts_with(url, "oci://")) ||
        strpbrk(url, "{} \n"))
        return "its chart's address is not a plain https://, http:// or oci:// URL";
    if (chart->repository && !is_plain_name(chart->name, "._-/"))
        return "its chart's name is not a plain name";
    return strpbrk(text_or(chart->version, ""), "${") ? "its chart's version is a placeholder"
                                                      : NULL;
}

static const char *folder_of_chart_in(struct job *job, const char *folder)
{
    struct strings names = {0};

    if (path_list(job->arena, folder, &names))
        VEC_EACH (const char *const, name, &names)
            if (path_is_file(arena_printf(job->arena, "%s/%s/Chart.yaml", folder, *name)))
                return path_join(job->input->arena, folder, *name);
    error_set(&job->error, "helm pull left no chart");
    return NULL;
}

/*
 * `helm template --repo` would fetch it too, but some releases of Helm then prefer a folder of the
 * chart's name in the current one.
 */
const char *chart_pull(struct job *job, const struct remote_chart *chart, const char *variant)
{
    struct arena *arena = job->arena;
    bool in_registry = text_starts_with(chart->repository, "oci://");
    struct strings words = text_split(arena, "helm pull --untar", ' ');

    if (chart_obstacle(chart)) {
        error_set(&job->error, "%s", chart_obstacle(chart));
        return NULL;
    }
    const char *name = in_registry ? path_join(arena, chart->repository, chart->name) : chart->name;
    if (chart->repository && !in_registry)
        strings_add(arena, &words, arena_printf(arena, "--repo=%s", chart->repository));
    if (chart->version)
        strings_add(arena, &words, arena_printf(arena, "--version=%s", chart->version));
    if (chart->plain_http)
        strings_add(arena, &words, "--plain-http");

    struct outcome *outcome = outcome_for(
        job, arena_printf(arena, "%s\n%s\n%s", strings_join(arena, &words, "\n"), name, variant));
    if (!outcome->is_done) {
        const char *folder = workspace_folder(job);
        strings_add(arena, &words, arena_printf(arena, "--destination=%s", text_or(folder, "")));
        strings_add(arena, &words, "--");
        strings_add(arena, &words, name);
        bool is_pulled =
            folder && workspace_run(job, &words, (struct stand_in){folder, NULL}, outcome);
        if (!is_pulled && strstr(job->error.message, "exited with status"))
            error_set(&job->error,
                      "%s. Correct the chart's address or version, or let helm reach it",
                      arena_strdup(arena, job->error.message));
        outcome_finish(job, outcome,
                       is_pulled && (outcome->text = folder_of_chart_in(job, folder)));
    }
    return outcome_use(job, outcome) ? outcome->text : NULL;
}

static bool copy_folder(struct job *job, const struct checkout *checkout, const char *from,
                        const char *to, int depth)
{
    const struct listing *listing = graph_listing(job->renderer->graph, checkout, from);
    bool drops_links = job->recipe->ignore != NULL; /* as Flux does */
    const char *real;

    if (listing->problem)
        return FAIL(&job->error, "%s", listing->problem);
    if (listing->refused.count > 0 && !drops_links)
        return FAIL(&job->error, "%s/%s is no regular file of the checkout",
                    input_shown(job->input, job->arena, from), listing->refused.items[0]);
    VEC_EACH (const struct found_file, found, &listing->files)
        if (!(found->is_link && drops_links) &&
            !ignore_hides(job->recipe->ignore, found->file->real) &&
            !workspace_copy(job, found->file, path_join(job->arena, to, found->path)))
            return false;
    if (drops_links)
        return true;
    VEC_EACH (const char *const, link, &listing->linked_folders) {
        if (depth == DEEPEST_DEPENDENCY ||
            checkout_resolve(job->arena, checkout, from, *link, &real) != RESOLVED ||
            path_is_within(from, real))
            return FAIL(&job->error, "the link %s in its chart leads in a circle", *link);
        if (!copy_folder(job, checkout, real, path_join(job->arena, to, *link), depth + 1))
            return false;
    }
    return true;
}

bool chart_copy(struct job *job, struct part *chart, const char *to)
{
    return copy_folder(job, chart->checkout, chart->real, to, 0);
}

/* Flux and Argo CD use what is in charts/, whichever version it is. */
static bool is_vendored(struct job *job, const char *copy, const char *name)
{
    struct strings entries = {0};
    size_t length = strlen(name);

    if (!path_list(job->arena, path_join(job->arena, copy, "charts"), &entries))
        return false;
    VEC_EACH (const char *const, entry, &entries)
        if (text_starts_with(*entry, name) &&
            (!(*entry)[length] || ((*entry)[length] == '-' && text_ends_with(*entry, ".tgz") &&
                                   strchr("v0123456789", (*entry)[length + 1]))))
            return true;
    return false;
}

/* The first document of a file in the chart's folder, or NULL. */
static const cJSON *chart_file(struct job *job, const struct part *chart, const char *name)
{
    const char *real;

    if (checkout_resolve(job->arena, chart->checkout, chart->real, name, &real) != RESOLVED)
        return NULL;
    const cJSON *trees =
        file_trees(job->input, job->arena, input_file(job->input, chart->checkout, real));
    return trees ? trees->child : NULL;
}

/* The version in Chart.lock, or else the one that the chart asks for; NULL if the two disagree. */
static const char *locked_version(struct job *job, const struct part *chart,
                                  const cJSON *dependency)
{
    const char *wanted = text_or(json_string(dependency, "version"), "*");
    const cJSON *pins = json_array(chart_file(job, chart, "Chart.lock"), "dependencies");
    const cJSON *pin = pins ? pins->child : NULL;

    for (const cJSON *each = chart_dependencies(chart)->child; pin && each != dependency;
         each = each->next)
        pin = pin->next;
    const char *locked = json_string(pin, "version");
    if (!locked)
        return wanted;
    bool is_exact = version_parse(wanted).has_patch && !strchr(wanted, ' ');
    return text_equal(json_string(pin, "name"), json_string(dependency, "name")) &&
                   (!is_exact || version_compare(version_parse(wanted), version_parse(locked)) == 0)
               ? locked
               : NULL;
}

static bool fetch_dependency(struct job *job, const struct part *chart, const cJSON *dependency,
                             const char *to)
{
    const struct remote_chart remote = {.repository =
                                            text_or(json_string(dependency, "repository"), ""),
                                        .name = json_string(dependency, "name"),
                                        .version = locked_version(job, chart, dependency)};
    if (!remote.version)
        return FAIL(&job->error, "its chart's Chart.lock does not match its Chart.yaml");
    const char *pulled = chart_pull(job, &remote, "");

    /* Writing a file creates the link's folder. Helm ignores a file that begins with _. */
    return pulled &&
           workspace_write(job, path_join(job->arena, path_folder(job->arena, to), "_"), "", 0) &&
           (symlink(pulled, to) == 0 ||
            FAIL(&job->error, "a temporary link cannot be made: %s", strerror(errno)));
}

static struct part *local_dependency(const struct part *chart, const cJSON *dependency)
{
    VEC_EACH (const struct link, link, &chart->links)
        if (link->entry == dependency)
            return link->part;
    return NULL;
}

/* A chart for any workload, or one that makes references, installs whatever its values say. */
static bool values_give_work(struct job *job, const cJSON *values, const cJSON *dependency)
{
    const cJSON *own = json_member(
        values, text_or(json_string(dependency, "alias"), json_string(dependency, "name")));
    const char *text = own ? json_compact(job->arena, own) : "";

    return mention_in_tree(&job->input->focus, own, SIGNS_OF_VALUES) || strstr(text, "repoURL") ||
           strstr(text, "sourceRef");
}

static bool may_install(struct job *job, const struct part *chart, const cJSON *dependency)
{
    const struct values *given[] = {&job->recipe->own_values, &job->recipe->values};
    const cJSON *defaults = chart_file(job, chart, "values.yaml");
    bool may = chart_dependency_component(&job->input->focus, dependency) ||
               values_give_work(job, defaults, dependency);

    for (size_t i = 0; i < COUNT_OF(given); i++)
        VEC_EACH (const struct values_layer, layer, given[i])
            may = may || values_give_work(job, layer->tree, dependency);
    return may;
}

static bool copy_whole(struct job *job, struct part *chart, const char *to, bool only_components,
                       int depth)
{
    struct arena *arena = job->arena;
    const cJSON *dependencies = chart_dependencies(part_load(job->renderer->graph, chart));
    const cJSON *dependency;
    cJSON *needed = json_add_array(json_new_object(arena), "dependencies");

    if (depth > DEEPEST_DEPENDENCY)
        return FAIL(&job->error, "its chart's dependencies are more than %d deep",
                    DEEPEST_DEPENDENCY);
    if (!chart_copy(job, chart, to))
        return false;
    only_components &= !path_is_file(path_join(arena, to, "requirements.yaml"));
    cJSON_ArrayForEach (dependency, dependencies) {
        const char *name = json_string(dependency, "name");
        struct part *local = local_dependency(chart, dependency);
        if (!is_plain_name(name, "._-"))
            return FAIL(&job->error, "a dependency of its chart has no plain name");
        const char *place = arena_printf(arena, "%s/charts/%s", to, name);
        bool is_there = is_vendored(job, to, name);
        if (!is_there && !local && only_components && !may_install(job, chart, dependency))
            continue;
        json_add_copy(needed, NULL, dependency);
        if (!is_there && !(local ? copy_whole(job, local, place, false, depth + 1)
                                 : fetch_dependency(job, chart, dependency, place)))
            return false;
    }
    if (cJSON_GetArraySize(needed) == cJSON_GetArraySize(dependencies))
        return true;
    cJSON *spec = json_copy(arena, chart->spec);
    json_remove(spec, "dependencies");
    json_add_copy(spec, "dependencies", needed);
    const char *text = json_compact(arena, spec);
    return workspace_write(job, path_join(arena, to, "Chart.yaml"), text, strlen(text));
}

bool chart_copy_whole(struct job *job, struct part *chart, const char *to, bool only_components)
{
    return copy_whole(job, chart, to, only_components, 0);
}
