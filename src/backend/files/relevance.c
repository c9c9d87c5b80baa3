/* What must be said of the input that was not used, given the components that are checked. */
#include "checked.h"
#include "mention.h"

#include "drarbac/workload/recognise.h"

#include <string.h>

enum { MOST_PLACES_NAMED = 3 };

struct review_of_input {
    struct manifests *manifests;
    struct arena scratch;
    struct checked checked;
    int told[DIAGNOSTIC_ID_COUNT];
    size_t passed_over;
    struct strings places; /* the first of those */
};

static void pass_over(struct review_of_input *review, const struct input *input, int line)
{
    review->passed_over++;
    if (review->places.count < MOST_PLACES_NAMED)
        strings_add(&review->scratch, &review->places,
                    line > 1 ? arena_printf(&review->scratch, "%s:%d", input->name, line)
                             : input->name);
}

static void fail(struct manifests *manifests, const char *message, const char *hint)
{
    if (manifests->failure)
        return;
    struct error *error = arena_alloc(manifests->arena, sizeof *error);
    error_set(error, "%s", message);
    error_set_hint(error, "%s", text_or(hint, FAULT_HINT));
    manifests->failure = error;
}

static void review_faults(struct review_of_input *review)
{
    const struct input *last = NULL;

    VEC_EACH (const struct fault, fault, &review->manifests->faults) {
        if (fault->input->excluded)
            continue;
        if (checked_is_touched_by(&review->checked, fault))
            fail(review->manifests, fault->message, fault->hint);
        /* A file that holds no object at all is one thing, however many items it has. */
        else if (fault->input->objects_seen > 0)
            pass_over(review, fault->input, fault->line);
        else if (fault->input != last)
            pass_over(review, fault->input, 1);
        last = fault->input;
    }
}

/* Says `message` of the entry, unless enough of its sort was said. */
static void tell(struct review_of_input *review, enum diagnostic_id id, const struct entry *entry,
                 const char *message)
{
    struct manifests *manifests = review->manifests;

    if (review->told[id]++ < MOST_TOLD)
        diagnostic_add(manifests->arena, &manifests->diagnostics, id, "%s:%d: %s",
                       entry->input->name, entry->line, message)
            ->location = entry_location(entry);
}

static void review_grant(struct review_of_input *review, const struct entry *entry)
{
    struct arena parsing = {0};
    const cJSON *object = entry_parse(&parsing, entry);
    const cJSON *subjects = json_member(object, "subjects");
    bool bears =
        entry_is_binding(entry)
            ? subjects && checked_subject_is_in(&review->checked, json_compact(&parsing, subjects))
            : map_get(&review->checked.role_keys, entry->key) ||
                  (review->checked.has_aggregated_role && json_at(object, "metadata.labels"));

    if (bears)
        tell(review, DIAGNOSTIC_GRANT_IGNORED, entry,
             arena_printf(&parsing, "%s grants nothing: %s.", entry->key, entry->problem));
    else if (!entry->is_hook)
        pass_over(review, entry->input, entry->line);
    arena_free(&parsing);
}

static void review_patch(struct review_of_input *review, struct entry *entry)
{
    struct arena parsing = {0};
    const cJSON *patch = entry_parse(&parsing, entry);
    const struct identity *target = map_get(&review->manifests->index, entry->key);
    /* A patch often leaves the namespace out. */
    bool has_checked_target = target ? map_get(&review->checked.workload_keys, entry->key) != NULL
                                     : mentions_name(object_name(patch), &review->checked.names);

    if (entry->may_bear &&
        (has_checked_target ||
         (target && patch &&
          search_component_of(review->manifests, review->checked.search, patch))))
        tell(review, DIAGNOSTIC_NOT_RENDERED, entry,
             arena_printf(&parsing,
                          "this is a patch for %s, and may change what it needs. Check the result: "
                          "give its kustomization to -k.",
                          entry->key));
    else if (!target && !has_checked_target &&
             checked_component_is_in(&review->checked, entry->text))
        fail(review->manifests,
             arena_printf(&parsing, "%s:%d: %s: %s", entry->input->name, entry->line, entry->key,
                          entry->problem),
             "if it is a patch, give its kustomization to -k");
    else
        pass_over(review, entry->input, entry->line);
    arena_free(&parsing);
}

