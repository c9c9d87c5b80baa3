/*
 * Makes the units: follows the references of each start that no other includes, and renders them.
 */
#include "referents.h"

#include "drarbac/base/digest.h"
#include "drarbac/base/interrupt.h"
#include "drarbac/base/path.h"
#include "drarbac/snapshot/keeper.h"

#include <string.h>

/*
 * The order in which references are followed. One that lacks a source or a ConfigMap waits, because
 * another reference may deliver it.
 */
enum urgency { READY, LACKS_SOURCE, LACKS_CONFIG_MAP, IS_CHART, URGENCY_COUNT };

/* A reference that is yet to be followed. */
struct task {
    const struct document *document;
    const struct delivery *holder;
    enum urgency urgency;
    struct asking asked; /* in its last reading */
};

struct expansion {
    struct round *round;
    struct arena *arena;
    struct loader *loader;
    struct referents referents;
    VEC(struct task *) tasks;
    size_t tasks_done; /* the tasks before this index are done */
    struct map references_seen;
    struct map parts_claimed;
    struct map folders_covered;
};

static bool is_new(struct arena *arena, struct map *seen, const char *key)
{
    bool was_seen = map_get(seen, key);
    map_put(arena, seen, key, seen);
    return !was_seen;
}

struct claiming {
    struct expansion *work;
    struct unit *unit;
    const struct recipe *recipe;
    bool is_thorough; /* also visit the parts below one that was claimed already */
};

static void claim_file(const struct claiming *claiming, const struct file *file)
{
    struct round *round = claiming->work->round;
    struct start *start = file && file->real ? map_get(&round->starts->by_file, file->real) : NULL;
    struct unit *unit = claiming->unit;

    if (!start)
        return;
    if (start != unit->start) {
        if (start->claimers.count == 0 || start->claimers.items[start->claimers.count - 1] != unit)
            *VEC_PUSH(round->arena, &start->claimers) = unit;
    } else if (claiming->recipe->name && claiming->recipe->folder && !unit->installs_itself) {
        unit->installs_itself = true;
        unit->pool = start->part->real;
        unit->shown = input_shown(&round->loader->input, round->arena, claiming->recipe->folder);
    }
}

static bool claim_part(void *context, struct part *part)
{
    const struct claiming *claiming = context;
    struct expansion *work = claiming->work;

    claim_file(claiming, part->file);
    VEC_EACH (struct file *const, file, &part->own)
        claim_file(claiming, *file);
    if (part->type == PART_KUSTOMIZATION)
        map_put(work->arena, &work->folders_covered, part->real, part);
    return claiming->is_thorough ||
           is_new(work->arena, &work->parts_claimed, arena_printf(work->arena, "%p", (void *)part));
}

/*
 * Marks the recipe's files as included by the unit, so that they do not become units themselves. If
 * it was rendered, the references in its output will mark their own files later. If not, those
 * references are followed here, as they are written.
 */
static void claim(struct claiming claiming, bool was_rendered)
{
    struct expansion *work = claiming.work;
    struct graph *graph = &work->loader->graph;

    if (claiming.recipe->folder)
        map_put(work->arena, &work->folders_covered, claiming.recipe->folder, work);
    if (!was_rendered) {
        reach_each(graph, claiming.recipe->whole, claim_part, &claiming);
        return;
    }
    const struct selection all = reach_select(graph, work->arena, claiming.recipe, NULL);
    VEC_EACH (struct part *const, part, &all.parts)
        claim_part(&claiming, *part);
}

