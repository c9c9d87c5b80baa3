#include "drarbac/needs/node_groups.h"

#include "drarbac/needs/identity.h"

#include <stdlib.h>
#include <string.h>

#define MAX_SIZE_ANNOTATION "/cluster-api-autoscaler-node-group-max-size"
#define CLUSTER_NAME_LABEL "cluster.x-k8s.io/cluster-name"

struct kind_search {
    struct node_group_search *search;
    struct object_listing listing;
};

struct node_group_search {
    struct arena *arena;
    const char *max_size_key;
    VEC(struct value_list) filters; /* the pairs of each discovery flag; any one admits a group */
    VEC(struct kind_search *) kinds;
    struct node_groups found;
    struct strings empty_templates;
};

static bool passes_pair(struct arena *arena, const cJSON *object, struct value pair)
{
    struct strings sides = text_split(arena, pair.text, '=');
    const char *key = sides.items[0];
    const char *value = sides.items[sides.count - 1];

    if (sides.count != 2 || value_unseen(pair))
        return true;
    if (text_equal(key, "namespace"))
        return !*value || text_equal(object_namespace(object), value);
    if (text_equal(key, "clusterName"))
        return !*value || text_equal(text_or(json_string(object, "spec.clusterName"),
                                             object_label(object, CLUSTER_NAME_LABEL)),
                                     value);
    return text_equal(object_label(object, key), value);
}

static bool is_discovered(const struct node_group_search *search, const cJSON *object)
{
    struct arena scratch = {0};
    bool admitted = search->filters.count == 0;

    VEC_EACH (const struct value_list, filter, &search->filters) {
        bool passes = true;
        VEC_EACH (const struct value, pair, filter)
            passes = passes && passes_pair(&scratch, object, *pair);
        admitted = admitted || passes;
    }
    arena_free(&scratch);
    return admitted;
}

/* A MachineDeployment copies its annotations to its MachineSets, and is scaled in their place. */
static bool is_owned_by_deployment(const cJSON *object)
{
    const cJSON *owners = json_array(object, "metadata.ownerReferences");
    const cJSON *owner;
    cJSON_ArrayForEach (owner, owners)
        if (text_equal(json_string(owner, "kind"), "MachineDeployment"))
            return true;
    return false;
}

/* The provider does not ask discovery: it takes the kind in lower case, and adds an "s". */
static struct resource template_of(struct arena *arena, const cJSON *object)
{
    const cJSON *reference = json_at(object, "spec.template.spec.infrastructureRef");
    const char *kind = json_string(reference, "kind");
    struct strings version =
        text_split(arena, text_or(json_string(reference, "apiVersion"), ""), '/');
    const char *group =
        text_or(json_string(reference, "apiGroup"), version.count > 1 ? version.items[0] : "");

    return (struct resource){
        arena_strdup(arena, group),
        text_is_empty(kind) ? NULL : arena_printf(arena, "%ss", text_lower(arena, kind)), ""};
}

static bool has_placeholder(struct arena *arena, const char *text)
{
    return value_unseen(value_mark_placeholders(arena, value_known(text))) != NULL;
}

static void visit(void *context, const cJSON *object)
{
    const struct kind_search *kind = context;
    struct node_group_search *search = kind->search;
    struct arena *arena = search->arena;
    const char *max_size = object_annotation(object, search->max_size_key);
    const cJSON *replicas = json_at(object, "spec.replicas");
    bool is_group = max_size && !text_equal(max_size, "0") && !is_owned_by_deployment(object);
    /* It asks whether an object can scale from zero before it asks whether that is its to scale. */
    bool is_empty = cJSON_IsNumber(replicas) && replicas->valuedouble < 1;

    if (!(is_group || is_empty) || !object_name(object) || !object_namespace(object) ||
        !is_discovered(search, object))
        return;

    struct resource template = template_of(arena, object);
    if (has_placeholder(arena, template.group) || has_placeholder(arena, template.name)) {
        search->found.problem = "a placeholder stands for the kind of a machine template";
        template.name = NULL;
    }
    if (is_empty && template.name)
        strings_add_once(arena, &search->empty_templates, resource_text(arena, template));
    if (is_group)
        *VEC_PUSH(arena, &search->found.groups) = (struct node_group){
            kind->listing.resource.name, arena_strdup(arena, object_namespace(object)),
            arena_strdup(arena, object_name(object)), template};
}

