/*
 * Argo CD's ApplicationSet. Its generators may ask clusters and servers, so it is never rendered.
 * This only finds what it may lead to, by trying every value of its generators in every hole.
 */
#include "reader.h"

#include "drarbac/base/path.h"

#include <string.h>

/* How many texts one field with holes may stand for. Beyond it, its holes stand for anything. */
enum { MOST_FILLINGS = 4096 };

struct set {
    struct draft draft;
    struct map values; /* from the last word of a parameter's name to its strings */
    struct map seen;
};

static bool is_new(struct set *set, const char *key)
{
    bool was_seen = map_get(&set->seen, key);
    map_put(set->draft.arena, &set->seen, key, set);
    return !was_seen;
}

static void add_value(struct set *set, const char *key, const char *value)
{
    struct arena *arena = set->draft.arena;
    const char *word = strrchr(key, '.') ? strrchr(key, '.') + 1 : key;
    struct strings *values = map_get(&set->values, word);

    if (!values)
        map_put(arena, &set->values, word, values = arena_alloc(arena, sizeof *values));
    if (!strstr(value, "{{") && is_new(set, arena_printf(arena, "%s=%s", word, value)))
        strings_add(arena, values, value);
}

static void add_values_of(struct set *set, const cJSON *node)
{
    if (node && node->string && cJSON_IsString(node))
        add_value(set, node->string, node->valuestring);
    for (const cJSON *child = node ? node->child : NULL; child; child = child->next)
        add_values_of(set, child);
}

/* The paths in the repository, of files or else of folders, that match a pattern. */
static struct strings matches_of(struct set *set, const char *url, const char *pattern,
                                 bool of_files)
{
    struct draft *draft = &set->draft;
    struct arena *arena = draft->arena;
    const struct checkout *checkout = draft->reference->checkout;
    struct strings matches = {0};
    const char *folder = "";

    pattern = path_clean(arena, pattern) + 1;
    size_t fixed = strcspn(pattern, "*?[");
    while (pattern[fixed] && fixed > 0 && pattern[fixed - 1] != '/')
        fixed--;
    const char *start = arena_strndup(arena, pattern, fixed);
    const char *real = draft_locate(draft, url, NULL, start);
    if (!real && !*start && !checkout_is_other_than(checkout, url))
        real = draft->root = checkout->root;
    if (real && !pattern[fixed] && path_is_file(real) == of_files)
        strings_add(arena, &matches, pattern);
    if (!pattern[fixed] || !path_is_folder(real))
        return matches;
    VEC_EACH (const struct found_file, found, &graph_listing(draft->graph, checkout, real)->files) {
        const char *path = path_join(arena, start, found->path);
        if (of_files && path_matches(pattern, path))
            strings_add(arena, &matches, path);
        for (const char *above = path_folder(arena, path);
             !of_files && !text_equal(above, ".") && !text_equal(above, folder);
             above = path_folder(arena, above))
            if (path_matches(pattern, above) &&
                !text_equal(matches.count > 0 ? matches.items[matches.count - 1] : NULL, above))
                strings_add(arena, &matches, above);
        folder = path_folder(arena, path);
    }
    return matches;
}

static const char *real_path_of(struct set *set, const char *match)
{
    struct draft *draft = &set->draft;
    const char *real = NULL;
    checkout_resolve(draft->arena, draft->reference->checkout, draft->root, match, &real);
    return real;
}

static struct file *link_setting(struct set *set, const char *real)
{
    struct draft *draft = &set->draft;
    struct file *file = input_file(draft->graph->input, draft->reference->checkout, real);

    part_link(draft->arena, draft->recipe->whole, part_of_file(draft->graph, file, PART_SETTING),
              false);
    return file;
}

/* Each text that a field may become. A hole with no known value becomes `*`. */
static struct strings fillings(struct set *set, const char *text)
{
    struct arena *arena = set->draft.arena;
    const char *anything = "*";
    struct strings texts = {0};

    strings_add(arena, &texts, "");
    while (*text) {
        const char *open = strstr(text, "{{");
        const char *close = open ? strstr(open, "}}") : NULL;
        size_t plain = close ? (size_t)(open - text) : strlen(text);
        const char *none = "";
        struct strings values = {close ? &anything : &none, 1, 0};
        if (close) {
            /* Of {{ .addon.name | lower }}, the parameter is the first word with all its dots. */
            const char *start = open + strspn(open, "{ -");
            const char *name = arena_strndup(arena, start, strspn(start, VARIABLE_CHARACTERS "."));
            const struct strings *known =
                map_get(&set->values, strrchr(name, '.') ? strrchr(name, '.') + 1 : name);
            if (known && known->count > 0 && known->count * texts.count <= MOST_FILLINGS)
                values = *known;
        }
        const struct strings before = texts;
        texts = (struct strings){0};
        VEC_EACH (const char *const, start, &before)
            VEC_EACH (const char *const, value, &values)
                strings_add(arena, &texts,
                            arena_printf(arena, "%s%.*s%s", *start, (int)plain, text, *value));
        text = close ? close + 2 : text + plain;
    }
    return texts;
}

static bool is_left_out(const cJSON *entries, const char *path)
{
    const cJSON *entry;
    cJSON_ArrayForEach (entry, entries)
        if (cJSON_IsTrue(json_member(entry, "exclude")) &&
            path_matches(text_or(json_string(entry, "path"), ""), path))
            return true;
    return false;
}

