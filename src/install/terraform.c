/* Terraform's helm_release, of the helm provider 2 and 3. */
#include "reader.h"

#include "drarbac/base/path.h"
#include "drarbac/input/stand_in.h"

#include <string.h>

/* What the provider leaves of a set_sensitive in the values that it records. */
#define MASKED "(sensitive value)"

static void refuse_unknown(struct draft *draft, const char *what)
{
    if (draft->recipe->obstacle)
        return;
    DRAFT_REFUSE(draft, "%s is not known before the apply. %s", what,
                 text_starts_with(what, "one of its values")
                     ? "Give the value that is not known, such as a role's ARN, a `set` of its own"
                     : "Apply what it depends on first, with -target, and plan again");
}

/* The attribute; NULL if it is not set, or not known. */
static const cJSON *known(struct draft *draft, const char *name)
{
    const cJSON *attribute = json_member(draft->spec, name);

    if (!stand_in_within(cJSON_GetStringValue(attribute)))
        return attribute;
    refuse_unknown(draft, text_equal(name, "values") ? "one of its values texts"
                                                     : arena_printf(draft->arena, "its %s", name));
    return NULL;
}

static const char *known_text(struct draft *draft, const char *name)
{
    return text_or(cJSON_GetStringValue(known(draft, name)), NULL);
}

/* There `postrender` and `set` are blocks, which a plan shows as lists, in an order of its own. */
static bool is_provider_2(const struct draft *draft)
{
    return json_array(draft->spec, "postrender") != NULL;
}

static const char *list_text(struct draft *draft, const cJSON *setting)
{
    const struct strings all = json_strings(draft->arena, setting, "value");
    struct strings items = {0};

    VEC_EACH (const char *const, item, &all)
        if (**item || !is_provider_2(draft))
            strings_add(draft->arena, &items, *item);
    return arena_printf(draft->arena, "{%s}", strings_join(draft->arena, &items, ","));
}

/* Whether the layers from `first` on give other values when they are applied backwards. */
static bool order_matters(const struct values *values, size_t first)
{
    struct arena scratch = {0};
    cJSON *forwards = json_new_object(&scratch);
    cJSON *backwards = json_new_object(&scratch);
    bool is_valid = true;

    for (size_t i = first; i < values->count; i++)
        is_valid &= values_apply(forwards, &values->items[i]) &&
                    values_apply(backwards, &values->items[values->count - 1 - (i - first)]);
    bool matters = is_valid && !cJSON_Compare(forwards, backwards, true);
    arena_free(&scratch);
    return matters;
}

static void add_settings(struct draft *draft, const char *attribute)
{
    const cJSON *settings = known(draft, attribute);
    const cJSON *setting;
    size_t first = draft->recipe->values.count;

    cJSON_ArrayForEach (setting, settings) {
        const char *name = json_string(setting, "name");
        const char *type = json_string(setting, "type");
        const char *value = json_array(setting, "value")
                                ? list_text(draft, setting)
                                : text_or(json_string(setting, "value"), "");
        if (!name || stand_in_within(name) || stand_in_within(type))
            refuse_unknown(draft, arena_printf(draft->arena, "a name in its %s", attribute));
        else if (text_equal(type, "literal"))
            draft_add_values(draft,
                             json_adopt(draft->arena, must_allocate(cJSON_CreateString(arena_printf(
                                                          draft->arena, "%s: %s", name, value)))));
        else
            *VEC_PUSH(draft->arena, &draft->recipe->values) = (struct values_layer){
                .form = text_equal(type, "string") ? VALUES_SET_STRING : VALUES_SET,
                .text = arena_printf(draft->arena, "%s=%s", name, value)};
    }
    if (is_provider_2(draft) && order_matters(&draft->recipe->values, first))
        DRAFT_REFUSE(draft,
                     "two of its %s blocks give one key different values, and the plan does not "
                     "show which wins. Remove one",
                     attribute);
}

static void add_values(struct draft *draft)
{
    const cJSON *texts = known(draft, "values");
    const cJSON *text;

    cJSON_ArrayForEach (text, texts)
        if (stand_in_within(cJSON_GetStringValue(text)))
            refuse_unknown(draft, "one of its values texts");
        else if (!cJSON_IsNull(text))
            draft_add_values(draft, text);
    add_settings(draft, "set");
    add_settings(draft, "set_list");
    add_settings(draft, "set_sensitive");
    if (json_member(draft->spec, "set_wo_revision"))
        DRAFT_DOUBT(draft, "write-only values", "it has set_wo, whose values no plan holds");
}

static void put_stand_ins_for_masks(struct draft *draft, cJSON *node, size_t *number)
{
    if (text_equal(cJSON_GetStringValue(node), MASKED))
        must_allocate(cJSON_SetValuestring(node, stand_in_text(draft->arena, --*number)));
    for (cJSON *child = node->child; child; child = child->next)
        put_stand_ins_for_masks(draft, child, number);
}

