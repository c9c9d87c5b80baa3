/* Which autoscalers and accounts a check is about. */
#include "stages.h"

#include <stdlib.h>
#include <string.h>

struct finder {
    struct check *check;
    struct map seen;
    struct error *error;
    bool failed;
};

static bool is_named(const struct check_options *options, struct account account)
{
    VEC_EACH (const struct account, named, &options->accounts)
        if (account_equal(*named, account))
            return true;
    return false;
}

static struct holder *find_holder(const struct check *check, struct account account)
{
    for (size_t i = 0; i < check->holders.count; i++)
        if (account_equal(check->holders.items[i]->review.account, account))
            return check->holders.items[i];
    return NULL;
}

static struct holder *holder_of(struct check *check, struct account account)
{
    struct holder *holder = find_holder(check, account);
    if (!holder) {
        holder = arena_alloc(check->arena, sizeof *holder);
        holder->review.account = account;
        holder->has_account = true;
        holder->named = is_named(check->options, account);
        *VEC_PUSH(check->arena, &check->holders) = holder;
    }
    return holder;
}

static struct account account_of(const cJSON *workload)
{
    const cJSON *pod = json_at(workload, "spec.template.spec");
    return (struct account){text_or(object_namespace(workload), ""),
                            text_or(json_string(pod, "serviceAccountName"),
                                    text_or(json_string(pod, "serviceAccount"), "default"))};
}

static void add_workload(struct finder *finder, const struct component *component, enum kind kind,
                         const cJSON *object, int container_index)
{
    struct check *check = finder->check;
    struct arena *arena = check->arena;
    const char *identity = arena_printf(arena, "%s %s/%s", kind_info(kind)->name,
                                        account_of(object).namespace, object_name(object));
    char *key = arena_printf(arena, "%s %d", identity, container_index);

    if (finder->failed || map_get(&finder->seen, key))
        return;
    map_put(arena, &finder->seen, key, key);

    const cJSON *copy = json_copy(arena, object);
    const cJSON *container = cJSON_GetArrayItem(object_containers(copy), container_index);
    struct account account = account_of(copy);
    if (!account_is_valid(account))
        error_set(finder->error, "\"%s\" is no valid service account",
                  account_text(arena, account));
    if (!account_is_valid(account) || container_fault(container, finder->error)) {
        error_prefix(finder->error, "%s", identity);
        finder->failed = true;
        return;
    }
    *VEC_PUSH(arena, &check->report->findings) = (struct finding){
        .component = component,
        .workload = {kind, account.namespace, object_name(copy), copy, container},
        .holder = holder_of(check, account),
        .release = image_release(arena, component, json_string(container, "image")),
    };
}

static void visit_workload(void *context, enum kind kind, const cJSON *workload,
                           struct location location)
{
    (void)location;
    struct finder *finder = context;
    const struct check_options *options = finder->check->options;
    const cJSON *containers = object_containers(workload);
    const cJSON *container;
    int index = 0;

    if (options->accounts.count > 0 && !is_named(options, account_of(workload)))
        return;
    cJSON_ArrayForEach (container, containers) {
        VEC_EACH (const struct component, component, &options->catalog->components)
            if ((!options->component || options->component == component) &&
                launch_is_of(component, containers, container))
                add_workload(finder, component, kind, workload, index);
        index++;
    }
}

static int compare_findings(const void *left_pointer, const void *right_pointer)
{
    const struct finding *left = left_pointer;
    const struct finding *right = right_pointer;
    int order = strcmp(left->component->name, right->component->name);

    order = order ? order : strcmp(left->workload.namespace, right->workload.namespace);
    order = order ? order : strcmp(left->workload.name, right->workload.name);
    order = order ? order : (int)left->workload.kind - (int)right->workload.kind;
    return order ? order
                 : strcmp(text_or(json_string(left->workload.container, "name"), ""),
                          text_or(json_string(right->workload.container, "name"), ""));
}

