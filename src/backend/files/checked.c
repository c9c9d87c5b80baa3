#include "checked.h"

#include "mention.h"

#include "drarbac/workload/recognise.h"

#include <string.h>

static size_t component_count(const struct manifests *manifests, const struct search *search)
{
    return search->components.count ? search->components.count
                                    : manifests->catalog->components.count;
}

static const struct component *component_at(const struct manifests *manifests,
                                            const struct search *search, size_t index)
{
    return search->components.count ? search->components.items[index]
                                    : &manifests->catalog->components.items[index];
}

const struct component *search_component_of(const struct manifests *manifests,
                                            const struct search *search, const cJSON *workload)
{
    const cJSON *containers = object_containers(workload);
    const cJSON *container;

    for (size_t i = 0; i < component_count(manifests, search); i++) {
        const struct component *component = component_at(manifests, search, i);
        cJSON_ArrayForEach (container, containers)
            if (container_runs(component, containers, container))
                return component;
    }
    return NULL;
}

struct account checked_account_of(const cJSON *workload)
{
    const cJSON *pod = json_at(workload, "spec.template.spec");
    return (struct account){object_namespace(workload),
                            text_or(json_string(pod, "serviceAccountName"),
                                    text_or(json_string(pod, "serviceAccount"), "default"))};
}

const struct component *checked_component_of(const struct checked *checked, struct entry *entry)
{
    const cJSON *workload = entry_tree(checked->manifests, entry);
    return workload ? search_component_of(checked->manifests, checked->search, workload) : NULL;
}

static void note_role(struct checked *checked, const struct binding *binding)
{
    struct arena *scratch = checked->arena;
    const char *key =
        store_key_of(scratch, binding->role_kind, binding->namespace, binding->role_name);
    const struct identity *role = map_get(&checked->manifests->index, key);

    map_put(scratch, &checked->role_keys, key, scratch);
    mention_add_name(scratch, &checked->names, binding->role_name);
    for (size_t i = 0; role && i < role->versions.count; i++)
        checked->has_aggregated_role |=
            json_member(entry_tree(checked->manifests, role->versions.items[i]),
                        "aggregationRule") != NULL;
}

static void note_account(struct checked *checked, struct account account)
{
    struct arena *scratch = checked->arena;
    struct bindings bindings =
        rbac_bindings_of(scratch, &checked->manifests->every_binding, account);

    checked->has_subject = true;
    mention_add_name(scratch, &checked->names, account.name);
    for (size_t i = 0; i < bindings.count; i++) {
        mention_add_name(scratch, &checked->names, bindings.items[i]->name);
        note_role(checked, bindings.items[i]);
    }
}

static void note_subjects(struct checked *checked)
{
    struct arena *scratch = checked->arena;

    VEC_EACH (const struct account, account, &checked->manifests->named_accounts)
        note_account(checked, *account);
    VEC_EACH (struct identity *const, identity, &checked->manifests->workloads) {
        VEC_EACH (struct entry *const, entry, &(*identity)->versions) {
            if (!checked_component_of(checked, *entry))
                continue;
            struct account account = checked_account_of((*entry)->tree);
            map_put(scratch, &checked->accounts, account_text(scratch, account), scratch);
            mention_add_name(scratch, &checked->names, object_name((*entry)->tree));
            note_account(checked, account);
        }
    }
}

struct checked checked_find(struct arena *arena, struct manifests *manifests,
                            const struct search *search)
{
    struct checked checked = {.arena = arena, .manifests = manifests, .search = search};
    note_subjects(&checked);
    return checked;
}

bool checked_component_is_in(const struct checked *checked, const char *text)
{
    for (size_t i = 0; i < component_count(checked->manifests, checked->search); i++)
        if (mentions_component(text, component_at(checked->manifests, checked->search, i)))
            return true;
    return false;
}

bool checked_subject_is_in(const struct checked *checked, const char *text)
{
    return mentions_name(text, &checked->names) ||
           (checked->has_subject &&
            (strstr(text, "system:serviceaccounts") || strstr(text, "system:authenticated")));
}

bool checked_is_touched_by(const struct checked *checked, const struct fault *fault)
{
    const char *text = fault->text;
    if (!text)
        return false;
    bool is_rbac = strstr(text, "verbs") || strstr(text, "roleref") || strstr(text, "subjects") ||
                   strstr(text, RBAC_GROUP);
    bool is_workload = strstr(text, "containers");
    /* In a template, every name may be a hole. Then only the path tells what it installs. */
    bool is_template = (is_rbac || is_workload) && strstr(text, "{{");

    return checked_component_is_in(checked, text) ||
           ((is_rbac || is_workload) && checked_subject_is_in(checked, text)) ||
           (is_rbac && checked->has_aggregated_role && strstr(text, "labels")) ||
           (is_template && checked_component_is_in(checked, fault->input->name));
}
