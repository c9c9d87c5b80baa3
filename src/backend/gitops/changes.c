/* Whether what a kustomization does can bear on a verdict. In doubt, it can. */
#include "signs.h"
#include "tree.h"

#include "drarbac/api/object.h"

#include <regex.h>
#include <string.h>

/* Fields of a workload that no verdict reads. */
static const char *const harmless_fields[] = {
    "affinity",
    "annotations",
    "dnsPolicy",
    "imagePullPolicy",
    "imagePullSecrets",
    "labels",
    "livenessProbe",
    "nodeSelector",
    "ports",
    "priorityClassName",
    "readinessProbe",
    "replicas",
    "resources",
    "revisionHistoryLimit",
    "securityContext",
    "startupProbe",
    "strategy",
    "tolerations",
    "topologySpreadConstraints",
    "volumeMounts",
    "volumes",
};

static bool is_harmless_field(const struct input *input, const struct document *target,
                              const char *field)
{
    if (target->form != FORM_WORKLOAD)
        return text_equal(field, "annotations") ||
               (text_equal(field, "labels") && !input->roles_aggregate);
    for (size_t i = 0; i < COUNT_OF(harmless_fields); i++)
        if (text_equal(field, harmless_fields[i]))
            return true;
    return false;
}

/* A strategic merge: each leaf lies under a harmless field, or only says what is patched. */
static bool merge_is_harmless(const struct input *input, const struct document *target,
                              const cJSON *node, int depth)
{
    for (const cJSON *child = node->child; child; child = child->next) {
        const char *key = cJSON_IsObject(node) ? child->string : NULL;
        bool identifies =
            text_equal(key, "name") || text_equal(key, "namespace") ||
            (depth == 0 && (text_equal(key, "kind") || text_equal(key, "apiVersion")));
        if (is_harmless_field(input, target, key) || identifies)
            continue;
        /* Other lists are replaced whole, or say something by their names alone. */
        bool leads_on = !key || text_equal(key, "metadata") || text_equal(key, "spec") ||
                        text_equal(key, "template") || text_equal(key, "containers");
        if (!leads_on || !child->child || !merge_is_harmless(input, target, child, depth + 1))
            return false;
    }
    return true;
}

static bool operation_is_harmless(const struct input *input, const struct document *target,
                                  const cJSON *operation)
{
    struct strings fields =
        text_split(input->arena, text_or(json_string(operation, "path"), ""), '/');
    VEC_EACH (const char *const, field, &fields)
        if (is_harmless_field(input, target, *field))
            return !text_equal(json_string(operation, "op"), "move");
    return false;
}

static bool patch_is_harmless(const struct input *input, const struct document *target,
                              const cJSON *patch)
{
    const cJSON *operation;
    if (!cJSON_IsArray(patch))
        return merge_is_harmless(input, target, patch, 0);
    cJSON_ArrayForEach (operation, patch)
        if (!operation_is_harmless(input, target, operation))
            return false;
    return true;
}

/* A target's kind and name are Go's regular expressions; one that POSIX reads otherwise matches. */
static bool may_match(struct arena *arena, const char *pattern, const char *text)
{
    regex_t compiled;
    if (text_is_empty(pattern) || strpbrk(pattern, "\\?{") || strlen(pattern) > 256 ||
        regcomp(&compiled, arena_printf(arena, "^(%s)$", pattern), REG_EXTENDED | REG_NOSUB) != 0)
        return true;
    bool matched = regexec(&compiled, text, 0, NULL, 0) == 0;
    regfree(&compiled);
    return matched;
}

/* Only KEY=VALUE is understood, and only if no kustomization adds that label. */
static bool may_select(struct arena *arena, const char *selector, const struct document *document,
                       const struct summary *summary)
{
    if (text_is_empty(selector) || strpbrk(selector, "!( ") || strstr(selector, "==") ||
        summary->adds_labels)
        return true;
    struct strings terms = text_split(arena, selector, ',');
    VEC_EACH (const char *const, term, &terms) {
        struct strings sides = text_split(arena, *term, '=');
        if (sides.count == 2 &&
            !text_equal(object_label(document->tree, sides.items[0]), sides.items[1]))
            return false;
    }
    return true;
}

struct scene {
    struct input *input;
    const char *folder;
    const struct summary *summary;
};

static bool names_an_account(const struct input *input, const cJSON *node)
{
    if (cJSON_IsString(node))
        return map_get(&input->accounts, node->valuestring);
    for (const cJSON *child = node->child; child; child = child->next)
        if (!text_equal(child->string, "metadata") && names_an_account(input, child))
            return true;
    return false;
}

