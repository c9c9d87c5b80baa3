/* What a kustomization names. Nothing else will be in the copy that kustomize gets. */
#include "fields.h"

#include "drarbac/base/path.h"
#include "drarbac/install/load.h"

#include <string.h>

struct loading {
    struct graph *graph;
    struct arena *arena;
    struct part *part;
};

static void PRINTF_LIKE(2, 3) refuse(const struct loading *loading, const char *format, ...)
{
    struct part *part = loading->part;
    va_list arguments;

    if (part->obstacle)
        return;
    va_start(arguments, format);
    part->obstacle =
        arena_printf(loading->arena, "%s %s",
                     part->file ? part->file->path
                                : input_shown(loading->graph->input, loading->arena, part->real),
                     arena_vprintf(loading->arena, format, arguments));
    va_end(arguments);
}

/* git takes file: for a repository on this machine, and a word that begins with - for a flag. */
static bool is_plain_url(const char *text)
{
    static const char *const beginnings[] = {"https://",    "http://",       "ssh://",     "git@",
                                             "github.com/", "git::https://", "git::ssh://"};
    for (size_t i = 0; i < COUNT_OF(beginnings); i++)
        if (text_starts_with(text, beginnings[i]))
            return !strpbrk(text, " \n") && !strstr(text, "=-") && !strstr(text, "=%2") &&
                   !strstr(text, "..");
    return false;
}

static struct part *part_named(const struct loading *loading, const char *real, bool is_resource)
{
    struct graph *graph = loading->graph;
    const struct checkout *checkout = loading->part->checkout;

    return path_is_folder(real) ? part_of_kustomization(graph, checkout, real)
                                : part_of_file(graph, input_file(graph->input, checkout, real),
                                               is_resource ? PART_MANIFESTS : PART_SETTING);
}

static void add_entry(const struct loading *loading, const char *list, const char *path,
                      const cJSON *entry)
{
    struct part *part = loading->part;
    struct link link = {.is_resource = text_equal(list, "resources"),
                        .written = cJSON_GetStringValue(entry),
                        .entry = entry};
    const char *real = NULL;

    if (!link.written) {
        if (!cJSON_IsNull(entry))
            refuse(loading, "has something other than text in %s", path);
        return;
    }
    /* A generator's file may be written KEY=PATH. */
    if (text_ends_with(path, "Generator.files") && strchr(link.written, '='))
        link.written = strchr(link.written, '=') + 1;
    if (is_plain_url(link.written)) {
        link.component = mention_in_url(&loading->graph->input->focus, link.written);
        *VEC_PUSH(loading->arena, &part->links) = link;
        return;
    }
    enum resolution resolution =
        checkout_resolve(loading->arena, part->checkout, part->real, link.written, &real);
    if (resolution == RESOLVED && (link.part = part_named(loading, real, link.is_resource))) {
        *VEC_PUSH(loading->arena, &part->links) = link;
    } else if (resolution == RESOLVED_OUTSIDE) {
        refuse(loading, "names a path in %s that leads out of the checkout%s", path,
               part->checkout->is_git ? ""
                                      : "; without git that is the current folder, so run this "
                                        "from a folder that holds all the files");
    } else if (link.is_resource || !strstr(link.written, "kind") || !strpbrk(link.written, "{\n")) {
        refuse(loading, "names %s, which %s",
               text_without_credentials(loading->arena, link.written),
               real ? "has no kustomization" : "is not there");
        /* As when a submodule is not checked out. */
        if (link.is_resource)
            part->gist.component = mention_or(
                part->gist.component, mention_in_path(&loading->graph->input->focus, link.written));
    }
}

static void visit_field(void *context, const char *list, const char *path, const cJSON *field)
{
    const struct loading *loading = context;
    bool is_empty = !field->child && text_is_empty(cJSON_GetStringValue(field));

    if (text_equal(list, "harmless") || is_empty)
        return;
    if (!text_equal(list, "resources") && !text_starts_with(path, "secretGenerator") &&
        !loading->part->built_for)
        loading->part->built_for = arena_strndup(loading->arena, path, strcspn(path, "."));
    if (text_equal(list, "understood"))
        return;
    if (!cJSON_IsArray(field))
        add_entry(loading, list, path, field);
    for (const cJSON *entry = cJSON_IsArray(field) ? field->child : NULL; entry;
         entry = entry->next)
        add_entry(loading, list, path, entry);
}

