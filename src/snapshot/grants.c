#include "grants.h"

#include "admission.h"

#include "drarbac/base/interrupt.h"
#include "drarbac/rbac/evaluator.h"

#include <string.h>

enum {
    /* A rule names every pair of its groups and resources. With many of both, that is not linear.
     */
    MOST_PAIRED = 32,
    MOST_WARNINGS = 10,
};

/* Both kinds of role, or both kinds of binding, which stand side by side. */
static struct entries entries_of(const struct snapshot *snapshot, enum kind namespaced,
                                 enum kind cluster_wide)
{
    struct entries entries = store_range(snapshot, DOCUMENT_OBJECT, namespaced);
    entries.count += store_range(snapshot, DOCUMENT_OBJECT, cluster_wide).count;
    return entries;
}

static struct entries bindings_of(const struct snapshot *snapshot)
{
    return entries_of(snapshot, KIND_ROLE_BINDING, KIND_CLUSTER_ROLE_BINDING);
}

struct survey {
    struct snapshot *snapshot;
    struct arena arena;
    struct map named; /* "GROUP RESOURCE" */
};

static void add_named(struct survey *survey, struct arena *scratch, const char *group,
                      const char *path)
{
    struct arena *arena = survey->snapshot->arena;
    const char *key = arena_printf(scratch, "%s %s", group, path);
    size_t length = strcspn(path, "/");

    if (map_get(&survey->named, key))
        return;
    map_put(&survey->arena, &survey->named, arena_strdup(&survey->arena, key), survey);
    *VEC_PUSH(arena, &survey->snapshot->discovery.named) =
        (struct resource){arena_strdup(arena, group), arena_strndup(arena, path, length),
                          arena_strdup(arena, path + length + (path[length] == '/'))};
}

static void survey_role(struct survey *survey, const struct document *document)
{
    struct arena scratch = {0};
    const struct role role =
        role_parse(&scratch, document->kind, document_tree(&scratch, document));

    VEC_EACH (const struct rule, rule, &role.rules) {
        size_t count = rule->resources.count;
        if (rule->groups.count > MOST_PAIRED && count > MOST_PAIRED) {
            count = MOST_PAIRED;
            survey->snapshot->discovery.problem =
                "a rule names too many groups and resources at once";
        }
        VEC_EACH (const char *const, group, &rule->groups)
            for (size_t i = 0; i < count; i++)
                add_named(survey, &scratch, *group, rule->resources.items[i]);
    }
    arena_free(&scratch);
}

void grants_survey(struct snapshot *snapshot)
{
    const struct entries roles = entries_of(snapshot, KIND_ROLE, KIND_CLUSTER_ROLE);
    const struct entries definitions = store_range(snapshot, DOCUMENT_DEFINITION, 0);
    struct survey survey = {.snapshot = snapshot};

    for (size_t i = 0; i < roles.count && !interrupt_signal(); i++)
        survey_role(&survey, roles.items[i].document);
    VEC_EACH (const struct entry, entry, &definitions)
        add_named(&survey, &survey.arena, entry->document->group, entry->document->name);
    arena_free(&survey.arena);
}

/* Some bindings with their roles, in the versions that are in force. */
struct choosing {
    struct snapshot *snapshot;
    struct arena *arena;
    bool decides; /* a verdict rests on it */
    struct map taken;
    struct map selected_keys; /* the label keys that aggregated roles select by */
    bool selects_unlabelled;  /* a selector may match a role that has none of them */
    struct rbac rbac;
};

static void warn_of_void(struct snapshot *snapshot, const struct entry *entry, const char *why)
{
    const struct location place = entry->document->location;
    size_t before = snapshot->diagnostics.count;

    if (snapshot->grants_ignored < MOST_WARNINGS)
        diagnostic_add(snapshot->arena, &snapshot->diagnostics, DIAGNOSTIC_GRANT_IGNORED,
                       "%s:%d: %s grants nothing: %s.", place.file, place.line,
                       entry_title(snapshot->results, entry), why)
            ->location = place;
    snapshot->grants_ignored += snapshot->diagnostics.count - before;
}