/* `entry` is the item of the kustomization, and `patch` one document of its text. */
static bool patch_matters(const struct scene *scene, const cJSON *entry, const cJSON *patch)
{
    struct arena *arena = scene->input->arena;
    const cJSON *target = json_member(entry, "target");
    const char *kind = json_string(target ? target : patch, "kind");
    const char *name = target ? json_string(target, "name") : object_name(patch);
    const char *selector = json_string(target, "labelSelector");

    /* It may make an autoscaler of another workload, or bind a role to its account. */
    if (sign_in_tree(scene->input, patch, SIGN_INSTALL) ||
        (text_ends_with(kind, "Binding") && names_an_account(scene->input, patch)))
        return true;
    VEC_EACH (struct document *const, each, &scene->summary->relevant)
        if (may_match(arena, kind, (*each)->kind) && may_match(arena, name, (*each)->name) &&
            may_select(arena, selector, *each, scene->summary) &&
            (json_member(entry, "options") || !patch_is_harmless(scene->input, *each, patch)))
            return true;
    /* What a remote resource holds is not known, so there the name must do. */
    return scene->summary->has_elsewhere && text_equal(kind, "Deployment") &&
           sign_in_name(scene->input, name);
}

static bool entry_matters(const struct scene *scene, const cJSON *entry)
{
    struct input *input = scene->input;
    const char *plain = cJSON_GetStringValue(entry);
    const char *path = plain ? plain : json_string(entry, "path");
    struct file *file = path ? file_at(input, path_join(input->arena, scene->folder, path)) : NULL;

    if (file) {
        file_parse(input, file);
        VEC_EACH (const cJSON *const, patch, &file->trees)
            if (patch_matters(scene, entry, *patch))
                return true;
        return file->trees.count == 0 && scene->summary->relevant.count > 0;
    }
    const char *text = plain ? plain : json_string(entry, "patch");
    const cJSON *patches = text ? documents_of_text(input->arena, text) : NULL;
    const cJSON *patch;
    cJSON_ArrayForEach (patch, patches)
        if (cJSON_IsString(patch) ? scene->summary->relevant.count > 0
                                  : !cJSON_IsNull(patch) && patch_matters(scene, entry, patch))
            return true;
    return !patches && scene->summary->relevant.count > 0;
}

static bool patches_matter(const struct scene *scene, const cJSON *spec)
{
    static const char *const keys[] = {"patches", "patchesStrategicMerge", "patchesJson6902"};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const cJSON *entries = json_array(spec, keys[i]);
        const cJSON *entry;
        cJSON_ArrayForEach (entry, entries)
            if (entry_matters(scene, entry))
                return true;
    }
    return false;
}

static bool image_matters(const struct scene *scene, const cJSON *entry)
{
    const char *name = text_or(json_string(entry, "name"), "");

    if (sign_in_image(scene->input, json_string(entry, "newName")))
        return true;
    VEC_EACH (struct document *const, each, &scene->summary->relevant) {
        const cJSON *containers = object_containers((*each)->tree);
        const cJSON *container;
        cJSON_ArrayForEach (container, containers) {
            char *image =
                arena_strdup(scene->input->arena, text_or(json_string(container, "image"), ""));
            const char *last = text_base_name(image);
            image[(size_t)(last - image) + strcspn(last, ":@")] = '\0';
            if (may_match(scene->input->arena, name, image) ||
                text_starts_with(json_string(container, "image"), name))
                return true;
        }
    }
    return scene->summary->has_elsewhere && sign_in_image(scene->input, name);
}

static bool namespace_matters(const struct scene *scene, const char *namespace)
{
    VEC_EACH (struct document *const, each, &scene->summary->relevant) {
        const char *own = document_namespace(*each);
        const cJSON *subjects = json_array((*each)->tree, "subjects");
        const cJSON *subject;
        if (*own && !text_equal(own, namespace))
            return true;
        cJSON_ArrayForEach (subject, subjects)
            if (text_equal(json_string(subject, "kind"), "ServiceAccount") &&
                map_get(&scene->input->accounts, text_or(json_string(subject, "name"), "")) &&
                !text_equal(json_string(subject, "namespace"), namespace))
                return true;
    }
    return false;
}

static bool has(const cJSON *spec, const char *key)
{
    const cJSON *value = json_member(spec, key);
    return value && (value->child || !text_is_empty(cJSON_GetStringValue(value)));
}

const char *field_that_matters(struct input *input, const cJSON *spec, const char *folder,
                               const struct summary *summary)
{
    static const char *const sweeping[] = {"namePrefix", "nameSuffix",   "replacements",
                                           "vars",       "transformers", "generators"};
    const struct scene scene = {input, folder, summary};
    const cJSON *images = json_array(spec, "images");
    const cJSON *generators = json_array(spec, "configMapGenerator");
    const cJSON *entry;

    cJSON_ArrayForEach (entry, images)
        if (image_matters(&scene, entry))
            return "images";
    if (patches_matter(&scene, spec))
        return "patches";
    cJSON_ArrayForEach (entry, generators)
        if (map_get(&input->config_maps, text_or(json_string(entry, "name"), "")))
            return "configMapGenerator";
    if (summary->relevant.count == 0)
        return NULL;
    if (has(spec, "namespace") && namespace_matters(&scene, json_string(spec, "namespace")))
        return "namespace";
    for (size_t i = 0; i < COUNT_OF(sweeping); i++)
        if (has(spec, sweeping[i]))
            return sweeping[i];
    return input->roles_aggregate && (has(spec, "labels") || has(spec, "commonLabels")) ? "labels"
                                                                                        : NULL;
}
