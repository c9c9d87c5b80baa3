/*
 * `helm pull` and `helm template`. Text from a file is only ever the value of a --flag=, or a
 * checked word after `--`.
 */
#include "tools.h"

#include <ctype.h>
#include <string.h>

enum { LONGEST_RELEASE = 53 };

static bool is_name(const char *text, const char *marks)
{
    if (!text || !isalnum((unsigned char)*text) || strstr(text, ".."))
        return false;
    for (; *text; text++)
        if (!isalnum((unsigned char)*text) && !strchr(marks, *text))
            return false;
    return true;
}

static bool is_url(const char *text)
{
    return (text_starts_with(text, "https://") || text_starts_with(text, "http://") ||
            text_starts_with(text, "oci://")) &&
           !strpbrk(text, "{} \n");
}

const char *store_helm_obstacle(struct input *input, const struct chart_install *install)
{
    if (install->obstacle)
        return install->obstacle;
    if (!is_name(install->release, ".-") || strlen(install->release) > LONGEST_RELEASE)
        return arena_printf(input->arena, "helm takes no release named \"%s\"", install->release);
    if (!is_name(install->namespace, "-"))
        return arena_printf(input->arena, "\"%s\" is not the name of a namespace",
                            install->namespace);
    if (install->folder)
        return NULL;
    if (!is_url(install->repository ? install->repository : install->chart))
        return "its chart's address is not a plain https://, http:// or oci:// URL";
    if (install->repository && !is_name(install->chart, "._-/"))
        return "its chart's name is not a plain name";
    if (strpbrk(text_or(install->version, ""), "${"))
        return "its chart's version is a placeholder";
    return NULL;
}

static void add_flag(struct input *input, struct strings *words, const char *flag,
                     const char *value)
{
    if (!text_is_empty(value))
        strings_add(input->arena, words, arena_printf(input->arena, "--%s=%s", flag, value));
}

static struct strings helm_words(struct input *input, const char *command)
{
    struct strings words = {0};
    strings_add(input->arena, &words, "helm");
    strings_add(input->arena, &words, command);
    return words;
}

/*
 * Returns the folder of the fetched chart, or NULL. `helm template --repo` would do both steps, but
 * some releases of Helm then prefer a folder of the chart's name in the current one.
 */
static const char *pull(struct input *input, const struct chart_install *install,
                        struct output *output, struct error *error)
{
    struct arena *arena = input->arena;
    struct strings words = helm_words(input, "pull");
    bool in_registry = text_starts_with(install->repository, "oci://");
    const char *chart =
        in_registry ? path_join(arena, install->repository, install->chart) : install->chart;

    add_flag(input, &words, "repo", in_registry ? NULL : install->repository);
    add_flag(input, &words, "version", install->version);
    if (install->plain_http)
        strings_add(arena, &words, "--plain-http");
    const char *key = arena_printf(arena, "%s\n%s", strings_join(arena, &words, "\n"), chart);
    const char *folder = map_get(&input->rendered, key);
    if (folder)
        return folder;
    if (!(folder = temporary_folder(input, error)))
        return NULL;
    strings_add(arena, &words, "--untar");
    add_flag(input, &words, "destination", folder);
    strings_add(arena, &words, "--");
    strings_add(arena, &words, chart);
    if (!tool_run(input, &words, output, error))
        return NULL;

    struct strings entries = path_entries(arena, folder);
    VEC_EACH (const char *const, entry, &entries) {
        if (path_is_file(path_join(arena, *entry, "Chart.yaml"))) {
            map_put(arena, &input->rendered, key, arena_strdup(arena, *entry));
            return *entry;
        }
    }
    error_set(error, "helm pull left no chart");
    return NULL;
}

static bool add_values(struct input *input, const struct values *values, const char *chart,
                       struct strings *words, struct error *error)
{
    struct arena *arena = input->arena;
    const char *path = values->path;

    if (values->in_chart) {
        path = path_real(arena, path_join(arena, chart, values->in_chart));
        if (!path && values->optional)
            return true;
        if (!path_is_file(path) || !path_is_within(path, chart))
            return FAIL(error, "its value file %s is not in the chart", values->in_chart);
    }
    /* Helm splits this flag at commas, so a file with one in its name goes as a copy. */
    if (!path || strpbrk(path, ",\"\n")) {
        const char *text = path ? store_file_text(input, arena, path, NULL) : values->text;
        const char *folder = temporary_folder(input, error);
        path = folder ? path_join(arena, folder, "values.yaml") : NULL;
        if (!path || !temporary_write(path, text, strlen(text), error))
            return false;
    }
    add_flag(input, words, "values", path);
    return true;
}

/*
 * A variable that comes through as text is judged as in any manifest. One that does not was tested
 * or dropped by the chart, and its real value might have given other objects.
 */
static bool check_variables(struct input *input, const char *values, const struct output *output,
                            struct error *error)
{
    for (const char *at = values; at && (at = strstr(at, "${")); at++) {
        size_t length =
            2 + strspn(at + 2, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_");
        const char *variable = arena_strndup(input->arena, at, length);
        if (length > 2 && !strstr(buf_text(&output->text), variable))
            return FAIL(error,
                        "what the chart makes may depend on the variable %s}, whose value is "
                        "not in the input",
                        variable);
    }
    return true;
}

static bool check_all_variables(struct input *input, const struct chart_install *install,
                                const struct output *output, struct error *error)
{
    VEC_EACH (const struct values, values, &install->values) {
        /* Comments do not count. */
        const cJSON *trees = values->text ? documents_of_text(input->arena, values->text) : NULL;
        if (!check_variables(input, trees ? json_compact(input->arena, trees) : NULL, output,
                             error))
            return false;
    }
    return check_variables(input, strings_join(input->arena, &install->parameters, " "), output,
                           error);
}

bool helm_render(struct input *input, const struct chart_install *install, struct output *output,
                 struct error *error)
{
    struct arena *arena = input->arena;
    struct strings words = helm_words(input, "template");
    const char *obstacle = store_helm_obstacle(input, install);

    if (obstacle)
        return FAIL(error, "%s", obstacle);
    const char *chart =
        install->folder
            ? chart_with_dependencies(input, chart_at(input, install->folder), output, error)
            : pull(input, install, output, error);
    if (!chart)
        return false;

    add_flag(input, &words, "namespace", install->namespace);
    strings_add(arena, &words, "--skip-tests");
    VEC_EACH (const char *const, flag, &install->flags)
        strings_add(arena, &words, *flag);
    add_flag(input, &words, "kube-version", version_text(arena, input->options->kubernetes));
    VEC_EACH (const struct values, values, &install->values)
        if (!add_values(input, values, chart, &words, error))
            return false;
    VEC_EACH (const char *const, parameter, &install->parameters)
        strings_add(arena, &words, *parameter);
    strings_add(arena, &words, "--");
    strings_add(arena, &words, install->release);
    strings_add(arena, &words, chart);
    return tool_run(input, &words, output, error) &&
           check_all_variables(input, install, output, error);
}
