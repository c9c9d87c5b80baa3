/* What the readers of references share, and the reader of k3s's HelmChart. */
#include "install.h"

#include "signs.h"

#include <string.h>

void chart_refuse(struct input *input, struct chart_install *install, const char *format, ...)
{
    va_list arguments;

    if (install->obstacle && !install->obstacle_may_lift)
        return;
    va_start(arguments, format);
    install->obstacle = arena_vprintf(input->arena, format, arguments);
    install->obstacle_may_lift = false;
    va_end(arguments);
}

void chart_add_values(struct input *input, struct chart_install *install, const cJSON *values)
{
    if (!values)
        return;
    VEC_PUSH(input->arena, &install->values)->text =
        cJSON_IsString(values) ? values->valuestring : json_compact(input->arena, values);
}

void chart_recognise(struct input *input, struct chart_install *install)
{
    struct chart_source *source = install->folder ? chart_at(input, install->folder) : NULL;
    int signs = SIGN_INSTALL | (source ? 0 : SIGN_ADDON) |
                (source && source->makes_references ? SIGN_NAME : 0);
    const struct component *found =
        source ? source->component : sign_in_name(input, install->chart);

    if (source) {
        source->is_claimed = true;
        install->makes_references = source->makes_references;
    }
    VEC_EACH (const struct values, values, &install->values) {
        const cJSON *trees = values->text ? documents_of_text(input->arena, values->text) : NULL;
        found = sign_or(found, trees ? sign_in_tree(input, trees, signs)
                                     : sign_in_text(input, values->text, signs));
        found = sign_or(found, sign_in_file(input, values->path, signs));
    }
    VEC_EACH (const char *const, parameter, &install->parameters)
        found = sign_or(found, sign_in_text(input, *parameter, signs));
    /* A chart that is here has been looked into, so its release's name adds nothing. */
    if (!source && !chart_is_other_software(input, install->chart)) {
        found = sign_or(found, sign_in_name(input, install->from->name));
        found = sign_or(found, sign_in_name(input, install->release));
    }
    install->component = sign_or(install->component, found);
}

static void add_components(struct input *input, struct folder_install *install, const cJSON *from)
{
    struct strings paths = json_strings(input->arena, from, "components");

    VEC_EACH (const char *const, path, &paths) {
        struct tree *component =
            tree_at(input, path_join(input->arena, install->tree->folder, *path),
                    install->from->origin->argument);
        if (component) {
            component->is_base = true;
            *VEC_PUSH(input->arena, &install->components) = component;
        } else if (!cJSON_IsTrue(json_member(from, "ignoreMissingComponents"))) {
            install->obstacle = arena_printf(input->arena, "its component %s is not here", *path);
        }
    }
}

void folder_add_changes(struct input *input, struct folder_install *install, const cJSON *from,
                        const char *const *keys)
{
    const cJSON *patches = json_array(from, "patches");
    const cJSON *patch;

    for (; *keys; keys++)
        if (json_member(from, *keys))
            cJSON_AddItemToObject(install->changes, *keys,
                                  must_allocate(cJSON_Duplicate(json_member(from, *keys), true)));
    cJSON_ArrayForEach (patch, patches)
        if (json_member(patch, "path"))
            install->obstacle = "one of its patches is in a file of its own";
    if (!install->tree)
        return;
    add_components(input, install, from);
    if (install->tree->has_jsonnet)
        install->obstacle = "its folder holds Jsonnet";
    else if (!install->tree->file &&
             install->tree->resources.count + install->tree->bases.count == 0)
        install->obstacle = "its folder holds no manifest, as when a submodule is not checked out";
}

struct tree *folder_whole(struct input *input, const struct folder_install *install)
{
    struct tree *whole = arena_alloc(input->arena, sizeof *whole);

    whole->folder = install->tree->folder;
    *VEC_PUSH(input->arena, &whole->bases) = install->tree;
    VEC_EACH (struct tree *const, component, &install->components)
        *VEC_PUSH(input->arena, &whole->bases) = *component;
    return whole;
}

static void add_k3s_values(struct input *input, struct chart_install *install, const cJSON *spec)
{
    chart_add_values(input, install, json_member(spec, "valuesContent"));
    if (json_member(spec, "valuesSecrets"))
        chart_refuse(input, install, "it takes values from a Secret, and Secrets are not read");
    if (json_member(spec, "values"))
        chart_refuse(input, install, "its field `values` is not supported, only valuesContent");
}

