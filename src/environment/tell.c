/*
 * The one rule for what was not read. If it may install, change or unbind a checked component, the
 * verdict is unknown, with a next step. Otherwise it is counted in one note.
 */
#include "stages.h"

#include "drarbac/base/path.h"

#include <string.h>

enum { MOST_TOLD = 20, MOST_EXCLUDED = 100, MOST_PLACES_NAMED = 3 };

struct speech {
    const struct telling *telling;
    struct arena *arena;
    const struct invocation *invocation;
    struct diagnostics *said;
    const char *without_leftovers; /* the command that leaves them all out, or NULL */
    size_t told;
    struct strings doubts; /* the causes of the doubts reported so far */
    size_t passed_over;
    struct strings places; /* the first few that were passed over */
};

/* A pattern for --exclude that matches this path alone. */
static const char *pattern_of(struct arena *arena, const char *path)
{
    struct buf pattern = {0};

    buf_add(&pattern, strchr(path, '/') ? "" : "./");
    for (; *path; path++)
        buf_printf(&pattern, "%s%c", strchr("*?[\\", *path) ? "\\" : "", *path);
    return buf_take(&pattern, arena);
}

static const char *command_without(const struct speech *speech, const struct strings *paths)
{
    struct invocation next = invocation_copy(speech->arena, speech->invocation);

    next.environment = NULL;
    VEC_EACH (const char *const, path, paths)
        strings_add(speech->arena, &next.excludes, pattern_of(speech->arena, *path));
    return paths->count > 0 ? invocation_text(speech->arena, &next) : NULL;
}

static struct invocation of_no_files(struct invocation next)
{
    next.files = next.kustomizations = next.excludes = next.values = (struct strings){0};
    next.recursive = next.render = false;
    next.environment = NULL;
    return next;
}

static const char *command_for(const struct speech *speech, const struct unread *unread,
                               const struct delivery *delivery)
{
    struct arena *arena = speech->arena;
    struct invocation next = invocation_copy(arena, speech->invocation);
    enum step step = unread->hint ? STEP_EXCLUDE : unread->step;

    switch (step) {
    case STEP_NONE:
        return NULL;
    case STEP_EXCLUDE:
        return delivery && delivery->is_leftover ? speech->without_leftovers : NULL;
    case STEP_RENDER:
        next.render = true;
        next.environment = NULL;
        break;
    case STEP_RECURSE:
        next.recursive = true;
        next.environment = NULL;
        break;
    case STEP_NAMESPACE:
        next.namespace = unread->subject;
        break;
    case STEP_CLUSTER:
        next = of_no_files(next);
        next.namespace = NULL;
        next.with_cluster = false;
        break;
    case STEP_WITH_CLUSTER:
        if (next.with_cluster)
            return NULL;
        next.with_cluster = true;
        break;
    case STEP_PIPE:
    case STEP_CHART:
        next = of_no_files(next);
        next.render = true;
        strings_add(arena, &next.files, step == STEP_PIPE ? "-" : unread->subject);
        break;
    }
    const char *command = invocation_text(arena, &next);
    return step == STEP_PIPE ? arena_printf(arena, "%s | %s", unread->subject, command) : command;
}

static void say(struct speech *speech, const struct unread *unread, const struct delivery *delivery)
{
    size_t before = speech->said->count;

    /* The user named this file as manifests, so a fault in it is an error. */
    if (unread->hint && delivery && !delivery->recipe && delivery->unit->start->is_named) {
        struct error *error = arena_alloc(speech->arena, sizeof *error);
        error_set(error, "%s", unread->message);
        error_set_hint(error, "%s", unread->hint);
        snapshot_fail(speech->telling->snapshot, error);
        return;
    }
    /* One that --allow-partial accepts must not use up the room of one that it does not. */
    if (speech->told >= MOST_TOLD && !unread->partial) {
        speech->told++;
        return;
    }
    struct diagnostic *said =
        unread->hint
            ? diagnostic_add(speech->arena, speech->said, unread->id, "%s%s%s. It %s.",
                             unread->message, *unread->hint ? "; " : "", unread->hint,
                             unread_threat(speech->arena, unread))
            : diagnostic_add(speech->arena, speech->said, unread->id, "%s", unread->message);
    said->location = unread->location;
    said->partial = unread->partial;
    if (!unread->always_bears && (gist_bearing(&unread->gist, speech->telling->interest) &
                                  TOPICS_THAT_DECIDE) == TOPIC_COMPONENT)
        said->only_installs = unread->gist.component->name;
    said->command = command_for(speech, unread, delivery);
    speech->told += unread->partial ? 0 : speech->said->count - before;
}

static void pass_over(struct speech *speech, const char *place)
{
    if (strings_have(&speech->places, place))
        return;
    speech->passed_over++;
    if (speech->places.count < MOST_PLACES_NAMED)
        strings_add(speech->arena, &speech->places, place);
}

