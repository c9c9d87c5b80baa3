/* Which installs and principals a check is about. */
#include "stages.h"

#include "drarbac/check/suggest.h"
#include "drarbac/workload/own_build.h"
#include "drarbac/workload/recognise.h"

#include <stdlib.h>
#include <string.h>

/* A container that may be an own build of a component. Its config file is yet to be read. */
struct lead {
    const struct component *component;
    struct workload workload;
};

struct finder {
    struct arena *arena;
    const struct check_options *options;
    struct lookups *lookups;
    struct inventory found;
    struct map seen;
    VEC(struct lead) leads;
    bool failed;
    struct error error;
};

/* A workload as the source shows it: valid only during the visit. */
struct candidate {
    enum kind kind;
    const cJSON *object;
    struct location location;
    struct account account;
    bool named;
};

struct finder *finder_new(struct arena *arena, const struct check_options *options,
                          struct lookups *lookups)
{
    struct finder *finder = arena_alloc(arena, sizeof *finder);
    *finder = (struct finder){.arena = arena, .options = options, .lookups = lookups};
    return finder;
}

static struct principal *principal_of(struct finder *finder, struct account account)
{
    struct arena *arena = finder->arena;
    const char *key = account_text(arena, account);
    struct principal *principal = map_get(&finder->found.principal_index, key);

    if (!principal) {
        principal = arena_alloc(arena, sizeof *principal);
        *principal = (struct principal){.index = finder->found.principals.count,
                                        .account = account,
                                        .has_account = true,
                                        .named = accounts_have(&finder->options->accounts, account),
                                        .user = account_user(arena, account)};
        map_put(arena, &finder->found.principal_index, key, principal);
        *VEC_PUSH(arena, &finder->found.principals) = principal;
    }
    return principal;
}

static const char *candidate_text(struct arena *arena, const struct candidate *candidate)
{
    return arena_printf(arena, "%s %s/%s", kind_info(candidate->kind)->name,
                        candidate->account.namespace, object_name(candidate->object));
}

static int index_of(const cJSON *workload, const cJSON *container)
{
    int index = 0;
    for (struct container_cursor each = containers_first(workload); each.at != container;
         each = containers_next(each))
        index++;
    return index;
}

static const cJSON *container_at(const cJSON *workload, int index)
{
    struct container_cursor each = containers_first(workload);
    while (index-- > 0)
        each = containers_next(each);
    return each.at;
}

/* A source may show a workload twice. */
static bool is_new(struct finder *finder, const struct candidate *candidate,
                   const struct component *component, int container_index)
{
    char *key = arena_printf(finder->arena, "%s %d %s", candidate_text(finder->arena, candidate),
                             container_index, component->name);
    if (map_get(&finder->seen, key))
        return false;
    map_put(finder->arena, &finder->seen, key, key);
    return true;
}

static void add_install(struct finder *finder, const struct candidate *candidate,
                        const struct component *component, const cJSON *container)
{
    struct arena *arena = finder->arena;
    int index = index_of(candidate->object, container);

    if (finder->failed || !is_new(finder, candidate, component, index))
        return;
    /* In files, a name may be a placeholder that something fills in later. */
    bool valid = account_is_valid(candidate->account) || candidate->location.file;
    if (!valid)
        error_set(&finder->error, "\"%s\" is no valid service account",
                  account_text(arena, candidate->account));
    if (!valid || container_fault(container, &finder->error)) {
        error_prefix(&finder->error, "%s", candidate_text(arena, candidate));
        finder->failed = true;
        return;
    }

    const cJSON *copy = json_copy(arena, candidate->object);
    struct account account = workload_account(copy);
    container = container_at(copy, index);
    struct install install = {
        .component = component,
        .workload = {candidate->kind, account.namespace, object_name(copy), copy, container,
                     candidate->location},
        .principal = principal_of(finder, account),
    };
    if (container_runs(component, object_containers(copy), container))
        install.release = image_release(arena, component, json_string(container, "image"));
    if (install.principal->is_caller && finder->options->vendor)
        install.release.vendor = finder->options->vendor;
    *VEC_PUSH(arena, &finder->found.installs) = install;
    start_add_lookups(arena, &install, finder->lookups);
}

