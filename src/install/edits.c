/* Flux and Argo CD edit a folder's own kustomization. An overlay on it would give other objects. */
#include "reader.h"

cJSON *edits_begin(struct draft *draft, const char *folder)
{
    struct part *own = part_of_kustomization(draft->graph, draft->reference->checkout, folder);

    return own && part_load(draft->graph, own)->spec ? json_copy(draft->arena, own->spec) : NULL;
}

void edits_finish(struct draft *draft, const char *folder, const cJSON *spec)
{
    struct recipe *recipe = draft->recipe;
    struct part *own = part_of_kustomization(draft->graph, draft->reference->checkout, folder);

    recipe->method = METHOD_KUSTOMIZE;
    recipe->folder = folder;
    recipe->source = own;
    if (!own || (own->spec && !cJSON_Compare(own->spec, spec, true))) {
        recipe->source = part_new(draft->arena, PART_KUSTOMIZATION, draft->reference->checkout);
        recipe->source->real = folder;
        recipe->source->file = own ? own->file : NULL;
        recipe->source->spec = spec;
        kustomization_load(draft->graph, draft->arena, recipe->source);
    }
    part_link(draft->arena, recipe->whole, recipe->source, true);
}

void edits_set(cJSON *spec, const char *key, const char *text)
{
    if (text_is_empty(text))
        return;
    json_remove(spec, key);
    json_add_string(spec, key, text);
}

cJSON *edits_list(cJSON *spec, const char *key)
{
    if (json_array(spec, key))
        return json_array(spec, key);
    json_remove(spec, key);
    return json_add_array(spec, key);
}

void edits_append(cJSON *spec, const char *key, const cJSON *items)
{
    const cJSON *item;
    cJSON_ArrayForEach (item, items)
        json_add_copy(edits_list(spec, key), NULL, item);
}

void edits_add_components(struct draft *draft, const char *folder, cJSON *spec, const cJSON *from)
{
    const struct strings paths = draft_texts(draft, from, "components");
    const struct strings listed = json_strings(draft->arena, spec, "components");
    const char *real;

    VEC_EACH (const char *const, path, &paths) {
        bool is_missing = checkout_resolve(draft->arena, draft->reference->checkout, folder, *path,
                                           &real) == RESOLVED_TO_NOTHING;
        if (!strings_have(&listed, *path) &&
            !(is_missing && cJSON_IsTrue(json_member(from, "ignoreMissingComponents"))))
            json_add_string(edits_list(spec, "components"), NULL, *path);
    }
}

cJSON *edits_take_named(struct arena *arena, cJSON *spec, const char *key, const char *name)
{
    cJSON *list = json_array(spec, key);
    cJSON *entry;

    cJSON_ArrayForEach (entry, list)
        if (text_equal(json_string(entry, "name"), name))
            return json_adopt(arena, cJSON_DetachItemViaPointer(list, entry));
    return NULL;
}
