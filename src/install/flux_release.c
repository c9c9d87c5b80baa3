/* Flux's HelmRelease: a chart, its values, and what is done to its output. */
#include "flux.h"

#include "drarbac/base/digest.h"
#include "drarbac/base/path.h"

#include <string.h>

enum { LONGEST_RELEASE = 53 };

/* The object that the recipe cannot do without, or NULL after refusing it. */
static const cJSON *need(struct draft *draft, struct referent referent)
{
    if (!referent.document)
        DRAFT_REFUSE(draft, "%s", referent.problem);
    return draft_open(draft, referent);
}

static void read_values_files(struct draft *draft, const cJSON *spec)
{
    struct recipe *recipe = draft->recipe;
    const struct strings files = draft_texts(draft, spec, "valuesFiles");
    bool are_optional = cJSON_IsTrue(json_member(spec, "ignoreMissingValuesFiles"));

    VEC_EACH (const char *const, name, &files) {
        const char *real = NULL;
        if (!recipe->source)
            *VEC_PUSH(draft->arena, &recipe->own_values) = (struct values_layer){
                .form = VALUES_IN_CHART, .text = *name, .is_optional = are_optional};
        else if (checkout_resolve(draft->arena, draft->reference->checkout, draft->root,
                                  *name + strspn(*name, "/"), &real) == RESOLVED &&
                 path_is_file(real))
            recipe_add_values_file(
                draft->graph, draft->arena, recipe, &recipe->own_values,
                input_file(draft->graph->input, draft->reference->checkout, real));
        else if (!are_optional)
            DRAFT_REFUSE(draft, "its value file %s is not in this checkout", *name);
    }
}

static void read_chart_spec(struct draft *draft, const cJSON *spec, const char *namespace)
{
    struct remote_chart *chart = &draft->recipe->chart;
    const cJSON *selector = json_member(spec, "sourceRef");

    draft_check_fields(draft, "HelmChartSpec", "its chart", spec);
    chart->name = draft_text(draft, spec, "chart");
    if (!chart->name || !selector) {
        /* It may be a patch, which changes the release of the same name. */
        gist_add_word(draft->arena, &draft->recipe->whole->gist, draft->recipe->name,
                      TOPIC_WORKLOAD);
        DRAFT_REFUSE(draft, "it does not say where its chart is, so it may be a patch; give its "
                            "kustomization to -k");
    } else if (text_equal(json_string(selector, "kind"), "HelmRepository")) {
        const cJSON *source = need(draft, draft_find(draft, selector, namespace));
        chart->repository = text_or(json_string(source, "spec.url"), "");
        chart->version = draft_text(draft, spec, "version");
        chart->plain_http = cJSON_IsTrue(json_at(source, "spec.insecure"));
    } else if (!draft_use_chart(draft, flux_locate(draft, selector, namespace, chart->name))) {
        draft_miss(draft, NULL, chart->name);
    }
    read_values_files(draft, spec);
}

static void read_oci_repository(struct draft *draft, const cJSON *spec)
{
    struct remote_chart *chart = &draft->recipe->chart;
    const char *url = text_or(json_string(spec, "url"), "");
    const char *digest = json_string(spec, "ref.digest");
    const char *range = draft_text(draft, spec, "ref.semver");
    const char *tag = text_or(draft_text(draft, spec, "ref.tag"), "latest");

    chart->plain_http = cJSON_IsTrue(json_member(spec, "insecure"));
    chart->name = digest ? arena_printf(draft->arena, "%s@%s", url, digest) : url;
    chart->version = digest ? NULL : text_or(range, tag);
    if (!digest && !range && !version_parse(tag).known)
        DRAFT_REFUSE(draft,
                     "helm cannot fetch the tag %s, which is no version; give its OCIRepository a "
                     "version or a digest",
                     tag);
    draft_suspect(draft, mention_in_name(draft->focus, url));
}

static void read_chart(struct draft *draft)
{
    const cJSON *selector = json_member(draft->spec, "chartRef");
    const char *namespace = draft->reference->namespace;

    if (!selector) {
        read_chart_spec(draft, json_at(draft->spec, "chart.spec"), namespace);
        return;
    }
    struct referent found = draft_find(draft, selector, namespace);
    const cJSON *spec = json_member(need(draft, found), "spec");
    draft->recipe->chart.name = json_string(selector, "name");
    if (!found.document)
        return;
    if (text_equal(found.document->kind_name, "OCIRepository"))
        read_oci_repository(draft, spec);
    else if (text_equal(found.document->kind_name, "HelmChart"))
        read_chart_spec(draft, spec, found.namespace);
    else
        DRAFT_REFUSE(draft, "its chart comes from a source of kind %s", found.document->kind_name);
}

