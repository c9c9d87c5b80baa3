#include "drarbac/patch/search.h"

#include "drarbac/api/owner.h"
#include "drarbac/base/product.h"
#include "drarbac/patch/lasting.h"
#include "drarbac/patch/patch.h"
#include "drarbac/workload/recognise.h"
#include "other_workloads.h"
#include "state.h"

#include <stdlib.h>
#include <string.h>

struct kind_listing {
    struct patch_search *search;
    enum kind kind;
    struct object_listing listing;
};

struct patch_search {
    struct arena *arena;
    struct patch_scope scope;
    VEC(struct kind_listing *) listings;
    struct lookups found;
    struct installed_patches patches;
    struct strings namespaces; /* whose workloads are listed */
    struct map uses;           /* by NS/NAME, for each account that a workload runs as */
    struct role_parts parts;
    struct map others; /* by namespace: its other workloads, if an account there is gone */
};

static void add_listing(struct patch_search *search, enum kind kind, struct object_listing listing,
                        struct object_listings *listings)
{
    struct kind_listing *added = arena_alloc(search->arena, sizeof *added);

    listing.resource = (struct resource){kind_info(kind)->group, kind_info(kind)->plural, ""};
    listing.context = added;
    *added = (struct kind_listing){search, kind, listing};
    *VEC_PUSH(search->arena, &search->listings) = added;
    *VEC_PUSH(search->arena, listings) = &added->listing;
}

static void visit_patch_object(void *context, const cJSON *object)
{
    const struct kind_listing *listing = context;
    struct arena *arena = listing->search->arena;
    struct error ignored;

    if (object_fault(listing->kind, object, &ignored) || !patch_is_ours(object))
        return;
    const cJSON *copy = json_copy(arena, object);
    struct lookup *lookup = lookups_add(
        arena, &listing->search->found, listing->kind,
        kind_info(listing->kind)->namespaced ? object_namespace(copy) : NULL, object_name(copy));
    lookup->outcome = LOOKUP_FOUND;
    lookup->object = copy;
}

struct patch_search *patch_search_start(struct arena *arena, struct patch_scope scope,
                                        bool with_roles, struct object_listings *listings)
{
    static const enum kind kinds[] = {KIND_CLUSTER_ROLE_BINDING, KIND_ROLE_BINDING,
                                      KIND_CLUSTER_ROLE, KIND_ROLE};
    struct patch_search *search = arena_alloc(arena, sizeof *search);

    *search = (struct patch_search){.arena = arena, .scope = scope};
    for (size_t i = 0; i < (with_roles ? 4 : 2); i++)
        add_listing(search, kinds[i],
                    (struct object_listing){.label_selector = PATCH_LABEL "=" PRODUCT_NAME,
                                            .visit = visit_patch_object},
                    listings);
    return search;
}

/* Why a listing in `namespace`, or with NULL in all, was not whole; or NULL. */
static const char *listing_problem(const struct patch_search *search, const char *namespace,
                                   bool cron_jobs_count)
{
    for (size_t i = 0; i < search->listings.count; i++) {
        const struct object_listing *listing = &search->listings.items[i]->listing;
        if (search->listings.items[i]->kind == KIND_CRON_JOB && !cron_jobs_count)
            continue;
        if (text_equal(listing->namespace, namespace) && listing->outcome != LOOKUP_FOUND)
            return listing->problem;
    }
    return NULL;
}

const char *patch_search_problem(const struct patch_search *search)
{
    return listing_problem(search, NULL, false);
}

static bool is_binding(const struct lookup *lookup)
{
    return lookup->kind == patch_binding_kind(lookup->namespace);
}

static int compare_objects(const void *left_pointer, const void *right_pointer)
{
    const struct lookup *left = *(const struct lookup *const *)left_pointer;
    const struct lookup *right = *(const struct lookup *const *)right_pointer;
    int order = strcmp(left->name, right->name);

    order = order ? order : (int)is_binding(right) - (int)is_binding(left);
    return order ? order : strcmp(text_or(left->namespace, ""), text_or(right->namespace, ""));
}

/* A long name is cut, and then only a binding tells the account. */
static struct account account_of(struct arena *arena, const struct lookup *first)
{
    struct strings parts = text_split(arena, first->name, ':');
    const cJSON *subject = cJSON_GetArrayItem(json_array(first->object, "subjects"), 0);
    const struct account candidates[] = {parts.count >= 3
                                             ? (struct account){parts.items[1], parts.items[2]}
                                             : (struct account){"", ""},
                                         {text_or(json_string(subject, "namespace"), ""),
                                          text_or(json_string(subject, "name"), "")}};

    for (size_t i = 0; i < COUNT_OF(candidates); i++)
        if (account_is_valid(candidates[i]) && patch_name_is_for(arena, first->name, candidates[i]))
            return candidates[i];
    return (struct account){0};
}

static bool is_selected(const struct patch_scope *scope, struct account account)
{
    if (scope->accounts.count > 0)
        return account.name && accounts_have(&scope->accounts, account);
    return !scope->namespace || text_equal(scope->namespace, account.namespace);
}