/* Notes that a verdict rests on the entry, and tells whether it will be in the cluster. */
static bool take(struct choosing *choosing, const struct entry *entry, const cJSON *object)
{
    struct snapshot *snapshot = choosing->snapshot;
    const struct location place = entry->document->location;
    const char *why = entry_void(choosing->arena, entry);

    if (!choosing->decides)
        return !why;
    interest_add(snapshot->arena, &snapshot->asked, entry->document->name, TOPIC_RBAC);
    if (why)
        warn_of_void(snapshot, entry, why);
    else if (admission_is_never_updated(object, entry->batch))
        diagnostic_add(
            snapshot->arena, &snapshot->diagnostics, DIAGNOSTIC_NOT_RENDERED,
            "%s:%d: Flux creates %s and never updates it, so the cluster may have an older one.",
            place.file, place.line, entry_title(choosing->arena, entry))
            ->partial = "a role that is never updated";
    VEC_EACH (const struct entry, other, &snapshot->displaced)
        if (other->document->kind == entry->document->kind &&
            text_equal(other->namespace, entry->namespace) &&
            text_equal(other->document->name, entry->document->name))
            warn_of_void(snapshot, other, entry_void(choosing->arena, other));
    return !why;
}

static void note_selectors(struct choosing *choosing, const cJSON *role)
{
    const cJSON *selectors = json_array(role, "aggregationRule.clusterRoleSelectors");
    const cJSON *selector;

    cJSON_ArrayForEach (selector, selectors) {
        const cJSON *labels = json_member(selector, "matchLabels");
        const cJSON *expressions = json_array(selector, "matchExpressions");
        const char *key = labels && labels->child ? labels->child->string : NULL;
        if (key)
            map_put(choosing->arena, &choosing->selected_keys, key, choosing);
        choosing->selects_unlabelled |= !key;
        interest_add(choosing->snapshot->arena, &choosing->snapshot->asked,
                     text_or(key, json_string(expressions ? expressions->child : NULL, "key")),
                     TOPIC_LABEL);
    }
}

static void choose_role(struct choosing *choosing, const struct entry *first)
{
    struct arena *arena = choosing->arena;
    const char *title = entry_title(arena, first);

    if (map_get(&choosing->taken, title))
        return;
    map_put(arena, &choosing->taken, title, choosing);
    const struct entry *entry =
        choosing->decides ? store_consult(choosing->snapshot, first) : first;
    cJSON *object = entry_object(arena, entry);
    /* A role that grants nothing gives a clearer answer than one that is not seen. */
    if (!take(choosing, entry, object)) {
        json_remove(object, "rules");
        json_remove(object, "aggregationRule");
    }
    struct role role = role_parse(arena, entry->document->kind, object);
    role.location = entry->document->location;
    rbac_add_role(arena, &choosing->rbac, entry->namespace, role);
    note_selectors(choosing, object);
}

static void choose_binding(struct choosing *choosing, const struct entry *entry)
{
    struct snapshot *snapshot = choosing->snapshot;
    struct arena scratch = {0};
    const cJSON *object = entry_object(&scratch, entry);

    if (take(choosing, entry, object)) {
        struct binding binding =
            binding_parse(choosing->arena, entry->document->kind, entry->namespace, object);
        const struct entry *role =
            store_find(snapshot, binding.role_kind, binding.namespace, binding.role_name);
        binding.location = entry->document->location;
        rbac_add_binding(choosing->arena, &choosing->rbac, binding);
        if (choosing->decides)
            interest_add(snapshot->arena, &snapshot->asked, binding.role_name, TOPIC_RBAC);
        if (role)
            choose_role(choosing, role);
    }
    arena_free(&scratch);
}