static void read_k3s_chart(struct input *input, struct chart_install *install)
{
    const struct document *from = install->from;
    const cJSON *spec = json_member(from->tree, "spec");
    const cJSON *settings = json_member(spec, "set");
    const cJSON *setting;
    const char *absent;

    install->release = from->name;
    install->namespace = text_or(json_string(spec, "targetNamespace"), document_namespace(from));
    install->repository = json_string(spec, "repo");
    install->chart = json_string(spec, "chart");
    install->version = json_string(spec, "version");
    install->plain_http = cJSON_IsTrue(json_member(spec, "plainHTTP"));
    add_k3s_values(input, install, spec);
    const struct document *config =
        document_find(input, from, "HelmChartConfig", NULL, from->name, &absent);
    if (config)
        add_k3s_values(input, install, json_member(config->tree, "spec"));
    else if (strstr(absent, "two versions"))
        chart_refuse(input, install, "%s", absent);
    if (json_member(spec, "chartContent"))
        chart_refuse(input, install, "its chart is embedded in it");

    cJSON_ArrayForEach (setting, settings) {
        const char *text = cJSON_GetStringValue(setting);
        /* k3s keeps text as text, but for the words that Helm gives a type. */
        bool typed = !text || text_equal(text, "true") || text_equal(text, "false") ||
                     text_equal(text, "null");
        struct strings parts =
            text_split(input->arena, text ? text : json_compact(input->arena, setting), ',');
        strings_add(input->arena, &install->parameters,
                    arena_printf(input->arena, "--set%s=%s=%s", typed ? "" : "-string",
                                 text_or(setting->string, ""),
                                 strings_join(input->arena, &parts, "\\,")));
    }
    chart_recognise(input, install);
}

/* What the whole references of a fragment's name install. More documents may change that. */
static const struct component *installed_by_namesakes(struct input *input,
                                                      const struct document *fragment)
{
    const struct documents *named = references_named(input, fragment);
    struct answer *answer =
        sign_answer(input, "namesakes %p %zu", (const void *)named, input->documents.count);

    for (size_t i = 0; !answer->known && !answer->component && i < named->count; i++) {
        if (document_is_fragment(named->items[i]))
            continue;
        const struct installs whole = installs_of(input, named->items[i]);
        VEC_EACH (const struct chart_install, chart, &whole.charts)
            answer->component = sign_or(answer->component, chart->component);
    }
    answer->known = true;
    return answer->component;
}

/* A patch for an autoscaler's reference, with no kustomization that applies it. */
static void read_fragment(struct input *input, const struct document *fragment,
                          struct installs *installs)
{
    const struct component *found = sign_or(sign_in_name(input, fragment->name),
                                            sign_in_tree(input, fragment->tree, SIGN_INSTALL));

    found = found ? found : installed_by_namesakes(input, fragment);
    *VEC_PUSH(input->arena, &installs->charts) = (struct chart_install){
        .from = fragment,
        .component = found,
        .obstacle = "it does not say where its chart is, so it may be a patch",
        .obstacle_may_lift = true};
}

bool reference_is_patch(const struct document *reference)
{
    return (reference->form == FORM_HELM_RELEASE || reference->form == FORM_APPLICATION) &&
           document_is_fragment(reference);
}

struct installs installs_of(struct input *input, const struct document *reference)
{
    struct installs installs = {0};

    if (reference_is_patch(reference)) {
        read_fragment(input, reference, &installs);
    } else if (reference->form == FORM_APPLICATION) {
        store_argo_read_application(input, reference, &installs);
    } else if (reference->form == FORM_FLUX_KUSTOMIZATION) {
        struct folder_install *install = VEC_PUSH(input->arena, &installs.folders);
        install->from = reference;
        store_flux_read_kustomization(input, install);
    } else if (reference->form == FORM_HELM_RELEASE || reference->form == FORM_K3S_CHART) {
        struct chart_install *install = VEC_PUSH(input->arena, &installs.charts);
        install->from = reference;
        (reference->form == FORM_HELM_RELEASE ? store_flux_read_release : read_k3s_chart)(input, install);
    }
    return installs;
}
