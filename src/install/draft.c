/* What the readers of references share. */
#include "fields.h"
#include "reader.h"

#include "drarbac/base/path.h"

#include <string.h>

static const char *lists_of(struct arena *arena, const struct document *document)
{
    return arena_printf(arena, "%s.%s", document->kind_name, document->group);
}

struct draft draft_begin(const struct reference *reference, struct recipes *recipes,
                         enum applier applier)
{
    struct arena *arena = reference->arena;
    const struct document *document = reference->document;
    struct draft draft = {.reference = reference,
                          .graph = reference->graph,
                          .arena = arena,
                          .focus = &reference->graph->input->focus,
                          .object = document_tree(arena, document),
                          .recipe = arena_alloc(arena, sizeof(struct recipe))};

    draft.spec = json_member(draft.object, "spec");
    *draft.recipe = (struct recipe){
        .title = arena_printf(
            arena, "%s in %s",
            text_or(document->address, document_title(arena, document, reference->namespace)),
            document->location.file),
        .identity =
            document->address ? NULL : document_title(arena, document, reference->namespace),
        .name = document->name,
        .location = document->location,
        .address = document->address,
        .applier = applier,
        .whole = part_new(arena, PART_GROUP, reference->checkout)};
    *VEC_PUSH(arena, recipes) = draft.recipe;
    draft_check_fields(&draft, lists_of(arena, document), "it", draft.object);
    return draft;
}

void draft_check_fields(struct draft *draft, const char *kind, const char *owner,
                        const cJSON *object)
{
    const cJSON *lists = graph_fields(draft->graph, kind);
    const char *stranger =
        lists ? fields_walk(draft->arena, lists, object, (struct field_visitor){0}) : NULL;

    if (stranger && !draft->recipe->obstacle) {
        DRAFT_REFUSE(draft, "%s has the field %s, which is not understood", owner, stranger);
        draft->recipe->step = STEP_CLUSTER;
    }
}

void draft_suspect(struct draft *draft, const struct component *component)
{
    struct gist *gist = &draft->recipe->whole->gist;
    gist->component = mention_or(gist->component, component);
}

struct referent draft_find(struct draft *draft, const cJSON *selector, const char *namespace)
{
    const struct reference *reference = draft->reference;

    if (!reference->find)
        return (struct referent){.problem = "it is not in the input"};
    return reference->find(reference->context, text_or(json_string(selector, "kind"), ""),
                           text_or(json_string(selector, "namespace"), namespace),
                           text_or(json_string(selector, "name"), ""));
}

const cJSON *draft_open(struct draft *draft, struct referent referent)
{
    const struct document *document = referent.document;

    if (!document)
        return NULL;
    const cJSON *object = document_tree(draft->arena, document);
    draft_check_fields(draft, lists_of(draft->arena, document),
                       arena_printf(draft->arena, "its %s %s", document->kind_name, document->name),
                       object);
    *VEC_PUSH(draft->arena, &draft->recipe->value_places) = document->location;
    return object;
}

const char *draft_text(struct draft *draft, const cJSON *object, const char *path)
{
    if (json_at(object, path) && !json_string(object, path))
        DRAFT_REFUSE(draft, "its %s needs quotes", path);
    return text_or(json_string(object, path), NULL);
}

const cJSON *draft_list(struct draft *draft, const cJSON *object, const char *path)
{
    if (json_at(object, path) && !json_array(object, path))
        DRAFT_REFUSE(draft, "its %s must be a list", path);
    return json_array(object, path);
}

struct strings draft_texts(struct draft *draft, const cJSON *object, const char *path)
{
    const struct strings texts = json_strings(draft->arena, object, path);

    if ((size_t)cJSON_GetArraySize(draft_list(draft, object, path)) != texts.count)
        DRAFT_REFUSE(draft, "each of its %s must be text", path);
    return texts;
}

static bool is_root(const char *relative)
{
    return relative[strspn(relative, "./")] == '\0';
}

/* From the root of the git checkout, and then from each folder above the reference. */
static const char *search(struct draft *draft, const char *relative)
{
    const struct checkout *checkout = draft->reference->checkout;
    const char *next = draft->reference->folder;
    const char *root = checkout->is_git ? checkout->root : next;
    const char *real;

    for (; path_is_within(root, checkout->root);
         root = next, next = path_folder(draft->arena, next)) {
        if (checkout_resolve(draft->arena, checkout, root, relative + strspn(relative, "/"),
                             &real) == RESOLVED &&
            path_is_within(real, root)) {
            draft->root = root;
            return real;
        }
        if (!root[1])
            break;
    }
    return NULL;
}

const char *draft_locate(struct draft *draft, const char *url, const char *pin,
                         const char *relative)
{
    const struct checkout *checkout = draft->reference->checkout;
    bool is_other = checkout_is_other_than(checkout, url);

    /* The path "." exists in every repository, so only a remote shows that this one is meant. */
    if (is_root(relative) && (is_other || !url || checkout->remotes.count == 0))
        return NULL;
    if (is_other && mention_in_name(draft->focus, url))
        return NULL;
    const char *real = search(draft, relative);
    if (real && is_other)
        DRAFT_DOUBT(draft, "another repository's URL",
                    "it names the repository %s, which is no remote of this checkout, and only the "
                    "working tree was read",
                    text_without_credentials(draft->arena, url));
    else if (real && pin)
        DRAFT_DOUBT(draft, "a pinned revision",
                    "it pins the revision %s, and only the working tree was read", pin);
    return real;
}

