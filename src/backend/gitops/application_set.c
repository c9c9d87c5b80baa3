/* Argo CD's ApplicationSet. Its generators ask the cluster, so it is noticed and never rendered. */
#include "generators.h"
#include "notice.h"
#include "signs.h"

#include <string.h>

static const struct component *sign_in_set(struct input *input, const struct document *set,
                                           int depth);
static const struct component *sign_in_references(struct input *input, struct tree *tree,
                                                  int depth);

static const struct component *sign_in_reference(struct input *input,
                                                 const struct document *reference, int depth)
{
    const struct installs installs = installs_of(input, reference);
    const struct component *found = reference->form == FORM_APPLICATION_SET
                                        ? sign_in_set(input, reference, depth)
                                        : reference->component;

    VEC_EACH (const struct chart_install, chart, &installs.charts)
        found = sign_or(found, chart->component);
    VEC_EACH (const struct folder_install, folder, &installs.folders)
        found =
            sign_or(found, folder->tree ? sign_or(tree_summary(input, folder->tree)->component,
                                                  sign_in_references(input, folder->tree, depth))
                                        : folder->named);
    return found;
}

/* What the references in a tree lead to. */
static const struct component *sign_in_references(struct input *input, struct tree *tree, int depth)
{
    struct answer *answer = sign_answer(input, "references %p", (void *)tree);
    const struct component *found = NULL;

    if (answer->known)
        return answer->component;
    if (depth > TREE_MAX_DEPTH) {
        tree_refuse_depth(input, path_shown(input, tree->folder));
        return NULL;
    }
    answer->known = true;
    VEC_EACH (struct file *const, file, &tree->resources)
        VEC_EACH (struct document *const, each, &(*file)->documents)
            if (!found && (*each)->form > FORM_SOURCE)
                found = sign_in_reference(input, *each, depth + 1);
    VEC_EACH (struct tree *const, base, &tree->bases)
        found = found ? found : sign_in_references(input, *base, depth + 1);
    return answer->component = found;
}

/* One source of a set's template. */
struct template
{
    struct input *input;
    const struct document *set;
    const cJSON *source;
    const struct parameter_sets *parameters;
    int depth;
};

/* What a folder installs, unless the input has it and so judges or notices it anyway. */
static const struct component *sign_in_folder(const struct template *template, const char *folder)
{
    struct input *input = template->input;
    const struct chart_source *chart = chart_at(input, folder);
    if (chart)
        return chart->component;

    struct tree *tree = argo_tree(input, template->set, template->source, folder);
    bool is_read = tree->file ? tree->file->is_input : true;
    VEC_EACH (struct file *const, file, &tree->resources)
        is_read &= (*file)->is_input;
    if (is_read)
        return NULL;
    return sign_or(sign_or(tree_summary(input, tree)->component, sign_in_name(input, folder)),
                   sign_in_references(input, tree, template->depth));
}

static const struct component *sign_in_folders(const struct template *template, const char *pattern)
{
    struct input *input = template->input;
    /* A path that is all placeholders could be any folder, which says nothing. */
    if (pattern[strspn(pattern, "*/")] == '\0')
        return NULL;
    const struct matches matches = repository_glob(
        input, template->set->origin, json_string(template->source, "repoURL"), pattern);
    const struct component *found = matches.count == 0 ? sign_in_path(input, pattern) : NULL;

    VEC_EACH (const struct match, match, &matches)
        if (!found && path_is_folder(match->real))
            found = sign_in_folder(template, match->real);
    return found;
}

static const struct component *sign_in_source(const struct template *template)
{
    struct input *input = template->input;
    const char *chart = json_string(template->source, "chart");
    const char *wanted = text_or(chart, json_string(template->source, "path"));

    if (!wanted || chart_is_other_software(input, chart))
        return NULL;
    const struct strings patterns = generators_fill(input->arena, template->parameters, wanted);
    const struct component *found =
        sign_or(sign_in_path(input, wanted),
                sign_or(sign_in_name(input, template->set->name),
                        sign_in_name(input, json_string(template->source, "helm.releaseName"))));

    VEC_EACH (const char *const, pattern, &patterns)
        if (!found)
            found = chart ? sign_in_name(input, *pattern) : sign_in_folders(template, *pattern);
    /* A template has more ways to speak of a generator's folder than can be filled in here. */
    VEC_EACH (const struct parameters, parameters, template->parameters)
        if (!found && !chart && parameters->path && strstr(wanted, "path"))
            found = sign_in_folders(template, parameters->path);
    return found;
}

/* Sets that differ only in what this leaves out share an answer, and one walk of their folders. */
static struct answer *answer_for(struct input *input, const struct document *set,
                                 const cJSON *source)
{
    const cJSON *generators = json_array(set->tree, "spec.generators");
    const struct component *named = sign_in_name(input, set->name);

    return sign_answer(input, "set %s %s %s %s", set->origin->folder, named ? named->name : "",
                       json_compact(input->arena, source),
                       generators ? json_compact(input->arena, generators) : "");
}

static const struct component *sign_in_set(struct input *input, const struct document *set,
                                           int depth)
{
    const cJSON *spec = json_member(set->tree, "spec");
    const cJSON *sources = json_array(spec, "template.spec.sources");
    const struct component *found = sign_in_tree(input, spec, SIGN_INSTALL | SIGN_ADDON);

    for (const cJSON *source = sources ? sources->child
                                       : argo_single_source(json_at(spec, "template.spec"));
         source && !found; source = sources ? source->next : NULL) {
        struct answer *answer = answer_for(input, set, source);
        if (!answer->known) {
            const struct parameter_sets parameters = generators_read(input, set);
            answer->known = true;
            answer->component =
                sign_in_source(&(struct template){input, set, source, &parameters, depth});
        }
        found = answer->component;
    }
    return found;
}

void notice_application_set(struct input *input, const struct document *set)
{
    const struct component *found = sign_in_set(input, set, 0);

    if (found)
        notice_add(input, set->location, input->options->command,
                   "%s installs %s, and only Argo CD knows which Applications it makes. Give those "
                   "with -f and --render, or check the clusters that they run in.",
                   store_document_title(input, set), found->name);
}