static bool search_workloads(struct check *check, struct error *error)
{
    const struct check_options *options = check->options;
    struct finder finder = {.check = check, .error = error};
    struct search search = {.visit = visit_workload, .context = &finder};

    /* A pod can only run as an account of its own namespace. */
    VEC_EACH (const struct account, account, &options->accounts)
        strings_add_once(check->arena, &search.namespaces, account->namespace);
    if (options->namespace && search.namespaces.count == 0)
        strings_add(check->arena, &search.namespaces, options->namespace);

    VEC_EACH (const struct component, component, &options->catalog->components)
        if (!options->component || options->component == component)
            *VEC_PUSH(check->arena, &search.components) = component;
    check->source->search(check->source->self, &search);
    check->missed = search.missed;
    VEC_EACH (const struct diagnostic, diagnostic, &search.diagnostics)
        remark_add(
            check->arena, &check->report->remarks, (enum remark_kind)diagnostic_kind(diagnostic),
            diagnostic_info(diagnostic->id)->code, diagnostic->command, "%s", diagnostic->message);
    if (check->report->findings.count > 1)
        qsort(check->report->findings.items, check->report->findings.count, sizeof(struct finding),
              compare_findings);
    return !finder.failed;
}

/* What an account with no workload is taken for. */
static const struct component *assumed_component(const struct check_options *options)
{
    if (options->component)
        return options->component;
    if (options->targets.count == 1 && options->targets.items[0].component)
        return options->targets.items[0].component;
    return &options->catalog->unnamed;
}

static void add_bare(struct check *check, struct holder *holder)
{
    *VEC_PUSH(check->arena, &check->report->findings) =
        (struct finding){.component = assumed_component(check->options), .holder = holder};
}

static void add_caller(struct check *check)
{
    struct holder *holder = holder_of(check, (struct account){"", ""});
    struct error ignored;

    holder->named = holder->review.of_caller = true;
    holder->user = check->source->caller(check->source->self);
    holder->has_account =
        text_starts_with(holder->user, "system:serviceaccount:") &&
        account_parse(check->arena, holder->user, &holder->review.account, &ignored);
    add_bare(check, holder);
}

bool target_check(struct arena *arena, const struct component *component, struct version version,
                  struct error *error)
{
    if (version_within(version, component->oldest, (struct version){0}) &&
        version.major <= component->newest.major)
        return true;
    error_set(error, "the catalog knows %s from %s to %s, not %s", component->name,
              text_or(version_text(arena, component->oldest), "its start"),
              version_text(arena, component->newest), version_text(arena, version));
    return FAIL_HINT(error, "give the component's own version, not a chart's or a vendor's");
}

static bool apply_target(struct check *check, struct target target, struct error *error)
{
    struct arena *arena = check->arena;
    const char *version = version_text(arena, target.version);
    const struct component *in_play = target.component;

    VEC_EACH (struct finding, finding, &check->report->findings) {
        const struct component *component = finding->component;
        if (target.component && component != target.component)
            continue;
        if (!component->name || (in_play && in_play != component)) {
            struct strings names = catalog_component_names(arena, check->options->catalog);
            error_set(error, "--target-version %s does not say which component it is for", version);
            return FAIL_HINT(error, "write COMPONENT=%s or add --component, naming %s", version,
                             strings_join(arena, &names, " or "));
        }
        if (!target_check(arena, component, target.version, error))
            return false;
        in_play = component;
        finding->target = target.version;
    }
    return true;
}

bool stage_find(struct check *check, struct error *error)
{
    const struct check_options *options = check->options;

    if (options->self)
        add_caller(check);
    else if (!search_workloads(check, error))
        return false;
    VEC_EACH (const struct account, account, &options->accounts)
        if (!find_holder(check, *account))
            add_bare(check, holder_of(check, *account));
    VEC_EACH (const struct target, target, &options->targets)
        if (!apply_target(check, *target, error))
            return false;
    return true;
}