static bool may_be_gathered(const struct choosing *choosing, const struct entry *first)
{
    bool may = choosing->selects_unlabelled;

    for (const struct entry *entry = first; !may && entry < first + first->versions; entry++) {
        struct arena scratch = {0};
        const cJSON *labels = json_at(document_tree(&scratch, entry->document), "metadata.labels");
        const cJSON *label;
        cJSON_ArrayForEach (label, labels)
            may = may || map_get(&choosing->selected_keys, text_or(label->string, ""));
        arena_free(&scratch);
    }
    return may;
}

static const struct rbac *choosing_finish(struct choosing *choosing)
{
    const struct snapshot *snapshot = choosing->snapshot;
    const struct entries roles = store_range(snapshot, DOCUMENT_OBJECT, KIND_CLUSTER_ROLE);
    bool aggregates = choosing->selects_unlabelled || choosing->selected_keys.count > 0;

    /* A gathered role may gather others in its turn. */
    for (size_t i = 0; aggregates && i < roles.count; i++)
        if (strstr(roles.items[i].document->text, "\"aggregationRule\""))
            note_selectors(choosing, document_tree(choosing->arena, roles.items[i].document));
    for (size_t i = 0; aggregates && i < roles.count; i += roles.items[i].versions)
        if (may_be_gathered(choosing, &roles.items[i]))
            choose_role(choosing, &roles.items[i]);
    choosing->rbac.kubernetes = snapshot->kubernetes;
    evaluator_prepare(choosing->arena, &choosing->rbac, &snapshot->focus->catalog->built_in);
    return &choosing->rbac;
}

static struct choosing *choosing_new(struct snapshot *snapshot, bool decides)
{
    struct choosing *choosing = arena_alloc(snapshot->results, sizeof *choosing);
    *choosing =
        (struct choosing){.snapshot = snapshot, .arena = snapshot->results, .decides = decides};
    return choosing;
}

/* Whether a subject has one of the names. The text is cJSON's own, so its spelling is known. */
static bool has_subject_named(const struct document *binding, const struct map *names)
{
    struct arena scratch = {0};
    bool has = false;

    for (const char *at = strstr(binding->text, "\"subjects\":");
         at && !has && (at = strstr(at, "\"name\":\""));) {
        at += strlen("\"name\":\"");
        has = map_get(names, arena_strndup(&scratch, at, strcspn(at, "\""))) != NULL;
    }
    arena_free(&scratch);
    return has;
}

/* Whether it is for one of the accounts, or was meant to be: one of its subjects may be invalid. */
static bool is_for_any(const struct entry *entry, const struct map *names,
                       const struct map *accounts)
{
    if (!has_subject_named(entry->document, names))
        return false;
    struct arena scratch = {0};
    const cJSON *subjects = json_array(document_tree(&scratch, entry->document), "subjects");
    const cJSON *subject;
    bool is_for = false;

    cJSON_ArrayForEach (subject, subjects) {
        const char *name = text_or(json_string(subject, "name"), "");
        const char *namespace = text_or(json_string(subject, "namespace"), entry->namespace);
        is_for |= text_equal(json_string(subject, "kind"), "ServiceAccount") && namespace
                      ? map_get(accounts,
                                account_text(&scratch, (struct account){namespace, name})) != NULL
                      : map_get(names, name) != NULL;
    }
    arena_free(&scratch);
    return is_for;
}

static void note_account(struct snapshot *snapshot, struct account account, struct map *names)
{
    struct arena *arena = snapshot->results;
    const struct strings groups = account_groups(arena, account);

    map_put(arena, names, account.name, names);
    map_put(arena, names, account_user(arena, account), names);
    VEC_EACH (const char *const, group, &groups)
        map_put(arena, names, *group, names);
    if (map_get(&snapshot->accounts_seen, account_text(arena, account)))
        return;
    account = (struct account){arena_strdup(snapshot->arena, account.namespace),
                               arena_strdup(snapshot->arena, account.name)};
    map_put(snapshot->arena, &snapshot->accounts_seen, account_text(snapshot->arena, account),
            snapshot);
    *VEC_PUSH(snapshot->arena, &snapshot->accounts) = account;
    interest_add(snapshot->arena, &snapshot->asked, account.name, TOPIC_RBAC);
}

