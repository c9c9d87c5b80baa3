/*
 * Sorts deliveries into environments. Those for one named cluster go together. So do loose
 * files, unless two hold the same autoscaler: then their folders, such as staging/ and prod/,
 * are separate environments.
 */
#include "stages.h"

#include "drarbac/base/path.h"
#include "drarbac/snapshot/keeper.h"
#include "drarbac/workload/recognise.h"

#include <stdlib.h>
#include <string.h>

/* Pieces that stand side by side in the sorted list. */
struct span {
    struct piece **items;
    size_t count;
};

/* Whether it has a component, or may have one. Each environment needs such a piece. */
static bool is_anchor(const struct piece *piece)
{
    return piece->has_workload || piece->is_blocked;
}

/* Whether it is a plain file, and not a kustomization, a chart or Flux's bootstrap file. */
static bool is_loose(const struct unit *unit)
{
    return !*unit->pool || text_ends_with(unit->pool, "/");
}

static void add_claim(struct round *round, struct piece *piece, const struct delivery *delivery,
                      const struct document *document)
{
    const char *namespace = text_or(document->namespace, text_or(delivery->batch.namespace, ""));
    strings_add(round->arena, &piece->claims, document_title(round->arena, document, namespace));
}

static bool is_named_account(const struct round *round, const struct document *document)
{
    VEC_EACH (const struct account, account, &round->options->accounts)
        if (text_equal(account->name, document->name))
            return true;
    return false;
}

static void survey_delivery(struct round *round, struct piece *piece, struct delivery *delivery)
{
    /* Two HelmReleases of one name cannot be in one cluster, so they tell environments apart. */
    if (delivery->rendering && delivery->recipe->identity)
        strings_add(round->arena, &piece->claims, delivery->recipe->identity);
    VEC_EACH (struct document *const, each, &delivery->batch.contents->documents) {
        const struct document *document = *each;
        bool is_account =
            document->type == DOCUMENT_OBJECT && document->kind == KIND_SERVICE_ACCOUNT;
        if (document->component && document->type != DOCUMENT_CUSTOM) {
            piece->has_workload = true;
            strings_add_once(round->arena, &piece->components, document->component->name);
        }
        if (document->component && document_is_workload(document) && !document->lacks_selector)
            add_claim(round, piece, delivery, document);
        /* With --service-account there may be no workload; the account marks the environment. */
        piece->has_named_account |= is_account && is_named_account(round, document);
    }
    VEC_EACH (const struct unread, unread, &delivery->unread) {
        if (!unread_may_install(unread))
            continue;
        if (delivery->recipe && unread->gist.component)
            strings_add_once(round->arena, &piece->components, unread->gist.component->name);
        piece->is_blocked |= delivery->recipe != NULL;
        delivery->is_leftover = !delivery->recipe;
    }
}

/* Claims the autoscaler's ServiceAccount too: two copies may differ in the workload's name. */
static void claim_accounts(struct round *round, struct piece *piece)
{
    struct map names = {0};

    for (int pass = 0; pass < 2; pass++) {
        VEC_EACH (struct delivery *const, delivery, &piece->deliveries) {
            VEC_EACH (struct document *const, each, &(*delivery)->batch.contents->documents) {
                const struct document *document = *each;
                struct arena scratch = {0};
                if (pass == 0 && document_is_workload(document) && document->component)
                    map_put(round->arena, &names,
                            arena_strdup(round->arena,
                                         workload_account(document_tree(&scratch, document)).name),
                            piece);
                else if (pass == 1 && document->type == DOCUMENT_OBJECT &&
                         document->kind == KIND_SERVICE_ACCOUNT &&
                         (map_get(&names, document->name) || is_named_account(round, document)))
                    add_claim(round, piece, *delivery, document);
                arena_free(&scratch);
            }
        }
    }
}

static void add_pieces(struct round *round, struct unit *unit)
{
    struct map by_cluster = {0};

    VEC_EACH (struct delivery *const, delivery, &unit->deliveries) {
        const char *cluster = (*delivery)->batch.cluster;
        struct piece *piece = map_get(&by_cluster, text_or(cluster, ""));
        if (!piece) {
            piece = arena_alloc(round->arena, sizeof *piece);
            *piece = (struct piece){.unit = unit, .cluster = cluster};
            map_put(round->arena, &by_cluster, text_or(cluster, ""), piece);
            *VEC_PUSH(round->arena, &round->pieces) = piece;
        }
        *VEC_PUSH(round->arena, &piece->deliveries) = *delivery;
        (*delivery)->piece = piece;
        survey_delivery(round, piece, *delivery);
    }
}

static int compare_pools(const struct piece *left, const struct piece *right)
{
    int order = strcmp(text_or(left->cluster, ""), text_or(right->cluster, ""));
    return order || left->cluster ? order : strcmp(left->unit->pool, right->unit->pool);
}