static void take_unrecognised(struct finder *finder, const struct candidate *candidate,
                              const struct component *component, const cJSON *container,
                              const char *sign)
{
    struct arena *arena = finder->arena;
    struct suggestion suggestion = {.component = component};

    /* The user has said what it is. */
    if (candidate->named && finder->options->component) {
        add_install(finder, candidate, component, container);
        return;
    }
    *VEC_PUSH(arena, &suggestion.accounts) = candidate->account;
    struct diagnostic *diagnostic = diagnostic_add(
        arena, &finder->found.diagnostics, DIAGNOSTIC_UNRECOGNISED_WORKLOAD,
        "%s has a container that seems to be %s, as %s. Its image %s is not one that the catalog "
        "knows, so it was not checked. If it is that, say so as below. If not, list its image "
        "under notImages with --catalog.",
        candidate_text(arena, candidate), component->name, sign,
        text_or(json_string(container, "image"), "(none)"));
    diagnostic->command = suggest_check(arena, finder->options, suggestion);
    diagnostic->location = candidate->location;
    if (!candidate->named)
        suggest_caution(arena, diagnostic);
}

static void take_unselected(struct finder *finder, const struct candidate *candidate,
                            const struct component *component, const cJSON *container)
{
    struct arena scratch = {0};
    struct launch launch = launch_read(&scratch, component, container, (struct environment){0});
    bool skipped = false;

    VEC_EACH (const char *const, flag, &component->identity_flags)
        skipped = skipped || (component->skip_other_identity && launch_flag(&launch, *flag).text);
    if (!skipped && !finder->options->component)
        strings_add_once(finder->arena, &finder->found.other_components, component->name);
    if (component->type != COMPONENT_AUTOSCALER)
        map_put(finder->arena, &finder->found.shared_accounts,
                account_text(finder->arena, candidate->account), &finder->found);
    arena_free(&scratch);
}

static void match_component(struct finder *finder, const struct candidate *candidate,
                            const struct component *component)
{
    const struct check_options *options = finder->options;
    const cJSON *containers = object_containers(candidate->object);
    bool selected = check_selects(options, component) || (candidate->named && !options->component);

    CONTAINERS_EACH (each, candidate->object) {
        const cJSON *container = each.at;
        if (!container_runs(component, containers, container) ||
            (!candidate->named && workload_is_excluded(component, candidate->object)))
            continue;
        if (selected)
            add_install(finder, candidate, component, container);
        else
            take_unselected(finder, candidate, component, container);
    }
    const cJSON *suspect = selected ? workload_suspect(component, candidate->object) : NULL;
    if (suspect)
        take_unrecognised(finder, candidate, component, suspect, "it is named so");
}

static bool looks_for_own_builds(const struct check_options *options,
                                 const struct component *component)
{
    return (component->config_kind || component->host_paths.count > 0) &&
           (check_selects(options, component) ||
            (options->accounts.count > 0 && !options->component));
}

static void add_leads(struct finder *finder, const struct candidate *candidate,
                      const struct component *component)
{
    CONTAINERS_EACH (each, candidate->object) {
        if (!own_build_is_possible(component, candidate->object, each.at) ||
            workload_is_of_interest(finder->options->catalog, candidate->object) ||
            workload_is_excluded(component, candidate->object))
            continue;
        const cJSON *copy = json_copy(finder->arena, candidate->object);
        struct lead *lead = VEC_PUSH(finder->arena, &finder->leads);
        *lead = (struct lead){component,
                              {candidate->kind, workload_account(copy).namespace, object_name(copy),
                               copy, container_at(copy, index_of(candidate->object, each.at)),
                               candidate->location}};
        own_build_add_lookups(finder->arena, component, &lead->workload, finder->lookups);
    }
}

void finder_add_own_builds(struct finder *finder)
{
    VEC_EACH (const struct lead, lead, &finder->leads) {
        const struct workload *workload = &lead->workload;
        struct own_build build =
            own_build_judge(finder->arena, lead->component, workload, finder->lookups);
        struct account account = workload_account(workload->object);
        struct candidate candidate = {workload->kind, workload->object, workload->location, account,
                                      accounts_have(&finder->options->accounts, account)};
        if (build.is_certain)
            add_install(finder, &candidate, lead->component, workload->container);
        else if (build.sign && check_selects(finder->options, lead->component))
            take_unrecognised(finder, &candidate, lead->component, workload->container, build.sign);
    }
}

static void visit_workload(void *context, enum kind kind, const cJSON *workload,
                           struct location location)
{
    struct finder *finder = context;
    const struct check_options *options = finder->options;
    struct candidate candidate = {kind, workload, location, workload_account(workload), false};

