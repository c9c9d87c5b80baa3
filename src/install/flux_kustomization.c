/* Flux's Kustomization: a folder, the edits to its kustomization, and its variables. */
#include "flux.h"

#include "drarbac/base/path.h"

#include <fnmatch.h>
#include <string.h>

/* The outermost folder above the file that has a kustomization, as a path like its own; or NULL. */
static const char *kustomization_above(struct draft *draft, const char *top, const char *path)
{
    for (const char *slash = path; (slash = strchr(slash, '/')); slash++) {
        const char *above = arena_strndup(draft->arena, path, (size_t)(slash - path));
        if (part_of_kustomization(draft->graph, draft->reference->checkout,
                                  path_join(draft->arena, top, above)))
            return above;
    }
    return NULL;
}

/* The kustomization that Flux writes for a folder that has none. */
static cJSON *generate(struct draft *draft, const char *folder)
{
    const struct listing *listing = graph_listing(draft->graph, draft->reference->checkout, folder);
    cJSON *spec = json_new_object(draft->arena);
    cJSON *resources = json_add_array(spec, "resources");
    const char *last = NULL;

    if (listing->problem)
        DRAFT_REFUSE(draft, "%s", listing->problem);
    VEC_EACH (const struct found_file, found, &listing->files) {
        if (found->is_link || (last && path_is_within(found->file->real, last)) ||
            ignore_hides(draft->recipe->ignore, found->file->real))
            continue;
        const char *above = kustomization_above(draft, folder, found->path);
        if (above)
            last = path_join(draft->arena, folder, above);
        if (above || text_ends_with(found->path, ".yaml") || text_ends_with(found->path, ".yml"))
            json_add_string(resources, NULL, text_or(above, found->path));
    }
    return spec;
}

static void edit_image(struct draft *draft, cJSON *spec, const cJSON *image)
{
    const char *name = json_string(image, "name");
    const cJSON *old = edits_take_named(draft->arena, spec, "images", name);
    bool had_tag = json_member(old, "newTag") || json_member(old, "digest");
    bool has_tag = json_member(image, "newTag") || json_member(image, "digest");

    if (((json_member(old, "newName") && !json_member(image, "newName")) ||
         (had_tag && !has_tag)) &&
        (mention_in_image(draft->focus, name) ||
         mention_in_image(draft->focus, json_string(old, "newName")))) {
        draft_suspect(draft,
                      mention_or(mention_in_image(draft->focus, name),
                                 mention_in_image(draft->focus, json_string(old, "newName"))));
        DRAFT_REFUSE(
            draft,
            "it and its kustomization each set a part of the image %s, and releases of Flux "
            "differ in which parts they keep; give both its name and its tag in one place",
            name);
    }
    json_add_copy(edits_list(spec, "images"), NULL, image);
}

static void read_folder(struct draft *draft, const char *folder, const char *path)
{
    const cJSON *images = draft_list(draft, draft->spec, "images");
    const cJSON *image;
    cJSON *spec = edits_begin(draft, folder);

    if (!spec) {
        spec = generate(draft, folder);
        /* As when a submodule is not checked out. */
        if (!json_array(spec, "resources")->child)
            draft_miss(draft, NULL, path);
    }
    edits_set(spec, "namespace", draft_text(draft, draft->spec, "targetNamespace"));
    edits_set(spec, "namePrefix", draft_text(draft, draft->spec, "namePrefix"));
    edits_set(spec, "nameSuffix", draft_text(draft, draft->spec, "nameSuffix"));
    edits_append(spec, "patches", draft_list(draft, draft->spec, "patches"));
    edits_add_components(draft, folder, spec, draft->spec);
    cJSON_ArrayForEach (image, images)
        edit_image(draft, spec, image);
    edits_finish(draft, folder, spec);
}

static void add_variables(struct draft *draft, const cJSON *values)
{
    struct arena *arena = draft->arena;

    for (const cJSON *value = cJSON_IsObject(values) ? values->child : NULL; value;
         value = value->next) {
        const char *text = cJSON_IsString(value) ? value->valuestring : json_compact(arena, value);
        /* Flux drops line breaks from a value. */
        const struct strings lines = text_split(arena, text, '\n');
        map_put(arena, &draft->recipe->variables.values, value->string,
                arena_strdup(arena, strings_join(arena, &lines, "")));
    }
}