/* Within a folder, its own files stand before its folders. */
static int compare_pieces(const void *left_pointer, const void *right_pointer)
{
    const struct piece *left = *(struct piece *const *)left_pointer;
    const struct piece *right = *(struct piece *const *)right_pointer;
    const struct start *one = left->unit->start;
    const struct start *other = right->unit->start;
    size_t shared = 0;

    if (left->is_shared != right->is_shared)
        return left->is_shared - right->is_shared;
    if (compare_pools(left, right))
        return compare_pools(left, right);
    if (one->argument != other->argument)
        return one->argument < other->argument ? -1 : 1;
    for (size_t i = 0; one->path[i] && one->path[i] == other->path[i]; i++)
        shared = one->path[i] == '/' ? i + 1 : shared;
    int depth = !!strchr(one->path + shared, '/') - !!strchr(other->path + shared, '/');
    return depth ? depth : strcmp(one->path, other->path);
}

/*
 * Whether two of the pieces cannot be for one cluster: they claim the same object, or they have the
 * same component and one was not rendered, so that its names are unknown.
 */
static bool has_clash(struct span span)
{
    struct arena scratch = {0};
    struct map claimed = {0};
    struct map installed = {0};
    bool clashes = false;

    for (size_t i = 0; i < span.count && !clashes; i++) {
        struct piece *piece = span.items[i];
        VEC_EACH (const char *const, claim, &piece->claims) {
            clashes |= map_get(&claimed, *claim) && map_get(&claimed, *claim) != piece;
            map_put(&scratch, &claimed, *claim, piece);
        }
        VEC_EACH (const char *const, component, &piece->components) {
            const struct piece *other = map_get(&installed, *component);
            clashes |= other && (other->is_blocked || piece->is_blocked);
            map_put(&scratch, &installed, *component, piece);
        }
    }
    arena_free(&scratch);
    return clashes;
}

static const char *common_folder(struct arena *arena, const char *left, const char *right)
{
    size_t shared = 0;

    for (size_t i = 0;; i++) {
        if ((!left[i] || left[i] == '/') && (!right[i] || right[i] == '/'))
            shared = i;
        if (!left[i] || left[i] != right[i])
            return shared == strlen(left) ? left : arena_strndup(arena, left, shared);
    }
}

static void add_deliveries(struct round *round, struct deliveries *to,
                           const struct deliveries *from)
{
    VEC_EACH (struct delivery *const, delivery, from)
        *VEC_PUSH(round->arena, to) = *delivery;
}

/* Names the group after its component's folder. Loose files from elsewhere do not count. */
static void place_group(struct arena *arena, struct group *group, struct span span)
{
    const char *home = NULL;

    for (size_t i = 0; i < span.count && !home; i++)
        if (is_anchor(span.items[i]))
            home = path_folder(arena, span.items[i]->unit->shown);
    for (size_t i = 0; i < span.count; i++) {
        const struct unit *unit = span.items[i]->unit;
        if (home && !is_anchor(span.items[i]) && !text_equal(home, path_folder(arena, unit->shown)))
            continue;
        bool is_first = !group->path;
        group->name = is_first ? unit->shown : common_folder(arena, group->name, unit->shown);
        group->path =
            is_first ? unit->start->path : common_folder(arena, group->path, unit->start->path);
    }
}

static struct group *add_group(struct round *round, struct span span)
{
    struct arena *arena = round->arena;
    struct group *group = arena_alloc(arena, sizeof *group);

    place_group(arena, group, span);
    for (size_t i = 0; i < span.count; i++) {
        struct piece *piece = span.items[i];
        const struct unit *unit = piece->unit;
        piece->group = group;
        group->cluster = piece->cluster;
        group->has_workload |= piece->has_workload;
        group->has_root |= !is_loose(unit);
        group->installs_itself |= unit->installs_itself;
        add_deliveries(round, &group->deliveries, &piece->deliveries);
        VEC_EACH (const char *const, component, &piece->components)
            strings_add_once(arena, &group->components, *component);
        VEC_EACH (struct delivery *const, delivery, &piece->deliveries)
            group->has_references |= (*delivery)->recipe && (*delivery)->recipe->name;
    }
    return *VEC_PUSH(arena, &round->groups) = group;
}

/*
 * In the folder whose path is `offset` long: how many of the first pieces lie in the same
 * subfolder, or directly in that folder.
 */
static size_t count_together(struct span span, size_t offset)
{
    const struct start *first = span.items[0]->unit->start;
    const char *slash = strchr(first->path + offset, '/');
    size_t count = 1;

    for (; count < span.count; count++) {
        const struct start *next = span.items[count]->unit->start;
        if (slash ? strncmp(next->path, first->path, (size_t)(slash - first->path) + 1) != 0
                  : strchr(next->path + offset, '/') != NULL)
            break;
    }
    return count;
}