void patch_search_add_accounts(struct patch_search *search, struct lookups *lookups)
{
    struct arena *arena = search->arena;
    struct lookup **objects = search->found.items;

    if (search->found.count > 1)
        qsort(objects, search->found.count, VEC_ITEM_SIZE(&search->found), compare_objects);
    for (size_t first = 0, end = 0; first < search->found.count; first = end) {
        struct installed_patch patch = {.name = objects[first]->name,
                                        .account = account_of(arena, objects[first])};
        for (; end < search->found.count && text_equal(objects[end]->name, patch.name); end++)
            *lookups_add(arena, &patch.objects, objects[end]->kind, objects[end]->namespace,
                         patch.name) = *objects[end];
        if (!is_selected(&search->scope, patch.account))
            continue;
        *VEC_PUSH(arena, &search->patches) = patch;
        if (!patch.account.name)
            continue;
        lookups_add(arena, lookups, KIND_SERVICE_ACCOUNT, patch.account.namespace,
                    patch.account.name);
        /* A check looks for an account's patch by its usual name, and would miss this one. */
        if (!text_equal(patch.name, patch_name(arena, patch.account)))
            lookups_add(arena, lookups, objects[first]->kind, objects[first]->namespace,
                        patch.name);
    }
}

static const struct lookup *account_lookup(const struct lookups *objects, struct account account)
{
    return lookups_find(objects, KIND_SERVICE_ACCOUNT, account.namespace, account.name);
}

struct diagnostics patch_search_orphans(const struct patch_search *search,
                                        const struct lookups *objects, const char *prune_command)
{
    struct arena *arena = search->arena;
    struct diagnostics said = {0};
    struct strings gone = {0};

    VEC_EACH (const struct installed_patch, patch, &search->patches)
        if (patch->account.name &&
            account_lookup(objects, patch->account)->outcome == LOOKUP_ABSENT)
            strings_add_once(arena, &gone, account_text(arena, patch->account));
    if (gone.count > 0)
        diagnostic_add(
            arena, &said, DIAGNOSTIC_ORPHANED_PATCH,
            "These accounts are gone, but a patch is still bound to each, and would hand "
            "its rights to whoever next creates it: %s.",
            strings_in_prose(arena, &gone))
            ->command = prune_command;
    return said;
}

static void visit_workload(void *context, const cJSON *workload)
{
    const struct kind_listing *listing = context;
    struct patch_search *search = listing->search;
    struct arena *arena = search->arena;
    const char *key = account_text(arena, workload_account(workload));
    struct account_use *use = map_get(&search->uses, key);
    struct owner owner;

    if (!use)
        map_put(arena, &search->uses, key, use = arena_alloc(arena, sizeof *use));
    if (!use->workload)
        use->workload =
            arena_printf(arena, "%s %s", kind_info(listing->kind)->name, object_name(workload));
    use->is_managed |= owner_of(arena, workload, &owner);
    VEC_EACH (const struct component, component, &search->scope.catalog->components)
        if (workload_runs(component, workload)) {
            use->is_known = true;
            use->may_get_dra |= component_may_get_dra(component);
        }
}

void patch_search_add_workloads(struct patch_search *search, struct object_listings *listings)
{
    VEC_EACH (const struct installed_patch, patch, &search->patches)
        if (patch->account.name)
            strings_add_once(search->arena, &search->namespaces, patch->account.namespace);
    VEC_EACH (const char *const, namespace, &search->namespaces)
        for (int kind = 0; kind < WORKLOAD_KIND_COUNT; kind++)
            add_listing(search, (enum kind)kind,
                        (struct object_listing){.namespace = *namespace, .visit = visit_workload},
                        listings);
}

bool patch_search_wants(void *search, const struct binding *binding)
{
    VEC_EACH (const struct installed_patch, patch, &((const struct patch_search *)search)->patches)
        if (text_equal(binding->role_name, patch->name) ||
            (patch->account.name && binding_includes(binding, patch->account)))
            return true;
    return false;
}

/* Whether the account is gone, and no workload names it. */
static bool looks_abandoned(const struct patch_search *search, const struct lookups *objects,
                            struct account account)
{
    return account_lookup(objects, account)->outcome == LOOKUP_ABSENT &&
           !map_get(&search->uses, account_text(search->arena, account));
}

void patch_search_add_last(struct patch_search *search, const struct rbac *rbac,
                           struct lookups *lookups, struct object_listings *listings)
{
    VEC_EACH (const struct installed_patch, patch, &search->patches) {
        const char *namespace = patch->account.namespace;
        if (!patch->account.name)
            continue;
        if (!looks_abandoned(search, lookups, patch->account))
            lasting_add_requests(search->arena, rbac, patch->account, &search->parts, lookups,
                                 listings);
        else if (!map_get(&search->others, namespace))
            map_put(search->arena, &search->others, namespace,
                    other_workloads_start(search->arena, namespace, listings));
    }
}

static struct account_use use_of(const struct patch_search *search, const struct lookups *objects,
                                 struct account account)
{
    if (!account.name)
        return (struct account_use){0};
    const struct lookup *lookup = account_lookup(objects, account);
    const struct account_use *seen = map_get(&search->uses, account_text(search->arena, account));
    struct account_use use = seen ? *seen : (struct account_use){0};

    use.parts = &search->parts;
    use.exists = lookup->outcome == LOOKUP_FOUND;
    /* CronJobs that may not be listed leave no doubt about an account whose workload is seen. */
    use.problem = use.exists || lookup->outcome == LOOKUP_ABSENT
                      ? listing_problem(search, account.namespace, !seen)
                      : lookup->problem;
    if (looks_abandoned(search, objects, account)) {
        const struct other_workloads *others = map_get(&search->others, account.namespace);
        use.workload = other_workloads_using(others, account.name);
        use.problem = text_or(use.problem, other_workloads_problem(others));
    }
    return use;
}

struct installed_patches patch_search_finish(const struct patch_search *search,
                                             const struct lookups *objects, const struct rbac *rbac)
{
    struct installed_patches judged = {0};
    VEC_EACH (const struct installed_patch, patch, &search->patches)
        patch_judge(search->arena, *patch, use_of(search, objects, patch->account), rbac, objects,
                    &judged);
    return judged;
}