/* `is_own` is false for a stray: a delivery that may or may not go to this cluster. */
static void weigh(struct speech *speech, const struct delivery *delivery, bool is_own)
{
    const struct telling *telling = speech->telling;
    const char *last = NULL;

    VEC_EACH (const struct unread, unread, &delivery->unread) {
        if (unread_may_install(unread) && (delivery->is_leftover || !is_own))
            continue;
        /* The verdict may be unknown for lack of a ConfigMap that this input would bring. */
        if (unread_decides(unread, telling->interest) ||
            (telling->verdict == VERDICT_UNKNOWN &&
             gist_bearing(&unread->gist, telling->interest) & TOPIC_SETTING))
            say(speech, unread, delivery);
        else if (is_own && !text_equal(last, unread->location.file))
            pass_over(speech, last = unread->location.file);
    }
}

static bool bears(const struct speech *speech, const struct delivery *delivery)
{
    struct arena scratch = {0};
    struct gist gist = {.component = delivery->recipe->method == METHOD_HELM
                                         ? delivery->recipe->whole->gist.component
                                         : NULL};

    VEC_EACH (struct document *const, document, &delivery->batch.contents->documents)
        document_add_gist(&scratch, *document, &gist);
    if (delivery->batch.keeper)
        gist_add_all(&scratch, &gist, &delivery->recipe->whole->gist);
    bool result = gist_bearing(&gist, speech->telling->interest) != 0;
    arena_free(&scratch);
    return result;
}

/* References that share a source have the same doubts about it, so each is reported once. */
static void tell_of_doubts(struct speech *speech, const struct delivery *delivery)
{
    if (delivery->doubts.count == 0 || !bears(speech, delivery))
        return;
    VEC_EACH (const struct unread, doubt, &delivery->doubts) {
        if (strings_have(&speech->doubts, doubt->subject))
            continue;
        strings_add(speech->arena, &speech->doubts, doubt->subject);
        say(speech, doubt, delivery);
    }
}

/* Cluster Autoscaler's chart leaves its Deployment out until it is told of a node group. */
static void tell_if_empty(struct speech *speech, const struct delivery *delivery)
{
    const struct recipe *recipe = delivery->recipe;

    if (!delivery->rendering || recipe->method != METHOD_HELM || !recipe->whole->gist.component)
        return;
    VEC_EACH (struct document *const, document, &delivery->batch.contents->documents)
        if ((*document)->component || document_is_reference(*document))
            return;
    diagnostic_add(speech->arena, speech->said, DIAGNOSTIC_RENDERED,
                   "With its values, %s makes no workload of %s.", recipe->title,
                   recipe->whole->gist.component->name)
        ->location = recipe->location;
}

static void tell_of_commands(struct speech *speech)
{
    size_t count = 0;

    VEC_EACH (struct delivery *const, each, &speech->telling->group->deliveries) {
        const struct delivery *delivery = *each;
        if (!delivery->rendering || delivery->rendering->commands.count == 0 ||
            !bears(speech, delivery) || count++ >= MOST_TOLD)
            continue;
        diagnostic_add(speech->arena, speech->said, DIAGNOSTIC_RENDERED,
                       "%s was rendered with `%s`.", delivery->recipe->title,
                       strings_join(speech->arena, &delivery->rendering->commands, "` and `"))
            ->location = delivery->recipe->location;
    }
}

/* A reference that found its values or chart version only in another environment is unknown. */
static void tell_of_loans(struct speech *speech, const struct piece *borrower)
{
    const struct group *group = speech->telling->group;

    VEC_EACH (const struct loan, loan, &borrower->unit->loans) {
        const struct piece *lender = loan->lender->piece;
        if (lender && (!lender->group || lender->group == group ||
                       !text_equal(lender->cluster, group->cluster)))
            continue;
        diagnostic_add(
            speech->arena, speech->said, DIAGNOSTIC_NOT_RENDERED,
            "%s needs %s %s, which is only in %s, of another environment. Add the file that "
            "holds its own with -f.",
            loan->recipe->title, loan->document->kind_name, loan->document->name,
            loan->document->location.file)
            ->location = loan->recipe->location;
    }
}

/* Whether there would still be something to judge without the leftovers. */
static bool has_more_than_leftovers(const struct round *round)
{
    VEC_EACH (struct group *const, group, &round->groups)
        if ((*group)->has_workload || (*group)->components.count > 0)
            return true;
    return round->loader->baseline || round->options->ignore_not_found ||
           round->options->accounts.count > 0;
}

static void tell_of_leftovers(struct speech *speech)
{
    const struct deliveries *leftovers = &speech->telling->group->leftovers;
    struct strings paths = {0};

    VEC_EACH (struct delivery *const, delivery, leftovers)
        if (!(*delivery)->recipe && (*delivery)->unread.count > 0 &&
            !(*delivery)->unit->start->is_named && !(*delivery)->unit->start->left_out_step &&
            paths.count < MOST_EXCLUDED)
            strings_add_once(speech->arena, &paths, (*delivery)->unit->start->path);
    if (has_more_than_leftovers(speech->telling->round))
        speech->without_leftovers = command_without(speech, &paths);
    VEC_EACH (struct delivery *const, delivery, leftovers)
        VEC_EACH (const struct unread, unread, &(*delivery)->unread)
            if (unread_may_install(unread))
                say(speech, unread, *delivery);
    if (speech->without_leftovers)
        diagnostic_add(speech->arena, speech->said, DIAGNOSTIC_PASSED_OVER,
                       "If nothing is installed from %s, leave %s out.",
                       paths.count == 1 ? paths.items[0] : "the files that were not read",
                       paths.count == 1 ? "it" : "them")
            ->command = speech->without_leftovers;
}