static bool has_workload(struct review_of_input *review, const char *kind, const char *namespace,
                         const char *name)
{
    const char *key = store_key(&review->scratch, kind, namespace, name);
    return map_get(&review->manifests->index, key) ||
           map_get(&review->manifests->index, arena_printf(&review->scratch, "other %s", key));
}

static bool is_owned_within(struct review_of_input *review, const cJSON *object)
{
    const char *namespace = object_namespace(object);
    const cJSON *owners = json_array(object, "metadata.ownerReferences");
    const cJSON *owner;

    cJSON_ArrayForEach (owner, owners) {
        const char *kind = text_or(json_string(owner, "kind"), "");
        const char *name = text_or(json_string(owner, "name"), "");
        /* A dump of Deployments and Pods lacks the ReplicaSet between them, NAME-HASH. */
        const char *hash = text_equal(kind, "ReplicaSet") ? strrchr(name, '-') : NULL;
        if (has_workload(review, kind, namespace, name) ||
            (hash && has_workload(review, "Deployment", namespace,
                                  arena_strndup(&review->scratch, name, (size_t)(hash - name)))))
            return true;
    }
    return false;
}

static void review_other_workload(struct review_of_input *review, struct entry *entry)
{
    struct arena *scratch = &review->scratch;
    const struct accounts *named = &review->manifests->named_accounts;
    const struct component *component = checked_component_of(&review->checked, entry);

    if (!component || is_owned_within(review, entry->tree))
        return;
    struct account account = workload_account(entry->tree);
    const char *id = account_text(scratch, account);
    /* Its account is then either left out, or judged as one with no workload. */
    if (named->count > 0 &&
        !(accounts_have(named, account) && map_get(&review->checked.accounts, id)))
        pass_over(review, entry->input, entry->line);
    else
        tell(review, DIAGNOSTIC_UNREAD_INPUT, entry,
             arena_printf(scratch,
                          "%s %s/%s has a container of %s, but only a Deployment, StatefulSet, "
                          "DaemonSet or CronJob can "
                          "be judged. To judge its account, add --service-account %s --component "
                          "%s --target-version VERSION.",
                          json_string(entry->tree, "kind"), account.namespace,
                          object_name(entry->tree), component->name, text_shell_quote(scratch, id),
                          component->name));
}

static bool has_rbac(const struct manifests *manifests)
{
    VEC_EACH (struct entry *const, entry, &manifests->set_aside)
        if (entry_is_binding(*entry))
            return true;
    return manifests->roles.count + manifests->bindings.count > 0;
}

static void sum_up(struct review_of_input *review)
{
    struct manifests *manifests = review->manifests;
    size_t unnamed = review->passed_over - review->places.count;

    if (review->checked.has_subject && !has_rbac(manifests))
        diagnostic_add(manifests->arena, &manifests->diagnostics, DIAGNOSTIC_NO_RBAC,
                       "The files hold no role and no binding, so they do not show what is "
                       "granted. Add the files that hold them, or check the cluster.");
    if (unnamed > 0)
        strings_add(&review->scratch, &review->places,
                    arena_printf(&review->scratch, "%zu more", unnamed));
    if (review->passed_over > 0)
        diagnostic_add(manifests->arena, &manifests->diagnostics, DIAGNOSTIC_PASSED_OVER,
                       "Passed over, as no usable manifest and of no bearing on this check: %s.",
                       strings_in_prose(&review->scratch, &review->places));
}

void relevance_review(struct manifests *manifests, const struct search *search)
{
    struct review_of_input review = {.manifests = manifests};

    review.checked = checked_find(&review.scratch, manifests, search);
    review_faults(&review);
    VEC_EACH (struct entry *const, entry, &manifests->set_aside) {
        if (entry_is_workload(*entry))
            review_patch(&review, *entry);
        else
            review_grant(&review, *entry);
    }
    VEC_EACH (struct identity *const, identity, &manifests->others)
        VEC_EACH (struct entry *const, entry, &(*identity)->versions)
            if ((*entry)->type == ENTRY_OTHER_WORKLOAD)
                review_other_workload(&review, *entry);
    sum_up(&review);
    arena_free(&review.scratch);
}
