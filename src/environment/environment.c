/* The rounds of a load. stages.h tells the whole story. */
#include "stages.h"

#include "drarbac/base/interrupt.h"
#include "drarbac/base/path.h"
#include "drarbac/check/run.h"

struct loader *loader_new(struct arena *arena, const struct check_options *options,
                          void (*announce)(const char *command))
{
    struct loader *loader = arena_alloc(arena, sizeof *loader);
    struct focus *focus = &loader->input.focus;

    loader->input =
        (struct input){.arena = arena,
                       .focus = {.catalog = options->catalog, .accounts = options->accounts},
                       .current_folder = text_or(path_real(arena, "."), "/")};
    loader->graph.input = &loader->input;
    loader->renderer = (struct renderer){
        .graph = &loader->graph, .kubernetes = options->kubernetes, .announce = announce};
    VEC_EACH (const struct component, component, &options->catalog->components)
        if (check_selects(options, component))
            *VEC_PUSH(arena, &focus->components) = component;
    VEC_EACH (const struct account, account, &options->accounts)
        interest_add(arena, &loader->interest, account->name, TOPIC_RBAC);
    return loader;
}

static bool supposes_a_change(const struct check_result *result)
{
    VEC_EACH (const struct finding, finding, &result->findings)
        if (finding->is_what_if)
            return true;
    return false;
}

bool loader_lay_over(struct loader *loader, const struct check_options *options,
                     struct baseline *baseline, struct check_result *today, struct error *error)
{
    struct arena *arena = loader->input.arena;
    struct snapshot *unchanged = snapshot_over(baseline, arena, &loader->input.focus,
                                               options->kubernetes, &(struct batches){0});
    struct source source;
    struct authorizer authorizer;

    snapshot_open(unchanged, arena, &source, &authorizer);
    *today = check_run(arena, options, &source, &authorizer);
    if (supposes_a_change(today)) {
        struct check_options *plain = arena_alloc(arena, sizeof *plain);
        *plain = *options;
        plain->targets.count = 0;
        plain->kubernetes = plain->upgrade_to = (struct version){0};
        plain->enable_dra = false;
        *today = check_run(arena, plain, &source, &authorizer);
    }
    if (today->error) {
        *error = *today->error;
        return false;
    }
    loader->baseline = baseline;
    /* The change may touch nothing but a role of an autoscaler that is only in the cluster. */
    interest_add_all(arena, &loader->interest, snapshot_interest(unchanged));
    if (!options->kubernetes.known)
        loader->renderer.kubernetes = today->kubernetes;
    return true;
}

const struct sensitive *loader_sensitive(const struct loader *loader)
{
    return &loader->input.sensitive;
}

/* Whether the checks have asked for something that calls for more to be rendered. */
static bool has_more_to_render(const struct round *round)
{
    struct loader *loader = round->loader;

    VEC_EACH (const struct extent, extent, &round->extents)
        if (render_extent(&loader->graph, extent->recipe, &loader->interest) != extent->size)
            return true;
    return false;
}

static bool refuse_name(const struct round *round, struct error *error)
{
    struct strings names = {0};

    VEC_EACH (struct group *const, group, &round->groups)
        strings_add(round->arena, &names, text_shell_quote(round->arena, (*group)->name));
    error_set(error, "the files have no environment named %s", round->invocation->environment);
    return FAIL_HINT(error, "they have %s", strings_in_prose(round->arena, &names));
}

static struct file_environments judge_all(struct round *round)
{
    const char *chosen = round->invocation->environment;
    struct file_environments environments = {0};

    VEC_EACH (struct group *const, group, &round->groups) {
        struct snapshot *snapshot = interrupt_signal() ? NULL : judge_group(round, *group);
        if (!snapshot || (chosen && !text_equal(chosen, (*group)->name)))
            continue;
        struct file_environment *environment = VEC_PUSH(round->arena, &environments);
        environment->name = chosen || round->groups.count > 1 ? (*group)->name : NULL;
        snapshot_open(snapshot, round->arena, &environment->source, &environment->authorizer);
    }
    return environments;
}

static void free_arena(void *arena)
{
    arena_free(arena);
}

bool loader_load(struct loader *loader, const struct check_options *options,
                 struct file_environments *environments, struct error *error)
{
    struct arena *lasting = loader->input.arena;
    struct arena *arena = arena_alloc(lasting, sizeof *arena);
    struct starts starts = {0};
    struct round round;

    if (!starts_find(loader, &options->invocation, &starts, error))
        return false;
    arena_defer(lasting, free_arena, arena);
    /* The loop ends, because the interest only grows, and the input is finite. */
    do {
        arena_free(arena);
        round = (struct round){arena, loader, options, &options->invocation, .starts = &starts};
        if (!expand_all(&round, error))
            return false;
        split_all(&round);
        *environments = judge_all(&round);
        if (interrupt_signal())
            return FAIL(error, "interrupted");
    } while (has_more_to_render(&round));
    return environments->count > 0 || refuse_name(&round, error);
}