static void add_task(struct expansion *work, const struct delivery *holder,
                     const struct document *document)
{
    struct arena scratch = {0};
    const cJSON *spec = json_member(document_tree(&scratch, document), "spec");
    /* A folder that installs itself brings each of its references a second time. */
    const char *key = digest_hex(
        work->arena,
        arena_printf(&scratch, "%p %s %s %s", (void *)holder->unit,
                     text_or(holder->batch.cluster, ""),
                     document_title(&scratch, document,
                                    text_or(document->namespace, holder->batch.namespace)),
                     spec ? json_compact(&scratch, spec) : ""));

    arena_free(&scratch);
    if (!is_new(work->arena, &work->references_seen, key))
        return;
    struct task *task = arena_alloc(work->arena, sizeof *task);
    *task =
        (struct task){.document = document,
                      .holder = holder,
                      .urgency = text_starts_with(document->kind_name, "Helm") ? IS_CHART : READY};
    *VEC_PUSH(work->arena, &work->tasks) = task;
}

static void notice_foreign(struct arena *arena, struct delivery *delivery,
                           const struct document *document)
{
    struct unread *unread = unread_add(
        arena, &delivery->unread, DIAGNOSTIC_NOT_RENDERED, document->location,
        "%s in %s may install %s, by way of a tool whose work is not rendered. Check the cluster.",
        document_title(arena, document, document->namespace), document->location.file,
        document->component->name);

    unread->gist.component = document->component;
    unread->step = STEP_CLUSTER;
}

/* Records a delivery whose unit and batch are set, and queues the references in it. */
static struct delivery *deliver(struct expansion *work, struct delivery begun)
{
    struct arena *arena = work->arena;
    struct delivery *delivery = arena_alloc(arena, sizeof *delivery);

    *delivery = begun;
    delivery->batch.argument = begun.unit->start->argument;
    delivery->batch.namespace = text_or(begun.batch.namespace, work->round->invocation->namespace);
    if (!begun.batch.contents)
        delivery->batch.contents = arena_alloc(arena, sizeof(struct contents));
    *VEC_PUSH(arena, &begun.unit->deliveries) = delivery;
    *VEC_PUSH(arena, &work->referents.unindexed) = delivery;
    VEC_EACH (const struct unread, unread, &delivery->batch.contents->unread)
        *VEC_PUSH(arena, &delivery->unread) = *unread;
    VEC_EACH (struct document *const, document, &delivery->batch.contents->documents) {
        if (document_is_reference(*document))
            add_task(work, delivery, *document);
        else if ((*document)->type == DOCUMENT_CUSTOM && (*document)->component &&
                 !document_is_source(*document))
            notice_foreign(arena, delivery, *document);
    }
    return delivery;
}

static struct unread describe_obstacle(struct expansion *work, const struct recipe *recipe)
{
    struct unread unread = {.id = DIAGNOSTIC_NOT_RENDERED,
                            .location = recipe->location,
                            .step = recipe->step,
                            .subject = recipe->step_subject};

    reach_describe(&work->loader->graph, work->arena, recipe->whole, &unread);
    /* These are Helm's words for `required` and `fail`, here in a chart that the user named. */
    bool lacks_values = !recipe->name && recipe->method == METHOD_HELM &&
                        strstr(recipe->obstacle, "execution error at");
    unread.message = arena_printf(work->arena, "%s %s, and was not rendered: %s.%s", recipe->title,
                                  unread_threat(work->arena, &unread), recipe->obstacle,
                                  lacks_values ? " Give its values with --values." : "");
    return unread;
}

static struct unreads doubts_of(struct arena *arena, const struct recipe *recipe,
                                const struct delivery *holder)
{
    struct unreads doubts = {0};

    for (size_t i = 0; holder && i < holder->doubts.count; i++)
        *VEC_PUSH(arena, &doubts) = holder->doubts.items[i];
    VEC_EACH (const struct doubt, doubt, &recipe->doubts) {
        struct unread *unread = unread_add(
            arena, &doubts, DIAGNOSTIC_NOT_RENDERED, recipe->location,
            "The cluster may get something else from %s: %s.", recipe->title, doubt->clause);
        unread->partial = doubt->partial;
        unread->subject = doubt->clause;
    }
    return doubts;
}

/*
 * With --with-cluster, the reference's name as a keeper (keeper.h); else NULL. If it installed an
 * object that a check relies on, it must be rendered, to see whether it would now delete that.
 */
