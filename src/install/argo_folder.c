/* A source of an Application that is a kustomization, or a folder of manifests. */
#include "argo.h"

#include <fnmatch.h>
#include <string.h>

/* How many patterns one with braces may stand for. */
enum { MOST_ALTERNATIVES = 256 };

/* Ends `text` at its first `mark` after `from`, and gives what followed; or NULL. */
static const char *cut_at(char *from, char mark)
{
    char *at = strchr(from, mark);
    if (at)
        *at++ = '\0';
    return at;
}

static void set_part(cJSON *image, const char *key, const char *text, const cJSON *old)
{
    edits_set(image, key, text_equal(text, "*") ? json_string(old, key) : text);
}

/* As `kustomize edit set image [OLD=]NAME[:TAG][@DIGEST]`: a part written * stays as it was. */
static void set_image(struct draft *draft, cJSON *spec, const char *written)
{
    char *key = arena_strdup(draft->arena, argo_expand(draft, written));
    char *name = strchr(key, '=');

    if (name)
        *name++ = '\0';
    char *reference = name ? name : key;
    const char *digest = cut_at(reference, '@');
    const char *tag = cut_at(reference + (text_base_name(reference) - reference), ':');
    const cJSON *old = edits_take_named(draft->arena, spec, "images", key);
    cJSON *image = json_add_object(edits_list(spec, "images"), NULL);

    json_add_string(image, "name", key);
    set_part(image, "newName", name, old);
    set_part(image, "newTag", tag, old);
    set_part(image, "digest", digest, old);
}

static void set_replicas(struct draft *draft, cJSON *spec, const cJSON *replicas)
{
    const cJSON *count = json_member(replicas, "count");
    const cJSON *number =
        cJSON_IsString(count) ? json_adopt(draft->arena, cJSON_Parse(count->valuestring)) : count;

    edits_take_named(draft->arena, spec, "replicas", json_string(replicas, "name"));
    cJSON *entry = json_add_object(edits_list(spec, "replicas"), NULL);
    json_add_copy(entry, "name", json_member(replicas, "name"));
    json_add_copy(entry, "count", number);
}

/* As `kustomize edit add`, which fails on a key that is there unless it is forced. */
static void add_pairs(struct draft *draft, cJSON *holder, const char *key, const cJSON *pairs,
                      const cJSON *force)
{
    const cJSON *pair;

    cJSON_ArrayForEach (pair, pairs) {
        if (!cJSON_IsObject(json_member(holder, key))) {
            json_remove(holder, key);
            json_add_object(holder, key);
        }
        cJSON *map = json_member(holder, key);
        const char *name = text_or(pair->string, "");
        if (json_member(map, name) && !cJSON_IsTrue(force))
            DRAFT_REFUSE(draft, "it adds %s, which its kustomization has, and does not force it",
                         name);
        json_remove(map, name);
        json_add_string(map, name, argo_expand(draft, text_or(cJSON_GetStringValue(pair), "")));
    }
}

static void add_labels(struct draft *draft, cJSON *spec, const cJSON *edits)
{
    const cJSON *labels = json_member(edits, "commonLabels");
    const cJSON *force = json_member(edits, "forceCommonLabels");

    if (!labels || !cJSON_IsTrue(json_member(edits, "labelWithoutSelector"))) {
        add_pairs(draft, spec, "commonLabels", labels, force);
        return;
    }
    cJSON *entry = json_add_object(edits_list(spec, "labels"), NULL);
    json_add_bool(entry, "includeTemplates",
                  cJSON_IsTrue(json_member(edits, "labelIncludeTemplates")));
    add_pairs(draft, entry, "pairs", labels, force);
}

void argo_read_kustomize(struct draft *draft, const cJSON *source, const char *folder)
{
    const cJSON *edits = json_member(source, "kustomize");
    const struct strings images = draft_texts(draft, edits, "images");
    const cJSON *counts = draft_list(draft, edits, "replicas");
    const cJSON *replicas;
    cJSON *spec = edits_begin(draft, folder);

    if (!part_of_kustomization(draft->graph, draft->reference->checkout, folder)) {
        DRAFT_REFUSE(draft, "it has the field kustomize, and its folder has no kustomization");
        argo_read_directory(draft, source, folder);
        return;
    }
    spec = spec ? spec : json_new_object(draft->arena);
    edits_set(spec, "namePrefix", draft_text(draft, edits, "namePrefix"));
    edits_set(spec, "nameSuffix", draft_text(draft, edits, "nameSuffix"));
    VEC_EACH (const char *const, image, &images)
        set_image(draft, spec, *image);
    cJSON_ArrayForEach (replicas, counts)
        set_replicas(draft, spec, replicas);
    add_labels(draft, spec, edits);
    add_pairs(draft, spec, "commonAnnotations", json_member(edits, "commonAnnotations"),
              json_member(edits, "forceCommonAnnotations"));
    edits_set(spec, "namespace", draft_text(draft, edits, "namespace"));
    edits_append(spec, "patches", draft_list(draft, edits, "patches"));
    edits_add_components(draft, folder, spec, edits);
    edits_finish(draft, folder, spec);
}