/* How sure it is that the group is really installed somewhere. Higher is surer. */
static int standing_of(const struct group *group)
{
    return group->installs_itself ? 3 : group->has_references ? 2 : group->has_root;
}

/*
 * Beside environments that Flux, Argo CD or kustomize install, a failing one that nothing installs
 * is often an example or an old copy. Suggest --exclude for it.
 */
static void tell_if_left_over(struct speech *speech)
{
    const struct group *group = speech->telling->group;
    bool has_better = false;

    if (text_is_empty(group->path) || (speech->telling->verdict == VERDICT_OK && speech->told == 0))
        return;
    VEC_EACH (struct group *const, other, &speech->telling->round->groups) {
        if (*other != group && (*other)->path && path_is_within((*other)->path, group->path))
            return;
        has_better |= standing_of(*other) > standing_of(group);
    }
    if (has_better)
        diagnostic_add(speech->arena, speech->said, DIAGNOSTIC_PASSED_OVER,
                       "Nothing in the files installs %s. If it is a leftover, leave it out.",
                       group->name)
            ->command =
            command_without(speech, &(struct strings){(const char *[]){group->path}, 1, 1});
}

static void sum_up(struct speech *speech)
{
    size_t excluded = speech->telling->round->starts->excluded;
    size_t unnamed = speech->passed_over - speech->places.count;

    if (speech->told > MOST_TOLD)
        diagnostic_add(speech->arena, speech->said, DIAGNOSTIC_NOT_RENDERED,
                       "%zu more things that may change the verdict were not read.",
                       speech->told - MOST_TOLD);
    if (unnamed > 0)
        strings_add(speech->arena, &speech->places,
                    arena_printf(speech->arena, "%zu more", unnamed));
    if (speech->passed_over > 0)
        diagnostic_add(speech->arena, speech->said, DIAGNOSTIC_PASSED_OVER,
                       "Not read, and unrelated to this check: %s.",
                       strings_in_prose(speech->arena, &speech->places));
    if (excluded > 0)
        diagnostic_add(speech->arena, speech->said, DIAGNOSTIC_PASSED_OVER,
                       "--exclude left out %zu %s.", excluded, excluded == 1 ? "path" : "paths");
}

/* Input that belongs to no environment is reported with the first one. */
static void tell_of_the_rest(struct speech *speech)
{
    const struct round *round = speech->telling->round;

    VEC_EACH (const char *const, link, &round->starts->links_passed)
        pass_over(speech, *link);
    VEC_EACH (struct piece *const, piece, &round->pieces) {
        for (size_t i = 0;
             !(*piece)->group && !(*piece)->is_shared && i < (*piece)->deliveries.count; i++) {
            const struct delivery *delivery = (*piece)->deliveries.items[i];
            if (delivery->unread.count > 0 && !delivery->is_leftover)
                pass_over(speech, delivery->unread.items[0].location.file);
            tell_if_empty(speech, delivery);
            /* Values that were not read may be what turns the chart's workload on. */
            if (delivery->recipe && delivery->recipe->method == METHOD_HELM &&
                delivery->recipe->whole->gist.component)
                tell_of_doubts(speech, delivery);
        }
    }
}

void tell_all(const struct telling *telling)
{
    const struct round *round = telling->round;
    struct speech speech = {.telling = telling,
                            .arena = round->arena,
                            .invocation = round->invocation,
                            .said = snapshot_diagnostics(telling->snapshot)};

    VEC_EACH (struct diagnostic, said, speech.said)
        if (said->id == DIAGNOSTIC_NO_RBAC)
            said->command = command_for(&speech, &(struct unread){.step = STEP_WITH_CLUSTER}, NULL);
    tell_of_leftovers(&speech);
    VEC_EACH (const struct unread, doubt, snapshot_doubts(telling->snapshot))
        if (unread_decides(doubt, telling->interest))
            say(&speech, doubt, NULL);
    VEC_EACH (struct delivery *const, delivery, &telling->group->deliveries) {
        weigh(&speech, *delivery, true);
        tell_if_empty(&speech, *delivery);
        tell_of_doubts(&speech, *delivery);
    }
    VEC_EACH (struct delivery *const, stray, &telling->strays)
        weigh(&speech, *stray, false);
    VEC_EACH (struct piece *const, piece, &round->pieces)
        if ((*piece)->group == telling->group)
            tell_of_loans(&speech, *piece);
    if (telling->group == round->groups.items[0])
        tell_of_the_rest(&speech);
    tell_if_left_over(&speech);
    tell_of_commands(&speech);
    sum_up(&speech);
}