static const char *note_keeper(struct expansion *work, const struct task *task,
                               struct recipe *recipe)
{
    if (!task || !work->loader->baseline)
        return NULL;
    const char *keeper = keeper_of_reference(
        work->arena, task->document,
        text_or(task->document->namespace, text_or(task->holder->batch.namespace, "default")),
        recipe);
    gist_add_word(work->arena, &recipe->whole->gist, keeper, TOPIC_RBAC);
    return keeper;
}

/* Renders the recipe if it may lead to something of interest, and tells whether it may. */
static bool cook(struct expansion *work, struct unit *unit, struct recipe *recipe,
                 const struct task *task)
{
    struct loader *loader = work->loader;
    const struct delivery *holder = task ? task->holder : NULL;
    bool must_build = !task && unit->start->must_build;
    const char *keeper = note_keeper(work, task, recipe);
    size_t size = must_build ? 1 : render_extent(&loader->graph, recipe, &loader->interest);
    struct rendering *rendering = arena_alloc(work->arena, sizeof *rendering);
    const struct render_request request = {
        .interest = must_build ? NULL : &loader->interest,
        .may_run_kustomize = must_build || work->round->invocation->render,
        .may_run_helm = work->round->invocation->render,
        .trail = holder && holder->rendering ? &holder->rendering->trail : NULL};

    if (work->round->extents.count >= ENVIRONMENT_MAX_RECIPES)
        recipe_refuse(work->arena, recipe, "the input has more than the limit of %d references",
                      ENVIRONMENT_MAX_RECIPES);
    if (!must_build)
        *VEC_PUSH(work->arena, &work->round->extents) = (struct extent){recipe, size};
    bool is_rendered =
        size > 0 && render_recipe(&loader->renderer, work->arena, recipe, request, rendering);
    if (!recipe->has_guessed_links)
        claim((struct claiming){work, unit, recipe, size > 0}, is_rendered);
    if (size == 0)
        return false;
    struct delivery *delivery = deliver(
        work,
        (struct delivery){
            .batch = {.contents = is_rendered ? &rendering->contents : NULL,
                      .namespace = recipe->namespace,
                      .cluster = text_or(recipe->cluster, holder ? holder->batch.cluster : NULL),
                      .applier = recipe->applier,
                      .passes_kustomize = recipe->method == METHOD_KUSTOMIZE,
                      .keeper = is_rendered ? keeper : NULL,
                      .stream = task ? (const void *)task : recipe},
            .unit = unit,
            .recipe = recipe,
            .rendering = is_rendered ? rendering : NULL,
            .doubts = is_rendered ? doubts_of(work->arena, recipe, holder) : (struct unreads){0}});
    if (!is_rendered)
        *VEC_PUSH(work->arena, &delivery->unread) = describe_obstacle(work, recipe);
    return true;
}

static struct recipes read_task(struct expansion *work, struct task *task, bool may_borrow)
{
    const struct delivery *holder = task->holder;
    const struct part *start = holder->unit->start->part;
    const char *file = path_real(work->arena, task->document->location.file);

    task->asked =
        (struct asking){.referents = &work->referents, .holder = holder, .may_borrow = may_borrow};
    return recipes_of(&(struct reference){
        .graph = &work->loader->graph,
        .arena = work->arena,
        .document = task->document,
        .namespace =
            text_or(task->document->namespace, text_or(holder->batch.namespace, "default")),
        .checkout = start->checkout,
        .folder = file && start->file->real ? path_folder(work->arena, file)
                                            : work->loader->input.current_folder,
        .is_over_cluster = work->loader->baseline != NULL,
        .allows_partial = work->round->invocation->allow_partial,
        .find = referents_find,
        .context = &task->asked});
}