/* Gives the component whose image is in one of its ConfigMaps, or NULL. */
static const struct component *read_variables(struct draft *draft, const cJSON *post_build)
{
    struct variables *variables = &draft->recipe->variables;
    const cJSON *sources = draft_list(draft, post_build, "substituteFrom");
    const cJSON *own = json_member(post_build, "substitute");
    const struct component *named = NULL;
    const cJSON *source;

    variables->are_complete = true;
    cJSON_ArrayForEach (source, sources) {
        struct referent found = text_equal(json_string(source, "kind"), "ConfigMap")
                                    ? draft_find(draft, source, draft->reference->namespace)
                                    : (struct referent){0};
        /* A source that is not seen may override each earlier one. */
        if (!found.document && !draft->reference->allows_partial)
            variables->values = (struct map){0};
        variables->are_complete &= found.document != NULL;
        const cJSON *data = json_member(draft_open(draft, found), "data");
        add_variables(draft, data);
        named = mention_or(named, mention_in_tree(draft->focus, data, SIGN_IMAGE));
    }
    add_variables(draft, own);
    variables->use_defaults = variables->are_complete || draft->reference->allows_partial;
    /* With no variable at all, Flux replaces nothing, not even by a default. */
    variables->are_replaced = variables->values.count > 0 || !variables->are_complete ||
                              text_equal(json_string(post_build, "substituteStrategy"), "Always");
    /* One folder often serves many programs, whose name or image is a variable. */
    draft_suspect(draft, mention_in_tree(draft->focus, own, SIGN_IMAGE));
    for (const cJSON *value = own ? own->child : NULL; value; value = value->next)
        draft_suspect(draft, mention_in_name(draft->focus, cJSON_GetStringValue(value)));
    return named;
}

/* A pattern for the files below a path, in which each variable stands for anything. */
static const char *pattern_below(struct arena *arena, const char *path)
{
    struct buf pattern = {0};

    for (const char *at = path_clean(arena, path) + 1; *at; at++) {
        const char *end = text_starts_with(at, "${") ? strchr(at, '}') : NULL;
        buf_append(&pattern, end ? "*" : at, 1);
        /* A variable may be ".", so the slash after it must not be required. */
        at = end ? end + (end[1] == '/') : at;
    }
    buf_add(&pattern, "/*");
    return buf_take(&pattern, arena);
}

/*
 * For a path with variables. A folder that nothing is known to install is judged as it is written.
 * That would be wrong if this Kustomization installs it with edits, or if its parent fills the path
 * in. So link it to each folder that the path may match.
 */
static void link_possible_folders(struct draft *draft, const char *path)
{
    static const char *const edits[] = {"patches",         "images",     "components",
                                        "targetNamespace", "namePrefix", "nameSuffix"};
    const struct checkout *checkout = draft->reference->checkout;
    const char *pattern = pattern_below(draft->arena, path);
    const cJSON *selector = json_member(draft->spec, "sourceRef");
    const struct document *source =
        draft_find(draft, selector, draft->reference->namespace).document;
    const char *url = source ? json_string(document_tree(draft->arena, source), "spec.url") : NULL;
    /* As in a template for tenants, where nothing points to this repository. */
    bool is_all_holes = !pattern[strspn(pattern, "*/")] &&
                        strchr(text_or(url, text_or(json_string(selector, "name"), "")), '$');
    bool matters = !draft->reference->find;

    for (size_t i = 0; i < COUNT_OF(edits); i++)
        matters = matters || json_member(draft->spec, edits[i]);
    if (!matters || is_all_holes || checkout_is_other_than(checkout, url))
        return;
    draft->recipe->has_guessed_links = true;
    VEC_EACH (const struct found_file, found,
              &graph_listing(draft->graph, checkout, checkout->root)->files) {
        if (!path_is_manifest(found->path) || fnmatch(pattern, found->path, 0) != 0)
            continue;
        struct part *part =
            path_is_kustomization(found->path)
                ? part_of_kustomization(draft->graph, checkout,
                                        path_folder(draft->arena, found->file->real))
                : part_of_file(draft->graph, found->file, PART_MANIFESTS);
        if (part)
            part_link(draft->arena, draft->recipe->whole, part, true);
    }
}

void flux_read_kustomization(const struct reference *reference, struct recipes *recipes)
{
    struct draft draft = flux_begin(reference, recipes, APPLIER_FLUX);
    const char *path = text_or(draft_text(&draft, draft.spec, "path"), "./");

    if (json_at(draft.spec, "commonMetadata.labels"))
        gist_add_tree(draft.arena, draft.focus, &draft.recipe->whole->gist, draft.spec, 0);
    const struct component *named = read_variables(&draft, json_member(draft.spec, "postBuild"));
    if (strstr(path, "${")) {
        link_possible_folders(&draft, path);
        DRAFT_REFUSE(&draft, "its path %s has a variable whose value is not in the input", path);
        draft.recipe->step = STEP_CLUSTER;
    }
    const char *folder =
        flux_locate(&draft, json_member(draft.spec, "sourceRef"), reference->namespace, path);
    if (path_is_folder(folder))
        read_folder(&draft, folder, path);
    else
        draft_miss(&draft, NULL, path);
    /*
     * A whole cluster shares its ConfigMaps of variables, so an image in one says nothing about a
     * folder of another repository.
     */
    draft_suspect(&draft, folder ? named : NULL);
    draft_doubt_kept_fields(&draft, "ignore");
}