const struct machine_api *node_groups_api(struct arena *arena, const struct program *program)
{
    VEC_EACH (const struct need, need, &program->component->needs) {
        if (need->per != PER_NODE_GROUP || need->resources.count == 0)
            continue;
        struct parameter_value group =
            program_parameter(arena, program, need->resources.items[0].group);
        VEC_EACH (const struct machine_api, api, &program->component->machine_apis)
            if (text_equal(api->name, group.text))
                return api;
        break;
    }
    return NULL;
}

bool node_groups_lack(struct arena *arena, const struct program *program, struct resource resource)
{
    const struct machine_api *api = node_groups_api(arena, program);

    /* A cluster's own list of APIs knows better than the catalog. */
    return api && text_equal(api->name, resource.group) &&
           !strings_have(&api->kinds, resource.name) &&
           (program->discovery->assumed ||
            discovery_serves(program->discovery, resource, NULL) != SERVING_YES);
}

static const struct need *active_need(struct arena *arena, const struct program *program,
                                      const struct switch_states *states)
{
    const struct switch_state *open;
    VEC_EACH (const struct need, need, &program->component->needs)
        if (need->per == PER_NODE_GROUP && need_applies(need, program_release(program)) &&
            switch_states_decide(states, need, &open) != STATE_OFF &&
            !identity_set_by(arena, program, states,
                             component_side(program->component, need->side)))
            return need;
    return NULL;
}

struct node_group_search *node_group_search_start(struct arena *arena,
                                                  const struct program *program,
                                                  const struct switch_states *states,
                                                  struct object_listings *listings)
{
    const struct need *need = active_need(arena, program, states);
    if (!need || need->resources.count == 0)
        return NULL;

    struct node_group_search *search = arena_alloc(arena, sizeof *search);
    const char *group = program_parameter(arena, program, need->resources.items[0].group).text;
    search->arena = arena;
    if (!group) {
        search->found.problem = "their API group is not known";
        return search;
    }
    search->max_size_key = arena_printf(arena, "%s" MAX_SIZE_ANNOTATION, group);
    VEC_EACH (const struct flag, flag, &program->launch->flags)
        if (flag->name && flag->value.text &&
            text_equal(flag->name, program->component->node_groups_flag))
            *VEC_PUSH(arena, &search->filters) = parameter_pairs(arena, flag->value);
    VEC_EACH (const struct resource, resource, &need->resources) {
        if (node_groups_lack(arena, program, (struct resource){group, resource->name, ""}))
            continue;
        struct kind_search *kind = *VEC_PUSH(arena, &search->kinds) =
            arena_alloc(arena, sizeof *kind);
        *kind = (struct kind_search){
            search,
            {.resource = {group, resource->name, ""},
             .namespace = program_parameter(arena, program, need->namespace).text,
             .visit = visit,
             .context = kind}};
        *VEC_PUSH(arena, listings) = &kind->listing;
    }
    return search;
}

static int compare_groups(const void *left_pointer, const void *right_pointer)
{
    const struct node_group *left = left_pointer;
    const struct node_group *right = right_pointer;
    int order = strcmp(left->resource, right->resource);

    order = order ? order : strcmp(left->namespace, right->namespace);
    return order ? order : strcmp(left->name, right->name);
}

struct node_groups node_group_search_finish(struct node_group_search *search)
{
    if (!search)
        return (struct node_groups){0};

    struct node_groups result = {.problem = search->found.problem};
    for (size_t i = 0; i < search->kinds.count; i++) {
        const struct object_listing *listing = &search->kinds.items[i]->listing;
        if (listing_failed(listing))
            result.problem = text_or(result.problem, listing->problem);
    }
    if (search->found.groups.count > 1)
        qsort(search->found.groups.items, search->found.groups.count, sizeof(struct node_group),
              compare_groups);
    VEC_EACH (const struct node_group, group, &search->found.groups)
        if (group == search->found.groups.items || compare_groups(group, group - 1) != 0)
            *VEC_PUSH(search->arena, &result.groups) = *group;
    strings_sort(&search->empty_templates);
    VEC_EACH (const char *const, name, &search->empty_templates)
        *VEC_PUSH(search->arena, &result.empty_templates) = resource_parse(search->arena, *name);
    return result;
}
