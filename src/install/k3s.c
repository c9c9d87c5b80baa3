/* The HelmChart of k3s and RKE2. */
#include "reader.h"

static void add_values(struct draft *draft, const cJSON *spec)
{
    draft_add_values(draft, json_member(spec, "valuesContent"));
    draft_add_values(draft, json_member(spec, "values"));
    if (cJSON_GetArraySize(json_array(spec, "valuesSecrets")) > 0)
        DRAFT_DOUBT(draft, "without values from a Secret",
                    "it takes values from a Secret, and Secrets are not read");
}

static void add_setting(struct draft *draft, const cJSON *setting)
{
    struct arena *arena = draft->arena;
    const char *text = cJSON_GetStringValue(setting);
    /* k3s keeps text as text, but for the words that Helm gives a type. */
    const char *word = text_lower(arena, text_or(text, ""));
    bool is_typed =
        !text || text_equal(word, "true") || text_equal(word, "false") || text_equal(word, "null");
    const struct strings parts = text_split(arena, text ? text : json_compact(arena, setting), ',');

    *VEC_PUSH(arena, &draft->recipe->values) =
        (struct values_layer){.form = is_typed ? VALUES_SET : VALUES_SET_STRING,
                              .text = arena_printf(arena, "%s=%s", text_or(setting->string, ""),
                                                   strings_join(arena, &parts, "\\,"))};
}

void k3s_read_chart(const struct reference *reference, struct recipes *recipes)
{
    struct draft draft = draft_begin(reference, recipes, APPLIER_HELM);
    struct recipe *recipe = draft.recipe;
    const cJSON *settings = json_member(draft.spec, "set");
    const cJSON *setting;
    cJSON *config = json_new_object(draft.arena);

    recipe->release = recipe->name;
    recipe->namespace =
        text_or(draft_text(&draft, draft.spec, "targetNamespace"), reference->namespace);
    recipe->chart = (struct remote_chart){draft_text(&draft, draft.spec, "repo"),
                                          draft_text(&draft, draft.spec, "chart"),
                                          draft_text(&draft, draft.spec, "version"),
                                          cJSON_IsTrue(json_member(draft.spec, "plainHTTP"))};
    add_values(&draft, draft.spec);

    json_add_string(config, "kind", "HelmChartConfig");
    json_add_string(config, "name", recipe->name);
    struct referent found = draft_find(&draft, config, reference->namespace);
    if (found.is_contested)
        DRAFT_REFUSE(&draft, "%s", found.problem);
    add_values(&draft, json_member(draft_open(&draft, found), "spec"));
    cJSON_ArrayForEach (setting, settings)
        add_setting(&draft, setting);
    if (object_annotation(draft.object, "helmcharts.helm.cattle.io/unmanaged"))
        DRAFT_DOUBT(&draft, "unmanaged", "it is marked unmanaged, so k3s does not apply it");
    draft_finish_chart(&draft);
}
