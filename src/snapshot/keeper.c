#include "drarbac/snapshot/keeper.h"

#include <string.h>

#define FLUX "kustomize.toolkit.fluxcd.io/"

static const char *word_of(struct arena *arena, const char *tool, const char *namespace,
                           const char *name)
{
    return arena_printf(arena, "%s/%s/%s", tool, namespace, name);
}

const char *keeper_of_release(struct arena *arena, const char *namespace, const char *name)
{
    return word_of(arena, "helm", namespace, name);
}

const char *keeper_of_reference(struct arena *arena, const struct document *reference,
                                const char *namespace, const struct recipe *recipe)
{
    const cJSON *spec = json_member(document_tree(arena, reference), "spec");
    const cJSON *automated = json_at(spec, "syncPolicy.automated");

    if (recipe->applier == APPLIER_HELM && recipe->release)
        return keeper_of_release(
            arena, text_or(recipe->release_namespace, text_or(recipe->namespace, "default")),
            recipe->release);
    if (recipe->applier == APPLIER_FLUX && cJSON_IsTrue(json_member(spec, "prune")))
        return word_of(arena, "flux", namespace, reference->name);
    if (recipe->applier == APPLIER_ARGO_CD && cJSON_IsTrue(json_member(automated, "prune")) &&
        !cJSON_IsFalse(json_member(automated, "enabled")))
        return word_of(arena, "argo", "", reference->name);
    return NULL;
}

static const char *helm_keeper(struct arena *arena, const cJSON *object)
{
    const char *name = object_annotation(object, "meta.helm.sh/release-name");
    const char *namespace = object_annotation(object, "meta.helm.sh/release-namespace");
    bool is_spared = text_equal(object_annotation(object, "helm.sh/resource-policy"), "keep");

    return name && namespace && !is_spared ? keeper_of_release(arena, namespace, name) : NULL;
}

static bool has_mark(const cJSON *object, const char *key, const char *value)
{
    return text_equal(object_annotation(object, key), value) ||
           text_equal(object_label(object, key), value);
}

static const char *flux_keeper(struct arena *arena, const cJSON *object)
{
    const char *name = object_label(object, FLUX "name");
    const char *namespace = object_label(object, FLUX "namespace");
    bool is_spared = has_mark(object, FLUX "prune", "disabled") ||
                     has_mark(object, FLUX "reconcile", "disabled");

    return name && namespace && !is_spared ? word_of(arena, "flux", namespace, name) : NULL;
}

static const char *argo_keeper(struct arena *arena, const cJSON *object)
{
    /* [NAMESPACE_]APP:GROUP/KIND:NAMESPACE/NAME. One copied from another object tracks nothing. */
    const char *id = object_annotation(object, "argocd.argoproj.io/tracking-id");
    const char *options = text_or(object_annotation(object, "argocd.argoproj.io/sync-options"), "");
    const char *owner = id && text_equal(text_base_name(id), object_name(object))
                            ? arena_strndup(arena, id, strcspn(id, ":"))
                            : object_label(object, "argocd.argoproj.io/instance");

    if (!owner || strstr(options, "Prune=false"))
        return NULL;
    return word_of(arena, "argo", "", strchr(owner, '_') ? strchr(owner, '_') + 1 : owner);
}

struct strings keepers_of_object(struct arena *arena, const cJSON *object)
{
    const char *found[] = {helm_keeper(arena, object), flux_keeper(arena, object),
                           argo_keeper(arena, object)};
    struct strings keepers = {0};

    for (size_t i = 0; i < COUNT_OF(found); i++)
        if (found[i])
            strings_add(arena, &keepers, found[i]);
    return keepers;
}
