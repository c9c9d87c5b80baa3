#include "checked.h"

#include "mention.h"

#include "drarbac/workload/recognise.h"

#include <string.h>

bool search_covers(const struct search *search, const struct component *component)
{
    for (size_t i = 0; i < search->components.count; i++)
        if (search->components.items[i] == component)
            return true;
    return search->components.count == 0;
}

static bool may_run(const struct component *component, const cJSON *workload)
{
    const cJSON *containers = object_containers(workload);
    const cJSON *container;

    cJSON_ArrayForEach (container, containers)
        if (container_runs(component, containers, container))
            return !workload_is_excluded(component, workload);
    return workload_suspect(component, workload) != NULL;
}

const struct component *search_component_of(const struct manifests *manifests,
                                            const struct search *search, const cJSON *workload)
{
    /* A named account is checked whichever component runs as it. */
    bool is_named = accounts_have(&manifests->named_accounts, workload_account(workload));

    VEC_EACH (const struct component, component, &manifests->catalog->components)
        if ((is_named || search_covers(search, component)) && may_run(component, workload))
            return component;
    return NULL;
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

    if (map_get(&checked->role_keys, key))
        return;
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
            struct account account = workload_account((*entry)->tree);
            const char *id = account_text(scratch, account);
            if (!map_get(&checked->accounts, id))
                note_account(checked, account);
            map_put(scratch, &checked->accounts, id, scratch);
            map_put(scratch, &checked->workload_keys, (*entry)->key, scratch);
            mention_add_name(scratch, &checked->names, object_name((*entry)->tree));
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
    VEC_EACH (const struct component, component, &checked->manifests->catalog->components)
        if (search_covers(checked->search, component) && mentions_component(text, component))
            return true;
    return false;
}

bool checked_subject_is_in(const struct checked *checked, const char *text)
{
    return mentions_name(text, &checked->names) ||
           (checked->has_subject &&
            (strstr(text, "system:serviceaccounts") || strstr(text, "system:authenticated")));
}

/* Whether every apiVersion in it is a component's own, as in a template of NodePools. */
static bool holds_only_custom_resources(const struct checked *checked, const char *text)
{
    const char *at = strstr(text, "apiversion");
    bool is_own = at != NULL;

    for (; at && is_own; at = strstr(at, "apiversion")) {
        at += strlen("apiversion");
        at += strspn(at, "\"': ");
        is_own = false;
        VEC_EACH (const struct component, component, &checked->manifests->catalog->components)
            is_own |= text_starts_with(at, component->name) && at[strlen(component->name)] == '.';
    }
    return is_own;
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

    if (!is_rbac && !is_workload && holds_only_custom_resources(checked, text))
        return false;
    return checked_component_is_in(checked, text) ||
           ((is_rbac || is_workload) && checked_subject_is_in(checked, text)) ||
           (is_rbac && checked->has_aggregated_role && strstr(text, "labels")) ||
           (is_template && checked_component_is_in(checked, fault->input->name));
}