/* Follows the reference. False if it must wait for an object that is not delivered yet. */
static bool attempt(struct expansion *work, struct task *task, bool is_last_chance)
{
    struct loader *loader = work->loader;
    struct unit *unit = task->holder->unit;
    const struct recipes recipes = read_task(work, task, is_last_chance);

    if (task->asked.missed && !is_last_chance) {
        task->urgency = task->asked.missed_config_map ? LACKS_CONFIG_MAP : LACKS_SOURCE;
        return false;
    }
    const char *absence = admission_absence(work->arena, document_tree(work->arena, task->document),
                                            &task->holder->batch);
    VEC_EACH (struct recipe *const, recipe, &recipes) {
        if (absence)
            recipe_doubt(work->arena, *recipe, "a reference that is not applied", "%s", absence);
        if (!cook(work, unit, *recipe, task))
            continue;
        VEC_EACH (const char *const, word, &task->asked.wanted)
            interest_add(loader->input.arena, &loader->interest, *word, TOPIC_SETTING);
        VEC_EACH (const struct loan, loan, &task->asked.loans)
            *VEC_PUSH(work->arena, &unit->loans) =
                (struct loan){loan->lender, loan->document, *recipe};
    }
    return true;
}

static void follow_all(struct expansion *work)
{
    while (work->tasks_done < work->tasks.count && !interrupt_signal()) {
        struct task **next = &work->tasks.items[work->tasks_done];
        for (struct task **each = next;
             (*next)->urgency != READY && each < work->tasks.items + work->tasks.count; each++) {
            if ((*each)->asked.missed && referents_have_news(&(*each)->asked))
                (*each)->urgency = READY;
            next = (*each)->urgency < (*next)->urgency ? each : next;
        }
        struct task *task = *next;
        *next = work->tasks.items[work->tasks_done];
        work->tasks.items[work->tasks_done] = task;
        work->tasks_done += attempt(work, task, task->urgency != READY);
    }
}

static void add_user_values(struct expansion *work, struct recipe *recipe)
{
    struct input *input = &work->loader->input;

    VEC_EACH (const char *const, path, &work->round->invocation->values) {
        const char *real = path_real(work->arena, *path);
        if (path_is_file(real))
            recipe_add_values_file(&work->loader->graph, work->arena, recipe, &recipe->values,
                                   input_file(input, recipe->whole->checkout, real));
        else
            recipe_refuse(work->arena, recipe, "the value file %s is not a regular file", *path);
    }
    recipe->namespace = work->round->invocation->namespace;
    recipe->whole->leads_anywhere = work->round->invocation->render;
}

static struct contents *contents_for(struct arena *arena, struct map *by_cluster,
                                     struct strings *clusters, const char *cluster)
{
    struct contents *contents = map_get(by_cluster, text_or(cluster, ""));

    if (!contents) {
        map_put(arena, by_cluster, text_or(cluster, ""),
                contents = arena_alloc(arena, sizeof *contents));
        strings_add(arena, clusters, cluster);
    }
    return contents;
}

/* A Terraform plan may hold objects for several clusters. */
static void deliver_file(struct expansion *work, struct unit *unit, const struct contents *all)
{
    struct arena *arena = work->arena;
    struct map by_cluster = {0};
    struct strings clusters = {0};

    contents_for(arena, &by_cluster, &clusters, NULL);
    VEC_EACH (struct document *const, document, &all->documents) {
        struct contents *own = contents_for(arena, &by_cluster, &clusters, (*document)->cluster);
        *VEC_PUSH(arena, &own->documents) = *document;
    }
    VEC_EACH (struct document *const, document, &all->removed) {
        struct contents *own = contents_for(arena, &by_cluster, &clusters, (*document)->cluster);
        *VEC_PUSH(arena, &own->removed) = *document;
    }
    VEC_EACH (const struct unread, unread, &all->unread) {
        struct contents *own = contents_for(arena, &by_cluster, &clusters, unread->cluster);
        *VEC_PUSH(arena, &own->unread) = *unread;
    }
    VEC_EACH (const char *const, cluster, &clusters)
        deliver(work,
                (struct delivery){.batch = {.contents = map_get(&by_cluster, text_or(*cluster, "")),
                                            .cluster = *cluster,
                                            .stream = unit->start},
                                  .unit = unit});
}