static bool has_values(const struct values *values)
{
    VEC_EACH (const struct values_layer, layer, values)
        if (layer->form != VALUES_MAP || layer->tree->child)
            return true;
    return false;
}

/*
 * An upgrade with no values at all keeps the installed ones. With reuse_values it merges over them,
 * and keeps the installed chart's defaults in place of the new one's.
 */
static void keep_installed_values(struct draft *draft)
{
    struct recipe *recipe = draft->recipe;
    const cJSON *installed = json_member(draft->spec, "installed");
    const char *version = json_string(installed, "version");
    bool reuses = cJSON_IsTrue(known(draft, "reuse_values"));
    size_t number = STAND_IN_COUNT;

    if (!installed || cJSON_IsTrue(known(draft, "reset_values")) ||
        (!reuses && has_values(&recipe->values)))
        return;
    cJSON *kept = input_tree(draft->graph->input, draft->arena,
                             text_or(json_string(installed, "values"), "{}"));
    if (cJSON_IsObject(kept)) {
        struct values all = {0};
        put_stand_ins_for_masks(draft, kept, &number);
        *VEC_PUSH(draft->arena, &all) = (struct values_layer){.tree = kept};
        VEC_EACH (const struct values_layer, layer, &recipe->values)
            *VEC_PUSH(draft->arena, &all) = *layer;
        recipe->values = all;
    }
    if (reuses && recipe->chart.version && !text_equal(version, recipe->chart.version)) {
        recipe->own_values_version = version;
        *VEC_PUSH(draft->arena, &recipe->own_values) =
            (struct values_layer){.form = VALUES_IN_CHART, .text = "values.yaml"};
    }
    if (reuses &&
        (!recipe->chart.version || cJSON_GetNumberValue(json_member(installed, "revision")) > 1))
        DRAFT_DOUBT(
            draft, "old values kept",
            "with reuse_values it keeps the defaults of the chart that was first installed, "
            "which the plan does not show");
}

/* The plan does not say where it was made: beside its file, or else here. */
static bool use_folder(struct draft *draft, const char *path)
{
    struct input *input = draft->graph->input;
    struct reference *here = arena_alloc(draft->arena, sizeof *here);
    const char *real;

    *here = *draft->reference;
    draft->reference = here;
    if (checkout_resolve(draft->arena, here->checkout, here->folder, path, &real) == RESOLVED &&
        draft_use_chart(draft, real))
        return true;
    here->checkout = input_checkout(input, input->current_folder);
    return checkout_resolve(draft->arena, here->checkout, input->current_folder, path, &real) ==
               RESOLVED &&
           draft_use_chart(draft, real);
}

static void find_chart(struct draft *draft)
{
    struct remote_chart *chart = &draft->recipe->chart;
    const char *repository = known_text(draft, "repository");

    chart->name = known_text(draft, "chart");
    if (!chart->name) {
        DRAFT_REFUSE(draft, "it names no chart");
    } else if (strstr(text_or(repository, chart->name), "://")) {
        chart->repository = strstr(chart->name, "://") ? NULL : repository;
        const char *url = text_or(chart->repository, chart->name);
        chart->version = chart->repository || text_starts_with(url, "oci://")
                             ? known_text(draft, "version")
                             : NULL;
        chart->plain_http =
            text_starts_with(url, "oci://localhost:") || text_starts_with(url, "oci://127.0.0.1:");
    } else {
        const char *path = path_join(draft->arena, text_or(repository, ""), chart->name);
        if (!use_folder(draft, path))
            DRAFT_REFUSE(
                draft,
                "its chart %s is not in this checkout. Run this where the plan was made, or "
                "if that is a name from your helm settings, give `repository` its URL",
                path);
    }
}

static const struct part *read_release(const struct reference *reference, struct recipes *recipes)
{
    struct draft draft = draft_begin(reference, recipes, APPLIER_HELM);
    struct recipe *recipe = draft.recipe;
    const cJSON *program = known(&draft, "postrender");

    recipe->release = known_text(&draft, "name");
    recipe->namespace = text_or(known_text(&draft, "namespace"), "default");
    recipe->skips_hooks = cJSON_IsTrue(known(&draft, "disable_webhooks"));
    find_chart(&draft);
    add_values(&draft);
    keep_installed_values(&draft);
    if (program && program->child && !recipe->obstacle) {
        DRAFT_REFUSE(&draft, "its postrender program may change any object, and is never run. "
                             "Check the cluster after the apply");
        recipe->step = STEP_CLUSTER;
    }
    draft_finish_chart(&draft);
    return recipe->whole;
}

/* A plan may have thousands of releases. To save memory, one that cannot matter is not kept. */
void terraform_read_release(const struct reference *reference, struct recipes *recipes)
{
    struct arena scratch = {0};
    struct reference trial = *reference;

    trial.arena = &scratch;
    const struct part *whole = read_release(&trial, &(struct recipes){0});
    if (reference->is_over_cluster || whole->gist.component || whole->gist.words.count > 0 ||
        whole->links.count > 0)
        read_release(reference, recipes);
    arena_free(&scratch);
}