static bool has_anchor(struct span span)
{
    for (size_t i = 0; i < span.count; i++)
        if (is_anchor(span.items[i]))
            return true;
    return false;
}

/*
 * Makes the span one group if it can be. False if its pieces clash, so that it must be split. A
 * span with no component makes no group. Unless `end` is NULL, the group is named after the first
 * piece's path up to `end`.
 */
static bool settles(struct round *round, struct span span, const char *end)
{
    if (!has_anchor(span))
        return true;
    if (has_clash(span))
        return false;
    struct group *group = add_group(round, span);
    const struct start *first = span.items[0]->unit->start;
    if (end && *end && text_ends_with(first->shown, end)) {
        size_t length = strlen(first->shown) - strlen(end);
        group->name =
            arena_strndup(round->arena, first->shown, length - (*end != '/' && length > 0));
        group->path = arena_strndup(round->arena, first->path, (size_t)(end - first->path));
    }
    return true;
}

/* The pieces are of one argument, and their paths agree up to `offset`. */
static void split_folder(struct round *round, struct span span, size_t offset)
{
    for (size_t count = 0; span.count > 0; span.items += count, span.count -= count) {
        const char *path = span.items[0]->unit->start->path;
        const char *slash = strchr(path + offset, '/');
        const struct span entry = {span.items, count = count_together(span, offset)};
        if (settles(round, entry, slash))
            continue;
        if (slash)
            split_folder(round, entry, (size_t)(slash - path) + 1);
        for (size_t i = 0; !slash && i < count; i++)
            settles(round, (struct span){entry.items + i, 1}, NULL);
    }
}

static void split_pool(struct round *round, struct span span)
{
    if (settles(round, span, NULL))
        return;
    for (size_t count = 0; span.count > 0; span.items += count, span.count -= count) {
        for (count = 1; count < span.count && span.items[count]->unit->start->argument ==
                                                  span.items[0]->unit->start->argument;)
            count++;
        if (!settles(round, (struct span){span.items, count}, span.items[0]->unit->start->path))
            split_folder(round, (struct span){span.items, count}, 0);
    }
}

static bool bears_on_the_cluster(const struct round *round, const struct piece *piece)
{
    struct arena scratch = {0};
    struct gist gist = {0};

    VEC_EACH (struct delivery *const, delivery, &piece->deliveries) {
        VEC_EACH (struct document *const, document, &(*delivery)->batch.contents->documents)
            document_add_gist(&scratch, *document, &gist);
        VEC_EACH (struct document *const, document, &(*delivery)->batch.contents->removed)
            gist_add_word(&scratch, &gist,
                          document_is_release(*document)
                              ? keeper_of_release(&scratch,
                                                  text_or((*document)->namespace, "default"),
                                                  (*document)->name)
                              : (*document)->name,
                          TOPIC_RBAC | TOPIC_WORKLOAD);
        gist_add_word(&scratch, &gist, (*delivery)->batch.keeper, TOPIC_RBAC);
    }
    bool result = gist_bearing(&gist, &round->loader->interest) & TOPICS_THAT_DECIDE;
    arena_free(&scratch);
    return result;
}

/*
 * With --with-cluster the autoscaler may be in the cluster, and the files may change only its
 * roles. Such a piece is an environment too, if it is for one of several clusters, or if it is a
 * kustomization within a folder and the files have no workload at all.
 */
static bool is_a_change_of_its_own(const struct round *round, const struct piece *piece,
                                   bool has_workloads)
{
    const struct unit *unit = piece->unit;
    bool stands_apart =
        piece->cluster || (!has_workloads && !is_loose(unit) && !unit->start->is_named);

    VEC_EACH (struct delivery *const, delivery, &unit->deliveries)
        stands_apart |= (*delivery)->piece != piece && !(*delivery)->recipe;
    return round->loader->baseline && !piece->has_workload && stands_apart &&
           bears_on_the_cluster(round, piece);
}