static void add_target(struct draft *draft, const cJSON *from, const cJSON *data)
{
    const char *path = json_string(from, "targetPath");
    const char *text = data->valuestring;
    size_t length = strlen(text);
    bool is_quoted = length >= 2 && strchr("'\"", *text) && text[length - 1] == *text;
    struct values_layer *layer = VEC_PUSH(draft->arena, &draft->recipe->values);

    if (cJSON_IsTrue(json_member(from, "literal")))
        *layer = (struct values_layer){.form = VALUES_SET_TREE, .text = path, .tree = data};
    else
        *layer = (struct values_layer){.form = is_quoted ? VALUES_SET_STRING : VALUES_SET,
                                       .text = arena_printf(draft->arena, "%s=%.*s", path,
                                                            (int)length - (is_quoted ? 2 : 0),
                                                            text + is_quoted)};
}

static void read_values_from(struct draft *draft, const cJSON *from)
{
    const char *name = text_or(json_string(from, "name"), "");
    const char *key = text_or(json_string(from, "valuesKey"), "values.yaml");
    bool is_optional = cJSON_IsTrue(json_member(from, "optional"));

    if (!text_equal(json_string(from, "kind"), "ConfigMap")) {
        DRAFT_DOUBT(draft, "without values from a Secret",
                    "it takes values from Secret %s, and Secrets are not read", name);
        return;
    }
    struct referent found = draft_find(draft, from, draft->reference->namespace);
    /* Even an optional one may exist in the cluster. */
    if (!found.document && is_optional) {
        DRAFT_DOUBT(draft, "without optional values", "%s", found.problem);
        return;
    }
    const cJSON *data = json_member(json_member(need(draft, found), "data"), key);
    if (!cJSON_IsString(data)) {
        if (data || !is_optional)
            DRAFT_REFUSE(draft, "ConfigMap %s has no text under the key %s", name, key);
    } else if (text_is_empty(json_string(from, "targetPath"))) {
        draft_add_values(draft, data);
    } else {
        add_target(draft, from, data);
    }
}

/* Between a targetPath and `values`, releases of Flux differ in which wins. */
static bool order_matters(struct draft *draft)
{
    cJSON *in_order = json_new_object(draft->arena);
    bool is_valid = true;

    VEC_EACH (const struct values_layer, layer, &draft->recipe->values)
        is_valid &= values_apply(in_order, layer);
    cJSON *targets_last = json_copy(draft->arena, in_order);
    VEC_EACH (const struct values_layer, layer, &draft->recipe->values)
        is_valid &= layer->form == VALUES_MAP || values_apply(targets_last, layer);
    return is_valid && !text_equal(json_compact(draft->arena, in_order),
                                   json_compact(draft->arena, targets_last));
}

static const char *release_name(struct draft *draft, const char *target)
{
    const char *own = draft->recipe->name;
    const char *name = text_or(draft_text(draft, draft->spec, "releaseName"),
                               target ? arena_printf(draft->arena, "%s-%s", target, own) : own);

    return strlen(name) > LONGEST_RELEASE
               ? arena_printf(draft->arena, "%.40s-%.12s", name, digest_hex(draft->arena, name))
               : name;
}

void flux_read_release(const struct reference *reference, struct recipes *recipes)
{
    struct draft draft = flux_begin(reference, recipes, APPLIER_HELM);
    struct recipe *recipe = draft.recipe;
    const char *target = draft_text(&draft, draft.spec, "targetNamespace");
    const cJSON *sources = draft_list(&draft, draft.spec, "valuesFrom");
    const cJSON *renderers = draft_list(&draft, draft.spec, "postRenderers");
    const char *strategy = draft_text(&draft, draft.spec, "postRenderStrategy");
    const cJSON *item;

    recipe->namespace = text_or(target, reference->namespace);
    recipe->release = release_name(&draft, target);
    recipe->skips_hooks = cJSON_IsTrue(json_at(draft.spec, "install.disableHooks"));
    read_chart(&draft);
    cJSON_ArrayForEach (item, sources)
        read_values_from(&draft, item);
    draft_add_values(&draft, json_member(draft.spec, "values"));
    if (order_matters(&draft))
        DRAFT_REFUSE(&draft, "a targetPath and later values set the same key; set it in one place");
    if (cJSON_IsTrue(json_at(draft.spec, "upgrade.preserveValues")))
        DRAFT_DOUBT(&draft, "without preserved values",
                    "it keeps the values of the live release, which are not in the files");
    cJSON_ArrayForEach (item, renderers)
        if (json_member(item, "kustomize"))
            *VEC_PUSH(draft.arena, &recipe->post_renderers) = json_member(item, "kustomize");
    if (recipe->post_renderers.count > 0 && !recipe->skips_hooks && strategy &&
        !text_equal(strategy, "combined"))
        DRAFT_REFUSE(&draft, "its postRenderStrategy is %s, and only combined is understood",
                     strategy);
    draft_finish_chart(&draft);
}