/* Every pattern that one with braces stands for. Braces may stand anywhere, and nest. */
static struct strings alternatives(struct draft *draft, const char *pattern)
{
    struct strings patterns = {0};

    if (pattern)
        strings_add(draft->arena, &patterns, pattern);
    for (size_t i = 0; i < patterns.count && patterns.count <= MOST_ALTERNATIVES;) {
        const char *text = patterns.items[i];
        const char *close = strchr(text, '}');
        const char *open = close;
        while (open && open > text && *open != '{')
            open--;
        if (!open || *open != '{') {
            i++;
            continue;
        }
        const struct strings words = text_split(
            draft->arena, arena_strndup(draft->arena, open + 1, (size_t)(close - open) - 1), ',');
        patterns.items[i] = patterns.items[--patterns.count];
        for (size_t j = 0; j < words.count && j <= MOST_ALTERNATIVES; j++)
            strings_add(draft->arena, &patterns,
                        arena_printf(draft->arena, "%.*s%s%s", (int)(open - text), text,
                                     words.items[j], close + 1));
    }
    if (patterns.count > MOST_ALTERNATIVES) {
        DRAFT_REFUSE(draft, "one of its patterns stands for more than the limit of %d",
                     MOST_ALTERNATIVES);
        return (struct strings){0};
    }
    return patterns;
}

/* Here `*` crosses slashes. */
static bool matches_any(const struct strings *patterns, const char *path)
{
    VEC_EACH (const char *const, pattern, patterns)
        if (fnmatch(*pattern, path, 0) == 0)
            return true;
    return false;
}

static bool asks_to_be_skipped(struct draft *draft, struct file *file)
{
    struct arena scratch = {0};
    bool asks =
        strstr(file_text(draft->graph->input, &scratch, file), "+argocd:skip-file-rendering");
    arena_free(&scratch);
    return asks;
}

void argo_read_directory(struct draft *draft, const cJSON *source, const char *folder)
{
    struct recipe *recipe = draft->recipe;
    const struct listing *listing = graph_listing(draft->graph, draft->reference->checkout, folder);
    const struct strings include =
        alternatives(draft, draft_text(draft, source, "directory.include"));
    const struct strings exclude =
        alternatives(draft, draft_text(draft, source, "directory.exclude"));
    bool recurses = cJSON_IsTrue(json_at(source, "directory.recurse"));

    recipe->method = METHOD_FILES;
    recipe->folder = folder;
    if (listing->problem)
        DRAFT_REFUSE(draft, "%s", listing->problem);
    VEC_EACH (const struct found_file, found, &listing->files) {
        bool is_jsonnet = text_ends_with(found->path, ".jsonnet");
        if ((!path_is_manifest(found->path) && !is_jsonnet) ||
            (!recurses && strchr(found->path, '/')) ||
            (include.count > 0 && !matches_any(&include, found->path)) ||
            matches_any(&exclude, found->path) || asks_to_be_skipped(draft, found->file))
            continue;
        if (is_jsonnet) {
            DRAFT_REFUSE(draft, "its folder holds Jsonnet");
            draft_miss(draft, NULL, json_string(source, "path"));
        }
        part_link(
            draft->arena, recipe->whole,
            part_of_file(draft->graph, found->file, is_jsonnet ? PART_SETTING : PART_MANIFESTS),
            true);
    }
    VEC_EACH (const char *const, path, &listing->refused)
        if (path_is_manifest(*path) || text_ends_with(*path, "/"))
            DRAFT_REFUSE(draft, "%s in its folder is no regular file of the checkout", *path);
    /* As when a submodule is not checked out. */
    if (listing->files.count == 0)
        draft_miss(draft, NULL, json_string(source, "path"));
}