const char *kustomization_chart_folder(struct arena *arena, const struct part *part,
                                       const cJSON *chart)
{
    const char *home = text_or(json_string(part->spec, "helmGlobals.chartHome"), "charts");
    const char *name = text_or(json_string(chart, "name"), "");
    const char *version = json_string(chart, "version");

    if (*home == '/' || strstr(name, "..") || strchr(text_or(version, ""), '/'))
        return NULL;
    if (version && json_string(chart, "repo"))
        home = arena_printf(arena, "%s/%s-%s", home, name, version);
    const char *folder = path_clean(arena, arena_printf(arena, "%s/%s/%s", part->real, home, name));
    return path_is_within(folder, part->checkout->root) ? folder : NULL;
}

/* kustomize hands these words to helm as they are. */
static bool holds_a_flag(const cJSON *chart)
{
    const cJSON *field;
    cJSON_ArrayForEach (field, chart)
        if (text_starts_with(cJSON_GetStringValue(field), "-"))
            return true;
    return false;
}

static void add_chart(const struct loading *loading, const cJSON *chart)
{
    const struct focus *focus = &loading->graph->input->focus;
    struct part *part = loading->part;
    const char *folder = kustomization_chart_folder(loading->arena, part, chart);
    const char *repository = json_string(chart, "repo");
    const char *real = NULL;

    if (!folder || holds_a_flag(chart) ||
        (repository && !is_plain_url(repository) && !text_starts_with(repository, "oci://")))
        refuse(loading, "has a chart whose words would lead helm out of the checkout, or be taken "
                        "for a flag");
    struct part *local =
        folder && checkout_resolve(loading->arena, part->checkout, "/", folder, &real) == RESOLVED
            ? part_of_chart(loading->graph, part->checkout, real)
            : NULL;
    if (local)
        *VEC_PUSH(loading->arena, &part->links) = (struct link){.part = local, .written = folder};
    else
        part->gist.component =
            mention_or(part->gist.component, mention_in_name(focus, json_string(chart, "name")));
}

/* The settings of a transformer or a generator may name further files of the same folder. */
static void add_files_named_in(const struct loading *loading, const cJSON *node)
{
    struct part *part = loading->part;
    const char *text = cJSON_GetStringValue(node);
    const char *written = text && strchr(text, '=') ? strchr(text, '=') + 1 : text;
    const char *real;

    if (written && *written != '/' && !strstr(written, "..") &&
        checkout_resolve(loading->arena, part->checkout, part->real, written, &real) == RESOLVED &&
        path_is_file(real))
        *VEC_PUSH(loading->arena, &part->links) =
            (struct link){.part = part_named(loading, real, false),
                          .written = arena_strdup(loading->arena, written)};
    if (text_equal(json_string(node, "apiVersion"), "builtin"))
        affixes_add(loading->graph->input->arena, &loading->graph->affixes,
                    json_string(node, "prefix"), json_string(node, "suffix"));
    if (text_equal(json_string(node, "kind"), "HelmChartInflationGenerator")) {
        part->gist.component =
            mention_or(part->gist.component,
                       mention_in_name(&loading->graph->input->focus, json_string(node, "name")));
        refuse(loading, "has a HelmChartInflationGenerator; only helmCharts are rendered");
    }
    for (const cJSON *child = node->child; child; child = child->next)
        add_files_named_in(loading, child);
}

static void add_files_of_plugins(const struct loading *loading)
{
    struct part *part = loading->part;
    size_t count = part->links.count;

    if (!json_member(part->spec, "generators") && !json_member(part->spec, "transformers"))
        return;
    for (size_t i = 0; i < count; i++) {
        struct arena scratch = {0};
        const struct part *setting = part->links.items[i].part;
        const cJSON *trees = setting && setting->type == PART_SETTING
                                 ? file_trees(loading->graph->input, &scratch, setting->file)
                                 : NULL;
        if (trees)
            add_files_named_in(loading, trees);
        arena_free(&scratch);
    }
}

