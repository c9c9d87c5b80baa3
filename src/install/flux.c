#include "flux.h"

#include "drarbac/base/path.h"

struct draft flux_begin(const struct reference *reference, struct recipes *recipes,
                        enum applier applier)
{
    struct draft draft = draft_begin(reference, recipes, applier);
    const char *elsewhere = text_or(json_string(draft.spec, "kubeConfig.secretRef.name"),
                                    json_string(draft.spec, "kubeConfig.configMapRef.name"));
    const char *key = text_or(json_string(draft.spec, "kubeConfig.secretRef.key"), "value");

    /* One Secret may hold several kubeconfigs. With no key, Flux tries value and value.yaml. */
    if (elsewhere && !text_equal(key, "value") && !text_equal(key, "value.yaml"))
        elsewhere = path_join(draft.arena, elsewhere, key);
    if (elsewhere)
        draft.recipe->cluster = arena_printf(draft.arena, "%s/%s", reference->namespace, elsewhere);
    else if (json_member(draft.spec, "kubeConfig"))
        DRAFT_REFUSE(&draft, "its kubeConfig does not say which cluster it is for");
    if (cJSON_IsTrue(json_member(draft.spec, "suspend")))
        DRAFT_DOUBT(&draft, "suspended", "it is suspended, so Flux does not apply it");
    draft.recipe->common_metadata = json_member(draft.spec, "commonMetadata");
    return draft;
}

static const char *pin_of(const cJSON *spec, bool is_git)
{
    const char *name = json_string(spec, "ref.name");
    const char *tag = text_or(json_string(spec, "ref.tag"), "");

    /* The tag of an artifact that is no version, such as latest, moves as a branch does. */
    if (!is_git)
        return text_or(text_or(json_string(spec, "ref.digest"), json_string(spec, "ref.semver")),
                       version_parse(tag).known ? tag : NULL);
    return text_or(
        json_string(spec, "ref.commit"),
        text_starts_with(name, "refs/heads/")
            ? NULL
            : text_or(name, text_or(json_string(spec, "ref.semver"), text_or(tag, NULL))));
}

const char *flux_locate(struct draft *draft, const cJSON *selector, const char *namespace,
                        const char *relative)
{
    const cJSON *spec =
        json_member(draft_open(draft, draft_find(draft, selector, namespace)), "spec");
    bool is_git = text_equal(json_string(selector, "kind"), "GitRepository");
    const char *url = is_git ? json_string(spec, "url") : NULL;
    const char *name = text_or(json_string(spec, "url"), json_string(selector, "name"));
    /* An OCI artifact may be built from this repository, unless it is named after a component. */
    bool is_foreign = !url && mention_in_name(draft->focus, name);
    const char *real = is_foreign ? NULL : draft_locate(draft, url, pin_of(spec, is_git), relative);

    if (real) {
        draft->recipe->ignore =
            ignore_new(draft->graph, draft->arena, draft->reference->checkout, draft->root, spec);
        if (ignore_drops_link(draft->recipe->ignore, draft->root, relative, real))
            DRAFT_REFUSE(draft, "%s lies behind a link, which Flux leaves out of its artifact",
                         relative);
    } else {
        draft_suspect(draft, is_foreign ? mention_in_name(draft->focus, name) : NULL);
        draft_miss(draft, url, relative);
    }
    return real;
}
