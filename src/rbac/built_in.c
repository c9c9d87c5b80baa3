#include "drarbac/rbac/built_in.h"

struct version built_in_release(const struct built_in *built_in, struct version kubernetes)
{
    if (!kubernetes.known || version_compare(kubernetes, built_in->newest) > 0)
        return built_in->newest;
    return version_compare(kubernetes, built_in->oldest) < 0 ? built_in->oldest
                                                             : version_series(kubernetes);
}

static void add_rules(struct arena *arena, const struct built_in_rule *known, struct role *role)
{
    VEC_EACH (const struct resource, resource, &known->resources) {
        struct rule *rule = VEC_PUSH(arena, &role->rules);
        strings_add(arena, &rule->groups, resource->group);
        strings_add(arena, &rule->resources,
                    *resource->subresource
                        ? arena_printf(arena, "%s/%s", resource->name, resource->subresource)
                        : resource->name);
        rule->verbs = known->verbs;
        if (known->resource_name)
            strings_add(arena, &rule->names, known->resource_name);
    }
}

struct version built_in_first_allows(struct arena *arena, const struct built_in *built_in,
                                     const char *role_name, struct permission permission)
{
    VEC_EACH (const struct built_in_role, known, &built_in->roles) {
        if (known->namespace || !text_equal(known->name, role_name))
            continue;
        VEC_EACH (const struct built_in_rule, rule, &known->rules) {
            struct role alone = {0};
            add_rules(arena, rule, &alone);
            if (rule->from.known && role_allows(&alone, permission))
                return rule->from;
        }
    }
    return (struct version){0};
}

static void add_aggregation_label(struct arena *arena, cJSON *labels, const char *whole)
{
    json_add_string(labels, arena_printf(arena, "rbac.authorization.k8s.io/aggregate-to-%s", whole),
                    "true");
}

static void describe_aggregation(struct arena *arena, const struct built_in_role *known,
                                 struct role *role)
{
    cJSON *parent = json_new_object(arena);
    cJSON *labels = json_add_object(parent, "labels");

    json_add_string(labels, "kubernetes.io/bootstrapping", "rbac-defaults");
    role->labels = labels;
    if (known->part_of) {
        add_aggregation_label(arena, labels, known->part_of);
        role->incomplete = arena_printf(arena, "ClusterRole %s is not in the files", known->name);
    }
    if (known->aggregates) {
        cJSON *selectors = json_add_array(parent, "selectors");
        add_aggregation_label(arena,
                              json_add_object(json_add_object(selectors, NULL), "matchLabels"),
                              known->aggregates);
        role->selectors = selectors;
        role->incomplete = arena_printf(
            arena, "ClusterRole %s aggregates roles that are not in the files", known->name);
    }
}

static void add_role(struct arena *arena, struct rbac *rbac, struct version release,
                     const struct built_in_role *known)
{
    struct role role = {.kind = known->namespace ? KIND_ROLE : KIND_CLUSTER_ROLE,
                        .name = known->name,
                        .assumed = known->name};
    if (rbac_role_named(rbac, role.kind, known->namespace, known->name))
        return;

    struct role *gated = arena_alloc(arena, sizeof *gated);
    VEC_EACH (const struct built_in_rule, rule, &known->rules) {
        bool is_only_gated = rule->gated_from.known && !rule->from.known;
        if (!is_only_gated && version_within(release, rule->from, rule->until))
            add_rules(arena, rule, &role);
        else if (rule->gated_from.known && version_within(release, rule->gated_from, rule->until))
            add_rules(arena, rule, gated);
    }
    if (gated->rules.count > 0) {
        gated->incomplete =
            arena_printf(arena,
                         "ClusterRole %s is not in the files, and in Kubernetes %s it grants "
                         "this only if the API server has a feature gate on",
                         known->name, version_text(arena, release));
        role.gated = gated;
    }
    if (role.kind == KIND_CLUSTER_ROLE)
        describe_aggregation(arena, known, &role);
    rbac_add_role(arena, rbac, known->namespace, role);
}

static void add_binding(struct arena *arena, struct rbac *rbac,
                        const struct built_in_binding *known)
{
    const char *namespace = known->namespace;
    const char *name = known->name;

    for (size_t i = 0; i < rbac->bindings.count; i++)
        if (text_equal(rbac->bindings.items[i]->name, name) &&
            text_equal(rbac->bindings.items[i]->namespace, namespace))
            return;

    struct binding *binding = arena_alloc(arena, sizeof *binding);
    *binding = (struct binding){.kind = namespace ? KIND_ROLE_BINDING : KIND_CLUSTER_ROLE_BINDING,
                                .namespace = namespace,
                                .name = name,
                                .role_kind = namespace ? KIND_ROLE : KIND_CLUSTER_ROLE,
                                .role_name = name};
    *VEC_PUSH(arena, &binding->subjects) =
        known->group ? (struct subject){"Group", "", known->group}
                     : (struct subject){"ServiceAccount", namespace, known->service_account};
    *VEC_PUSH(arena, &rbac->built_in_bindings) = binding;
}

void built_in_add(struct arena *arena, const struct built_in *built_in, struct rbac *rbac)
{
    VEC_EACH (const struct built_in_role, role, &built_in->roles)
        add_role(arena, rbac, built_in_release(built_in, rbac->kubernetes), role);
    VEC_EACH (const struct built_in_binding, binding, &built_in->bindings)
        add_binding(arena, rbac, binding);
}