/* An invalid kustomization most likely meant to list the files beside it. */
static void load_invalid(const struct loading *loading)
{
    struct graph *graph = loading->graph;
    struct part *part = loading->part;
    const char *text = file_text(graph->input, loading->arena, part->file);
    const struct listing *listing = graph_listing(graph, part->checkout, part->real);

    refuse(loading, "is not a valid kustomization");
    gist_add_text(loading->arena, &graph->input->focus, &part->gist, text,
                  SIGNS_OF_TEXT | SIGN_ANY_NAME);
    /* It may be the overlay of any base. */
    part->leads_anywhere = strstr(text, "../") != NULL;
    VEC_EACH (const struct found_file, found, &listing->files)
        if (path_is_manifest(found->path) && !strchr(found->path, '/') && found->file != part->file)
            part_link(loading->arena, part, part_of_file(graph, found->file, PART_MANIFESTS), true);
}

/* Whether a patch or a replacement may send a Flux Kustomization or an Application elsewhere. */
static bool redirects(const char *text)
{
    static const char *const fields[] = {"/spec/path", "spec.path", "/source/path", ".source.path"};

    for (size_t i = 0; i < COUNT_OF(fields); i++)
        if (strstr(text, fields[i]))
            return true;
    return (strstr(text, "kustomize.toolkit.fluxcd.io/v") || strstr(text, "argoproj.io/v")) &&
           strstr(text, " path:");
}

/* Whether a patch or a replacement may give a role or a binding another name. */
static bool renames(const char *text)
{
    const char *targets = strstr(text, "fieldPaths");

    for (const char *at = text; (at = strstr(at, "metadata")); at++)
        if ((text_starts_with(at, "metadata/name") ||
             (targets && at > targets && text_starts_with(at, "metadata.name"))) &&
            !text_starts_with(at + strlen("metadata/name"), "space"))
            return true;
    return strstr(text, "allowNameChange") || strstr(text, "namePrefix") ||
           strstr(text, "nameSuffix");
}

/* Whether it holds for the kustomization's own text less its affixes, or for a file of its edits.
 */
static bool any_edit(const struct loading *loading, bool (*holds)(const char *text))
{
    struct arena scratch = {0};
    cJSON *own = json_copy(&scratch, loading->part->spec);

    json_remove(own, "namePrefix");
    json_remove(own, "nameSuffix");
    bool does = holds(json_compact(&scratch, own));
    VEC_EACH (const struct link, link, &loading->part->links)
        does = does || (link->part && link->part->type == PART_SETTING &&
                        holds(file_text(loading->graph->input, &scratch, link->part->file)));
    arena_free(&scratch);
    return does;
}

static void note_renaming(const struct loading *loading)
{
    struct part *part = loading->part;
    const char *prefix = json_string(part->spec, "namePrefix");
    const char *suffix = json_string(part->spec, "nameSuffix");
    const struct strings transformers = json_strings(loading->arena, part->spec, "transformers");

    affixes_add(loading->graph->input->arena, &loading->graph->affixes, prefix, suffix);
    part->may_rename =
        text_has_placeholder(prefix) || text_has_placeholder(suffix) || any_edit(loading, renames);
    /* What a transformer does that is itself built or fetched shows only then. */
    VEC_EACH (const struct link, link, &part->links)
        part->may_rename |= (!link->part || link->part->type == PART_KUSTOMIZATION) &&
                            strings_have(&transformers, link->written);
}

void kustomization_load(struct graph *graph, struct arena *arena, struct part *part)
{
    struct loading loading = {graph, arena, part};
    const cJSON *charts = json_array(part->spec, "helmCharts");
    const cJSON *chart;

    if (!part->spec) {
        load_invalid(&loading);
        return;
    }
    gist_add_tree(arena, &graph->input->focus, &part->gist, part->spec, SIGNS_OF_VALUES);
    const char *stranger = fields_walk(arena, graph_fields(graph, "kustomization.yaml"), part->spec,
                                       (struct field_visitor){visit_field, &loading});
    if (stranger)
        refuse(&loading, "has the field %s, which is not understood", stranger);
    if (folder_count_kustomizations(part->real) > 1)
        refuse(&loading, "has another kustomization beside it, which kustomize refuses");
    part->leads_anywhere |= any_edit(&loading, redirects);
    add_files_of_plugins(&loading);
    note_renaming(&loading);
    cJSON_ArrayForEach (chart, charts)
        add_chart(&loading, chart);
}