void grants_ask(void *self, struct review *const *reviews, size_t count)
{
    struct snapshot *snapshot = self;
    struct choosing *choosing = choosing_new(snapshot, true);
    const struct entries bindings = bindings_of(snapshot);
    struct map names = {0};

    for (size_t i = 0; i < count; i++)
        note_account(snapshot, reviews[i]->account, &names);
    for (size_t i = 0; i < bindings.count; i += bindings.items[i].versions) {
        const struct entry *first = &bindings.items[i];
        bool may_be_theirs = false;
        for (size_t j = 0; j < first->versions; j++)
            may_be_theirs |= is_for_any(first + j, &names, &snapshot->accounts_seen);
        if (may_be_theirs)
            choose_binding(choosing, store_consult(snapshot, first));
    }
    const struct rbac *rbac = choosing_finish(choosing);
    for (size_t i = 0; i < count; i++)
        evaluator_answer(snapshot->results, rbac, reviews[i]);

    if (entries_of(snapshot, KIND_ROLE, KIND_CLUSTER_ROLE).count + bindings.count == 0)
        diagnostic_add(
            snapshot->arena, &snapshot->diagnostics, DIAGNOSTIC_NO_RBAC,
            "The files hold no role and no binding, so they do not show what is granted. "
            "Add the files that hold them, or check the cluster.");
}

const struct rbac *grants_read(void *self, bool (*wanted)(void *, const struct binding *),
                               void *context)
{
    struct choosing *choosing = choosing_new(self, false);
    const struct entries bindings = bindings_of(self);

    for (size_t i = 0; i < bindings.count; i += bindings.items[i].versions) {
        const struct entry *entry = &bindings.items[i];
        struct arena scratch = {0};
        const cJSON *object = document_tree(&scratch, entry->document);
        if (json_member(object, "roleRef")) {
            const struct binding binding =
                binding_parse(&scratch, entry->document->kind, entry->namespace, object);
            if (!wanted || wanted(context, &binding))
                choose_binding(choosing, entry);
        }
        arena_free(&scratch);
    }
    return choosing_finish(choosing);
}

static bool may_equal(const char *left, const char *right)
{
    return text_equal(left, right) || text_has_placeholder(left) || text_has_placeholder(right);
}

static bool may_be_for(const struct entry *entry, struct account account)
{
    struct arena scratch = {0};
    const cJSON *subjects = json_array(document_tree(&scratch, entry->document), "subjects");
    const cJSON *subject;
    bool may = false;

    cJSON_ArrayForEach (subject, subjects) {
        const struct account named = {
            text_or(json_string(subject, "namespace"), text_or(entry->namespace, "")),
            text_or(json_string(subject, "name"), "")};
        may |= text_equal(json_string(subject, "kind"), "ServiceAccount") &&
               !account_equal(named, account) && may_equal(named.name, account.name) &&
               may_equal(named.namespace, account.namespace);
    }
    arena_free(&scratch);
    return may;
}

void grants_doubt_placeholders(struct snapshot *snapshot)
{
    const struct entries bindings = bindings_of(snapshot);
    bool has_odd_account = false;

    VEC_EACH (const struct account, account, &snapshot->accounts)
        has_odd_account |=
            text_has_placeholder(account->namespace) || text_has_placeholder(account->name);
    VEC_EACH (const struct entry, entry, &bindings) {
        const struct location place = entry->document->location;
        if (!has_odd_account && !text_has_placeholder(entry->document->text))
            continue;
        VEC_EACH (const struct account, account, &snapshot->accounts) {
            if (!may_be_for(entry, *account))
                continue;
            unread_add(
                snapshot->arena, &snapshot->doubts, DIAGNOSTIC_NOT_RENDERED, place,
                "%s:%d: whether %s is for %s depends on a variable whose value is not in the "
                "input. Add the file that sets it, or check the cluster.",
                place.file, place.line, entry_title(snapshot->arena, entry),
                account_text(snapshot->arena, *account))
                ->always_bears = true;
            return;
        }
    }
}
