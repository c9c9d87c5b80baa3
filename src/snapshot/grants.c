#include "grants.h"

#include "overlay_grants.h"

#include "drarbac/base/interrupt.h"
#include "drarbac/rbac/evaluator.h"

#include <string.h>

/* A rule names every pair of its groups and resources. With many of both, that is not linear. */
enum { MOST_PAIRED = 32 };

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

static bool includes_an_account(void *context, const struct binding *binding)
{
    const struct snapshot *snapshot = context;

    VEC_EACH (const struct account, account, &snapshot->accounts)
        if (binding_includes(binding, *account))
            return true;
    return false;
}

static void answer_from_files(struct choosing *choosing, struct review *const *reviews,
                              size_t count)
{
    struct snapshot *snapshot = choosing->snapshot;
    const struct rbac *rbac = choosing_finish(choosing);

    for (size_t i = 0; i < count; i++)
        evaluator_answer(snapshot->results, rbac, reviews[i]);
    if (entries_of(snapshot, KIND_ROLE, KIND_CLUSTER_ROLE).count + bindings_of(snapshot).count == 0)
        diagnostic_add(
            snapshot->arena, &snapshot->diagnostics, DIAGNOSTIC_NO_RBAC,
            "The files hold no role and no binding, so they do not show what is granted. "
            "Add the files that hold them or, if they are in the cluster, --with-cluster.");
}

void grants_ask(void *self, struct review *const *reviews, size_t count)
{
    struct snapshot *snapshot = self;
    struct choosing *choosing = choosing_new(snapshot, true);
    const struct entries bindings = bindings_of(snapshot);
    struct map names = {0};

    if (snapshot->baseline)
        overlay_read_bindings(snapshot, reviews, count);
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
    if (!snapshot->baseline) {
        answer_from_files(choosing, reviews, count);
        return;
    }
    const struct rbac *rbac = overlay_finish_choosing(choosing, includes_an_account, snapshot);
    for (size_t i = 0; i < count; i++)
        overlay_answer(snapshot, rbac, reviews[i]);
}

const struct rbac *grants_read(void *self, bool (*wanted)(void *, const struct binding *),
                               void *context)
{
    struct snapshot *snapshot = self;
    struct choosing *choosing = choosing_new(snapshot, false);
    const struct entries bindings = bindings_of(snapshot);

    if (snapshot->baseline)
        overlay_read_bindings(snapshot, NULL, 0);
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
    return snapshot->baseline ? overlay_finish_choosing(choosing, wanted, context)
                              : choosing_finish(choosing);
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

/* The names of objects are left out: a variable there is common, and seldom what a check lacks. */
static bool has_placeholder_in_rules(const struct document *role)
{
    static const char *const lists[] = {"apiGroups", "resources", "verbs"};
    struct arena scratch = {0};
    const cJSON *rules = json_array(document_tree(&scratch, role), "rules");
    const cJSON *rule;
    bool has = false;

    cJSON_ArrayForEach (rule, rules)
        for (size_t i = 0; i < COUNT_OF(lists); i++)
            has |= json_member(rule, lists[i]) &&
                   text_has_placeholder(json_compact(&scratch, json_member(rule, lists[i])));
    arena_free(&scratch);
    return has;
}

static void doubt_rules(struct snapshot *snapshot)
{
    const struct entries roles = entries_of(snapshot, KIND_ROLE, KIND_CLUSTER_ROLE);

    VEC_EACH (const struct entry, entry, &roles) {
        const struct document *role = entry->document;
        if (!text_has_placeholder(role->text) || !has_placeholder_in_rules(role))
            continue;
        struct unread *doubt = unread_add(
            snapshot->arena, &snapshot->doubts, DIAGNOSTIC_NOT_RENDERED, role->location,
            "%s:%d: what %s grants depends on a variable whose value is not in the input. Add the "
            "file that sets it, or check the cluster.",
            role->location.file, role->location.line, entry_title(snapshot->arena, entry));
        document_add_gist(snapshot->arena, role, &doubt->gist);
    }
}

void grants_doubt_placeholders(struct snapshot *snapshot)
{
    const struct entries bindings = bindings_of(snapshot);
    bool has_odd_account = false;

    doubt_rules(snapshot);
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