static void read_git_generator(struct set *set, const cJSON *git, bool of_files)
{
    struct draft *draft = &set->draft;
    const cJSON *entries = json_array(git, of_files ? "files" : "directories");
    const cJSON *entry;

    cJSON_ArrayForEach (entry, entries) {
        const struct strings patterns = fillings(set, text_or(json_string(entry, "path"), ""));
        VEC_EACH (const char *const, pattern, &patterns) {
            const struct strings matches =
                matches_of(set, json_string(git, "repoURL"), *pattern, of_files);
            VEC_EACH (const char *const, match, &matches) {
                const char *folder = of_files ? path_folder(draft->arena, *match) : *match;
                const char *real = real_path_of(set, *match);
                if (!real || is_left_out(entries, *match))
                    continue;
                add_value(set, "path", folder);
                add_value(set, "basename", text_base_name(folder));
                if (of_files)
                    add_values_of(set, file_trees(draft->graph->input, draft->arena,
                                                  input_file(draft->graph->input,
                                                             draft->reference->checkout, real)));
            }
        }
    }
}

static void read_generators(struct set *set, const cJSON *node)
{
    if (text_equal(node->string, "git")) {
        read_git_generator(set, node, false);
        read_git_generator(set, node, true);
    }
    if (text_equal(node->string, "elements") || text_equal(node->string, "values"))
        add_values_of(set, node);
    else if (!text_equal(node->string, "template"))
        for (const cJSON *child = node->child; child; child = child->next)
            read_generators(set, child);
}

static void link_folder(struct set *set, const char *folder, bool recurses)
{
    struct draft *draft = &set->draft;
    const struct checkout *checkout = draft->reference->checkout;
    struct part *whole = draft->recipe->whole;
    struct part *part = part_of_kustomization(draft->graph, checkout, folder);

    part = part ? part : part_of_chart(draft->graph, checkout, folder);
    if (part) {
        part_link(draft->arena, whole, part, true);
        return;
    }
    VEC_EACH (const struct found_file, found, &graph_listing(draft->graph, checkout, folder)->files)
        if (path_is_manifest(found->path) && (recurses || !strchr(found->path, '/')))
            part_link(draft->arena, whole, part_of_file(draft->graph, found->file, PART_MANIFESTS),
                      true);
}

static void follow_path(struct set *set, const cJSON *source, const char *path)
{
    struct draft *draft = &set->draft;
    const struct strings matches = matches_of(set, json_string(source, "repoURL"), path, false);

    if (matches.count == 0)
        draft_suspect(draft, mention_in_path(draft->focus, path));
    VEC_EACH (const char *const, match, &matches) {
        const char *real = real_path_of(set, *match);
        if (real && is_new(set, real))
            link_folder(set, real, cJSON_IsTrue(json_at(source, "directory.recurse")));
    }
}

static void follow_value_file(struct set *set, const char *path)
{
    const struct strings matches = matches_of(set, NULL, path + strcspn(path, "/"), true);

    VEC_EACH (const char *const, match, &matches)
        if (real_path_of(set, *match))
            link_setting(set, real_path_of(set, *match));
}

/* A source may stand in the template, in a generator's own template, or in any list of sources. */
static void follow_sources(struct set *set, const cJSON *node)
{
    struct draft *draft = &set->draft;
    const char *chart = json_string(node, "chart");
    bool is_source = json_string(node, "repoURL") || text_equal(node->string, "source");
    const struct strings files = json_strings(draft->arena, node, "helm.valueFiles");
    const char *path = is_source ? json_string(node, "path") : NULL;
    const struct strings texts = fillings(set, text_or(chart, text_or(path, "")));

    VEC_EACH (const char *const, text, &texts) {
        if (chart)
            draft_suspect(draft, mention_in_name(draft->focus, *text));
        else if (path)
            follow_path(set, node, *text);
    }
    if (is_source && text_starts_with(json_string(node, "repoURL"), "oci://"))
        draft_suspect(draft, mention_in_name(draft->focus, json_string(node, "repoURL")));
    VEC_EACH (const char *const, file, &files) {
        const struct strings paths = **file == '$' ? fillings(set, *file) : (struct strings){0};
        VEC_EACH (const char *const, each, &paths)
            follow_value_file(set, *each);
    }
    for (const cJSON *child = node->child; child; child = child->next)
        if (child->child && !text_equal(child->string, "elements"))
            follow_sources(set, child);
}

void argo_read_application_set(const struct reference *reference, struct recipes *recipes)
{
    struct set set = {.draft = draft_begin(reference, recipes, APPLIER_ARGO_CD)};
    struct draft *draft = &set.draft;
    struct recipe *recipe = draft->recipe;
    const cJSON *template = json_member(draft->spec, "template");
    const char *chart = json_string(template, "spec.source.chart");

    DRAFT_REFUSE(draft, "only Argo CD can run its generators. This asks your Argo CD server, and "
                        "needs a login");
    recipe->step = STEP_PIPE;
    recipe->step_subject = arena_printf(draft->arena, "argocd appset generate %s --output yaml",
                                        text_shell_quote(draft->arena, recipe->location.file));
    if (!draft->spec)
        return;
    read_generators(&set, draft->spec);
    follow_sources(&set, draft->spec);
    gist_add_tree(draft->arena, draft->focus, &recipe->whole->gist, template,
                  SIGNS_OF_VALUES | SIGN_ADDON);
    /* Its holes may be filled from the clusters, and a patch may change any field. */
    if (!mention_is_of_other_software(draft->focus, chart) && recipe->whole->links.count == 0)
        draft_suspect(draft, mention_in_name(draft->focus, recipe->name));
    if (json_member(draft->spec, "templatePatch"))
        draft_suspect(draft,
                      mention_in_tree(draft->focus, draft->spec, SIGNS_OF_VALUES | SIGN_NAMED));
}
