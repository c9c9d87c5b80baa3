#include "aggregation.h"

#include "drarbac/base/buf.h"
#include "drarbac/base/interrupt.h"
#include "selector.h"

#include <string.h>

/* A `visit` holds the number of the last walk that saw the thing, so no walk has marks to clear. */

/* One for all the rules that are written alike. */
struct distinct_rule {
    const struct rule *rule;
    size_t visit;
};

struct distinct_rules {
    struct distinct_rule **items;
    size_t count;
    size_t capacity;
};

/* One for all the selectors that are written alike. */
struct selection {
    struct positions nodes;
    size_t visit;
};

/* A ClusterRole. The fields after `expanded` are set when a walk first reaches it. */
struct node {
    struct role *role;
    size_t visit;
    bool expanded;
    struct distinct_rules own_rules;
    VEC(struct selection *) selections;
    const char *selections_key; /* the same for nodes that have the same selections */
    const char *incomplete;
};

/* What a list of selectors reaches. */
struct reach {
    struct distinct_rules distinct;
    struct role whole; /* its rules, and what is doubted or assumed about them */
};

struct aggregation {
    struct arena *arena;
    struct arena scratch;
    bool is_whole; /* no role is missing, so what a role has gathered before tells nothing */
    VEC(struct node) nodes;
    struct label_index index; /* its positions are those of `nodes` */
    struct map rules;         /* these three are keyed by how the thing is written */
    struct map selections;
    struct map reaches;
    struct positions queue;
    size_t visit;
    size_t bytes;
};

/* Why the work must end early, as a clause; or NULL. */
static const char *obstacle(const struct aggregation *all)
{
    if (interrupt_signal())
        return "the check was interrupted";
    if (all->bytes >> 20 < AGGREGATION_MOST_MIB)
        return NULL;
    return arena_printf(all->arena,
                        "the aggregated ClusterRoles need more than the limit of %d MiB, so give "
                        "fewer of them at once",
                        AGGREGATION_MOST_MIB);
}

static struct distinct_rule *distinct_rule(struct aggregation *all, const struct rule *rule)
{
    const struct strings *lists[] = {&rule->groups, &rule->resources, &rule->verbs, &rule->names};
    struct buf key = {0};

    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        VEC_EACH (const char *const, text, lists[i])
            buf_printf(&key, "%zu:%s", strlen(*text), *text);
        buf_add_char(&key, ';');
    }
    struct distinct_rule *found = map_get(&all->rules, buf_text(&key));
    if (!found) {
        found = arena_alloc(&all->scratch, sizeof *found);
        found->rule = rule;
        map_put(&all->scratch, &all->rules, buf_take(&key, &all->scratch), found);
    }
    buf_free(&key);
    return found;
}

/* A role dumped from a cluster holds the controller's work. The controller overwrites any other. */
static bool is_dumped(const struct role *role)
{
    return json_string(role->object, "metadata.uid");
}

/* Adds to `keys` a text that tells this selection from all others. */
static struct selection *selection_of(struct aggregation *all, const struct role *role,
                                      const cJSON *selector, struct buf *keys)
{
    const bool dumped = is_dumped(role);
    const char *written = json_compact(&all->scratch, selector);
    const char *key = arena_printf(&all->scratch, "%d%s", dumped, written);
    struct selection *found = map_get(&all->selections, key);

    buf_add(keys, key);
    if (found)
        return found;
    found = arena_alloc(&all->scratch, sizeof *found);
    map_put(&all->scratch, &all->selections, key, found);
    if (obstacle(all))
        return found;

    found->nodes = label_index_select(&all->scratch, &all->index, selector);
    all->bytes += 2 * found->nodes.capacity * VEC_ITEM_SIZE(&found->nodes);
    /* A dumped role already holds what its own cluster's built-in roles gave it. */
    size_t kept = 0;
    for (size_t i = 0; i < found->nodes.count; i++)
        if (!dumped || !all->nodes.items[found->nodes.items[i]].role->assumed)
            found->nodes.items[kept++] = found->nodes.items[i];
    found->nodes.count = kept;
    return found;
}

static bool selects_another(const struct aggregation *all, const struct node *node)
{
    for (size_t i = 0; i < node->selections.count; i++)
        VEC_EACH (const size_t, position, &node->selections.items[i]->nodes)
            if (&all->nodes.items[*position] != node)
                return true;
    return false;
}

static void expand(struct aggregation *all, struct node *node)
{
    const struct role *role = node->role;
    const cJSON *selector;
    struct buf keys = {0};

    if (node->expanded)
        return;
    node->expanded = true;
    node->incomplete = role->incomplete;
    cJSON_ArrayForEach (selector, role->selectors)
        *VEC_PUSH(&all->scratch, &node->selections) = selection_of(all, role, selector, &keys);
    node->selections_key = buf_take(&keys, &all->scratch);

    if (!role->selectors || (is_dumped(role) && !all->is_whole)) {
        VEC_EACH (const struct rule, rule, &role->rules)
            *VEC_PUSH(&all->scratch, &node->own_rules) = distinct_rule(all, rule);
    } else if (!all->is_whole && !selects_another(all, node)) {
        node->incomplete = arena_printf(
            all->arena, "ClusterRole %s aggregates roles that are not in the files", role->name);
    }
}

