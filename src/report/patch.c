/* The patch alone, as `fix --dry-run` prints it. */
#include "writers.h"

#include "drarbac/base/yaml.h"
#include "drarbac/explain/owner_advice.h"
#include "drarbac/plan/policy.h"
#include "drarbac/rbac/objects.h"

void patch_add_objects(cJSON *list, const struct cluster_report *report)
{
    VEC_EACH (const struct patch, patch, &report->plan.patches)
        VEC_EACH (const struct change, change, &patch->changes)
            cJSON_AddItemToArray(list, must_allocate(cJSON_Duplicate(change->object, true)));
}

const char *patch_as_yaml(struct arena *arena, const struct cluster_report *report,
                          const struct values_files *values, struct error *error)
{
    struct strings documents = {0};

    (void)values;
    (void)error;
    VEC_EACH (const struct patch, patch, &report->plan.patches)
        VEC_EACH (const struct change, change, &patch->changes)
            strings_add(arena, &documents, yaml_print(arena, change->object));
    return strings_join(arena, &documents, "---\n");
}

const char *patch_as_json(struct arena *arena, const struct cluster_report *report,
                          const struct values_files *values, struct error *error)
{
    cJSON *list = json_new_object(arena);

    (void)values;
    (void)error;
    json_add_string(list, "apiVersion", "v1");
    json_add_string(list, "kind", "List");
    patch_add_objects(json_add_array(list, "items"), report);
    return report->plan.patches.count > 0 ? json_pretty(arena, list) : "";
}

/* What the install's own roles lack: all that its patch grants now, and all that it would. */
static struct permissions lacking_in_install(struct arena *arena,
                                             const struct cluster_report *report,
                                             const struct finding *finding)
{
    struct permissions lacking = {0};

    VEC_EACH (const struct permission, permission, &finding->resting_on_patch)
        if (!policy_forbids(*permission))
            permissions_add_once(arena, &lacking, *permission);
    VEC_EACH (const struct patch, patch, &report->plan.patches)
        if (patch->principal == finding->install->principal)
            VEC_EACH (const struct permission, permission, &patch->grants)
                permissions_add_once(arena, &lacking, *permission);
    return lacking;
}

/* Whether it rests on a patch, though the check could not read what that grants. */
static bool has_unread_patch(const struct finding *finding)
{
    return finding->resting_on_patch.count == 0 &&
           diagnostics_find(&finding->diagnostics, DIAGNOSTIC_RESTS_ON_PATCH);
}

/* Sets `rules` to the list that Helm would take from the user's values: that of the last file. */
static bool find_present_rules(const struct values_files *files, const char *key,
                               const cJSON **rules, struct error *error)
{
    VEC_EACH (const struct values_file, file, files) {
        const cJSON *found = json_at(file->values, key);
        if (found && !cJSON_IsArray(found))
            return FAIL(error, "%s:%d: %s must be a list of rules", file->path, yaml_line(found),
                        key);
        if (found)
            *rules = found;
    }
    return true;
}

static void add_rule_once(cJSON *rules, const cJSON *rule)
{
    for (const cJSON *earlier = rules->child; earlier; earlier = earlier->next)
        if (cJSON_Compare(earlier, rule, true))
            return;
    cJSON *copy = must_allocate(cJSON_Duplicate(rule, true));
    /* YAML's `<<` can leave a key twice, and Helm refuses that. */
    for (cJSON *member = cJSON_IsObject(copy) ? copy->child : NULL, *next; member; member = next) {
        next = member->next;
        if (json_member(copy, member->string) != member)
            cJSON_Delete(cJSON_DetachItemViaPointer(copy, member));
    }
    cJSON_AddItemToArray(rules, copy);
}

static const char *values_text(struct arena *arena, const char *key,
                               const struct permissions *lacking, const struct values_files *files,
                               struct error *error)
{
    struct permissions cluster_wide = permissions_in_scope(arena, lacking, NULL);
    struct permissions namespaced = {0};
    struct strings steps = text_split(arena, key, '.');
    cJSON *values = json_new_object(arena);
    cJSON *parent = values;
    cJSON *added = json_add_array(json_new_object(arena), "rules");
    const cJSON *present = NULL;
    const cJSON *rule;
    struct buf text = {0};

    if (!find_present_rules(files, key, &present, error))
        return NULL;
    VEC_EACH (const struct permission, permission, lacking)
        if (permission->namespace)
            *VEC_PUSH(arena, &namespaced) = *permission;
    if (namespaced.count > 0)
        buf_printf(&text,
                   "# %s cannot hold these rules, as it grants in every\n"
                   "# namespace. Keep them in a Role, as the plain patch does:\n# %s\n",
                   text_escape(arena, key),
                   text_escape(arena, permissions_in_prose(arena, &namespaced)));
    if (cluster_wide.count == 0)
        return buf_take(&text, arena);

    for (size_t i = 0; i + 1 < steps.count; i++)
        parent = json_add_object(parent, steps.items[i]);
    cJSON *rules = json_add_array(parent, steps.items[steps.count - 1]);
    rules_add(arena, added, &cluster_wide);
    cJSON_ArrayForEach (rule, present)
        add_rule_once(rules, rule);
    cJSON_ArrayForEach (rule, added)
        add_rule_once(rules, rule);
    buf_printf(
        &text,
        "# A second values file. Give it after your own, and do not paste it into them:\n"
        "#   helm upgrade ... -f values.yaml -f drarbac.yaml\n"
        "# Helm replaces a list whole, so %s\n%s",
        files->count > 0
            ? "this one holds your present rules too."
            : "if yours have rules under this key, print\n# this again with --values values.yaml.",
        yaml_print(arena, values));
    return buf_take(&text, arena);
}

const char *patch_as_helm_values(struct arena *arena, const struct cluster_report *report,
                                 const struct values_files *values, struct error *error)
{
    const struct finding *chosen = NULL;
    struct permissions lacking = {0};

    VEC_EACH (const struct finding, finding, &report->findings) {
        struct permissions its = lacking_in_install(arena, report, finding);
        if (has_unread_patch(finding)) {
            error_set(error, "%s rests on a patch that could not be read",
                      install_text(arena, finding->install));
            error_set_hint(error, "it takes list on the bindings, and get on their roles");
            return NULL;
        }
        if (its.count == 0)
            continue;
        if (chosen && chosen->install->principal != finding->install->principal) {
            error_set(error, "several accounts need rules, and values are for one release");
            error_set_hint(error, "pick one with --component or --service-account");
            return NULL;
        }
        chosen = finding;
        lacking = its;
    }
    if (!chosen)
        return "";

    const char *key = chart_rules_key(arena, &chosen->origin, error);
    if (key)
        return values_text(arena, key, &lacking, values, error);
    error_prefix(error, "there are no Helm values for %s", install_text(arena, chosen->install));
    error_set_hint(error, "leave out -o helm-values: the plain patch survives Helm upgrades");
    return NULL;
}
