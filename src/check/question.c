/* What to ask about a finding. */
#include "stages.h"

#include "drarbac/base/product.h"

#include <stdlib.h>
#include <string.h>

/* The order of the matrix's columns; verbs that a server adds come last. */
static const char *const usual_verbs[] = {"get",    "list",  "watch",  "create",
                                          "update", "patch", "delete", "deletecollection"};

static size_t verb_rank(const char *verb)
{
    size_t rank = 0;
    while (rank < COUNT_OF(usual_verbs) && !text_equal(usual_verbs[rank], verb))
        rank++;
    return rank;
}

static int compare_permissions(const void *left_pointer, const void *right_pointer)
{
    const struct permission *left = left_pointer;
    const struct permission *right = right_pointer;
    int order = strcmp(left->resource.name, right->resource.name);

    order = order ? order : strcmp(left->resource.subresource, right->resource.subresource);
    order = order ? order : (int)verb_rank(left->verb) - (int)verb_rank(right->verb);
    return order ? order : strcmp(left->verb, right->verb);
}

static struct permissions matrix_of(const struct check *check, const struct scenario *scenario)
{
    struct arena *arena = check->arena;
    struct permissions matrix = {0};

    VEC_EACH (const struct served_resource, served, &check->discovery->resources)
        if (resource_is_dra(served->resource))
            VEC_EACH (const char *const, verb, &served->verbs)
                permissions_add_once(arena, &matrix, permission_of(served->resource, *verb));
    VEC_EACH (const struct demand, demand, &scenario->demands) {
        if (resource_is_dra(demand->permission.resource)) {
            permissions_add_once(arena, &matrix, demand->permission);
            permissions_add_once(arena, &matrix, permission_of(demand->permission.resource, "get"));
        }
    }
    if (matrix.count > 1)
        qsort(matrix.items, matrix.count, sizeof *matrix.items, compare_permissions);
    return matrix;
}

static void add_cell(struct check *check, struct finding *finding, struct permission permission)
{
    const struct demand *demand = scenario_demand(&finding->scenario, permission);
    bool recommended =
        text_equal(permission.verb, "get") &&
        scenario_demand(&finding->scenario, permission_of(permission.resource, "list"));

    *VEC_PUSH(check->arena, &finding->cells) = (struct cell){
        .question = review_question(check->arena, &finding->holder->review, permission),
        .level = demand        ? NEED_REQUIRED
                 : recommended ? NEED_RECOMMENDED
                               : NEED_NONE,
        .demand = demand,
    };
}

/* The flag or variable that gives the program another identity than its pod's, or NULL. */
static const char *other_identity(struct arena *arena, const struct finding *finding)
{
    VEC_EACH (const char *const, name, &finding->component->identity_flags)
        if (!text_is_empty(launch_flag(&finding->launch, *name)))
            return arena_printf(arena, "--%s", *name);
    VEC_EACH (const char *const, name, &finding->component->identity_variables)
        if (!text_is_empty(environment_get_certain(&finding->launch.environment, *name)))
            return *name;
    return NULL;
}

static void refer_elsewhere(struct check *check, struct finding *finding, const char *setting)
{
    struct arena *arena = check->arena;
    const struct setting *dra = scenario_setting(&finding->scenario, DRA_SWITCH);
    const char *command =
        arena_printf(arena,
                     PRODUCT_COMMAND " check --kubeconfig ITS_KUBECONFIG --self --component %s "
                                     "--target-version %s%s",
                     finding->component->name, version_text(arena, finding->scenario.release),
                     dra && dra->state != STATE_OFF ? " --enable-dra" : "");

    finding->other_identity = true;
    remark_add(arena, &finding->remarks, REMARK_UNKNOWN, "other-identity", command,
               "It runs with %s, so it acts as that configuration's user, usually in another "
               "cluster, and this account's grants prove nothing. Check it there, as below, or "
               "with --context and --service-account in place of --kubeconfig and --self.",
               setting);
}

static void add_outlook(struct check *check, struct finding *finding,
                        const struct premises *premises, bool enables_dra)
{
    struct outlook *outlook = VEC_PUSH(check->arena, &finding->outlooks);
    *outlook = (struct outlook){enables_dra, scenario_build(check->arena, premises)};
    VEC_EACH (const struct demand, demand, &outlook->scenario.demands)
        review_question(check->arena, &finding->holder->review, demand->permission);
}

static struct version earlier_after(struct version best, struct version candidate,
                                    struct version after)
{
    bool better = candidate.known && version_compare(candidate, after) > 0 &&
                  (!best.known || version_compare(candidate, best) < 0);
    return better ? candidate : best;
}

/* The first known release after `after` that changes anything, or none. */
static struct version next_change(const struct component *component, struct version after)
{
    struct version next = {0};
    VEC_EACH (const struct need, need, &component->needs)
        next = earlier_after(next, need->from, after);
    VEC_EACH (const struct toggle, toggle, &component->toggles)
        next = earlier_after(next, toggle->locked_from, after);
    return next;
}

static void add_outlooks(struct check *check, struct finding *finding, struct premises premises)
{
    const struct setting *dra = scenario_setting(&finding->scenario, DRA_SWITCH);
    struct premises later = premises;

    later.version = next_change(finding->component, finding->scenario.release);
    for (; later.version.known && !finding->target.known;
         later.version = next_change(finding->component, later.version))
        add_outlook(check, finding, &later, false);
    if (dra && dra->state == STATE_OFF) {
        premises.dra = STATE_ON;
        premises.dra_reason = "supposed";
        add_outlook(check, finding, &premises, true);
    }
}

static struct premises premises_of(const struct check *check, const struct finding *finding)
{
    struct premises premises = {
        .component = finding->component,
        .vendor = finding->release.vendor,
        .launch = &finding->launch,
        .version = finding->target.known ? finding->target : finding->release.version,
        .dra_only = check->options->dra_only,
        .discovery = check->discovery,
    };
    if (check->options->enable_dra) {
        premises.dra = STATE_ON;
        premises.dra_reason = "supposed, by --enable-dra";
    } else if (!finding->workload.object && check->source->abilities.proves_absence &&
               check->missed.count > 0) {
        premises.dra = STATE_UNKNOWN;
        premises.dra_reason = "the workload that sets it may be among those not searched";
    }
    return premises;
}

void stage_question(struct check *check, struct finding *finding)
{
    struct arena *arena = check->arena;
    const struct workload *workload = &finding->workload;

    if (workload->object)
        finding->launch =
            launch_read(arena, finding->component, workload->container,
                        environment_build(arena, workload->object, workload->container,
                                          workload->namespace, &check->lookups));
    else
        finding->launch.environment = check->options->own_environment;
    struct premises premises = premises_of(check, finding);
    finding->scenario = scenario_build(arena, &premises);

    const char *identity = other_identity(arena, finding);
    if (identity) {
        refer_elsewhere(check, finding, identity);
        return;
    }
    struct permissions matrix = matrix_of(check, &finding->scenario);
    VEC_EACH (const struct permission, permission, &matrix)
        add_cell(check, finding, *permission);
    VEC_EACH (const struct demand, demand, &finding->scenario.demands)
        if (!resource_is_dra(demand->permission.resource))
            add_cell(check, finding, demand->permission);
    add_outlooks(check, finding, premises);
    finding->holder->lists_nodes = review_question(
        arena, &finding->holder->review, permission_of((struct resource){"", "nodes", ""}, "list"));
}
