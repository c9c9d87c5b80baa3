/* The RBAC of the files. A role becomes a tree only when a question leads to it. */
#include "store.h"

#include "drarbac/base/interrupt.h"
#include "drarbac/rbac/evaluator.h"

#include <string.h>

/* A rule names every pair of its groups and resources. With many of both, that is not linear. */
enum { MOST_PAIRED = 32 };

/* What is learnt in one pass over all roles. */
struct survey {
    struct manifests *manifests;
    struct arena arena;
    struct map named;         /* "GROUP RESOURCE" */
    struct map selected_keys; /* the label keys that aggregated roles select by */
    bool selects_unlabelled;  /* a selector may match a role that has none of them */
};

static void add_named(struct survey *survey, struct arena *scratch, const char *group,
                      const char *path)
{
    struct arena *arena = survey->manifests->arena;
    const char *key = arena_printf(scratch, "%s %s", group, path);
    size_t length = strcspn(path, "/");

    if (map_get(&survey->named, key))
        return;
    map_put(&survey->arena, &survey->named, arena_strdup(&survey->arena, key), survey);
    *VEC_PUSH(arena, &survey->manifests->discovery.named) =
        (struct resource){arena_strdup(arena, group), arena_strndup(arena, path, length),
                          arena_strdup(arena, path + length + (path[length] == '/'))};
}

static void survey_rule(struct survey *survey, struct arena *scratch, const struct rule *rule)
{
    size_t count = rule->resources.count;

    if (rule->groups.count > MOST_PAIRED && count > MOST_PAIRED) {
        count = MOST_PAIRED;
        survey->manifests->discovery.problem = "a rule names too many groups and resources at once";
    }
    VEC_EACH (const char *const, group, &rule->groups)
        for (size_t i = 0; i < count; i++)
            add_named(survey, scratch, *group, rule->resources.items[i]);
}

static void survey_role(struct survey *survey, const struct entry *entry)
{
    struct arena scratch = {0};
    const struct role role = role_parse(&scratch, entry->kind, entry_parse(&scratch, entry));
    const cJSON *selectors = json_array(role.object, "aggregationRule.clusterRoleSelectors");
    const cJSON *selector;

    VEC_EACH (const struct rule, rule, &role.rules)
        survey_rule(survey, &scratch, rule);
    cJSON_ArrayForEach (selector, selectors) {
        const cJSON *labels = json_member(selector, "matchLabels");
        if (labels && labels->child)
            map_put(&survey->arena, &survey->selected_keys,
                    arena_strdup(&survey->arena, labels->child->string), survey);
        else
            survey->selects_unlabelled = true;
    }
    arena_free(&scratch);
}

static bool may_be_gathered(const struct survey *survey, const struct entry *entry)
{
    struct arena scratch = {0};
    const cJSON *labels = json_at(entry_parse(&scratch, entry), "metadata.labels");
    const cJSON *label;
    bool may = survey->selects_unlabelled;

    cJSON_ArrayForEach (label, labels)
        may = may || map_get(&survey->selected_keys, label->string);
    arena_free(&scratch);
    return may;
}

static void parse_binding(struct manifests *manifests, struct entry *entry)
{
    struct arena scratch = {0};
    const cJSON *object = entry_parse(&scratch, entry);
    struct binding binding =
        binding_parse(manifests->arena, entry->kind, object_namespace(object), object);
    const struct bindings *all = &manifests->every_binding.bindings;

    binding.location = entry_location(entry);
    rbac_add_binding(manifests->arena, &manifests->every_binding, binding);
    entry->binding = all->items[all->count - 1];
    arena_free(&scratch);
}

void grants_prepare(struct manifests *manifests)
{
    struct survey survey = {.manifests = manifests};

    VEC_EACH (struct identity *const, identity, &manifests->bindings)
        VEC_EACH (struct entry *const, entry, &(*identity)->versions)
            if (!interrupt_signal())
                parse_binding(manifests, *entry);
    VEC_EACH (struct identity *const, identity, &manifests->roles)
        VEC_EACH (struct entry *const, entry, &(*identity)->versions)
            if (!interrupt_signal())
                survey_role(&survey, *entry);
    VEC_EACH (struct identity *const, identity, &manifests->others) {
        const struct entry *entry = identity_peek(*identity);
        if (entry->type == ENTRY_DEFINITION)
            add_named(&survey, &survey.arena, entry->resource->group, entry->resource->name);
    }
    bool has_aggregation = survey.selects_unlabelled || survey.selected_keys.count > 0;
    VEC_EACH (struct identity *const, identity, &manifests->roles)
        VEC_EACH (struct entry *const, entry, &(*identity)->versions)
            if (has_aggregation && !interrupt_signal() && (*entry)->kind == KIND_CLUSTER_ROLE &&
                may_be_gathered(&survey, *entry))
                map_put(manifests->arena, &manifests->parts, (*entry)->key, *identity);
    arena_free(&survey.arena);
}