/* An argument with no component, such as -f rbac/, goes with every environment of the others. */
static void mark_shared(struct round *round)
{
    const struct invocation *invocation = round->invocation;
    bool *has_anchors =
        arena_alloc(round->arena, invocation->files.count + invocation->kustomizations.count + 1);
    bool has_workloads = false;

    VEC_EACH (struct piece *const, piece, &round->pieces)
        has_workloads |= (*piece)->has_workload;
    VEC_EACH (struct piece *const, each, &round->pieces) {
        struct piece *piece = *each;
        piece->has_workload |= !has_workloads && piece->has_named_account;
        if (is_a_change_of_its_own(round, piece, has_workloads)) {
            piece->has_workload = true;
            /* A made-up component, so that is_stray() keeps these environments apart. */
            strings_add(round->arena, &piece->components, "the cluster's");
        }
        if (is_anchor(piece))
            claim_accounts(round, piece);
        has_anchors[piece->unit->start->argument] |= is_anchor(piece);
        /* Where a file also holds a workload, its doubts are about that workload's environment. */
        VEC_EACH (struct delivery *const, delivery, &piece->deliveries)
            (*delivery)->is_leftover &= !piece->has_workload;
    }
    VEC_EACH (struct piece *const, piece, &round->pieces)
        (*piece)->is_shared = !has_anchors[(*piece)->unit->start->argument];
}

static void share(struct round *round, const struct piece *piece)
{
    VEC_EACH (struct group *const, group, &round->groups)
        VEC_EACH (struct delivery *const, delivery, &piece->deliveries)
            if ((!piece->cluster && (!(*delivery)->recipe || !(*delivery)->recipe->name)) ||
                text_equal(piece->cluster, (*group)->cluster))
                *VEC_PUSH(round->arena, &(*group)->deliveries) = *delivery;
}

/*
 * A leftover may install a component but is in no environment, as a script or an unused chart.
 * Leftovers get a group of their own, so that their `unknown` hides no environment's verdict.
 * Without --render, unrendered references are leftovers too, and if there is only one environment
 * they are reported in it.
 */
static void gather_leftovers(struct round *round)
{
    bool renders = round->invocation->render;
    struct deliveries leftovers = {0};
    const char *name = NULL;
    size_t kept = 0;

    VEC_EACH (struct piece *const, each, &round->pieces) {
        const struct piece *piece = *each;
        bool is_unjudged = !renders && piece->group && !piece->group->has_workload;
        VEC_EACH (struct delivery *const, delivery, &piece->deliveries) {
            if (!((*delivery)->is_leftover |= is_unjudged && piece->is_blocked))
                continue;
            *VEC_PUSH(round->arena, &leftovers) = *delivery;
            name =
                name ? common_folder(round->arena, name, piece->unit->shown) : piece->unit->shown;
        }
    }
    VEC_EACH (struct group *const, group, &round->groups)
        if (renders || (*group)->has_workload)
            round->groups.items[kept++] = *group;
    round->groups.count = kept;
    if (kept == 0) {
        struct group *all =
            add_group(round, (struct span){round->pieces.items, round->pieces.count});
        all->cluster = NULL;
        VEC_EACH (struct piece *const, piece, &round->pieces)
            (*piece)->is_shared = false;
    }
    VEC_EACH (struct piece *const, piece, &round->pieces)
        if ((*piece)->is_shared)
            share(round, *piece);
    if (leftovers.count > 0 && kept > 0 && (renders || kept > 1))
        add_group(round, (struct span){0})->name =
            arena_printf(round->arena, "not read in %s", text_or(name, "."));
    round->groups.items[round->groups.count - 1]->leftovers = leftovers;
}

static void name_groups(struct round *round)
{
    struct arena *arena = round->arena;
    struct map first_of_cluster = {0};
    struct map has_twins = {0};
    struct map taken = {0};

    VEC_EACH (struct group *const, group, &round->groups) {
        const char *cluster = text_or((*group)->cluster, "");
        if (map_get(&first_of_cluster, cluster))
            map_put(arena, &has_twins, cluster, *group);
        map_put(arena, &first_of_cluster, cluster, *group);
    }
    VEC_EACH (struct group *const, each, &round->groups) {
        struct group *group = *each;
        const char *name = text_or(group->name, ".");
        if (group->cluster)
            name = map_get(&has_twins, group->cluster)
                       ? arena_printf(arena, "%s to %s", name, group->cluster)
                       : group->cluster;
        group->name = name;
        for (int number = 2; map_get(&taken, group->name); number++)
            group->name = arena_printf(arena, "%s (%d)", name, number);
        map_put(arena, &taken, group->name, group);
    }
}

void split_all(struct round *round)
{
    VEC_EACH (struct unit *const, unit, &round->units)
        add_pieces(round, *unit);
    mark_shared(round);
    if (round->pieces.count > 0)
        qsort(round->pieces.items, round->pieces.count, VEC_ITEM_SIZE(&round->pieces),
              compare_pieces);

    struct piece **pieces = round->pieces.items;
    for (size_t first = 0, end = 0; first < round->pieces.count && !pieces[first]->is_shared;
         first = end) {
        while (end < round->pieces.count && !pieces[end]->is_shared &&
               compare_pools(pieces[first], pieces[end]) == 0)
            end++;
        split_pool(round, (struct span){pieces + first, end - first});
    }
    gather_leftovers(round);
    name_groups(round);
}