void draft_miss(struct draft *draft, const char *url, const char *relative)
{
    const struct focus *focus = draft->focus;

    draft_suspect(draft, mention_in_name(focus, draft->recipe->name));
    draft_suspect(draft, mention_in_path(focus, relative));
    /* The repository of an autoscaler also holds its CRDs and its examples. */
    if (mention_in_path(focus, path_join(draft->arena, text_base_name(text_or(url, "")), relative)))
        draft_suspect(draft, mention_in_name(focus, url));
    /* Its patches show what the folder holds. */
    gist_add_tree(draft->arena, focus, &draft->recipe->whole->gist, draft->spec,
                  SIGNS_OF_VALUES | SIGN_ADDON);
    if (draft->recipe->obstacle)
        return;
    if (checkout_is_other_than(draft->reference->checkout, url))
        DRAFT_REFUSE(draft, "it takes %s from %s, which is no remote of this checkout", relative,
                     text_without_credentials(draft->arena, url));
    else
        DRAFT_REFUSE(draft, "%s is not in this checkout", relative);
    draft->recipe->step = STEP_CLUSTER;
}

bool draft_use_chart(struct draft *draft, const char *real)
{
    struct graph *graph = draft->graph;
    const struct checkout *checkout = draft->reference->checkout;
    struct recipe *recipe = draft->recipe;

    recipe->method = METHOD_HELM;
    if (path_is_folder(real))
        recipe->source = part_of_chart(graph, checkout, real);
    else if (text_ends_with(real, ".tgz"))
        recipe->source =
            part_of_file(graph, input_file(graph->input, checkout, real), PART_SETTING);
    if (recipe->source)
        part_link(draft->arena, recipe->whole, recipe->source, true);
    return recipe->source != NULL;
}

void draft_add_values(struct draft *draft, const cJSON *values)
{
    const char *text = cJSON_GetStringValue(values);
    const cJSON *tree = text ? input_tree(draft->graph->input, draft->arena, text) : values;

    /* Releases of Helm differ in whether they read the documents after the first. */
    for (const cJSON *more = text && tree ? tree->next : NULL; more; more = more->next)
        if (!cJSON_IsNull(more))
            DRAFT_REFUSE(draft, "some of its values are several YAML documents; join them");
    if (cJSON_IsObject(tree)) {
        *VEC_PUSH(draft->arena, &draft->recipe->values) = (struct values_layer){.tree = tree};
    } else if (tree || (text && strchr(text, ':') && *text_trim(draft->arena, text) != '#')) {
        DRAFT_REFUSE(draft, "some of its values are not a map in valid YAML");
        draft_suspect(draft, mention_in_text(draft->focus, text, SIGNS_OF_VALUES));
    }
}

/* The values as far as they are known before the chart is. */
static const cJSON *values_so_far(struct draft *draft)
{
    cJSON *all = json_new_object(draft->arena);

    VEC_EACH (const struct values_layer, layer, &draft->recipe->values)
        if (layer->form != VALUES_IN_CHART && !values_apply(all, layer))
            DRAFT_REFUSE(draft, "Helm cannot parse one of its values");
    return all;
}

static void add_possible_subjects(struct draft *draft, const cJSON *node)
{
    gist_add_word(draft->arena, &draft->recipe->whole->gist, cJSON_GetStringValue(node),
                  TOPIC_NEAR_RBAC);
    for (const cJSON *child = node->child; child; child = child->next)
        add_possible_subjects(draft, child);
}

void draft_finish_chart(struct draft *draft)
{
    struct recipe *recipe = draft->recipe;
    const struct part *local = recipe->source && recipe->source->type == PART_CHART
                                   ? part_load(draft->graph, recipe->source)
                                   : NULL;
    const cJSON *values = values_so_far(draft);

    recipe->method = METHOD_HELM;
    gist_add_tree(draft->arena, draft->focus, &recipe->whole->gist, values,
                  SIGNS_OF_VALUES | (local ? 0 : SIGN_ADDON));
    VEC_EACH (const cJSON *const, edits, &recipe->post_renderers)
        gist_add_tree(draft->arena, draft->focus, &recipe->whole->gist, *edits, SIGNS_OF_VALUES);
    /* A chart that is here has been looked into, so its release's name adds nothing. */
    if (local) {
        recipe->whole->leads_anywhere = local->makes_references;
        /* Its bindings may be for any account that the values or the release name. */
        if (local->makes_bindings) {
            add_possible_subjects(draft, values);
            gist_add_word(draft->arena, &recipe->whole->gist, recipe->release, TOPIC_NEAR_RBAC);
        }
    } else if (!mention_is_of_other_software(draft->focus, recipe->chart.name)) {
        draft_suspect(draft, mention_in_name(draft->focus, recipe->chart.name));
        draft_suspect(draft, mention_in_name(draft->focus, recipe->name));
        draft_suspect(draft, mention_in_name(draft->focus, recipe->release));
    }
}