/* Some bindings with their roles, in the versions that are in force. */
struct selection {
    struct manifests *manifests;
    struct arena *arena;
    bool decides; /* a verdict rests on it */
    struct map added;
    bool has_aggregated_role;
    struct rbac rbac;
};

/* The version in force, or NULL if there is none or it was taken before. */
static struct entry *take(struct selection *selection, const char *key)
{
    struct identity *identity = map_get(&selection->manifests->index, key);

    if (!identity || map_get(&selection->added, key))
        return NULL;
    map_put(selection->arena, &selection->added, identity_peek(identity)->key, identity);
    return selection->decides ? identity_consult(selection->manifests, identity)
                              : identity_peek(identity);
}

static void select_role(struct selection *selection, const char *key)
{
    struct entry *entry = take(selection, key);
    if (!entry)
        return;
    const cJSON *object = entry_tree(selection->manifests, entry);
    if (entry->problem) {
        cJSON *empty = json_new_object(selection->arena);
        cJSON *metadata = json_add_object(empty, "metadata");
        json_add_string(metadata, "name", object_name(object));
        json_add_string(metadata, "namespace", object_namespace(object));
        object = empty;
    }
    struct role role = role_parse(selection->arena, entry->kind, object);
    role.location = entry_location(entry);
    rbac_add_role(selection->arena, &selection->rbac, object_namespace(object), role);
    selection->has_aggregated_role |= json_member(object, "aggregationRule") != NULL;
}

static void select_binding(struct selection *selection, const struct binding *version)
{
    struct arena *arena = selection->arena;
    const struct entry *entry =
        take(selection, store_key_of(arena, version->kind, version->namespace, version->name));
    if (!entry || entry->problem)
        return;
    const struct binding *binding = entry->binding;
    rbac_add_binding(arena, &selection->rbac, *binding);
    select_role(selection,
                store_key_of(arena, binding->role_kind, binding->namespace, binding->role_name));
}

static struct selection *selection_new(struct manifests *manifests, struct arena *arena,
                                       bool decides)
{
    struct selection *selection = arena_alloc(arena, sizeof *selection);
    *selection = (struct selection){.manifests = manifests,
                                    .arena = arena,
                                    .decides = decides,
                                    .rbac.kubernetes = manifests->kubernetes};
    return selection;
}

static void select_parts(struct selection *selection)
{
    const struct manifests *manifests = selection->manifests;

    VEC_EACH (struct identity *const, identity, &manifests->roles)
        if (map_get(&manifests->parts, identity_peek(*identity)->key))
            select_role(selection, identity_peek(*identity)->key);
}

static const struct rbac *selection_finish(struct selection *selection)
{
    if (selection->has_aggregated_role)
        select_parts(selection);
    evaluator_prepare(selection->arena, &selection->rbac, &selection->manifests->catalog->built_in);
    return &selection->rbac;
}

void store_grants_ask(void *self, struct review *const *reviews, size_t count)
{
    struct manifests *manifests = self;
    struct arena *arena = manifests->results;
    struct selection *selection = selection_new(manifests, arena, true);

    for (size_t i = 0; i < count; i++) {
        struct bindings own =
            rbac_bindings_of(arena, &manifests->every_binding, reviews[i]->account);
        for (size_t j = 0; j < own.count; j++)
            select_binding(selection, own.items[j]);
    }
    const struct rbac *rbac = selection_finish(selection);
    for (size_t i = 0; i < count; i++)
        evaluator_answer(arena, rbac, reviews[i]);
}

const struct rbac *store_grants_read(void *self, bool (*wanted)(void *, const struct binding *),
                               void *context)
{
    struct manifests *manifests = self;
    struct selection *selection = selection_new(manifests, manifests->results, false);

    VEC_EACH (struct identity *const, identity, &manifests->bindings) {
        const struct binding *binding = identity_peek(*identity)->binding;
        if (!wanted || wanted(context, binding))
            select_binding(selection, binding);
    }
    return selection_finish(selection);
}
