/* Argo CD's ApplicationSet. Its generators ask the cluster, so it is noticed and never rendered. */
#include "notice.h"
#include "signs.h"

#include <fnmatch.h>
#include <string.h>

/* A value of the generators whose key the template's chart or path, `wanted`, puts to use. */
static const struct component *sign_in_generators(const struct input *input, const cJSON *node,
                                                  const char *wanted)
{
    const struct component *found =
        cJSON_IsString(node) && !text_is_empty(node->string) && strstr(wanted, node->string)
            ? sign_in_name(input, node->valuestring)
            : NULL;
    for (const cJSON *child = node ? node->child : NULL; child && !found; child = child->next)
        found = sign_in_generators(input, child, wanted);
    return found;
}

/* What a folder installs, unless the input has it and so judges or notices it anyway. */
static const struct component *sign_in_folder(struct input *input, const struct document *set,
                                              const char *folder)
{
    const struct chart_source *chart = chart_at(input, folder);
    if (chart)
        return chart->component;

    struct tree *tree = tree_at(input, folder, set->origin->argument);
    tree = tree ? tree
                : tree_of_manifests(input, folder, (struct selection){0}, set->origin->argument);
    bool is_read = tree->file ? tree->file->is_input : true;
    VEC_EACH (struct file *const, file, &tree->resources)
        is_read &= (*file)->is_input;
    return is_read ? NULL
                   : sign_or(tree_summary(input, tree)->component, sign_in_name(input, folder));
}

static const struct component *sign_in_folders(struct input *input, const struct document *set,
                                               const char *parent, const char *pattern)
{
    struct answer *answer = sign_answer(input, "folders %s/%s", parent, pattern);
    struct strings entries =
        answer->known ? (struct strings){0} : path_entries(input->arena, parent);

    VEC_EACH (const char *const, entry, &entries)
        if (path_is_folder(*entry) && fnmatch(pattern, text_base_name(*entry), 0) == 0)
            answer->component = sign_or(answer->component, sign_in_folder(input, set, *entry));
    answer->known = true;
    return answer->component;
}

/* For the `directories` of git generators, whose wildcard is in their last part. */
static const struct component *sign_in_directories(struct input *input, const struct document *set,
                                                   const cJSON *node)
{
    const cJSON *directories = json_array(node, "directories");
    const cJSON *directory;
    const struct component *found = NULL;

    cJSON_ArrayForEach (directory, directories) {
        const char *pattern = text_or(json_string(directory, "path"), "");
        const char *parent = repository_find(input, set->origin, json_string(node, "repoURL"),
                                             path_folder(input->arena, pattern));
        if (!cJSON_IsTrue(json_member(directory, "exclude")))
            found =
                sign_or(found, parent ? sign_in_folders(input, set, parent, text_base_name(pattern))
                                      : sign_in_path(input, pattern));
    }
    for (const cJSON *child = node ? node->child : NULL; child && !found; child = child->next)
        found = sign_in_directories(input, set, child);
    return found;
}

static const struct component *sign_in_source(struct input *input, const struct document *set,
                                              const cJSON *source)
{
    const char *chart = json_string(source, "chart");
    const char *wanted = text_or(chart, json_string(source, "path"));
    const char *folder = wanted && !chart ? repository_find(input, set->origin,
                                                            json_string(source, "repoURL"), wanted)
                                          : NULL;

    if (!wanted || chart_is_other_software(input, chart))
        return NULL;
    const struct component *found =
        sign_or(sign_in_name(input, set->name), sign_in_path(input, wanted));
    found = sign_or(found, sign_in_name(input, json_string(source, "helm.releaseName")));
    if (path_is_folder(folder))
        found = sign_or(found, sign_in_folder(input, set, folder));
    if (strstr(wanted, "{{"))
        found = sign_or(found, sign_in_generators(input, json_at(set->tree, "spec.generators"),
                                                  strstr(wanted, "{{")));
    return found;
}

void notice_application_set(struct input *input, const struct document *set)
{
    const cJSON *spec = json_member(set->tree, "spec");
    const cJSON *sources = json_array(spec, "template.spec.sources");
    const cJSON *source;
    const struct component *found =
        sign_or(sign_in_tree(input, spec, SIGN_INSTALL),
                sign_in_source(input, set, json_at(spec, "template.spec.source")));

    cJSON_ArrayForEach (source, sources)
        found = sign_or(found, sign_in_source(input, set, source));
    found = sign_or(found, sign_in_directories(input, set, json_member(spec, "generators")));
    if (found)
        notice_add(input, set->location, input->options->command,
                   "%s installs %s, and only Argo CD knows which Applications it makes. Give those "
                   "with -f and --render, or check the clusters that they run in.",
                   document_title(input, set), found->name);
}