    candidate.named = accounts_have(&options->accounts, candidate.account);
    if (options->accounts.count > 0 && !candidate.named)
        return;
    VEC_EACH (const struct component, component, &options->catalog->components) {
        match_component(finder, &candidate, component);
        if (looks_for_own_builds(options, component))
            add_leads(finder, &candidate, component);
    }
}

struct search finder_search(struct finder *finder)
{
    const struct check_options *options = finder->options;
    struct search search = {.visit = visit_workload, .context = finder, .lookups = finder->lookups};

    /* A pod can only run as an account of its own namespace. */
    VEC_EACH (const struct account, account, &options->accounts)
        strings_add_once(finder->arena, &search.namespaces, account->namespace);
    if (options->namespace && search.namespaces.count == 0)
        strings_add(finder->arena, &search.namespaces, options->namespace);
    VEC_EACH (const struct component, component, &options->catalog->components) {
        if (check_selects(options, component))
            *VEC_PUSH(finder->arena, &search.components) = component;
        search.wants_all |= looks_for_own_builds(options, component);
    }
    return search;
}

static int compare_installs(const void *left_pointer, const void *right_pointer)
{
    const struct install *left = left_pointer;
    const struct install *right = right_pointer;
    int order = (int)left->component->type - (int)right->component->type;

    order = order ? order : strcmp(left->component->name, right->component->name);
    order = order ? order : strcmp(left->workload.namespace, right->workload.namespace);
    order = order ? order : strcmp(left->workload.name, right->workload.name);
    order = order ? order : (int)left->workload.kind - (int)right->workload.kind;
    return order ? order
                 : strcmp(text_or(json_string(left->workload.container, "name"), ""),
                          text_or(json_string(right->workload.container, "name"), ""));
}

/* A principal with no workload is taken for the component that the flags name, if they name one. */
static void add_bare(struct finder *finder, const struct principal *principal)
{
    const struct check_options *options = finder->options;
    const struct component *component = check_named_component(options);
    struct install install = {.component = component ? component : &options->catalog->unnamed,
                              .release = {.vendor = options->vendor},
                              .principal = principal};
    *VEC_PUSH(finder->arena, &finder->found.installs) = install;
    start_add_lookups(finder->arena, &install, finder->lookups);
}

/* Judges a pod as if it were the template of a workload. */
static void visit_own_pod(struct finder *finder, const cJSON *pod)
{
    cJSON *workload = json_new_object(finder->arena);

    cJSON_AddItemToObject(workload, "metadata", cJSON_Duplicate(json_at(pod, "metadata"), true));
    cJSON_AddItemToObject(json_add_object(workload, "spec"), "template",
                          cJSON_Duplicate(pod, true));
    struct candidate candidate = {
        .kind = KIND_POD, .object = workload, .account = workload_account(workload), .named = true};
    VEC_EACH (const struct component, component, &finder->options->catalog->components)
        match_component(finder, &candidate, component);
}

static void add_caller(struct finder *finder, const struct caller *caller)
{
    struct account account = {"", ""};
    bool has_account = account_of_user(finder->arena, caller->user, &account);
    struct principal *principal = principal_of(finder, account);

    *principal = (struct principal){.account = account,
                                    .has_account = has_account,
                                    .is_caller = true,
                                    .named = true,
                                    .user = caller->user};
    finder->found.is_in_pod = caller->pod || caller->problem;
    if (caller->pod)
        visit_own_pod(finder, caller->pod);
    else if (caller->problem)
        strings_add(finder->arena, &finder->found.missed, caller->problem);
    if (finder->found.installs.count == 0)
        add_bare(finder, principal);
}

bool finder_finish(struct finder *finder, const struct search *search, const struct caller *caller,
                   struct inventory *inventory, struct error *error)
{
    const struct check_options *options = finder->options;
    struct inventory *found = &finder->found;

    if (caller)
        add_caller(finder, caller);
    if (found->installs.count > 1)
        qsort(found->installs.items, found->installs.count, sizeof(struct install),
              compare_installs);
    if (search) {
        found->missed = search->missed;
        diagnostics_merge(finder->arena, &found->diagnostics, &search->diagnostics);
    }
    VEC_EACH (const struct account, account, &options->accounts)
        if (!map_get(&found->principal_index, account_text(finder->arena, *account)))
            add_bare(finder, principal_of(finder, *account));
    bool valid = !finder->failed && targets_apply(finder->arena, options, found, &finder->error);

    if (valid)
        *inventory = *found;
    else
        *error = finder->error;
    return valid;
}