static bool is_only_noticed(const struct start *start)
{
    return !start->part || start->left_out || start->part->type == PART_SETTING ||
           (start->part->type == PART_CHART && !start->is_named);
}

static bool begin_unit(struct expansion *work, struct start *start, struct error *error)
{
    struct loader *loader = work->loader;
    struct unit *unit = arena_alloc(work->arena, sizeof *unit);

    *unit = (struct unit){.start = start, .shown = start->shown, .pool = ""};
    *VEC_PUSH(work->arena, &work->round->units) = start->unit = unit;
    if (is_only_noticed(start)) {
        const struct unreads *noticed = start_notice(loader, work->round->starts, start);
        struct delivery *delivery = deliver(work, (struct delivery){.unit = unit});
        VEC_EACH (const struct unread, unread, noticed)
            *VEC_PUSH(work->arena, &delivery->unread) = *unread;
        if (start->part && start->part->type == PART_CHART)
            claim((struct claiming){work, unit,
                                    recipe_of_part(&loader->graph, work->arena, start->part), true},
                  true);
        return true;
    }
    if (start->part->type == PART_MANIFESTS) {
        deliver_file(work, unit, file_contents(&loader->input, start->part->file));
        return true;
    }
    struct recipe *recipe = recipe_of_part(&loader->graph, work->arena, start->part);
    unit->pool = start->part->real;
    if (start->part->type == PART_CHART)
        add_user_values(work, recipe);
    cook(work, unit, recipe, NULL);
    if (!start->must_build || !recipe->obstacle)
        return true;
    error_set(error, "cannot build %s: %s", start->shown, recipe->obstacle);
    return FAIL_HINT(error, "%s",
                     recipe->step == STEP_RENDER ? "add --render"
                                                 : text_or(recipe->step_subject, ""));
}

/*
 * The pool of a loose file. If a kustomization or an Application installs the file's folder and
 * leaves the file out, the file gets a pool apart from the other loose files.
 */
static const char *covering_folder(const struct expansion *work, const struct start *start)
{
    for (const char *folder = start->part && !start->is_named ? start->part->real : "/";
         folder[1];) {
        folder = path_folder(work->arena, folder);
        if (map_get(&work->folders_covered, folder))
            return arena_printf(work->arena, "%s/", folder);
    }
    return "";
}

static void settle_units(struct expansion *work)
{
    struct round *round = work->round;
    size_t kept = 0;

    /* Of two that include each other, the earlier stays. */
    for (size_t i = round->units.count; i-- > 0;) {
        struct unit *unit = round->units.items[i];
        VEC_EACH (struct unit *const, claimer, &unit->start->claimers)
            unit->is_dropped |= !(*claimer)->is_dropped && !unit->start->must_build;
    }
    VEC_EACH (struct unit *const, unit, &round->units) {
        (*unit)->pool = text_or((*unit)->pool, covering_folder(work, (*unit)->start));
        if (!(*unit)->is_dropped)
            round->units.items[kept++] = *unit;
    }
    round->units.count = kept;
}

bool expand_all(struct round *round, struct error *error)
{
    struct expansion work = {
        .round = round, .arena = round->arena, .loader = round->loader, .referents.round = round};
    const struct starts *starts = round->starts;

    VEC_EACH (struct start *const, start, &starts->all) {
        (*start)->unit = NULL;
        memset(&(*start)->claimers, 0, sizeof(*start)->claimers);
    }
    for (size_t i = 0; i < starts->all.count && !interrupt_signal(); i++) {
        struct start *start = starts->all.items[i];
        if ((start->claimers.count == 0 || start->must_build) && !begin_unit(&work, start, error))
            return false;
        if (i + 1 >= starts->first_tier)
            follow_all(&work);
    }
    settle_units(&work);
    return !interrupt_signal() || FAIL(error, "interrupted");
}