/* Appends to `list` those of `rules` that this walk has not yet seen. */
static void add_unseen(struct aggregation *all, struct distinct_rules *list,
                       const struct distinct_rules *rules)
{
    for (size_t i = 0; i < rules->count; i++)
        if (rules->items[i]->visit != all->visit) {
            rules->items[i]->visit = all->visit;
            *VEC_PUSH(&all->scratch, list) = rules->items[i];
            all->bytes += 4 * VEC_ITEM_SIZE(list);
        }
}

static void set_rules(struct aggregation *all, struct role *role, const struct distinct_rules *list)
{
    const size_t size = list->count * sizeof(struct rule);
    role->rules.items = arena_alloc(all->arena, size);
    role->rules.count = role->rules.capacity = list->count;
    for (size_t i = 0; i < list->count; i++)
        role->rules.items[i] = *list->items[i]->rule;
    all->bytes += size;
}

static void enqueue_selected(struct aggregation *all, const struct node *node)
{
    for (size_t i = 0; i < node->selections.count; i++) {
        struct selection *selection = node->selections.items[i];
        if (selection->visit == all->visit)
            continue;
        selection->visit = all->visit;
        VEC_EACH (const size_t, position, &selection->nodes)
            if (all->nodes.items[*position].visit != all->visit) {
                all->nodes.items[*position].visit = all->visit;
                *VEC_PUSH(&all->scratch, &all->queue) = *position;
            }
    }
}

static const struct reach *reach_of(struct aggregation *all, const struct node *start)
{
    struct reach *reach = map_get(&all->reaches, start->selections_key);
    if (reach)
        return reach;
    reach = arena_alloc(&all->scratch, sizeof *reach);
    map_put(&all->scratch, &all->reaches, start->selections_key, reach);

    struct role *whole = &reach->whole;
    all->visit++;
    all->queue.count = 0;
    enqueue_selected(all, start);
    for (size_t next = 0; next < all->queue.count && !obstacle(all); next++) {
        struct node *node = &all->nodes.items[all->queue.items[next]];
        expand(all, node);
        add_unseen(all, &reach->distinct, &node->own_rules);
        enqueue_selected(all, node);
        whole->incomplete = whole->incomplete ? whole->incomplete : node->incomplete;
        whole->assumed = whole->assumed ? whole->assumed : node->role->assumed;
    }
    if (obstacle(all))
        whole->incomplete = obstacle(all);
    set_rules(all, whole, &reach->distinct);
    return reach;
}

/* Returns the node's role as the controller would leave it. */
static struct role gather(struct aggregation *all, struct node *node)
{
    struct role role = *node->role;

    expand(all, node);
    const struct reach *reach = reach_of(all, node);
    role.rules = reach->whole.rules;
    role.incomplete = node->incomplete ? node->incomplete : reach->whole.incomplete;
    role.assumed = role.assumed ? role.assumed : reach->whole.assumed;
    if (node->own_rules.count > 0 && !obstacle(all)) {
        struct distinct_rules merged = {0};
        all->visit++;
        add_unseen(all, &merged, &node->own_rules);
        add_unseen(all, &merged, &reach->distinct);
        set_rules(all, &role, &merged);
    } else if (obstacle(all)) {
        role.incomplete = obstacle(all);
    }
    return role;
}

void aggregation_gather(struct arena *arena, struct rbac *rbac)
{
    struct aggregation all = {.arena = arena, .is_whole = rbac->proves_absence};
    struct map bound = {0};

    for (size_t i = 0; i < rbac->bindings.count; i++) {
        const struct role *role = rbac_role_of(rbac, rbac->bindings.items[i]);
        if (role && role->selectors)
            map_put(&all.scratch, &bound, role->name, arena_alloc(&all.scratch, sizeof *role));
    }
    for (size_t i = 0; bound.count > 0 && i < rbac->roles.count; i++)
        if (rbac->roles.items[i]->kind == KIND_CLUSTER_ROLE) {
            VEC_PUSH(&all.scratch, &all.nodes)->role = rbac->roles.items[i];
            label_index_add(&all.scratch, &all.index, rbac->roles.items[i]->labels);
        }

    /* Each is gathered from the roles as they were written, and only then put in place. */
    VEC_EACH (struct node, node, &all.nodes) {
        struct role *gathered = map_get(&bound, node->role->name);
        if (gathered)
            *gathered = gather(&all, node);
    }
    VEC_EACH (struct node, node, &all.nodes) {
        const struct role *gathered = map_get(&bound, node->role->name);
        if (gathered)
            *node->role = *gathered;
    }
    arena_free(&all.scratch);
}
